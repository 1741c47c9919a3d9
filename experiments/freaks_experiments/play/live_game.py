"""A game in progress between people and agents. Nothing here prints or asks: a terminal or a page does that."""

import copy
from functools import cached_property

import freaks_agents
from freaks_agents import Agent
from freaks_agents.names import BuiltInName
from freaks_agents.players.judge import Judge
from freaks_agents.seats import Seat
from freaks_env import FreaksEnv, IllegalActionError
from freaks_env.core import player_name
from freaks_experiments.play.chances import estimate_chances, load_judge
from freaks_experiments.play.opponents import Opponents
from freaks_experiments.play.seating import HUMAN, default_agent
from freaks_experiments.play.timeline import Timeline
from freaks_experiments.replays import Replay

LEFT_TO_THE_COMPUTER = -1  # in place of a draw's outcome


class LiveGame:
    """Seats the players that a replay names, and goes on from its last position.

    With the same moves from the people, a resumed game goes on as it would have unbroken.

    >>> live = LiveGame(replay)
    >>> live.play_agents()
    >>> live.play(next(iter(live.env.choices())))
    >>> live.undo(live.people[0])
    >>> SaveFile(Path("game.json")).write(live.replay())

    Args:
        replay: The game so far, or its timeline, with a name for each seat. Making its agents imports any code that it
            names, so check a file from elsewhere with `names_code` first.

    Attributes:
        timeline: The game with its past. Change it only through this object.
        opponents: The agents.
        players: The name of each seat's player.
        people: The seats that people hold.
    """

    def __init__(self, replay: Replay | Timeline) -> None:
        self.timeline = Timeline(replay) if isinstance(replay, Replay) else replay
        self.opponents = Opponents(self.timeline)
        self.players = self.timeline.players
        self.people = self.timeline.people
        seen_when_acting = {moment.decider: moment.events for moment in self.timeline.moments[:-1]}
        self._events_told = {seat: seen_when_acting.get(seat, 0) for seat in self.people}

    @property
    def env(self) -> FreaksEnv:
        """The environment, for its views, choices and transcripts. `back` and `undo` put another in its place."""
        return self.timeline.env

    @property
    def decider(self) -> int:
        """The seat that must decide now, or enter the draw that is due."""
        return self.timeline.moments[-1].decider

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self.timeline.is_over

    @property
    def has_a_person_in(self) -> bool:
        """Whether the game goes on, and some person has not been knocked out."""
        return not self.is_over and not all(self.env.position.is_out[seat] for seat in self.people)

    def play(self, action: int) -> None:
        """Plays the decider's action. If that ends the game, agents with memory are told the result.

        Raises:
            IllegalActionError: The action is not legal. Nothing has changed.
        """
        self.timeline.play(action)
        if self.is_over:
            self.opponents.tell_results()

    def play_steps(self, actions: list[int]) -> None:
        """As `play`, for the steps of one choice, such as a whole trade. If any is refused, none is played.

        At a draw, the one step is its outcome, or `LEFT_TO_THE_COMPUTER`.
        """
        if self.timeline.draw and actions == [LEFT_TO_THE_COMPUTER]:
            actions = [self.opponents.choose()]
        try:
            self.timeline.play_steps(actions)
        except IllegalActionError:
            self.opponents.follow_rewind()
            raise
        if self.is_over:
            self.opponents.tell_results()

    def play_agent(self) -> None:
        """Lets the agent whose decision it is make it, or the computer make the draw that is due.

        Raises:
            AgentError: The agent raised, or chose an illegal action. No move was made.
        """
        self.play(self.opponents.choose())

    def play_agents(self) -> None:
        """Lets the agents play until a person must decide, or no person is in the game any more."""
        while self.has_a_person_in and self.decider not in self.people:
            self.play_agent()

    @property
    def can_go_back(self) -> bool:
        """Whether a person is part of the way through a choice of several steps."""
        return self.timeline.moments[-1].is_mid_choice and self.decider in self.people and not self.is_over

    def back(self) -> None:
        """Takes back the last step of an unfinished choice. Nothing was rolled or shown by it.

        Raises:
            IllegalActionError: No such choice is under way.
        """
        if not self.can_go_back:
            raise IllegalActionError("no choice of several steps is under way, so there is no step to take back")
        self._rewind(self.timeline.steps - 1)

    def can_undo(self, seat: int | None = None) -> bool:
        """Whether `undo` would work for this seat."""
        seat = self.decider if seat is None else seat
        is_open = not self.is_over or self.env.batch.chance == "explicit"
        return is_open and seat in self.people and self.timeline.last_choice_of(seat) is not None

    def undo(self, seat: int | None = None) -> None:
        """Returns to the start of a person's latest choice or entered draw, and takes back all that followed.

        The dice are not rolled again. A finished game stays finished, since its secrets are open; but not one
        with explicit chance, which a mistyped outcome may have ended.

        Args:
            seat: The person's; by default the decider.

        Raises:
            IllegalActionError: The game is over, or the seat has made no choice.
        """
        step = self.timeline.last_choice_of(self.decider if seat is None else seat)
        if step is None or not self.can_undo(seat):
            raise IllegalActionError("a finished game cannot be undone" if self.is_over else "there is nothing to undo")
        self._rewind(step)

    def hint(self, adviser: tuple[str, Agent] | None = None) -> tuple[str, int]:
        """At a decision: an adviser's name, and the action that it would choose in the decider's place.

        By default that is the first of the user's own agents in this game that can judge, or else the default agent.
        """
        adviser = adviser or self._adviser
        return adviser[0], self._advise(self.env, *adviser)

    def hint_steps(self, adviser: tuple[str, Agent] | None = None) -> list[int]:
        """The action of `hint`, and if that only begins a choice of several steps, the rest of them."""
        env, steps = copy.deepcopy(self.env), []
        while True:
            before = env.batch.states.copy()[0]
            steps.append(self._advise(env, *adviser or self._adviser))
            env.step(steps[-1])
            if env.draw or not env.game.continues_choice(before, env.position):
                return steps

    def _advise(self, env: FreaksEnv, name: str, agent: Agent) -> int:
        agent.reseed(len(env.actions))  # and not by the game's seed, which is a secret
        return Seat(agent, copy.deepcopy(env) if agent.has_memory else env, name).choose_one()

    def chances(self, seat: int) -> list[float] | None:
        """Each seat's expected share of the win, from what this seat knows: by that adviser, or `ppo`, or else None."""
        env = self.timeline.latest_decision(self.timeline.steps)
        return estimate_chances(self._judge[1], env, seat) if self._judge and env else None

    def take_news(self, seat: int) -> list[str]:
        """A sentence for each event that a person has seen since this was last called for their seat."""
        news = self.env.transcript(player_name(seat), self._events_told[seat])
        self._events_told[seat] = len(self.env.events)
        return news

    def replay(self) -> Replay:
        """The game so far, to save or to watch."""
        return self.timeline.replay()

    def _rewind(self, step: int) -> None:
        self.timeline.rewind(step)
        self._events_told = {seat: min(told, len(self.env.events)) for seat, told in self._events_told.items()}
        self.opponents.follow_rewind()

    @cached_property
    def _adviser(self) -> tuple[str, Agent]:
        if self._judge:
            return self._judge[0], self._judge[1].agent
        name = default_agent(self.env.game)
        return name, freaks_agents.make(name, self.env.game)

    @cached_property
    def _judge(self) -> tuple[str, Judge] | None:
        agents = [name for name in self.timeline.players if name != HUMAN]
        own = [name for name in agents if not isinstance(freaks_agents.parse_agent(name), BuiltInName)]
        return next(((name, judge) for name in (*own, "ppo") if (judge := load_judge(name, self.env.game))), None)
