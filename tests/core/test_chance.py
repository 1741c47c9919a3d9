"""Explicit chance and successors, on the toy game, whose rules say nothing of either."""

import numpy as np
import pytest

import freaks_agents
import freaks_env
from examples.boast.game import BELIEVE, BOAST, DOUBT, Boast
from freaks_agents.built_ins import BUILT_INS
from freaks_env import CHANCE, IllegalActionError, OptionError
from freaks_env.core import Table, by_weight, rule, shuffle, uniform
from tests.conftest import RIVALS_GAMES
from tests.games.odds import assert_odds
from tests.playing import started


def test_the_game_stops_at_a_draw_lists_it_and_takes_an_outcome():
    env = started("boast", chance="explicit")
    assert (env.agent_selection, "chance" in env.agents) == ("chance", False)
    assert env.chance_outcomes() == pytest.approx(dict.fromkeys(range(1, 7), 1 / 6))
    assert (env.choices()[4], env.draw.is_secret, env.view("player_1")) == ("4", True, "What does the die show?")
    env.step(env.parse_action("4"))
    assert (env.agent_selection, env.position.die, env.chance_outcomes(), env.draw) == ("player_0", 4, {}, None)


def test_what_happens_before_a_draw_is_told_once_and_before_it():
    env = started("boast", chance="explicit")
    for action in (4, BOAST, BELIEVE):
        env.step(action)
    assert (env.agent_selection, [event.kind for event in env.events]) == ("chance", ["roll", "boast", "pay"])
    env.step(2)
    assert [event.kind for event in env.events] == ["roll", "boast", "pay", "roll"]


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit", "random"])
@pytest.mark.parametrize("outcome", [0, 7, -1, 2**40, None, "4"])
def test_an_outcome_that_cannot_come_is_refused_and_changes_nothing(outcome, on_illegal):
    env = started("boast", chance="explicit", on_illegal=on_illegal)
    with pytest.raises(IllegalActionError, match=r"no outcome of 'What does the die show\?'; they are 1|of chance"):
        env.step(outcome)
    assert (env.agent_selection, env.actions) == ("chance", [])


def test_in_a_batch_chance_is_a_player_with_odds():
    batch = freaks_env.make_batch("boast", 3, chance="explicit")
    batch.reset()
    assert batch.step([5], [1]).current_player.tolist() == [CHANCE, 0, CHANCE]
    np.testing.assert_allclose(batch.chance_outcomes() * 6, [[0] + [1] * 6, [0] * 7, [0] + [1] * 6])


def test_nothing_that_needs_a_decision_is_done_at_a_draw():
    env, sampled = started("boast", chance="explicit"), freaks_env.make_batch("boast", 64)
    for refused in (
        lambda: env.determinize("player_0"),
        lambda: sampled.copy_games(env.batch, [0], [0], seen_by=0),
        lambda: sampled.copy_successors(env.batch, [0], [BOAST]),
        lambda: freaks_agents.make("random", env).act(env),
        env.export_position,
    ):
        with pytest.raises(freaks_env.FreaksError, match="a draw is due"):
            refused()
    with pytest.raises(OptionError, match="no dice to copy"):
        sampled.copy_games(env.batch, [0], [0])
    with pytest.raises(OptionError, match="did you mean 'explicit'"):
        freaks_env.make("boast", chance="explict")


class Listening(freaks_agents.Bot):
    def choose(self, decision):
        assert decision.sample_world().agent_selection == f"player_{self.seat}"
        return min(decision.choices)


@pytest.mark.parametrize("agent", [*{row.family: 0 for row in BUILT_INS}, Listening])
def test_every_agent_plays_a_game_whose_chance_is_explicit(agent, monkeypatch):
    for name, short in {"_LESSONS": 1, "_FINALISTS": 2, "_GAMES_PER_ROUND": 4}.items():  # the opener's practice
        monkeypatch.setattr(f"freaks_agents.games.creepy_freaks.rivals.{name}", short)
    game = RIVALS_GAMES.get(agent, "diaper_bird")
    env = started(game, chance="explicit", max_turns=4, **{"placement": "random"} if agent == "opener" else {})
    player = freaks_agents.make(agent, env, seed=0)
    for name in env.agent_iter():
        env.step(max(env.chance_outcomes()) if name == "chance" else player.act(env))
    assert env.position.turns == 4


def boast_that_begins_with(begin):
    return type(
        "Other", (Boast,), {"rules": Boast.rules._replace(begin=begin), "default_pack_path": Boast.default_pack_path}
    )()


def test_a_games_own_shuffle_and_weights_are_listed_and_its_uniform_is_refused():
    weights = np.array([1.0, 0.0, 3.0])

    @rule
    def shuffling(state, setup, table: Table):
        state.coins[0], state.coins[1] = 1, 2
        shuffle(table, state.coins, 2)
        state.die = 1 + by_weight(table, weights)

    @rule
    def measuring(state, setup, table: Table):
        state.coins[0] = state.coins[1] = state.die = 1 + int(3 * uniform(table))

    env = started(game := boast_that_begins_with(shuffling), chance="explicit")
    env.step(0)
    assert env.chance_outcomes() == {0: 0.25, 2: 0.75}
    env.step(2)
    assert (env.position.coins[:2].tolist(), env.position.die) == ([2, 1], 3)
    (batch := freaks_env.make_batch(game, 1000, seed=0)).reset()
    assert_odds(batch.states["die"], {1: 1, 3: 3})
    with pytest.raises(AssertionError, match="explicit chance cannot list"):
        started(boast_that_begins_with(measuring), chance="explicit")


def test_successors_list_each_roll_with_its_odds_and_pay_for_an_ending():
    env, scratch = started("boast", max_turns=2), freaks_env.make_batch("boast", 128, auto_reset=False, max_turns=2)
    env.step(BOAST)
    found = scratch.copy_successors(env.batch, [0], [BELIEVE], most=60, seed=0)
    assert sorted(scratch.states["die"][:6]) == [1, 2, 3, 4, 5, 6]
    np.testing.assert_allclose(found.probabilities, [1 / 6] * 6)
    for action in (BELIEVE, BOAST):
        env.step(action)
    found = scratch.copy_successors(env.batch, [0, 0], [BELIEVE, DOUBT], seed=0)
    count = len(found.origins)
    assert (scratch.latest.terminated[:count].all(), found.is_exact.tolist()) == (True, [False, False])
    assert set(scratch.latest.rewards[:count, 0][found.origins == 1]) == {-1, 1}  # either die may be under the cup


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"actions": [DOUBT]}, "is not legal"),
        ({"most": 65}, "need a batch of 65"),
        ({"from_rows": [1]}, "rows should lie"),
    ],
)
def test_successors_refuse_what_compiled_code_could_not_check(arguments, cause):
    with pytest.raises(freaks_env.FreaksError, match=cause):
        freaks_env.make_batch("boast", 64).copy_successors(
            started("boast").batch, **{"from_rows": [0], "actions": [BOAST]} | arguments
        )
