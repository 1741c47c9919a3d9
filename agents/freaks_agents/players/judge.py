"""What search and the estimates of chances ask of an agent: its `value`, and its `policy` if it has one."""

import copy
import inspect
from typing import Any

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.bots import BotAgent
from freaks_agents.decision import Decision, Positions
from freaks_agents.errors import AgentError, describe_error, running_users_code
from freaks_agents.networks.network import NetworkAgent
from freaks_agents.networks.standings import standings
from freaks_agents.players.scratch import Scratch
from freaks_env import Batch
from freaks_env.core import PLAYING, Doubles, Longs

_ROUNDING = 1e-4


def can_judge(agent: Agent) -> bool:
    """Whether an agent, or the `Bot` in it, has a method `value`."""
    return _has(agent, "value")


def at_temperature_0(agent: Agent) -> Agent:
    """A copy of a trained agent that always plays its best; or any other agent itself."""
    if isinstance(agent, NetworkAgent):
        agent = copy.copy(agent)
        agent.temperature = 0.0
    return agent


def _has(agent: Agent, method: str) -> bool:
    return inspect.isroutine(getattr(agent.bot if isinstance(agent, BotAgent) else agent, method, None))


class Judge:
    """Asks any agent that has a `value` about positions, and checks its answers.

    An `Agent` has `value(batch, rows)`, which gives each seat's expected share of the win, by absolute seat, of shape
    `(n, num_players)`. It may have `policy(batch, rows)`, which gives each action's probability, `(n, num_actions)`.
    A `Bot` has `value(decision)` and `policy(decision)`, for one position, and is made anew for each.

    A user's agent is asked only about games in progress, and is shown each as its decider may know it.

    Attributes:
        agent: As given.
        has_policy: Whether it has one.

    Raises:
        AgentError: It has no `value`.
    """

    def __init__(self, agent: Agent) -> None:
        source = agent.bot if isinstance(agent, BotAgent) else agent
        self._name = source.__name__ if isinstance(source, type) else type(source).__name__
        if not can_judge(agent):
            raise AgentError(f"{self._name} cannot judge a position: it needs a method value, as a trained agent has")
        self.agent, self.has_policy = agent, _has(agent, "policy")
        self._scratches: dict[int, Scratch] = {}

    def value(self, batch: Batch, rows: Longs) -> Doubles:
        """Each seat's expected share of the win in these games, or its result where one is over."""
        if self.agent.is_trusted:
            return np.asarray(self.agent.value(batch, rows))  # type: ignore[attr-defined]
        shares, is_on = standings(batch, rows), batch.states["status"][rows] == PLAYING
        shares[is_on] = self._ask("value", batch, rows[is_on], batch.num_players)
        if not ((shares >= -_ROUNDING) & (shares <= 1 + _ROUNDING)).all():
            raise AgentError(f"{self._name}.value should give shares of the win, from 0 to 1")
        return shares

    def policy(self, batch: Batch, rows: Longs) -> Doubles:
        """Each action's probability in these games, with 0 for an illegal one. Ask only if `has_policy`."""
        if self.agent.is_trusted:
            return np.asarray(self.agent.policy(batch, rows))  # type: ignore[attr-defined]
        chances, is_on = np.zeros((len(rows), batch.num_actions)), batch.states["status"][rows] == PLAYING
        legal = self._ask("policy", batch, rows[is_on], batch.num_actions) * batch.latest.action_mask[rows[is_on]]
        if (legal < 0).any() or not legal.any(axis=1).all():
            raise AgentError(f"{self._name}.policy should give probabilities, and some to a legal action")
        chances[is_on] = legal / legal.sum(axis=1, keepdims=True)
        return chances

    def _ask(self, method: str, batch: Batch, rows: Longs, width: int) -> Doubles:
        if not len(rows):
            return np.zeros((0, width))
        scratch = self._scratches.setdefault(id(batch.game), Scratch(self.agent.observation_kind))
        shown, places = scratch.batch_for(batch.game, len(rows)), np.arange(len(rows))
        shown.copy_games(batch, rows, places, seen_by=batch.latest.current_player[rows], seed=0)
        try:
            with running_users_code():
                answer = np.array(self._answer(method, shown, places), np.float64)
        except Exception as error:
            raise AgentError(f"{self._name}.{method} raised {describe_error(error)}") from error
        if answer.shape != (len(rows), width):
            raise AgentError(
                f"{self._name}.{method} should give {width} numbers for each position; "
                f"for {len(rows)} it gave the shape {answer.shape}"
            )
        if not np.isfinite(answer).all():
            raise AgentError(f"{self._name}.{method} gave numbers that are not finite (NaN or infinity)")
        return answer

    def _answer(self, method: str, batch: Batch, rows: Longs) -> Any:
        if not isinstance(self.agent, BotAgent):
            return getattr(self.agent, method)(batch, rows)
        positions = Positions(batch, rows, self.agent.observation_kind, [[] for _ in rows])
        bots = map(self.agent.new_bot, batch.latest.current_player[rows].tolist())
        return [getattr(bot, method)(Decision(positions, at, bot.seat, bot.rng)) for at, bot in enumerate(bots)]
