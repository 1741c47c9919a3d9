import copy
import gc
import multiprocessing
import pickle
import threading

import numpy as np
import pytest

from examples.boast.game import BELIEVE, BOAST, DOUBT
from freaks_env import BatchTooLargeError, IllegalActionError, NotStartedError, OptionError, checks, make_batch
from freaks_env.core.state import FINISHED
from tests.core.batches import first_legal, running, send_trace, trace
from tests.playing import same_position, started


def test_a_step_has_a_row_for_each_game():
    step = make_batch("boast", 5, num_players=3).reset()
    assert [(array.shape[1:], array.dtype.name) for array in step] == [
        *[((6,), "float32"), ((4,), "int8"), ((), "int64")],
        *[((3,), "float32"), ((), "bool"), ((), "bool")],
    ]
    assert {len(array) for array in step} == {5}


def test_outputs_are_fresh_unless_copy_is_off():
    fresh, reused = running(8), running(8, copy=False)
    kept, overwritten = fresh.step([BOAST] * 8), reused.step([BOAST] * 8)
    np.testing.assert_equal(kept, overwritten)
    latest = fresh.step([DOUBT] * 8)
    assert all(before is after for before, after in zip(overwritten, reused.step([DOUBT] * 8), strict=True))
    assert not any(np.shares_memory(*pair) for pair in zip(kept, fresh.latest, strict=True))
    np.testing.assert_equal(latest, overwritten)
    assert kept.action_mask[:, DOUBT].all()


def test_a_finished_game_restarts_in_the_same_step_and_its_end_stays_observable():
    batch = running(3, coins=1)
    seeds = batch.game_seeds
    batch.step([BOAST] * 3)
    step = batch.step([BELIEVE] * 3)
    assert (step.terminated.all(), step.truncated.any(), step.rewards.tolist()) == (True, False, [[1, -1]] * 3)
    assert step.observation[:, :2].tolist() == [[1, 1]] * 3
    assert not set(seeds) & set(batch.game_seeds)
    assert batch.observe([0, 1], [0, 2], final=True)[:, :2].tolist() == [[1, 0], [0, 1]]
    step = batch.step([BOAST] * 3)
    assert not step.terminated.any()
    assert not step.rewards.any()
    with pytest.raises(OptionError, match="games that the last step ended"):
        batch.observe(0, final=True)


def test_without_auto_reset_a_finished_game_waits_for_restart():
    batch = running(2, max_turns=1, auto_reset=False)
    batch.step([BOAST] * 2)
    step = batch.step([BELIEVE], rows=[1])
    assert (step.truncated.tolist(), step.action_mask.any(axis=1).tolist()) == ([False, True], [True, False])
    with pytest.raises(IllegalActionError, match="in game 1, action 2 came after the game ended"):
        batch.step([BELIEVE] * 2)
    assert batch.restart([1]).action_mask[:, BOAST].tolist() == [0, 1]


def test_games_outside_rows_stand_still_and_are_not_paid_again():
    batch = running(4, coins=1)
    batch.step([BOAST] * 2, rows=[1, 3])
    assert batch.states["phase"].tolist() == [0, 1, 0, 1]
    before = batch.step([BELIEVE], rows=[3])
    after = batch.step([BELIEVE], rows=[1])
    assert (before.rewards[:, 0].tolist(), after.rewards[:, 0].tolist()) == ([0, 0, 0, 1], [0, 1, 0, 0])
    assert after.terminated.tolist() == [False, True, False, False]
    np.testing.assert_array_equal(after.observation[[0, 2, 3]], before.observation[[0, 2, 3]])
    np.testing.assert_array_equal(batch.step([], rows=[]).observation, after.observation)
    assert batch.step([BOAST] * 4).action_mask[:, DOUBT].all()


def test_restart_begins_the_game_that_would_have_come_next():
    abandoned, finished = running(3, max_turns=1), running(3, max_turns=1)
    abandoned.restart([0, 2])
    for action in (BOAST, BELIEVE):
        finished.step([action] * 2, rows=[0, 2])
    np.testing.assert_array_equal(abandoned.game_seeds, finished.game_seeds)


def test_game_seeds_start_those_games_in_any_slot():
    batch, other = running(40), make_batch("boast", 40)
    other.reset(game_seeds=batch.game_seeds[::-1])
    for _ in range(10):
        step, mirrored = batch.step(first_legal(batch)), other.step(first_legal(other))
        np.testing.assert_array_equal(step.observation, mirrored.observation[::-1])


def test_reset_with_a_seed_starts_everything_over():
    batch, runs = make_batch("boast", 30, coins=2, reward_mode="shaped"), []
    for seed in (4, 4, 5):
        runs.append([batch.reset(seed), *(batch.step(batch.random_actions()) for _ in range(9))])
    np.testing.assert_equal(runs[0], runs[1])
    assert (runs[0][-1].observation != runs[2][-1].observation).any()


def test_random_actions_are_legal_even_and_leave_the_dice_alone():
    batch = running(2000)
    actions = batch.random_actions()
    assert batch.latest.action_mask[np.arange(2000), actions].all()
    assert actions[batch.latest.action_mask.sum(axis=1) == 2].mean() == pytest.approx(0.5, abs=0.05)
    np.testing.assert_equal(trace(batch), trace(running(2000)))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("wrong", [DOUBT, -1, 4, 256, 2**62])
def test_one_illegal_action_leaves_the_whole_batch_unchanged(wrong, threads):
    batch, twin = running(100, threads=threads), running(100)
    with pytest.raises(IllegalActionError, match=f"in game 99, action {wrong} .* player_0 in phase 'claim'"):
        batch.step([BOAST] * 99 + [wrong])
    with pytest.raises(IllegalActionError, match="in game 70,"):
        batch.step([BOAST, wrong], rows=[3, 70])
    np.testing.assert_equal(batch.latest, twin.latest)
    np.testing.assert_equal(trace(batch), trace(twin))


@pytest.mark.parametrize(
    "actions", [None, 1, [1], [1] * 3, [[1, 1]], [1.0, 1.0], [True, True], ["1", "1"], [1, None], [1, [1]], [1, 2**70]]
)
def test_malformed_actions_are_refused(actions):
    batch = running(2)
    with pytest.raises(IllegalActionError, match="actions should be 2 integers"):
        batch.step(actions)
    np.testing.assert_equal(trace(batch), trace(running(2)))


def test_actions_may_be_any_integer_array():
    for actions in (np.ones(2, ">i4"), np.ones(4, np.int64)[::2], np.broadcast_to(np.uint8(1), 2), (1, 1)):
        assert running(2).step(actions).action_mask[:, DOUBT].all()


def test_a_forfeit_ends_only_the_offenders_game():
    step = running(3, num_players=3, on_illegal="forfeit").step([BOAST, DOUBT, -7])
    assert step.terminated.tolist() == [False, True, True]
    assert step.rewards.tolist() == [[0, 0, 0], *[[-0.5, 0.25, 0.25]] * 2]


def test_random_substitutes_are_those_of_the_aec_environment():
    batch = running(20, on_illegal="random")
    seeds = batch.game_seeds
    for _ in range(8):
        batch.step([99] * 20)
    for seed, state in zip(seeds, batch.states, strict=True):
        env = started("boast", seed, on_illegal="random")
        for _ in range(8):
            env.step(99)
        assert same_position(env.position, state)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch: batch.step([1, 1], rows=[1, 0]), "rising order"),
        (lambda batch: batch.step([1, 1], rows=[1, 1]), "none twice"),
        (lambda batch: batch.step([1], rows=[3]), "rows should lie from 0 to 2"),
        (lambda batch: batch.restart([-1]), "rows should lie from 0 to 2"),
        (lambda batch: batch.restart([True, False, True]), "rows should be a vector of integers"),
        (lambda batch: batch.observe(2), "seat should lie from 0 to 1"),
        (lambda batch: batch.observe([0, 1]), "seat should be 3 integers"),
        (lambda batch: batch.observe("player_0"), "seat should be 3 integers"),
        (lambda batch: batch.determinize(-1), "seat should lie from 0 to 1"),
        (lambda batch: batch.reset(-1), "seed is a whole number"),
        (lambda batch: batch.reset(9, game_seeds=[1, 2]), "game_seeds should be 3 integers"),
        (lambda batch: batch.reset(game_seeds=[1, 2, -3]), "game_seeds should lie from 0"),
        (lambda _: make_batch("boast", 0), "num_envs is a whole number from 1"),
        (lambda _: make_batch("boast", 2.0), "num_envs is a whole number"),
        (lambda _: make_batch("boast", 2, threads=0), "threads is a whole number from 1"),
        (lambda _: make_batch("boast", num_env=2), "did you mean 'num_envs'"),
    ],
)
def test_a_bad_argument_never_reaches_compiled_code(call, message):
    batch = running(3, coins=2)
    with pytest.raises(OptionError, match=message):
        call(batch)
    np.testing.assert_equal(trace(batch), trace(running(3, coins=2)))


def test_a_batch_must_be_reset_first():
    batch = make_batch("boast", 1)
    for call in (lambda: batch.step([1]), batch.random_actions, lambda: batch.observe(0), lambda: batch.restart([0])):
        with pytest.raises(NotStartedError):
            call()


@pytest.mark.parametrize("games", [10**12, 2**63 - 1])
def test_a_batch_too_large_is_refused_with_its_size(games):
    with pytest.raises(BatchTooLargeError, match=rf"{games:,} games of boast need [\d,.]+ GiB.*at most [\d,]+ would"):
        make_batch("boast", games)


def test_recorded_events_are_each_games_own_and_change_nothing():
    batch, silent = running(300, record_events=True, threads=2), running(300)
    envs = {row: started("boast", batch.game_seeds[row]) for row in (0, 17, 299)}
    heard = {row: batch.events[row] for row in envs}
    for _ in range(10):
        actions = batch.random_actions()
        np.testing.assert_equal(batch.step(actions), silent.step(actions))
        for row, env in envs.items():
            env.step(actions[row])
            heard[row] += batch.events[row]
    assert heard == {row: env.events for row, env in envs.items()}
    assert silent.events == []


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_of_a_batch_carries_on_identically_and_apart(clone):
    batch = running(100, coins=3, reward_mode="shaped", threads=2)
    trace(batch)
    batch.step(first_legal(batch)[5:9], rows=range(5, 9))
    twin = clone(batch)
    np.testing.assert_equal(twin.latest, batch.latest)
    np.testing.assert_equal(*([each.step(each.random_actions()) for _ in range(30)] for each in (batch, twin)))


def test_a_game_that_is_over_before_anyone_is_asked_is_still_reported_by_a_step():
    batch = running(2)
    batch.states["status"][1], batch.states["shares"][1, 1] = FINISHED, 1
    batch.play_on()
    step = batch.step(batch.random_actions())
    assert (step.terminated.tolist(), step.rewards[1].tolist()) == ([False, True], [-1, 1])


def test_broken_invariants_name_their_game():
    batch = running(3)
    batch.states["coins"][2, 0] = -1
    with pytest.raises(AssertionError, match="boast, game 2: a player has impossible coins"):
        batch.check_invariants()


@pytest.mark.parametrize(("game", "options"), [("boast", {"coins": 3}), ("creepy_freaks", {"max_turns": 9})])
@pytest.mark.parametrize(("games", "threads"), [(1, 1), (17, 3), (64, 2), (333, 2), (333, 5), (500, 16)])
def test_results_do_not_depend_on_threads_or_batch_size(game, options, games, threads):
    wanted = trace(running(500, game, reward_mode="shaped", **options), 50)
    found = trace(running(games, game, reward_mode="shaped", threads=threads, **options), 50)
    assert any((step.terminated | step.truncated)[0] for step in wanted)
    for whole, part in zip(wanted, found, strict=True):
        assert all(np.array_equal(array[:games], other) for array, other in zip(whole, part, strict=True))


def test_threads_step_only_the_rows_given():
    rows, steps = np.arange(3, 400, 2), []
    for batch in (running(400, coins=2), running(400, coins=2, threads=3)):
        steps.append([batch.step(first_legal(batch)[rows], rows) for _ in range(20)])
    np.testing.assert_equal(*steps)


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "collected"])
def test_helper_threads_end_with_their_batch(closed):
    before = set(threading.enumerate())
    batch = running(200, threads=3)
    helpers = set(threading.enumerate()) - before
    assert len(helpers) == 2
    if closed:
        batch.close()
    else:
        del batch
        gc.collect()
    for helper in helpers:
        helper.join(30)
    assert not any(helper.is_alive() for helper in helpers)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", [each for each in multiprocessing.get_all_start_methods() if each != "forkserver"])
def test_a_threaded_batch_carries_on_in_a_child_process(method):
    batch, context = running(200, coins=3, threads=2), multiprocessing.get_context(method)
    trace(batch)
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=send_trace, args=(batch, writer), daemon=True)
    child.start()
    writer.close()
    assert reader.poll(120)
    steps, threads = reader.recv()
    child.join(30)
    assert (child.exitcode, threads) == (0, 2)
    np.testing.assert_equal(steps, trace(batch))


def test_recording_can_begin_in_mid_game_and_tells_where_a_new_games_events_start():
    batch, recorded, calls = running(100, coins=1, threads=2), running(100, coins=1, record_events=True), []
    for each in (batch, recorded):
        each.step([BOAST] * 100)
    batch.record_events = True
    batch.listeners.append(lambda: calls.append(len(batch.event_log)))
    for each in (batch, recorded, copy.copy(batch), pickle.loads(pickle.dumps(batch))):
        each.step([BELIEVE] * 100)
        assert each.events == batch.events
    assert calls == [200]
    assert [batch.game.decode_event(row[1:]).kind for row in batch.event_log[batch.event_starts].tolist()] == [
        "roll"
    ] * 100


def test_a_game_is_replayable_until_it_is_tampered_with():
    env = started("boast")
    assert (env.is_replayable, copy.deepcopy(env).is_replayable) == (True, True)
    assert not env.determinize("player_0").is_replayable
    for tamper in (env.play_on, lambda: env.batch.script_dice([3])):
        env.reset()
        assert env.is_replayable
        tamper()
        assert not env.is_replayable


def test_restart_takes_a_seed_for_each_row_and_reset_one_of_64_bits():
    batch, other = running(3), make_batch("boast", 3)
    batch.restart([0, 2], game_seeds=[7, 8])
    assert batch.game_seeds.tolist() == [7, running(3).game_seeds[1], 8]
    seeds = [(other.reset(seed), other.game_seeds[0])[1] for seed in (2**64 - 1, 2**64 - 1, 2**63 - 1, 2**63)]
    assert seeds[0] == seeds[1]
    assert len(set(seeds)) == 3


@pytest.mark.parametrize(
    "files",
    [
        {"memory.max": "5000", "memory.current": "4000", "memory.stat": "anon 1\ninactive_file 500\n"},
        {"memory.limit_in_bytes": "5000", "memory.usage_in_bytes": "3500", "memory.stat": "rss 1\n"},
    ],
    ids=["cgroup v2", "cgroup v1"],
)
@pytest.mark.parametrize("limited", ["", "slurm", "slurm/job_7"], ids=["container", "a parent", "its own"])
def test_free_memory_is_what_every_control_group_has_left(files, limited, tmp_path, monkeypatch):
    is_v2 = "memory.max" in files
    (tmp_path / "own").write_text("0::/slurm/job_7\n" if is_v2 else "5:cpu:/other\n4:memory:/slurm/job_7\n")
    monkeypatch.setattr(checks, "_CGROUP", tmp_path)
    monkeypatch.setattr(checks, "_OWN_GROUPS", tmp_path / "own")
    assert checks.free_memory() > 10**6
    (folder := tmp_path / ("" if is_v2 else "memory") / limited).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    assert checks.free_memory() == 1500
