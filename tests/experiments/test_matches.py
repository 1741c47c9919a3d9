from contextlib import contextmanager

import numpy as np
import pytest

import freaks_agents
from examples.boast.game import Boast
from freaks_experiments.evaluation.matches import Player, game_seeds, play
from tests.experiments import measuring as bots

BOTH_WAYS = np.array([[0, 1], [1, 0]])


def played(*agents, seatings=BOTH_WAYS, game=None, **arguments):
    game = game or Boast()
    players = [Player("it", each and freaks_agents.make(each, game, seed=1)) for each in agents]
    return play(game, players, seatings, game_seeds(0, 0, 10), **arguments)


def test_every_call_is_watched_counted_and_timed():
    watched, inside = [0, 0], []

    @contextmanager
    def watch(player, decisions):
        watched[player] += decisions
        inside.append(player)
        yield
        inside.pop()

    def checking(observations, masks):
        assert inside == [1]
        return bots.doubting(observations, masks)

    result = played("random", checking, watch=watch)
    assert result.player_decisions.tolist() == [count - 10 for count in watched]  # less the first call, in ten games
    assert sum(watched) == result.decisions.sum()
    assert result.thinking_seconds[1] > 0


@pytest.mark.parametrize("agent", [None, bots.broken])
def test_a_barred_player_forfeits_every_game_unasked(agent):
    result = played("random", agent, barred={1: "hung"})
    assert result.causes == dict.fromkeys(range(20), "hung")
    assert (result.shares == (result.seated == 0)).all()
    assert result.player_decisions[1] == 0


@pytest.mark.parametrize("agent", ["random", bots.broken])
def test_one_agent_can_hold_every_seat(agent):
    result = played(agent, seatings=np.zeros((1, 2), np.int64), forfeits=True)
    assert result.shares.sum(axis=1).tolist() == [1] * 10


def test_a_cause_stays_text():
    def rude(observations, masks):
        raise RuntimeError("\x1b[2J\ud800\nbye")

    assert set(played("random", rude, forfeits=True).causes.values()) == {r"raised RuntimeError: \x1b[2J\ud800 bye"}
