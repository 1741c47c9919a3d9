"""A draw that is due, when chance is explicit: its outcomes, their odds, and the words for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from freaks_env.core.records import Doubles, Record

CHANCE = -1  # in place of the current player, while a draw is due
CHANCE_NAME = "chance"
MAX_WEIGHTED_OUTCOMES = 128


class Unnamed(IntEnum):
    """The kinds of draw that a game does not name. Its own kinds count from 0."""

    DIE = -1
    NUMBER = -2


class DrawKind(NamedTuple):
    """How a game words one kind of draw.

    Attributes:
        question: What a person is asked, with `{player}` for the seat that it is about.
        words: The words for an outcome. No two outcomes of a draw may have the same.
        is_secret: Whether only that seat sees the outcome.
        listed: All the outcomes that this kind can ever have. Give it where those that can come depend on a secret, as
            a deck's do on the hands, so that a person who enters the draw learns nothing from the list.
    """

    question: str
    words: Callable[[int], str] = str
    is_secret: bool = False
    listed: Sequence[int] = ()


UNNAMED_KINDS: dict[IntEnum, DrawKind] = {
    Unnamed.DIE: DrawKind("What does the die show?", is_secret=True),
    Unnamed.NUMBER: DrawKind("Which number is drawn?", is_secret=True),
}


class DrawRecord(Record):
    """A draw as the dice note it. Its outcomes are `first` up to `end`, without `left_out`.

    Attributes:
        kind: The value of a member of the game's `draw_kinds`.
        player: The seat that it is about, or `NOBODY`.
        first: The lowest outcome.
        end: One more than the highest; or 0 for a draw whose outcomes cannot be listed.
        left_out: An outcome that cannot come, or -1.
        is_even: Whether the outcomes are equally likely. Otherwise they have `weights`, of which some may be 0.
        weights: By outcome.
    """

    kind: int
    player: int
    first: int
    end: int
    left_out: int
    is_even: bool
    weights: Annotated[Doubles, MAX_WEIGHTED_OUTCOMES]


def odds_of(draw: Any) -> Doubles:
    """The probability of each outcome of a `DrawRecord`, from 0 up to its `end`."""
    outcomes = np.arange(draw.end)
    weights = (outcomes >= draw.first) & (outcomes != draw.left_out) if draw.is_even else draw.weights[: draw.end]
    return np.asarray(weights / weights.sum(), np.float64)


@dataclass(frozen=True)
class Draw:
    """The draw that a game with explicit chance is waiting for: `env.draw`.

    Attributes:
        kind: One of the game's kinds of draw, in lower case, such as "move".
        question: It in words, such as "What does player_0 roll?".
        player: The seat that it is about, if any.
        is_secret: Whether other seats must not see the outcome. Seats learn of outcomes only through the game.
        sets_up: Whether the game is still being set up, so that there is no position to show yet.
        odds: The probability of each outcome that can come. These may give secrets away.
        words: Gives the words for an outcome.
    """

    kind: str
    question: str
    player: int | None
    is_secret: bool
    sets_up: bool
    odds: dict[int, float]
    words: Callable[[int], str] = field(repr=False, compare=False)

    def is_visible_to(self, seat: int | None) -> bool:
        """Whether that seat sees the outcome. None is a spectator, who sees everything."""
        return not self.is_secret or seat in (None, self.player)

    @property
    def choices(self) -> dict[int, str]:
        """The words for each outcome that can come. No two are alike."""
        return {outcome: self.words(outcome) for outcome in self.odds}
