"""The agents of a game in progress."""

from contextlib import suppress

import numpy as np

import freaks_agents
from freaks_agents import Agent, AgentError
from freaks_agents.seats import Seat, require_fit
from freaks_env import FreaksEnv, FreaksError
from freaks_experiments.chat_models import in_part
from freaks_experiments.evaluation.matches import agent_seed
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.play.timeline import Timeline
from freaks_experiments.replays import is_over

_FOR_THE_WHOLE_GAME = 1  # sets an agent's own seed apart from those of single decisions
_FOR_A_DRAW = 2


class SeatingError(AgentError):
    """An agent cannot be made for a game.

    Attributes:
        player: Its name.
    """

    player: str


class Opponents:
    """Seats the agents that a timeline names, so that a resumed game goes on as it would have unbroken.

    Each is made from a seed for the whole game. One of the suite's own keeps its style and its plans, and draws for
    each decision from a seed for that step, so it needs to go over nothing but a choice that it had begun. A user's
    agent is taken through all the decisions that were made for its seat. If it answers one differently from the record,
    a new one takes the seat, and is told all that the seat has seen when it is next asked.

    Args:
        timeline: The game. Agents only read it, so others may read it while they think.

    Raises:
        SeatingError: An agent cannot be made.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._agents = {seat: self._make(seat) for seat, name in enumerate(timeline.players) if name != HUMAN}
        self._seats: dict[int, Seat] = {}  # none until an agent is needed
        self._env, self._asked_at = timeline.env, -1  # where they sit, and the last step that one was asked at

    def choose(self) -> int:
        """The legal action of the agent whose decision it is, or at a draw an outcome by its odds. It is not played.

        Raises:
            AgentError: The agent raised, or chose an illegal action.
        """
        if draw := self._timeline.draw:
            rng = np.random.default_rng(agent_seed(self._timeline.env.game_seed, self._timeline.steps, _FOR_A_DRAW))
            return int(rng.choice(list(draw.odds), p=list(draw.odds.values())))
        self._sit_down()
        return self._ask(self._seats, self._timeline.steps)

    def tell_results(self) -> None:
        """Tells the agents with memory how the game has ended."""
        if any(agent.has_memory for agent in self._agents.values()):
            self._sit_down()
            for seat in self._seats.values():
                seat.tell_results(self._timeline.env.batch.states["shares"][:, : self._timeline.game.num_players])

    def follow_rewind(self) -> None:
        """Call this after rewinding the timeline. Users' agents that have seen beyond its end give way to new ones."""
        if self._seats and (self._asked_at >= self._timeline.steps or is_over(self._env)):
            self._agents |= {seat: self._make(seat) for seat, agent in self._agents.items() if not agent.is_trusted}
            self._seats, self._asked_at = {}, -1
        self._move_to_the_latest()

    def _sit_down(self) -> None:
        if self._seats:
            return
        timeline = self._timeline
        following = {seat for seat, agent in self._agents.items() if not agent.is_trusted}
        choice_began = max(step for step, moment in enumerate(timeline.moments) if not moment.is_mid_choice)
        first = 0 if following else choice_began
        env = timeline.at(first)
        seats = {seat: self._seat(seat, env) for seat in self._agents}
        for step in range(first, timeline.steps):
            seat, action = timeline.moments[step].decider, timeline.env.actions[step]
            if timeline.moments[step].draw:
                pass
            elif seat in following:
                if not self._repeats(seats, step, action):
                    following.remove(seat)
                    self._agents[seat] = self._make(seat)
                    seats[seat] = self._seat(seat, env)
            elif step >= choice_began and seat in self._agents and self._agents[seat].is_trusted:
                self._repeats(seats, step, action)
            env.step(action)
        self._seats = seats
        self._move_to_the_latest()

    def _move_to_the_latest(self) -> None:
        self._env = self._timeline.env
        for seat in self._seats.values():
            seat.move_to(self._env)

    def _repeats(self, seats: dict[int, Seat], step: int, action: int) -> bool:
        """A failure over a move that is already made stops nothing."""
        with suppress(AgentError):
            return self._ask(seats, step) == action
        return False

    def _ask(self, seats: dict[int, Seat], step: int) -> int:
        seat, self._asked_at = self._timeline.moments[step].decider, step
        if self._agents[seat].is_trusted:
            self._agents[seat].reseed_draws(agent_seed(self._timeline.env.game_seed, step))
        return seats[seat].choose_one()

    def _seat(self, seat: int, env: FreaksEnv) -> Seat:
        return Seat(self._agents[seat], env, self._timeline.players[seat], holds_results=True)

    def _make(self, seat: int) -> Agent:
        game, seed = self._timeline.game, agent_seed(self._timeline.env.game_seed, seat, _FOR_THE_WHOLE_GAME)
        try:
            agent = freaks_agents.make(in_part(self._timeline.players[seat], "play"), game, seed)
            require_fit(agent, game)
        except FreaksError as error:
            refusal = SeatingError(str(error))
            refusal.player = self._timeline.players[seat]
            raise refusal from error
        return agent
