"""The forward model, and the copies of environments that are built on it."""

import copy
import pickle
import threading

import numpy as np
import pytest

import freaks_env
from examples.boast.game import BELIEVE, BOAST
from freaks_env import FreaksEnv, FreaksError, NotStartedError, OptionError, make_batch
from tests.core.batches import first_legal, running, trace
from tests.playing import play, same_position, started


def in_mid_game(games=8, **options):
    batch = running(games, **{"reward_mode": "shaped", "auto_reset": False, "coins": 30, **options})
    for _ in range(7):
        batch.step(batch.random_actions())
    return batch


def rows_of(steps, rows):
    return [[array[rows] for array in step] for step in steps]


def test_exact_copies_branch_with_the_same_dice_and_shaped_rewards():
    source, scratch, origins = in_mid_game(), make_batch("boast", 4, reward_mode="shaped", coins=30), [5, 2, 5, 5]
    scratch.copy_games(source, origins, range(4))
    np.testing.assert_equal([list(scratch.latest)], rows_of([source.latest], origins))
    np.testing.assert_equal([list(step) for step in trace(scratch)], rows_of(trace(source), origins))


def test_a_snapshot_restores_some_games_and_leaves_the_others():
    batch, snapshot, unbroken = in_mid_game(), make_batch("boast", 2, reward_mode="shaped", coins=30), in_mid_game()
    snapshot.copy_games(batch, [1, 6], [0, 1])
    for _ in range(5):
        batch.step(first_legal(batch)[[1, 6]], [1, 6])
    batch.copy_games(snapshot, [0, 1], [1, 6])
    np.testing.assert_equal(trace(batch), trace(unbroken))


@pytest.mark.parametrize("origins", [[1, 0, 2], [2, 0, 1], [0, 0, 1], [1, 1, 1], [0, 1, 2]], ids=str)
@pytest.mark.parametrize("sampling", [{}, {"seen_by": 1, "seed": 3}], ids=["exact", "sampled"])
def test_within_one_batch_every_game_is_read_before_any_is_written(origins, sampling):
    batch, other = in_mid_game(3), in_mid_game(3)
    other.copy_games(in_mid_game(3), origins, [0, 1, 2], **sampling)
    batch.copy_games(batch, origins, [0, 1, 2], **sampling)
    np.testing.assert_equal(batch.latest, other.latest)
    np.testing.assert_equal(trace(batch), trace(other))


def test_samples_keep_what_the_seat_knows_and_draw_the_rest_afresh():
    source, scratch = running(1), make_batch("boast", 600)
    source.step([BOAST])
    scratch.copy_games(source, [0] * 600, range(600), seen_by=1, seed=0)
    assert np.bincount(scratch.states["die"])[1:] == pytest.approx([100] * 6, abs=35)
    assert (scratch.latest.observation == source.latest.observation).all()
    assert len({*scratch.game_seeds, *source.game_seeds}) == 601
    scratch.copy_games(source, [0] * 600, range(600), seen_by=[0] * 600, seed=0)
    assert (scratch.states["die"] == source.states["die"]).all()
    scratch.step([BELIEVE] * 600)
    assert len(set(scratch.states["die"])) == 6


def test_a_sample_depends_on_its_seed_and_never_on_the_secrets():
    source, scratch, found = running(6), make_batch("boast", 20), []
    source.step([BOAST] * 6)
    assert len(set(source.states["die"])) > 1
    for row, seed in [*((row, 1) for row in range(6)), (0, 2)]:
        scratch.copy_games(source, [row] * 20, range(20), seen_by=1, seed=seed)
        found.append((*scratch.states["die"], *scratch.game_seeds))
    assert len(set(found[:6])) == 1 != len(set(found))


@pytest.mark.parametrize(("first", "second"), [("features", "none"), ("none", "features")])
def test_games_pass_between_kinds_of_observation(first, second):
    source, scratch = in_mid_game(observation=first), make_batch("boast", 8, coins=30, observation=second)
    scratch.copy_games(source, range(8), range(8))
    np.testing.assert_array_equal(scratch.latest.observation, source.current_observations(second))
    np.testing.assert_array_equal(scratch.latest.action_mask, source.latest.action_mask)


@pytest.mark.parametrize(("first", "second"), [("shaped", "win"), ("win", "shaped")])
def test_a_copy_in_the_other_reward_mode_is_still_paid_its_whole_result(first, second):
    source = in_mid_game(reward_mode=first, max_turns=12)
    scratch = make_batch("boast", 8, coins=30, max_turns=12, reward_mode=second, auto_reset=False)
    scratch.copy_games(source, range(8), range(8))
    total = 0
    while len(rows := np.flatnonzero(scratch.latest.action_mask.any(axis=1))):
        total += scratch.step(first_legal(scratch)[rows], rows).rewards
    np.testing.assert_allclose(total, 2 * scratch.states["shares"][:, :2] - 1, atol=1e-6)


def test_the_other_rows_of_a_batch_never_reset_hold_new_games():
    scratch = make_batch("boast", 5, coins=30)
    scratch.copy_games(in_mid_game(), [0], [3])
    assert (scratch.states["turns"] > 0).tolist() == [False, False, False, True, False]
    scratch.step(first_legal(scratch))
    scratch.check_invariants()


def test_a_copy_of_a_game_that_just_ended_shows_its_end_and_a_sample_does_not():
    source, scratch = running(1, coins=1), make_batch("boast", 1, coins=1)
    trace(source, 2)
    scratch.copy_games(source, [0], [0])
    assert same_position(scratch.final_states[0], source.final_states[0])
    assert (scratch.latest.terminated | scratch.latest.truncated).all()
    scratch.copy_games(source, [0], [0], seen_by=0)
    assert (scratch.final_states["die"], scratch.latest.terminated.any()) == (0, False)


UNLUCKY = {"format_version": 1, "game": "boast", "name": "unlucky", "lucky_faces": []}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": lambda: running(3, num_players=3)}, "num_players is 2 in one, and 3 in the other"),
        ({"source": lambda: running(3, max_turns=5)}, "max_turns is 1000 in one"),
        ({"source": lambda: running(3, content=UNLUCKY)}, "different content packs"),
        ({"source": lambda: make_batch("diaper_bird", 3)}, "one is boast-v0, and the other diaper_bird-v0"),
        ({"source": lambda: started("boast")}, "copied from a Batch"),
        ({"from_rows": [0, 3]}, "from_rows should lie from 0 to 2"),
        ({"from_rows": [0, -1]}, "from_rows should lie from 0 to 2"),
        ({"from_rows": [0.0, 1.0]}, "from_rows should be a vector of integers"),
        ({"to_rows": [0, 4]}, "to_rows should lie from 0 to 3"),
        ({"to_rows": [1, 1]}, "no game twice"),
        ({"to_rows": [1]}, "to_rows should be 2 integers"),
        ({"seen_by": 2}, "seat should lie from 0 to 1"),
        ({"seen_by": [0]}, "seat should be 2 integers"),
        ({"seen_by": 0, "seed": -1}, "seed is a whole number"),
        ({"seed": 1}, "give seen_by too"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_mismatch_is_refused_and_changes_nothing(arguments, message):
    given = {
        "from_rows": [0, 1],
        "to_rows": [2, 0],
        **arguments,
        "source": arguments.get("source", lambda: running(3))(),
    }
    batch, fresh = running(4), make_batch("boast", 4)
    for target in (batch, fresh):
        with pytest.raises(OptionError, match=message):
            target.copy_games(**given)
    np.testing.assert_equal(trace(batch), trace(running(4)))
    with pytest.raises(NotStartedError):
        running(4).copy_games(fresh, [0], [0])


def test_scripted_dice_go_with_an_exact_copy():
    env = started("boast")
    play(env, "boast", dice=[4])
    twin = FreaksEnv.from_batch(env.batch, 0, record_events=True)
    assert play(twin, "believe")[-1]["die"] == play(env, "believe")[-1]["die"] == 4
    env.batch.script_dice([2])
    with pytest.raises(OptionError, match="scripted dice"):
        running(2).copy_games(env.batch, [0], [0])


def test_every_game_of_a_batch_has_an_id_of_its_own():
    batch, seen = running(4, coins=1), []
    for change in (
        batch.reset,
        lambda: trace(batch, 2),
        lambda: batch.copy_games(running(4, coins=1), range(4), range(4)),
    ):
        seen += batch.game_ids.tolist()
        change()
    before = batch.game_ids.tolist()
    batch.step([BOAST] * 4)
    assert batch.game_ids.tolist() == before
    assert len({*seen, *before}) == 16


def test_an_environment_from_a_batch_plays_that_game_to_its_end():
    batch = in_mid_game(max_turns=9)
    env = FreaksEnv.from_batch(batch, 3)
    while batch.latest.action_mask[3].any():
        np.testing.assert_array_equal(env.last()[0]["observation"], batch.latest.observation[3])
        env.step(action := first_legal(batch)[3])
        assert batch.step([action], [3]).rewards[3].tolist() == list(env.rewards.values())
    assert env.truncations == FreaksEnv.from_batch(batch, 3).truncations == {"player_0": True, "player_1": True}


def test_copies_of_copies_keep_their_own_history():
    envs, wanted = [started("boast", coins=100)], started("boast", coins=100)
    for turn in range(1200):
        envs.append(copy.deepcopy(envs[-1]))
        for each in (envs[-1], wanted) if turn < 40 else ():
            play(each, ("boast", "believe")[turn % 2])
    envs[0].events.clear()
    play(envs[10], "boast")
    assert (envs[-1].actions, envs[-1].events) == (wanted.actions, wanted.events)
    assert envs[9].actions == wanted.actions[:9]
    twin = envs[-1].determinize("player_1").determinize("player_0")
    assert twin.events == [event for event in wanted.events if event.seen_by is None]
    assert pickle.loads(pickle.dumps(envs[-1])).events == wanted.events


def test_a_copy_has_its_own_attributes_and_samples_actions_as_the_original_would():
    env = started("boast")
    env.notes, env.infos["player_0"]["seen"] = {"dice": []}, []
    env.action_space("player_0").seed(1)
    twin = copy.deepcopy(copy.deepcopy(env))
    twin.notes["dice"].append(1)
    twin.infos["player_0"]["seen"].append(1)
    assert (env.notes, env.infos["player_0"]) == ({"dice": []}, {"seen": []})
    samples = [[each.action_space("player_0").sample() for _ in range(20)] for each in (twin, env)]
    assert samples[0] == samples[1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_of_a_fresh_environment_play_different_games_unless_it_was_seeded(clone):
    def seeds(original):
        copies = [clone(original) for _ in range(8)]
        for each in copies:
            each.reset()
        return {int(getattr(each, "batch", each).game_seeds[0]) for each in copies}

    assert len(seeds(freaks_env.make("boast"))) == len(seeds(make_batch("boast", 1))) == 8
    assert len(seeds(make_batch("boast", 1, seed=1))) == len(seeds(started("boast", seed=None))) == 1


def test_a_second_thread_that_steps_the_same_batch_is_refused():
    batch, errors = running(20_000, on_illegal="random", threads=2), []

    def step():
        for _ in range(2000):
            try:
                batch.step(np.zeros(20_000, np.int64))
            except FreaksError as error:
                errors.append(error)
            if errors:
                return

    threads = [threading.Thread(target=step, daemon=True) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert "another thread is stepping this batch" in str(errors[0])
    batch.check_invariants()


def test_nothing_that_compiled_code_trusts_is_handed_out_writable():
    batch = running(3)
    batch.checked_rows(None)[:] = 10**9
    for array in (batch.legal["words"], batch.game.setups["num_players"]):
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 99
    np.testing.assert_equal(trace(batch), trace(running(3)))
