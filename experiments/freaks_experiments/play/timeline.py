"""A game with its past: any earlier position can be looked at, or returned to."""

import copy
from itertools import chain, islice
from typing import Any, NamedTuple

from freaks_env import Draw, FreaksEnv, IllegalActionError
from freaks_env.core import AnyGame, Event, player_name
from freaks_env.wording import Wording
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.replays import Replay, is_over, legal_actions

_STEPS_BETWEEN_COPIES = 32


def listed_outcomes(game: AnyGame, draw: Draw) -> dict[int, str]:
    """The outcomes to offer a person, in words. Those that only a secret rules out are among them."""
    kinds = {member.name.lower(): kind.listed for member, kind in game.draw_kinds().items()}
    return {outcome: draw.words(outcome) for outcome in kinds.get(draw.kind) or draw.odds}


class Asked(NamedTuple):
    """A decision, kept for what is told of the steps that follow it.

    Attributes:
        step: Where it was.
        state: A copy of its position.
        actions: Those that were legal.
    """

    step: int
    state: Any
    actions: list[int]


class Recap(NamedTuple):
    """A result that play has run past, such as a challenge's.

    Attributes:
        words: The game's sentence on it.
        before: The position at the decision before it.
        events: What happened from there, up to the result.
        last_event: The index of the last of those among the game's.
    """

    words: str
    before: Any
    events: list[Event]
    last_event: int


class Line(NamedTuple):
    """A sentence of the log.

    Attributes:
        step: The first step at which it had happened.
        seat: Whom it is about.
        text: In the reader's words.
        is_event: False for a recap.
    """

    step: int
    seat: int | None
    text: str
    is_event: bool = True


class Moment(NamedTuple):
    """What a timeline notes of one position.

    Attributes:
        decider: The seat that must decide there. At a draw, it is the person who enters the outcome, if any play.
        events: How many events had happened by then.
        began: The decision before it, if the action there was only one step of a choice that the decider is making.
        draw: The draw that is due there, if chance is explicit.
        recap: Of the step that led there, if the game has one.
    """

    decider: int
    events: int
    began: Asked | None
    draw: Draw | None
    recap: Recap | None

    @property
    def is_mid_choice(self) -> bool:
        """Whether the decider is part of the way through a choice."""
        return self.began is not None


def _asked(env: FreaksEnv, step: int) -> Asked:
    return Asked(step, env.batch.states.copy()[0], legal_actions(env))


class Timeline:
    """The positions of one game. Step `n` is the position after `n` actions.

    >>> timeline = Timeline(Replay.read("game.json"))
    >>> print(timeline.at(10).view("player_0"))

    Args:
        replay: The game so far.

    Attributes:
        game: The loaded game.
        players: The name of each seat's player, if the replay has them.
        people: The seats that people hold.
        env: The latest position. Step it only through this object. `rewind` puts another in its place.
        moments: One for each step, from 0 to `steps`.
    """

    def __init__(self, replay: Replay) -> None:
        self.players = replay.players
        self.people = [seat for seat, name in enumerate(self.players) if name == HUMAN]
        positions = replay.positions()
        self.env: FreaksEnv = next(positions)
        self.game = self.env.game
        self.moments: list[Moment] = []
        self._copies: list[FreaksEnv] = []
        self._logs: dict[Wording, tuple[int, list[Line]]] = {}  # each with how many steps it covers
        self._start = Replay.from_env(self.env, self.players)
        self._decision: Asked | None = None  # the latest, until it is recapped
        self._note()
        for _ in positions:
            self._note()

    @property
    def steps(self) -> int:
        """How many actions have been played."""
        return len(self.moments) - 1

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return is_over(self.env)

    @property
    def draw(self) -> Draw | None:
        """The draw that is due now."""
        return self.moments[-1].draw

    @property
    def has_secrets(self) -> bool:
        """Whether people who share a screen need to look away: something was private, or their views differ."""
        if len(self.people) < 2 or self.is_over:
            return False
        if any(event.seen_by is not None for event in self.env.events):
            return True
        if any(moment.draw and moment.draw.is_secret for moment in self.moments):
            return True
        return len({self.env.view(player_name(seat)) for seat in self.people}) > 1

    def play(self, action: int) -> None:
        """Plays the decider's action, or a draw's outcome.

        Raises:
            IllegalActionError: The action is not legal, or the game is over. Nothing has changed.
        """
        self.env.step(action)
        self._note()

    def play_steps(self, actions: list[int]) -> None:
        """Plays the steps of one choice, such as a whole trade: all of them, or none.

        Raises:
            IllegalActionError: A step is not legal, or comes after the choice is complete. Nothing has changed.
        """
        self.before_last_of(actions)
        for action in actions:
            self.play(action)

    def before_last_of(self, actions: list[int]) -> FreaksEnv:
        """The position at which the last of these steps would be played, to be read. It raises as `play_steps` does."""
        env = copy.deepcopy(self.env) if actions[1:] else self.env
        for place, action in enumerate(actions, start=1):
            self._require_legal(env, action, f"step {place} of {len(actions)}: " if actions[1:] else "")
            if place < len(actions):
                before, was_a_draw = env.batch.states.copy()[0], env.draw
                env.step(action)
                if was_a_draw or env.draw or not self.game.continues_choice(before, env.position):
                    # Whatever comes next gets this answer, or it would give the dice away.
                    raise IllegalActionError(f"step {place + 1} of {len(actions)}: the choice is complete before it")
        return env

    def _require_legal(self, env: FreaksEnv, action: int, where: str) -> None:
        if action in legal_actions(env):
            return
        if draw := env.draw:
            outcome = listed_outcomes(self.game, draw).get(action, f"outcome {action}")
            raise IllegalActionError(f"{where}{outcome} cannot come now; check it, or draw again")
        name = dict(enumerate(self.game.action_names)).get(action)
        reason = name and Wording(int(env.position.decider))(self.game.why_not(env.position, action))
        raise IllegalActionError(reason or f"{where}action {action} ({name or 'unknown'}) is not among the choices")

    def at(self, step: int) -> FreaksEnv:
        """A new environment at a step from 0 to `steps`, with the events up to there."""
        index = step // _STEPS_BETWEEN_COPIES
        env = copy.deepcopy(self._copies[index])
        for action in self.env.actions[index * _STEPS_BETWEEN_COPIES : step]:
            env.step(action)
        return env

    def rewind(self, step: int) -> None:
        """Forgets all after a step. The same actions from there give the same dice again."""
        if step < self.steps:
            self.env = self.at(step)
            del self.moments[step + 1 :], self._copies[step // _STEPS_BETWEEN_COPIES + 1 :]
            self._logs, self._decision = {}, None
            asked = next((each for each in reversed(range(step + 1)) if not self.moments[each].draw), None)
            if asked is not None and not any(moment.recap for moment in self.moments[asked + 1 :]):
                self._decision = _asked(self.at(asked), asked)

    @property
    def last_to_move(self) -> int | None:
        """The person who made the latest choice, whole or not, or entered the latest draw."""
        return next(
            (each.decider for each in islice(reversed(self.moments), 1, None) if each.decider in self.people), None
        )

    def log(self, say: Wording) -> list[Line]:
        """All that `say.viewer` has seen happen. The list is kept for next time, so it is only to be read."""
        covered, lines = self._logs.get(say, (0, []))
        for step in range(covered, len(self.moments)):
            recap = self.moments[step].recap
            for index in range(self.moments[step - 1].events if step else 0, self.moments[step].events):
                if (event := self.env.events[index]).is_visible_to(say.viewer):
                    lines.append(Line(step, event.player, say(self.game.describe_event(event))))
                if recap and index == recap.last_event:
                    lines.append(Line(step, None, say(recap.words), is_event=False))
        self._logs[say] = len(self.moments), lines
        return lines

    def last_choice_of(self, seat: int) -> int | None:
        """The step at which a seat began its latest choice, whole or not, or entered a draw; None if it has not."""
        for step in reversed(range(self.steps)):
            if self.moments[step].decider == seat and not self.moments[step].is_mid_choice:
                return step
        return None

    def latest_decision(self, step: int) -> FreaksEnv | None:
        """As `at`, but before any draws that are under way there, since only a whole position can be judged."""
        steps = (each for each in reversed(range(step + 1)) if self.moments[each].draw is None)
        return next(map(self.at, steps), None)

    def replay(self) -> Replay:
        """The game so far, to save or to watch."""
        return self._start.model_copy(update={"actions": tuple(self.env.actions)})

    def _note(self) -> None:
        env, draw, step = self.env, self.env.draw, len(self.moments)
        began, recap = None, None
        if asked := self._decision:
            if not draw and asked.step == step - 1 and self.game.continues_choice(asked.state, env.position):
                began = asked
            recap = self._recap(asked.state, self.moments[asked.step].events)
        decider = env.seat_of(env.agent_selection) if draw is None else self._who_enters(draw)
        self.moments.append(Moment(decider, len(env.events), began, draw, recap))
        if recap or not draw:
            self._decision = None if draw else _asked(env, step)
        if step % _STEPS_BETWEEN_COPIES == 0:
            self._copies.append(copy.deepcopy(env))

    def _recap(self, before: Any, first: int) -> Recap | None:
        events = self.env.events[first:]
        if not events or not (words := self.game.recap(before, events)):
            return None
        count = next(count for count in range(1, len(events) + 1) if self.game.recap(before, events[:count]) == words)
        return Recap(words, before, events[:count], first + count - 1)

    def _who_enters(self, draw: Draw) -> int:
        """A person enters their own draws. The others fall to whoever was last asked, and so is at the screen."""
        last_asked = (moment.decider for moment in reversed(self.moments))
        candidates = chain([draw.player], last_asked, self.people) if self.people else ()
        return next((seat for seat in candidates if seat is not None and seat in self.people), draw.player or 0)
