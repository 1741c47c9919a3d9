"""A game in progress between people and agents. Nothing here prints or asks: a terminal or a page does that."""

from functools import cached_property

import freaks_agents
from freaks_agents.names import BuiltInName
from freaks_agents.players.judge import Judge
from freaks_env import FreaksEnv, IllegalActionError
from freaks_env.wording import Wording
from freaks_experiments.play.chances import estimate_chances, load_judge
from freaks_experiments.play.hints import Adviser
from freaks_experiments.play.opponents import Opponents
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.play.timeline import Timeline
from freaks_experiments.replays import Replay

LEFT_TO_THE_COMPUTER = -1  # in place of a draw's outcome


class LiveGame:
    """Seats the players that a replay names, and goes on from its last position.

    With the same moves from the people, a resumed game goes on as it would have unbroken.

    >>> live = LiveGame(replay)
    >>> live.play_agents()
    >>> live.play(next(iter(live.env.choices())))
    >>> live.undo()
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
        seen_when_acting = {moment.decider: step for step, moment in enumerate(self.timeline.moments[:-1])}
        self._steps_told = {seat: seen_when_acting.get(seat, -1) for seat in self.people}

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
        self.timeline.play_steps(actions)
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
        seat = self.timeline.last_to_move if seat is None else seat
        is_open = not self.is_over or self.env.batch.chance == "explicit"
        return is_open and seat is not None and seat in self.people and self.timeline.last_choice_of(seat) is not None

    def undo(self, seat: int | None = None) -> None:
        """Returns to the start of a person's latest choice or entered draw, and takes back all that followed.

        The dice are not rolled again. A finished game stays finished, since its secrets are open; but not one
        with explicit chance, which a mistyped outcome may have ended.

        Args:
            seat: The person's; by default that of whoever moved last, so that nobody else's move goes with it.

        Raises:
            IllegalActionError: The game is over, or the seat has made no choice.
        """
        seat = self.timeline.last_to_move if seat is None else seat
        step = None if seat is None else self.timeline.last_choice_of(seat)
        if step is None or not self.can_undo(seat):
            raise IllegalActionError("a finished game cannot be undone" if self.is_over else "there is nothing to undo")
        self._rewind(step)

    def hint(self) -> tuple[str, list[int]]:
        """At a decision: who advises, and the steps of the choice that it would make in the decider's place."""
        return self._adviser.name, self._adviser.steps(self.env)

    def chances(self, seat: int) -> list[float] | None:
        """Each seat's expected share of the win, from what this seat knows; or None if no agent can judge.

        The judge is the first of the user's own agents in this game that can, or else `ppo`.
        """
        env, judge = self.timeline.latest_decision(self.timeline.steps), next(iter(self._judges.values()), None)
        return estimate_chances(judge, env, seat) if judge and env else None

    def take_news(self, seat: int) -> list[str]:
        """The sentences of a person's log that have come since this was last called for their seat."""
        news = [line.text for line in self.timeline.log(Wording(seat)) if line.step > self._steps_told[seat]]
        self._steps_told[seat] = self.timeline.steps
        return news

    def replay(self) -> Replay:
        """The game so far, to save or to watch."""
        return self.timeline.replay()

    def _rewind(self, step: int) -> None:
        self.timeline.rewind(step)
        self._steps_told = {seat: min(told, step) for seat, told in self._steps_told.items()}
        self.opponents.follow_rewind()

    @cached_property
    def _adviser(self) -> Adviser:
        return Adviser.usual(self.env.game, self._judges)

    @cached_property
    def _judges(self) -> dict[str, Judge]:
        agents = [name for name in self.timeline.players if name != HUMAN]
        own = [name for name in agents if not isinstance(freaks_agents.parse_agent(name), BuiltInName)]
        return {name: judge for name in (*own, "ppo") if (judge := load_judge(name, self.env.game))}
