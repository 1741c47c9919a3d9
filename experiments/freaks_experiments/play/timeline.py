"""A game with its past: any earlier position can be looked at, or returned to."""

import copy
from itertools import chain
from typing import Any, NamedTuple

from freaks_env import Draw, FreaksEnv, IllegalActionError
from freaks_env.core import AnyGame, player_name
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.replays import Replay, is_over, legal_actions

_STEPS_BETWEEN_COPIES = 32


def listed_outcomes(game: AnyGame, draw: Draw) -> dict[int, str]:
    """The outcomes to offer a person, in words. Those that only a secret rules out are among them."""
    kinds = {member.name.lower(): kind.listed for member, kind in game.draw_kinds().items()}
    return {outcome: draw.words(outcome) for outcome in kinds.get(draw.kind) or draw.odds}


class Moment(NamedTuple):
    """What a timeline notes of one position.

    Attributes:
        decider: The seat that must decide there. At a draw, it is the person who enters the outcome, if any play.
        events: How many events had happened by then.
        is_mid_choice: Whether the action that led there was only one step of a choice that the decider is making.
        draw: The draw that is due there, if chance is explicit.
    """

    decider: int
    events: int
    is_mid_choice: bool
    draw: Draw | None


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
        self._note(None)
        for _ in replay.actions:
            before = self.env.batch.states.copy()[0]
            next(positions)
            self._note(before)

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
        before = self.env.batch.states.copy()[0]
        self.env.step(action)
        self._note(before)

    def play_steps(self, actions: list[int]) -> None:
        """Plays the steps of one choice, such as a whole trade: all of them, or none.

        Raises:
            IllegalActionError: A step is not legal, or comes after the choice is complete. Nothing has changed.
        """
        start = self.steps
        for played, action in enumerate(actions):
            if played and not self.moments[-1].is_mid_choice:
                problem = "the choice is complete before it"  # whatever came next, which would give dice away
            elif (draw := self.draw) and action not in draw.odds:
                name = listed_outcomes(self.game, draw).get(action, f"outcome {action}")
                problem = f"{name} cannot come now; check it, or draw again"
            elif action not in legal_actions(self.env):
                name = dict(enumerate(self.game.action_names)).get(action, "unknown")
                problem = f"action {action} ({name}) is not among the choices"
            else:
                self.play(action)
                continue
            self.rewind(start)
            raise IllegalActionError(f"step {played + 1} of {len(actions)}: {problem}" if actions[1:] else problem)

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
        return Replay.from_env(self.env, self.players)

    def _note(self, before: Any) -> None:
        env, draw = self.env, self.env.draw
        follows_a_decision = bool(self.moments) and self.draw is None
        is_mid_choice = draw is None and follows_a_decision and self.game.continues_choice(before, env.position)
        decider = env.seat_of(env.agent_selection) if draw is None else self._who_enters(draw)
        self.moments.append(Moment(decider, len(env.events), bool(is_mid_choice), draw))
        if self.steps % _STEPS_BETWEEN_COPIES == 0:
            self._copies.append(copy.deepcopy(env))

    def _who_enters(self, draw: Draw) -> int:
        """A person enters their own draws. The others fall to whoever was last asked, and so is at the screen."""
        last_asked = (moment.decider for moment in reversed(self.moments))
        candidates = chain([draw.player], last_asked, self.people) if self.people else ()
        return next((seat for seat in candidates if seat is not None and seat in self.people), draw.player or 0)
