"""How a newly trained agent should sample, so that it neither stalls against its copies nor always sets up alike."""

from collections.abc import Sequence

import numpy as np

from freaks_agents.games import find
from freaks_agents.networks.network import NetworkAgent, PPOAgent, Temperature
from freaks_env import Batch, load_game
from freaks_env.core import PLAYING, TRUNCATED, AnyGame

_MOST_CUT_OFF = 0.01
_MOST_GAMES = 400


def steady_temperature(agent: NetworkAgent, tables: Sequence[AnyGame], games: int, seed: int) -> Temperature:
    """The lowest of `agent.temperatures` at which under 1% of its games against copies of itself are cut off.

    If none does that, it is the highest. Where even that saves few games, as under a short `max_turns`, it is 0.
    A policy samples the phases that its game lists as `SET_UP_PHASES` at 1 in any case, since a fixed set-up can be
    practised against.

    Args:
        agent: A plain `PPOAgent` or `TDAgent`. It is left as it is.
        tables: Where it trained. The first for each number of players is tried.
        games: At most so many, and at most 400, are played for each table and temperature.
        seed: Fixes them.
    """
    tried, count = {table.num_players: table for table in reversed(tables)}.values(), min(games, _MOST_GAMES)

    def cut_off(temperature: Temperature) -> float:
        copies = (type(agent)(table, agent.network, seed, temperature=temperature) for table in tried)
        return max(_share_cut_off(each, count, seed) for each in copies)

    coldest, *between, hottest = (_with_set_up(agent, each) for each in agent.temperatures)
    if (at_first := cut_off(coldest)) < _MOST_CUT_OFF or cut_off(hottest) > at_first / 2:
        return coldest
    return next((each for each in between if cut_off(each) < _MOST_CUT_OFF), hottest)


def _with_set_up(agent: NetworkAgent, temperature: float) -> Temperature:
    set_up = find(agent.game, "encoder", "SET_UP_PHASES", ()) if isinstance(agent, PPOAgent) else ()
    if not set_up or temperature >= 1:
        return temperature
    return {phase.name.lower(): 1.0 if phase in set_up else temperature for phase in agent.game.phases}


def _share_cut_off(agent: NetworkAgent, games: int, seed: int) -> float:
    batch = Batch(load_game(agent.game, observation=agent.encoder.reads), games, seed, copy=False, auto_reset=False)
    batch.reset()
    while len(rows := np.flatnonzero(batch.states["status"] == PLAYING)):
        batch.step(agent.choose(batch, rows), rows)
    return float(np.mean(batch.states["status"] == TRUNCATED))
