"""Runs an agent in a batch."""

from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import ArrayLike

from freaks_agents.base import Agent, AgentError, running_users_code
from freaks_env import Batch
from freaks_env.core import AnyGame, Doubles, Longs


class AgentRunner:
    """One agent at one batch."""

    def __init__(self, agent: Agent, batch: Batch, *, holds_results: bool = False) -> None:
        _require_fit(agent, batch.game)
        self.agent, self._batch, self.has_memory = agent, batch, agent.has_memory

    def choose(self, rows: Longs, errors: dict[int, BaseException] | None = None) -> Longs:
        with running_users_code():
            return self.agent.choose(self._batch, rows)

    def tell_results(self, shares: Doubles) -> None:
        pass


def act_in(agent: Agent, env: Any, rows: ArrayLike | None) -> Any:
    batch = env if isinstance(env, Batch) else env.unwrapped.batch
    _require_fit(agent, batch.game)
    step = batch.latest
    if batch is env or isinstance(env.unwrapped, VectorEnv):
        return agent.choose(batch, batch.checked_rows(rows))
    return int(agent.choose(batch, np.zeros(1, np.int64))[0]) if step.action_mask.any() else None


def _require_fit(agent: Agent, game: AnyGame) -> None:
    own = agent.game
    if own is not game and not (
        type(own) is type(game)
        and (own.num_players, own.action_names) == (game.num_players, game.action_names)
        and own.layout == game.layout_of(own.options.observation)
    ):
        raise AgentError(f"this agent was made for {own}, and cannot play {game}")
