"""The agents of a game in progress."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

import freaks_agents
from freaks_agents import AgentError, AgentRunner
from freaks_agents.base import describe_error
from freaks_env import FreaksError
from freaks_experiments.evaluation.matches import agent_seed
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.play.timeline import Timeline

_FOR_THE_WHOLE_GAME = 1  # sets the seed of an agent with memory apart from those of single decisions


class SeatingError(AgentError):
    """An agent cannot be made for a game.

    Attributes:
        player: Its name.
    """

    player: str


class Opponents:
    """Seats the agents that a timeline names, at a copy of the game that catches up whenever one of them is needed.

    So they never see a step that a person takes back, and the timeline can be read while they think.

    An agent with memory is taken through the decisions that were made for its seat before it sat down. If it answers
    one differently from the record, a new one takes the seat, and is told all that the seat has seen when it is next
    asked. With the same moves from the people, a resumed game thus goes on as it would have unbroken.

    Args:
        timeline: The game.

    Raises:
        SeatingError: An agent cannot be made.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._runners: dict[int, AgentRunner] = {}
        self._start_over()

    def choose(self) -> int:
        """The action of the agent whose decision it is. It is not played, and may be illegal.

        Raises:
            AgentError: The agent raised.
        """
        self._catch_up()
        self._asked_at = self._timeline.steps
        return self._ask(self._timeline.moments[-1].decider)

    def tell_results(self) -> None:
        """Tells the agents with memory how the game has ended."""
        self._catch_up()
        for seat, runner in self._runners.items():
            with self._naming_agent(seat):
                runner.tell_results(self._env.batch.states["shares"][:, : self._env.game.num_players])

    def forget_undone(self) -> None:
        """Call this after rewinding the timeline. Agents that have seen beyond its end give way to new ones."""
        self._has_seen_too_much |= len(self._env.actions) > self._timeline.steps

    def _start_over(self) -> None:
        self._env, self._asked_at = self._timeline.at(0), -1
        seats = [seat for seat, name in enumerate(self._timeline.players) if name != HUMAN]
        self._runners = {seat: self._seat_agent(seat) for seat in seats}
        self._following = {seat for seat in seats if self._runners[seat].agent.has_memory}
        self._has_seen_too_much = False

    def _catch_up(self) -> None:
        if self._has_seen_too_much:
            self._start_over()
        timeline = self._timeline
        for step in range(len(self._env.actions), timeline.steps):
            seat, action = timeline.moments[step].decider, timeline.env.actions[step]
            if seat in self._following and step != self._asked_at and self._ask(seat) != action:
                self._following.remove(seat)
                self._runners[seat] = self._seat_agent(seat)
            self._env.step(action)

    def _seat_agent(self, seat: int) -> AgentRunner:
        seed = agent_seed(self._env.game_seed, seat, _FOR_THE_WHOLE_GAME)
        try:
            agent = freaks_agents.make(self._timeline.players[seat], self._env, seed)
            return AgentRunner(agent, self._env.batch, holds_results=True)
        except FreaksError as error:
            refusal = SeatingError(str(error))
            refusal.player = self._timeline.players[seat]
            raise refusal from error

    def _ask(self, seat: int) -> int:
        runner = self._runners[seat]
        with self._naming_agent(seat):
            if not runner.has_memory:
                runner.agent.reseed(agent_seed(self._env.game_seed, len(self._env.actions)))
            return int(runner.choose(np.zeros(1, np.int64))[0])

    @contextmanager
    def _naming_agent(self, seat: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise AgentError(f"the agent '{self._timeline.players[seat]}' raised {describe_error(error)}") from error
