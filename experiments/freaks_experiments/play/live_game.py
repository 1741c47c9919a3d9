"""A game in progress between people and agents. Nothing here prints or asks: a terminal or a page does that."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

import freaks_agents
from freaks_agents import AgentError, AgentRunner
from freaks_agents.base import describe_error
from freaks_env import FreaksEnv
from freaks_env.core import player_name
from freaks_experiments.evaluation.matches import agent_seed
from freaks_experiments.play.seating import HUMAN, default_agent
from freaks_experiments.replays import Replay, is_over

_FOR_THE_WHOLE_GAME = 1  # sets the seed of an agent with memory apart from those of single decisions


class LiveGame:
    """Seats the players that a replay names, and goes on from its last position.

    With the same moves from the people, a resumed game goes on as it would have unbroken. To that end, an agent with
    memory is first taken through its earlier decisions. If it answers one differently from the record, a new one takes
    its seat, and is told all that the seat has seen at its first decision.

    >>> live = LiveGame(replay)
    >>> live.play_agents()
    >>> live.play(next(iter(live.env.choices())))
    >>> SaveFile(Path("game.json")).write(live.replay())

    Args:
        replay: The game so far, with a name for each seat. Making its agents imports any code that it names, so check
            a file from elsewhere with `names_code` first.

    Attributes:
        players: The name of each seat's player.
        people: The seats that people hold.
        env: The environment, for its views, choices and transcripts. Step it only through this object.
    """

    def __init__(self, replay: Replay) -> None:
        self.players = replay.players
        self.people = [seat for seat, name in enumerate(self.players) if name == HUMAN]
        self._events_told = dict.fromkeys(self.people, 0)
        positions = replay.positions()
        self.env: FreaksEnv = next(positions)
        self._runners = {seat: self._seat_agent(seat) for seat, name in enumerate(self.players) if name != HUMAN}
        catching_up = {seat for seat, runner in self._runners.items() if runner.agent.has_memory}
        for action in replay.actions:
            seat = self.decider
            if seat in self.people:
                self._events_told[seat] = len(self.env.events)
            elif seat in catching_up and self._ask_agent() != action:
                catching_up.remove(seat)
                self._runners[seat] = self._seat_agent(seat)
            next(positions)

    @property
    def decider(self) -> int:
        """The seat that must decide now."""
        return self.env.seat_of(self.env.agent_selection)

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return is_over(self.env)

    @property
    def has_a_person_in(self) -> bool:
        """Whether the game goes on, and some person has not been knocked out."""
        return not self.is_over and not all(self.env.position.is_out[seat] for seat in self.people)

    @property
    def has_secrets(self) -> bool:
        """Whether people who share a screen need to look away: their views differ, or some event was private."""
        views = {self.env.view(player_name(seat)) for seat in self.people}
        return len(views) > 1 or any(event.seen_by is not None for event in self.env.events)

    def play(self, action: int) -> None:
        """Plays the decider's action. If that ends the game, agents with memory are told the result.

        Raises:
            IllegalActionError: The action is not legal. Nothing has changed.
        """
        self.env.step(action)
        if self.is_over:
            for seat, runner in self._runners.items():
                with self._naming_agent(seat):
                    runner.tell_results(self.env.batch.states["shares"][:, : len(self.players)])

    def play_agent(self) -> None:
        """Lets the agent whose decision it is make it.

        Raises:
            AgentError: The agent raised. No move was made.
        """
        self.play(self._ask_agent())

    def play_agents(self) -> None:
        """Lets the agents play until a person must decide, or no person is in the game any more."""
        while self.has_a_person_in and self.decider not in self.people:
            self.play_agent()

    def hint(self) -> tuple[str, int]:
        """The name of the game's default agent, and the action that it would choose in the decider's place."""
        name = default_agent(self.env.game)
        return name, int(freaks_agents.make(name, self.env, self._seed_of_decision()).act(self.env.batch)[0])

    def take_news(self, seat: int) -> list[str]:
        """A sentence for each event that a person has seen since this was last called for their seat."""
        news = self.env.transcript(player_name(seat), self._events_told[seat])
        self._events_told[seat] = len(self.env.events)
        return news

    def replay(self) -> Replay:
        """The game so far, to save or to watch."""
        return Replay.from_env(self.env, self.players)

    def _seat_agent(self, seat: int) -> AgentRunner:
        seed = agent_seed(self.env.game_seed, seat, _FOR_THE_WHOLE_GAME)
        return AgentRunner(freaks_agents.make(self.players[seat], self.env, seed), self.env.batch, holds_results=True)

    def _ask_agent(self) -> int:
        runner = self._runners[self.decider]
        with self._naming_agent(self.decider):
            if not runner.has_memory:
                runner.agent.reseed(self._seed_of_decision())
            return int(runner.choose(np.zeros(1, np.int64))[0])

    def _seed_of_decision(self) -> int:
        return agent_seed(self.env.game_seed, len(self.env.actions))

    @contextmanager
    def _naming_agent(self, seat: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise AgentError(f"the agent '{self.players[seat]}' raised {describe_error(error)}") from error
