"""The checks on every game's explicit chance, and on its successors."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest
from pettingzoo.test import api_test
from pettingzoo.utils import BaseWrapper

import freaks_env
from freaks_env import CHANCE
from tests.games.odds import assert_odds
from tests.playing import same_position, started
from tools.mixed_player import MixedPlayer


def an_outcome(env, rng):
    odds = env.chance_outcomes()
    return int(rng.choice(list(odds), p=list(odds.values())))


class DrawingForItself(BaseWrapper):
    """Takes every draw by its odds, so that what is left must pass for a game with sampled chance."""

    def reset(self, seed=None, options=None):
        self._rng = np.random.default_rng(seed)
        super().reset(seed, options)
        self._draw(dict.fromkeys(self.env.agents, 0.0))

    def step(self, action):
        super().step(action)
        self._draw(dict(self.env.rewards))

    def _draw(self, rewards):
        while self.env.agent_selection == "chance":
            self.env.step(an_outcome(self.env, self._rng))
            rewards = {agent: reward + self.env.rewards[agent] for agent, reward in rewards.items()}
        self.env.rewards = rewards


def mixed_actions(batch, player, sampled):
    """Outcomes by their odds, and at decisions what a `MixedPlayer` does in a sampled copy."""
    actions, step = batch.random_actions(), batch.latest
    rows = np.flatnonzero(step.current_player != CHANCE)
    sampled.copy_games(batch, rows, rows, seen_by=step.current_player[rows], seed=int(player.rng.integers(2**32)))
    actions[rows] = player.act(sampled)[rows]
    return actions


def summary_of(batch, rows):
    """What tells positions apart: whose decision, its phase, and two sums of what is seen."""
    seen = batch.observe(0, rows).astype(float)
    sums = (seen @ np.random.default_rng(0).normal(size=(seen.shape[1], 2))).round(3)
    return [
        (int(state.decider), int(state.phase), *each)
        for state, each in zip(batch.states[rows], sums.tolist(), strict=True)
    ]


class ChanceChecks:
    @pytest.mark.filterwarnings("ignore::UserWarning")
    def test_with_explicit_chance_it_passes_pettingzoos_checks(self):
        api_test(DrawingForItself(freaks_env.make(self.game, chance="explicit", max_turns=12)), num_cycles=30)

    def test_with_explicit_chance_many_games_keep_every_promise(self, variant):
        options = {"max_turns": 60, "reward_mode": "shaped", **variant}
        batch = freaks_env.make_batch(self.game, 48, seed=1, chance="explicit", **options)
        sampled = freaks_env.make_batch(self.game, 48, seed=1, **options)
        player, (low, high), players = MixedPlayer(sampled), batch.observation_layout.bounds(), batch.num_players
        step, totals, ended = batch.reset(), np.zeros((48, players)), 0
        while ended < 48:
            batch.check_invariants()
            is_due = step.current_player == CHANCE
            assert (step.action_mask.any(axis=1) != is_due).all()
            assert not step.observation[is_due].any()
            assert ((low <= step.observation) & (step.observation <= high)).all()
            step = batch.step(mixed_actions(batch, player, sampled))
            totals += step.rewards
            for row in np.flatnonzero(step.terminated):
                shares = batch.final_states[row]["shares"][:players]
                assert totals[row] == pytest.approx((players * shares - 1) / (players - 1), abs=1e-4)
                totals[row], ended = 0, ended + 1

    def test_with_explicit_chance_outcomes_have_words_and_leave_nothing_to_the_seed(self, variant):
        env, other = (started(self.game, seed, chance="explicit", **{"max_turns": 25, **variant}) for seed in (1, 2))
        rng, twins = np.random.default_rng(3), [other]
        for count, agent in enumerate(env.agent_iter()):
            observation, _, is_over, _, _ = env.last()
            action = None if is_over else int(rng.choice(np.flatnonzero(observation["action_mask"])))
            if agent == "chance":
                odds, choices = env.chance_outcomes(), env.choices()
                assert (sum(odds.values()), len(set(choices.values()))) == (pytest.approx(1), len(odds))
                assert list(odds) == np.flatnonzero(observation["action_mask"]).tolist()
                assert len(odds) > 1
                assert env.parse_action(choices[action]) == action
                assert count % 5 or env.view("player_0").startswith(env.draw.question)
            if count == 9:
                twins += [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
            for each in (env, *twins):
                each.step(action)
            assert all(same_position(env.position, twin.position) and env.rewards == twin.rewards for twin in twins)
        assert all(twin.events == env.events for twin in twins)

    def test_a_secret_draw_changes_nothing_that_another_seat_sees(self):
        variant = max(self.variants, key=lambda each: each.get("num_players", 2))
        env, rng = started(self.game, chance="explicit", **{**variant, "max_turns": 40}), np.random.default_rng(4)
        for agent in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            legal = np.flatnonzero(observation["action_mask"])
            if agent == "chance" and (draw := env.draw).is_secret and draw.player is not None:
                twins = [copy.deepcopy(env), copy.deepcopy(env)]
                for twin, outcome in zip(twins, legal[[0, -1]], strict=True):
                    twin.step(outcome)
                viewer = env.possible_agents[draw.player - 1]
                seen = [
                    (each.view(viewer), each.transcript(viewer), each.observe(viewer)["observation"].tolist())
                    for each in twins
                ]
                assert seen[0] == seen[1]
            env.step(None if is_over else rng.choice(legal))

    def test_explicit_odds_are_those_of_sampled_play(self):
        """From like positions, the same action is followed by the same positions as often, to the next decision."""
        count, variant = 3000, {**self.variants[-1], "max_turns": 200}
        source = freaks_env.make_batch(self.game, 12, seed=5, **variant)
        listed = freaks_env.make_batch(self.game, 4096, seed=0, **variant)
        sampled, explicit = (
            freaks_env.make_batch(self.game, count, seed=6, auto_reset=False, chance=chance, **variant)
            for chance in ("sampled", "explicit")
        )
        player, every = MixedPlayer(source), np.arange(count)
        source.reset()
        for row in range(source.num_envs):
            for _ in range(13):
                source.step(player.act(source))
            action, seat = player.act(source)[row], source.latest.current_player[row]
            for seed, batch in enumerate((sampled, explicit)):
                batch.copy_games(source, [row] * count, every, seen_by=seat, seed=seed)
                batch.step(np.full(count, action))
                while len(due := np.flatnonzero(batch.latest.current_player == CHANCE)):
                    batch.step(batch.random_actions()[due], due)
            found = listed.copy_successors(source, [row], [action], most=4096, seed=7)
            assert found.probabilities.sum() == pytest.approx(1)
            seen = [each.observe(seat).astype(float) for each in (sampled, explicit)]
            expected = found.probabilities @ listed.observe(seat, range(len(found.origins)))
            error = 5 * np.sqrt(2 * (seen[0].var(axis=0) + seen[1].var(axis=0) + 2 / count) / count)
            assert (abs(seen[0].mean(axis=0) - seen[1].mean(axis=0)) < error).all()
            assert not found.is_exact[0] or (abs(seen[0].mean(axis=0) - expected) < error).all()
            if found.is_exact[0] and len(found.origins) > 1:
                odds = Counter()
                for kind, chance in zip(
                    summary_of(listed, np.arange(len(found.origins))), found.probabilities, strict=True
                ):
                    odds[hash(kind) % 5] += chance
                assert (
                    len(odds) == 1 or assert_odds([hash(kind) % 5 for kind in summary_of(sampled, every)], odds) is None
                )

    def test_successors_are_whole_games_and_blind_to_secrets(self, variant):
        batch = freaks_env.make_batch(self.game, 16, seed=8, reward_mode="shaped", **{"max_turns": 30, **variant})
        first, second = (freaks_env.make_batch(batch.game, 16 * 40, seed=0, auto_reset=False) for _ in range(2))
        player, rows, step = MixedPlayer(batch), np.arange(16), batch.reset()
        for count in range(120):
            actions = player.act(batch)
            if count % 12 == 0 and (batch.states["status"] == 0).all():
                twin = batch.determinize(step.current_player, seed=count)
                found = [
                    each.copy_successors(origin, rows, actions, most=40, seed=count)
                    for each, origin in ((first, batch), (second, twin))
                ]
                np.testing.assert_allclose(np.bincount(found[0].origins, found[0].probabilities), 1)
                np.testing.assert_equal(*found)
                np.testing.assert_array_equal(first.latest.observation, second.latest.observation)
                first.check_invariants()
                live = np.flatnonzero(first.latest.action_mask.any(axis=1))
                first.step(first.random_actions()[live], live), second.step(second.random_actions()[live], live)
            step = batch.step(actions)
