"""What the rules say of a single column. This is plain Python: compiled code looks the answers up in the setup.

A column is the sum of `alone(card)` over its cards, plus `CREEP` while they are a Little Creep.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freaks_env.games.diaper_bird.state import (
    BIRD,
    BOTTOM,
    CARD_LIMIT,
    COLUMN_LIMIT,
    DIAPER,
    FIRST_BOTTOM,
    FIRST_TOP,
    MIDDLE,
    MIDDLE_CARD,
    NO_CARD,
    TOP,
    UNCOLOURED,
)

EMPTY = 0
CREEP = 1 << 9
PROGRESS_PER_CARD = 0.1
_MIDDLE_SHIFT, _BOTTOM_SHIFT = 4, 5

TOPS = range(FIRST_TOP, BIRD + 1)
BOTTOMS = range(FIRST_BOTTOM, DIAPER + 1)
CARDS = range(FIRST_TOP, CARD_LIMIT)
BOLTS = (BIRD, DIAPER)


def part_of(card: int) -> int:
    """`TOP`, `MIDDLE` or `BOTTOM`."""
    return TOP if card in TOPS else BOTTOM if card in BOTTOMS else MIDDLE


def colour_of(card: int) -> int | None:
    """The colour's place in the pack. Middles and bolt cards have none."""
    return None if card == NO_CARD or card in UNCOLOURED else card - (FIRST_TOP if card in TOPS else FIRST_BOTTOM)


def match_of(end: int) -> int:
    """The opposite end of the same colour. Bird and diaper match each other."""
    return BOTTOMS[TOPS.index(end)] if end in TOPS else TOPS[BOTTOMS.index(end)]


def alone(card: int) -> int:
    """The column that holds only this card."""
    if card in BOTTOMS:
        return (card - MIDDLE_CARD) << _BOTTOM_SHIFT
    return 1 << _MIDDLE_SHIFT if card == MIDDLE_CARD else card


def cards(column: int) -> tuple[int, int, int]:
    """The top, the middle and the bottom, each of which may be `NO_CARD`."""
    top, middle, bottom = column & 15, column >> _MIDDLE_SHIFT & 1, column >> _BOTTOM_SHIFT & 15
    return top, middle and MIDDLE_CARD, bottom and MIDDLE_CARD + bottom


def bolts(column: int) -> int:
    """How many of its cards are a bird or a diaper."""
    return sum(card in BOLTS for card in cards(column))


def ends_match(column: int) -> bool:
    """Whether its top and bottom have one colour, or are bird and diaper."""
    top, _, bottom = cards(column)
    return top != NO_CARD and match_of(top) == bottom


def is_big_weirdo(column: int) -> bool:
    """Whether it has a top, a middle and a bottom."""
    return NO_CARD not in cards(column)


def is_shmeirdo(column: int) -> bool:
    """Whether it is a Big Weirdo whose ends match."""
    return is_big_weirdo(column) and ends_match(column)


def extra_cards(column: int) -> int:
    """How many more cards it lets its owner draw each turn."""
    return bolts(column) if is_big_weirdo(column) else 0


def loose_parts(column: int) -> int:
    """The parts that can be stolen or swapped, one bit for each."""
    return 0 if is_shmeirdo(column) else sum(1 << part for part, card in enumerate(cards(column)) if card)


def tallies(column: int) -> int:
    """A byte each for Big Weirdos, Shmeirdos, extra cards and loose cards, so that one sum counts all four."""
    counts = (is_big_weirdo(column), is_shmeirdo(column), extra_cards(column), loose_parts(column).bit_count())
    return int.from_bytes(counts, "little")


def missing_match(column: int) -> int:
    """For a column with one end, the card that matches it; otherwise `NO_CARD`."""
    top, _, bottom = cards(column)
    return match_of(top or bottom) if bool(top) != bool(bottom) else NO_CARD


def fitting(column: int) -> int:
    """The cards whose place is free."""
    held = cards(column)
    return 0 if column & CREEP else sum(1 << card for card in CARDS if not held[part_of(card)])


def creeping(column: int) -> int:
    """The cards that can be attached to make a Little Creep."""
    end = max(cards(column))
    if column != alone(end) or end in (NO_CARD, MIDDLE_CARD):
        return 0
    opposite = BOTTOMS if end in TOPS else TOPS
    return sum(1 << card for card in opposite if card == match_of(end) or card in BOLTS or end in BOLTS)


def completing(column: int) -> int:
    """The cards that would make it a Big Weirdo."""
    return fitting(column) if cards(column).count(NO_CARD) == 1 else 0


def progress(column: int) -> float:
    """What it adds to its owner's log odds of winning, rounded from a fit to the heuristic's games."""
    top, _, bottom = held = cards(column)
    worth = PROGRESS_PER_CARD * (3 - held.count(NO_CARD) + bolts(column)) + extra_cards(column)
    if ends_match(column) or column & CREEP:
        return worth + (0.5 if is_shmeirdo(column) else 0.25)
    return worth - 0.5 if top and bottom else worth


@cache
def tabulate(fact: Callable[[int], Any]) -> NDArray[Any]:
    """A fact about every possible column, to be indexed by the column."""
    places = product((NO_CARD, *TOPS), (NO_CARD, MIDDLE_CARD), (NO_CARD, *BOTTOMS))
    possible = [sum(map(alone, held)) for held in places]
    possible += [alone(top) + alone(bottom) + CREEP for top, bottom in product(TOPS, BOTTOMS)]
    facts = np.array([fact(column) for column in possible])
    table = np.zeros((COLUMN_LIMIT, *facts.shape[1:]), facts.dtype)
    table[possible] = facts
    return table


TABULATED = (
    *(cards, is_big_weirdo, is_shmeirdo, extra_cards, loose_parts, tallies),
    *(missing_match, fitting, creeping, completing, progress),
)
