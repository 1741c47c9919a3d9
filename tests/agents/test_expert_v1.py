import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents.players.expert_v1 import TurnExpert
from freaks_agents.players.guide import Guide
from freaks_env.games.creature_features.state import Phase
from freaks_experiments.evaluation import evaluate
from tests.agents.test_expert import midgame
from tests.agents.test_judge import Unsure
from tests.nim import Nim
from tools import expert_budget


def nim_with(counters):
    batch = freaks_env.make_batch(Nim(), 1, seed=0, auto_reset=False)
    batch.reset()
    batch.states["counters"] = counters
    batch.play_on()
    return batch


def test_the_value_nominates_a_win_that_the_policy_rules_out():
    class Stubborn(Unsure):
        def policy(self, batch, rows):
            return np.eye(batch.num_actions)[self.choose(batch, rows)]

    batch = nim_with(2)
    assert (freaks_agents.make("expert-v1", batch, seed=0, network=Stubborn).act(batch) + 1).tolist() == [2]


def test_a_second_critic_counts_as_much_as_the_first():
    batch = midgame("diaper_bird", steps=30)
    (rows, actions), agents = np.nonzero(batch.latest.action_mask), ("ppo-v1", "ppo-v0")
    first, second = (freaks_agents.make(name, batch) for name in agents)
    one, other, both = (
        Guide(batch.game, network, critic=critic).play_out(batch, rows, actions[:, None], rows, 4, 0)[0]
        for network, critic in ((first, None), (second, None), (first, second))
    )
    assert abs(one - other).max() > 0.01
    np.testing.assert_allclose(both, (one + other) / 2)


def test_with_no_policy_the_value_nominates_even_where_the_tuning_asks_for_no_lines():
    batch = midgame("diaper_bird")
    advantages = freaks_agents.make("expert-v1:8@td", batch, seed=0).advantages(batch, range(32))
    assert (np.isfinite(advantages).sum(axis=1) > 1).any()


def test_it_expects_the_opponent_that_it_is_given():
    class Greedy(Unsure):
        def choose(self, batch, rows):
            return batch.latest.action_mask[rows].sum(axis=1) - 1

    batch = nim_with(4)
    for kind, values in ((Greedy, [0, 0, 0]), (Unsure, [1, 1, 0])):
        expert = TurnExpert(batch.game, 0, network=Greedy(batch.game), opponent=kind(batch.game), budget=1000)
        assert expert.action_values(batch, [0]).tolist() == [values]


@pytest.mark.parametrize(("game", "room", "error"), [("creepy_freaks", 6, 1e-6), ("diaper_bird", 64, 0.01)])
def test_rollouts_take_exact_odds_where_they_have_room(game, room, error):
    batch = midgame(game, steps=30)
    network, (rows, actions) = freaks_agents.make("ppo-v1", batch), np.nonzero(batch.latest.action_mask[:8])
    leaves = freaks_env.make_batch(game, 256 * len(rows), auto_reset=False, observation="none")
    found = leaves.copy_successors(batch, rows, actions, most=256, seed=0)
    every, seats = np.arange(len(found.origins)), batch.latest.current_player[rows][found.origins]
    expected = np.bincount(found.origins, found.probabilities * network.value(leaves, every)[every, seats])
    means, variances = Guide(batch.game, network).play_out(batch, rows, actions[:, None], rows, room, 0)
    is_exact = variances == 0
    assert is_exact.mean() > 0.5
    assert (np.bincount(found.origins)[is_exact] > 1).any()
    np.testing.assert_allclose(means[is_exact], expected[is_exact], atol=1e-6)
    np.testing.assert_allclose(means, expected, atol=error)


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_every_legal_action_gets_a_value_that_no_secret_changes(game):
    batch = midgame(game)
    twin, rows = batch.determinize(batch.latest.current_player, seed=1), np.arange(6)
    first, second = (freaks_agents.make("expert-v1:4", batch, 0).action_values(each, rows) for each in (batch, twin))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_array_equal((first >= 0) & (first <= 1 + 1e-9), batch.latest.action_mask[rows])


def test_a_game_that_is_over_gets_action_0_and_no_values():
    batch = nim_with(2)
    batch.step([1])
    expert = freaks_agents.make("expert-v1", batch, seed=0, network=Unsure)
    assert expert.choose(batch, [0]).tolist() == [0]
    assert np.isnan(expert.action_values(batch, [0])).all()


def test_it_makes_and_takes_no_deal_that_its_network_would_not():
    batch = freaks_env.make_batch("creature_features", 64, seed=0, deal_titles=True)
    batch.reset()
    expert, refusals = freaks_agents.make("expert-v1:8", batch, seed=0), 0
    for _ in range(40):
        rows = np.flatnonzero(np.isin(batch.states["phase"], [Phase.TURN, Phase.BUILD_OFFER, Phase.ANSWER_OFFER]))
        names = np.array(batch.game.action_names)
        own, searched = names[expert.network.act(batch, rows)], names[expert.act(batch, rows)]
        assert ((searched == own) | (searched == "refuse")).all()
        refusals += (own == "refuse").sum()
        batch.step(batch.random_actions())
    assert refusals > 20


def test_it_beats_its_own_network():
    game = freaks_env.load_game("creepy_freaks", max_turns=60)
    assert evaluate(game, "expert-v1:25", "td-v0", games=24).score > 0.55


def test_the_manual_shows_the_stored_figures():
    assert expert_budget.filled() == expert_budget.PAGE.read_text(encoding="utf-8")
