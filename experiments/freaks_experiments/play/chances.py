"""A network's estimate of who will win, from what one seat knows."""

import freaks_agents
from freaks_agents.networks.network import PPOAgent
from freaks_env import FreaksEnv, FreaksError, make_batch
from freaks_env.core import AnyGame
from freaks_experiments.replays import is_over

_WORLDS = 16


def load_network(name: str, game: AnyGame) -> PPOAgent | None:
    """The trained agent of this name, or None if it does not fit the game or is no network."""
    try:
        agent = freaks_agents.make(name, game, seed=0)
    except FreaksError:
        return None
    return agent if isinstance(agent, PPOAgent) else None


def estimate_chances(network: PPOAgent, env: FreaksEnv, seat: int | None) -> list[float]:
    """Each seat's expected share of the win.

    A critic judges from the decider's observation, which may hold secrets. So for any other seat this is the mean over
    worlds that fit what that seat knows.

    Args:
        network: Its critic judges.
        env: The position.
        seat: Whose knowledge may be used. None takes the decider's.
    """
    if seat in (None, env.seat_of(env.agent_selection)) or is_over(env):
        return list(network.value(env).tolist())
    worlds = make_batch(env.game, _WORLDS, seed=0, copy=False)
    worlds.copy_games(env.batch, [0] * _WORLDS, range(_WORLDS), seen_by=seat, seed=0)
    return list(network.value(worlds).mean(axis=0).tolist())
