"""All chance. A result comes from the game's random stream, from a test's script or, if explicit, from outside.

Each draw takes an optional `kind`, one of the game's `draw_kinds`, and the `player` whom it is about. Those only give
it words. With explicit chance, a step is run with the outcomes that have been supplied so far, and stops at the first
draw that lacks one. So rules are written once, as if the dice were at hand.
"""

from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.draws import MAX_WEIGHTED_OUTCOMES, Unnamed
from freaks_env.core.events import NOBODY
from freaks_env.core.intrinsics import count_bits, highest_bit, lowest_bit, nth_bit, without_lowest_bit
from freaks_env.core.streams import next_below, next_fraction
from freaks_env.core.table import EXPLICIT, Table

_NONE = -1


class DrawIsDueError(Exception):
    """Ends the run of a step at a draw whose outcome is yet to be supplied. Only the engine sees it."""


@inline_rule
def is_explicit(table: Table) -> bool:
    """Whether outcomes are supplied from outside. For a rule that can draw more simply then, to the same effect."""
    return table.scripted == EXPLICIT


@inline_rule
def _scripted(table: Table) -> float:
    table.scripted -= 1
    return float(table.script[table.scripted])


@rule
def _supplied(table: Table, kind: int, player: int, first: int, end: int, left_out: int, is_even: bool) -> int:
    if end == 0 or table.outcomes_used == table.outcomes_supplied:
        draw = table.draw
        draw.kind, draw.player, draw.first, draw.end = kind, player, first, end
        draw.left_out, draw.is_even, table.has_stopped[0] = left_out, is_even, 1
        raise DrawIsDueError
    table.outcomes_used += 1
    return int(table.script[table.outcomes_used - 1])


@rule
def _given_evenly(table: Table, kind: int, player: int, first: int, end: int, left_out: int) -> int:
    """A scripted or a supplied outcome. A script counts as if `left_out` had no number."""
    count = end - first - (left_out != _NONE)
    if is_explicit(table) and count > 1:
        return _supplied(table, kind, player, first, end, left_out, True)
    result = first if is_explicit(table) else int(_scripted(table))
    assert first <= result < first + count, "a scripted value is not among those that can be drawn"
    return result + (_NONE != left_out <= result)


@rule
def _supplied_by_weight(table: Table, kind: int, player: int, end: int) -> int:
    """The weights are in the table's draw. With only one outcome, nobody is asked."""
    outcomes = last = 0
    for outcome in range(end):
        if table.draw.weights[outcome] > 0:
            outcomes, last = outcomes + 1, outcome
    return last if outcomes == 1 else _supplied(table, kind, player, 0, last + 1, _NONE, False)


@inline_rule
def roll(table: Table, kind: IntEnum = Unnamed.DIE, player: int = NOBODY) -> int:
    """One six-sided die."""
    if table.scripted:
        return _given_evenly(table, kind.value, int(player), 1, 7, _NONE)
    return 1 + next_below(table, 6)


@inline_rule
def below(table: Table, count: int, kind: IntEnum = Unnamed.NUMBER, player: int = NOBODY) -> int:
    """One of 0 to `count` - 1, for counts below 2**23."""
    if table.scripted:
        return _given_evenly(table, kind.value, int(player), 0, int(count), _NONE)
    return next_below(table, count)


@inline_rule
def other_than(table: Table, taken: int, count: int, kind: IntEnum = Unnamed.NUMBER, player: int = NOBODY) -> int:
    """One of 0 to `count` - 1, but not `taken`."""
    if table.scripted:
        return _given_evenly(table, kind.value, int(player), 0, int(count), int(taken))
    result = next_below(table, count - 1)
    return result + int(result >= taken)


@rule
def any_of(table: Table, bits: int, kind: IntEnum = Unnamed.NUMBER, player: int = NOBODY) -> int:
    """The index of one of the set bits. A script gives its place among them, in rising order."""
    if not is_explicit(table):
        return nth_bit(bits, below(table, count_bits(bits)))
    for index in range(highest_bit(bits) + 1):
        table.draw.weights[index] = bits >> index & 1
    return _supplied_by_weight(table, kind.value, int(player), highest_bit(bits) + 1)


@rule
def by_weight(table: Table, weights: NDArray[Any], kind: IntEnum = Unnamed.NUMBER, player: int = NOBODY) -> int:
    """An index into at most 128 weights, in proportion to them."""
    assert len(weights) <= MAX_WEIGHTED_OUTCOMES, "a draw has too many weights"
    total = 0.0
    for index in range(len(weights)):
        table.draw.weights[index] = weights[index]
        total += weights[index]
    if is_explicit(table):
        return _supplied_by_weight(table, kind.value, int(player), len(weights))
    depth, drawn = total * uniform(table), 0
    for index in range(len(weights)):
        if weights[index] > 0 and depth >= 0:
            drawn, depth = index, depth - weights[index]
    return drawn


@inline_rule
def happens(table: Table, probability: float, kind: IntEnum = Unnamed.NUMBER, player: int = NOBODY) -> bool:
    """True with this probability. As an outcome, that is 1."""
    if not is_explicit(table):
        return uniform(table) < probability
    table.draw.weights[0], table.draw.weights[1] = 1 - probability, probability
    return _supplied_by_weight(table, kind.value, int(player), 2) == 1


@inline_rule
def uniform(table: Table) -> float:
    """A number from 0 up to, but never, 1. Its outcomes cannot be listed, so explicit chance cannot draw it."""
    if not table.scripted:
        return next_fraction(table)
    return (
        float(_supplied(table, Unnamed.NUMBER.value, NOBODY, 0, 0, _NONE, True))
        if is_explicit(table)
        else _scripted(table)
    )


@rule
def shuffle(table: Table, cards: NDArray[Any], count: int) -> None:
    """Shuffles the first `count` cards in place. Never scripted: set the order in the state instead."""
    for last in range(count - 1, 0, -1):
        other = below(table, last + 1) if is_explicit(table) else next_below(table, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@inline_rule
def lay_face_down(table: Table, cards: NDArray[Any], count: int) -> None:
    """A `shuffle` for a pile whose cards each go through `turn_up`, so that explicit chance draws them only then."""
    if not is_explicit(table):
        shuffle(table, cards, count)


@rule
def turn_up(
    table: Table, pile: NDArray[Any], place: int, unseen: int, outcome_of: NDArray[Any], kind: IntEnum, player: int
) -> None:
    """Call this before anyone first sees the card at a place in a pile. Explicit chance then says which card it is.

    Args:
        table: The dice.
        pile: Up to 63 cards, from `lay_face_down`.
        place: Where the card lies.
        unseen: A bit for each place whose card nobody has seen, this one included.
        outcome_of: By card, the outcome that stands for it, below 128. Like cards share one.
        kind: The kind of draw.
        player: Who draws.
    """
    if not is_explicit(table):
        return
    for outcome in range(len(outcome_of)):
        table.draw.weights[outcome] = 0
    places = unseen
    while places:
        table.draw.weights[outcome_of[pile[lowest_bit(places)]]] += 1
        places = without_lowest_bit(places)
    drawn = _supplied_by_weight(table, kind.value, int(player), len(outcome_of))
    while outcome_of[pile[lowest_bit(unseen)]] != drawn:
        unseen = without_lowest_bit(unseen)
    pile[place], pile[lowest_bit(unseen)] = pile[lowest_bit(unseen)], pile[place]
