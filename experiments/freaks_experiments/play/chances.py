"""An agent's estimate of who will win, from what one seat knows."""

import logging

import numpy as np

import freaks_agents
from freaks_agents import AgentError
from freaks_agents.players.judge import Judge
from freaks_env import FreaksEnv, FreaksError, make_batch
from freaks_env.core import AnyGame
from freaks_experiments.replays import is_over
from freaks_experiments.reports.printable import printable

_WORLDS = 16
_ONLY_GAME = np.zeros(1, np.int64)
_LOG = logging.getLogger("freaks_experiments")


def load_judge(name: str, game: AnyGame) -> Judge | None:
    """The agent of this name as a judge, or None if it does not fit the game or has no `value` that works."""
    try:
        judge = Judge(freaks_agents.make(name, game, seed=0))
    except FreaksError:
        return None
    if judge.agent.is_trusted:
        return judge
    (opening := make_batch(game, 1, seed=0)).reset()
    try:
        judge.value(opening, _ONLY_GAME)
        if judge.has_policy:
            judge.policy(opening, _ONLY_GAME)
    except AgentError as error:  # it can still play, and its method may never have been meant for this
        _LOG.warning(printable(f"{name} cannot judge games: {error}"))
        return None
    return judge


def policy_at(judge: Judge, env: FreaksEnv) -> list[float] | None:
    """Each action's probability for whoever must decide, or None if the judge has no policy."""
    return list(judge.policy(env.batch, _ONLY_GAME)[0].tolist()) if judge.has_policy else None


def estimate_chances(judge: Judge, env: FreaksEnv, seat: int | None) -> list[float]:
    """Each seat's expected share of the win.

    A critic judges from the decider's observation, which may hold secrets. So for any other seat this is the mean over
    worlds that fit what that seat knows.

    Args:
        judge: Whose value it is.
        env: The position.
        seat: Whose knowledge may be used. None takes the decider's.
    """
    if env.game.has_perfect_information or seat in (None, env.seat_of(env.agent_selection)) or is_over(env):
        return list(judge.value(env.batch, _ONLY_GAME)[0].tolist())
    worlds = make_batch(env.game, _WORLDS, seed=0, copy=False)
    worlds.copy_games(env.batch, [0] * _WORLDS, range(_WORLDS), seen_by=seat, seed=0)
    return list(judge.value(worlds, np.arange(_WORLDS)).mean(axis=0).tolist())
