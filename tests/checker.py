"""The checks that every game must pass. A game's tests subclass `SharedChecks`."""

import copy
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import freaks_agents
import freaks_env
from freaks_agents.games import heuristic_of
from freaks_env.batch import bytes_per_game
from freaks_env.screens import SCREEN_WIDTH, plain
from freaks_env.wording import Wording
from tests.chance_checks import ChanceChecks
from tests.playing import same_position, started
from tests.position_checks import PositionChecks
from tools.mixed_player import MixedPlayer


def positions(env, every, most=12):
    """Plays one game, pausing at every so many decisions."""
    player = MixedPlayer(env)
    for count, _ in enumerate(env.agent_iter(every * most)):
        if count % every == every // 2 and env.last()[0]["action_mask"].any():
            yield env
        env.step(player.act(env))


def assert_same_sight(first, second, agent):
    for key in ("observation", "action_mask"):
        np.testing.assert_array_equal(first.observe(agent)[key], second.observe(agent)[key])
    assert first.view(agent) == second.view(agent)


def presented(env, viewer, narrow):
    """All that a page or a terminal may show a viewer."""
    game, state = env.game, env.position
    shown = [game.svg(state, viewer, narrow), game.screen(state, Wording(viewer))]
    shown += [game.prompt(state, viewer), game.notes(state, viewer)]
    if viewer == state.decider:
        shown += [game.forms(state), [game.preview_action(state, action) for action in env.choices()]]
    return shown


class SharedChecks(ChanceChecks, PositionChecks):
    game: str
    variants: tuple[dict, ...]  # options; between them, every player count and every option's values

    @pytest.mark.filterwarnings("ignore::UserWarning")
    def test_passes_pettingzoos_checks(self, variant):
        api_test(freaks_env.make(self.game, **{"max_turns": 12, **variant}), num_cycles=30)
        seed_test(lambda: freaks_env.make(self.game, **variant), num_cycles=20)

    def test_many_games_keep_every_promise(self, variant):
        batch = freaks_env.make_batch(self.game, 64, seed=1, reward_mode="shaped", **{"max_turns": 150, **variant})
        player, (low, high) = MixedPlayer(batch), batch.observation_layout.bounds()
        step, totals, ended = batch.reset(), np.zeros((64, batch.num_players)), 0
        for count in range(20_000):
            batch.check_invariants()
            assert (step.action_mask.sum(axis=1) >= np.where(batch.legal["must_ask"], 1, 2)).all()
            for seen in (step.observation, batch.observe(count % batch.num_players)):
                assert ((low <= seen) & (seen <= high)).all()
            step = batch.step(player.act(batch))
            np.testing.assert_allclose(step.rewards.sum(axis=1), 0, atol=1e-5)
            totals += step.rewards
            for row in np.flatnonzero(step.terminated | step.truncated):
                final, players = batch.final_states[row], batch.num_players
                assert final["shares"].sum() == pytest.approx(1)
                assert totals[row] == pytest.approx((players * final["shares"][:players] - 1) / (players - 1), abs=1e-4)
                assert not step.truncated[row] or final["turns"] == batch.game.options.max_turns
                seen = batch.observe(count % players, [row], final=True)
                assert ((low <= seen) & (seen <= high)).all()
                totals[row], ended = 0, ended + 1
            if ended >= 100:
                return
        pytest.fail("games do not end")

    def test_batch_equals_aec(self, variant):
        options = {"max_turns": 25, **variant}
        batch, env, row = (
            freaks_env.make_batch(self.game, 5, seed=2, **options),
            started(self.game, **options),
            3,
        )
        player, step = MixedPlayer(batch), batch.reset()
        for _ in range(2):
            env.reset(seed=batch.game_seeds[row])
            while env.last()[0]["action_mask"].any():
                assert env.agent_selection == f"player_{step.current_player[row]}"
                np.testing.assert_array_equal(env.last()[0]["observation"], step.observation[row])
                np.testing.assert_array_equal(env.last()[0]["action_mask"], step.action_mask[row])
                actions = player.act(batch)
                step = batch.step(actions)
                env.step(actions[row])
                assert list(env.rewards.values()) == step.rewards[row].tolist()
            assert env.last()[2:4] == (step.terminated[row], step.truncated[row])
            assert same_position(env.position, batch.final_states[row])

    def test_copies_and_pickles_carry_on_identically(self, variant):
        env = next(positions(started(self.game, seed=3, **variant), every=20))
        twins, player = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))], MixedPlayer(env)
        for _ in env.agent_iter(80):
            action = player.act(env)
            for each in (env, *twins):
                each.step(action)
            assert all(same_position(env.position, twin.position) for twin in twins)
        assert all(twin.events == env.events for twin in twins)

    def test_determinize_keeps_what_a_player_knows_and_nothing_else(self, variant):
        for env in positions(started(self.game, seed=4, **variant), every=17):
            for agent in env.possible_agents:
                twin, other = env.determinize(agent, seed=1), env.determinize(agent, seed=2)
                twin.batch.check_invariants()
                assert twin.last()[0]["action_mask"].any()
                assert_same_sight(env, twin, agent)
                assert same_position(twin.position, other.determinize(agent, seed=1).position)

    def test_heuristic_and_rewards_are_blind_to_secrets(self, variant):
        batch = freaks_env.make_batch(self.game, 32, seed=5, **variant)
        player, step = MixedPlayer(batch), batch.reset()
        for count in range(300):
            if count % 15 == 0:
                twin = batch.determinize(step.current_player, seed=count)
                np.testing.assert_array_equal(twin.latest.observation, step.observation)
                np.testing.assert_array_equal(twin.latest.action_mask, step.action_mask)
                standings = [batch.game.rules.standing(each.states[0], batch.game.setup, 0) for each in (batch, twin)]
                assert standings[0] == standings[1]
                if heuristic_of(batch.game):
                    choices = [freaks_agents.make("heuristic", batch, seed=0).act(each) for each in (batch, twin)]
                    np.testing.assert_array_equal(*choices)
            step = batch.step(player.act(batch))

    def test_every_kind_of_observation_plays_the_same_game_within_its_bounds_and_keeps_secrets(self, variant):
        options = {"max_turns": 30, "reward_mode": "shaped", **variant}
        batch = freaks_env.make_batch(self.game, 16, seed=8, **options)
        kinds = ["none", "raw"] if batch.game.raw_rules else ["none"]
        others = {kind: freaks_env.make_batch(self.game, 16, seed=8, observation=kind, **options) for kind in kinds}
        player, steps = MixedPlayer(batch), [each.reset() for each in (batch, *others.values())]
        for count in range(150):
            for kind, step in zip(kinds, steps[1:], strict=True):
                assert all(map(np.array_equal, step[1:], steps[0][1:]))
                assert np.array_equal(step.observation, batch.current_observations(kind))
            if batch.game.raw_rules:
                seat = count % batch.num_players
                for kind, seen in (("raw", batch.observe(seat, kind="raw")), ("state", batch.state())):
                    low, high = batch.game.layout_of(kind).bounds()
                    assert ((low <= seen) & (seen <= high)).all(), kind
                assert np.array_equal(*(each.observe(seat, kind="raw") for each in (batch, batch.determinize(seat, 0))))
            actions = player.act(batch)
            steps = [each.step(actions) for each in (batch, *others.values())]

    def test_copies_and_samples_of_a_batch_carry_on(self, variant):
        options = {"reward_mode": "shaped", "auto_reset": False, **variant}
        batch, scratch = (freaks_env.make_batch(self.game, 16, seed=seed, **options) for seed in (9, 10))
        player, rows = MixedPlayer(batch), np.arange(16)
        batch.reset()
        for count in range(100):
            scratch.copy_games(batch, rows, rows, seen_by=batch.latest.current_player, seed=count)
            sample = batch.determinize(batch.latest.current_player, seed=count)
            assert all(map(np.array_equal, scratch.latest, sample.latest))
            scratch.copy_games(batch, rows, rows[::-1])
            live = np.flatnonzero(batch.latest.action_mask.any(axis=1))
            actions = player.act(batch)[live]
            step, mirrored = batch.step(actions, live), scratch.step(actions[::-1], 15 - live[::-1])
            assert all(np.array_equal(array, other[::-1]) for array, other in zip(step, mirrored, strict=True))

    def test_the_last_position_can_be_shown_however_early_the_game_ends(self):
        for max_turns in (1, 2, 3):
            for seed in range(8):
                env = started(self.game, seed=seed, max_turns=max_turns)
                player = MixedPlayer(env, seed)
                for _ in env.agent_iter():
                    assert all(env.choices().values())
                    env.step(player.act(env))
                assert all(env.view(viewer) for viewer in (None, *env.possible_agents))
                assert all(env.transcript())
                assert all(presented(env, None, narrow=seed % 2)[:3])
            assert env.picture().size == env.picture("player_0").size

    def test_every_position_is_presented_at_one_size_and_keeps_every_secret(self):
        for variant in (self.variants[0], max(self.variants, key=lambda each: each.get("num_players", 2))):
            env = started(self.game, seed=11, **{**variant, "max_turns": 14})
            player, sizes = MixedPlayer(env), set()
            for count, agent in enumerate(env.agent_iter()):
                seat, narrow = (env.seat_of(agent) + count % 2) % len(env.possible_agents), count % 4 > 1
                shown = presented(env, seat, narrow)
                assert shown == presented(env.determinize(f"player_{seat}", seed=count), seat, narrow)
                sizes.add((narrow, ElementTree.fromstring(shown[0]).get("viewBox")))
                assert all(len(line) <= SCREEN_WIDTH for line in plain(shown[1]).splitlines())
                env.step(player.act(env))
            assert len(sizes) == 2

    def test_a_step_that_can_be_taken_back_rolls_and_reveals_nothing(self, variant):
        env = started(self.game, seed=12, **variant)
        player = MixedPlayer(env)
        for agent in env.agent_iter(60):
            before, twin, action = env.batch.states.copy()[0], env.determinize(agent, seed=0), player.act(env)
            env.step(action)
            if action is not None and env.game.continues_choice(before, env.position):
                twin.step(action)
                assert (env.agent_selection, env.view(agent)) == (agent, twin.view(agent))
                assert env.transcript(agent) == twin.transcript(agent)

    def test_everything_has_words(self, variant):
        env = started(self.game, seed=6, **{"max_turns": 40, **variant})
        assert len(set(env.game.action_names)) == env.game.num_actions
        for _ in positions(env, every=5, most=200):
            choices = env.choices()
            assert len(set(choices.values())) == env.last()[0]["action_mask"].sum()
            for number, (action, words) in list(enumerate(choices.items(), start=1))[:: len(choices) // 2 + 1]:
                for answer in (
                    words.upper(),
                    f"{number}. {words}",
                    f"Very well! I will {words}.",
                    f"Not 1.\nAnswer: {number}",
                ):
                    assert env.parse_action(answer) == action, answer
            assert env.agent_selection in env.view(env.agent_selection)
        assert all(line.strip() for line in env.transcript())
        assert "player_" in env.view()

    def test_pictures_keep_one_size_and_every_secret(self):
        for variant in (self.variants[0], max(self.variants, key=lambda each: each.get("num_players", 2))):
            env = started(self.game, seed=7, **variant)
            size = env.picture().size
            for _ in positions(env, every=25, most=3):
                picture = env.picture("player_1")
                assert (picture.size, picture.mode) == (size, "RGB")
                assert picture == env.determinize("player_1", seed=0).picture("player_1")

    def test_the_shortest_game_ends_and_pays(self):
        env, total = started(self.game, max_turns=1), 0
        player = MixedPlayer(env)
        for _ in env.agent_iter(500):
            total += env.last()[1]
            env.step(player.act(env))
        assert not env.agents
        assert total == pytest.approx(0, abs=1e-6)

    def test_a_game_takes_under_4_kb_beside_its_outputs(self):
        assert bytes_per_game(freaks_env.load_game(self.game))[1] < 4000
