"""Describes each choice by how it changes the columns' builds, and the players' outlooks."""

from freaks_agents.games.diaper_bird.heuristic import COLUMN_WORTH
from freaks_agents.games.diaper_bird.outlook import (
    BUILD,
    BUILDS,
    OUTLOOK,
    Cards,
    add_outlook,
    column_of,
    creatures,
    note_outlook,
)
from freaks_env.core import Floats, inline_rule, lowest_bit, rule, without_lowest_bit
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.rules import is_a_win
from freaks_env.games.diaper_bird.state import COLUMNS, MIDDLE_CARD, PART_COUNT, Setup

# A change to one column: -1 for its build before and 1 for its build after, the change in the owner's outlook, and
# the change in the column's worth to the heuristic, with a win counted high.
_OUTLOOK_AT, _WORTH_AT, CHANGE = BUILDS, BUILDS + OUTLOOK, BUILDS + OUTLOOK + 1
# Making a Creep is a change, and then the best loot: of both cards; of the first; its harm; whether it wins.
LOOT = 4
# Stealing is two changes: the victim's, and the thief's if the card goes to its best place. Then whether it could make
# a Creep, and whether it would be discarded.
STEALING = 2 * CHANGE + 2
_SCALE, _WIN, _NOWHERE = 1 / 8, 32.0, -1


@inline_rule
def _gain(cards: Cards, setup: Setup, seat: int, index: int, after: int) -> float:
    before, (big_weirdos, shmeirdos) = column_of(cards, seat, index), creatures(cards, setup, seat)
    if after > before and is_a_win(big_weirdos + setup.is_big_weirdo[after], shmeirdos + setup.is_shmeirdo[after]):
        return _WIN
    return float((0 if after & columns.CREEP else COLUMN_WORTH[after]) - COLUMN_WORTH[before])


@rule
def _describe_change(cards: Cards, setup: Setup, seat: int, index: int, after: int, out: Floats, at: int) -> None:
    before = column_of(cards, seat, index)
    change = out[at : at + CHANGE]
    change[BUILD[before]] -= 1
    change[BUILD[after]] += 1
    change[_WORTH_AT] = _SCALE * _gain(cards, setup, seat, index, after)
    for number in range(OUTLOOK):
        change[_OUTLOOK_AT + number] -= cards.outlooks[seat, number]
    cards.columns[seat, index] = after
    add_outlook(cards, setup, seat, change[_OUTLOOK_AT:])
    cards.columns[seat, index] = before


@rule
def _best_place(cards: Cards, setup: Setup, card: int) -> tuple[int, float]:
    """The observer's column in which a card gains most, and that gain."""
    best, best_gain = _NOWHERE, 0.0
    for index in range(COLUMNS):
        if setup.fitting[column_of(cards, 0, index)] >> card & 1:
            gain = _gain(cards, setup, 0, index, column_of(cards, 0, index) + setup.alone[card])
            if best == _NOWHERE or gain > best_gain:
                best, best_gain = index, gain
    return best, best_gain


@rule
def describe_loot(cards: Cards, setup: Setup, victim: int, out: Floats, at: int) -> None:
    """Raises the `LOOT` numbers to those of this victim's two best cards, if they are better."""
    first = second = first_harm = 0.0
    wins = False
    for index in range(COLUMNS):
        column = column_of(cards, victim, index)
        for part in range(PART_COUNT):
            if setup.loose_parts[column] >> part & 1:
                card = int(setup.cards[column, part])
                harm = COLUMN_WORTH[column] - COLUMN_WORTH[column - setup.alone[card]]
                gain = _best_place(cards, setup, card)[1]
                worth, wins = gain + harm / (setup.num_players - 1), wins or gain == _WIN
                first_harm = harm if worth > first else first_harm
                first, second = max(first, worth), max(second, min(first, worth))
    if _SCALE * (first + second) > out[at]:
        out[at], out[at + 1], out[at + 2] = _SCALE * (first + second), _SCALE * first, _SCALE * first_harm
        out[at + 3] = wins


@rule
def describe_placings(cards: Cards, setup: Setup, card: int, out: Floats, places_at: int, creeps_at: int) -> None:
    """A row for each column that the card in hand fits, and for each in which it can make a Creep."""
    for index in range(COLUMNS):
        column = column_of(cards, 0, index)
        if setup.fitting[column] >> card & 1:
            _describe_change(cards, setup, 0, index, column + setup.alone[card], out, places_at + index * CHANGE)
        if setup.creeping[column] >> card & 1:
            at, creep = creeps_at + index * (CHANGE + LOOT), column + setup.alone[card] + columns.CREEP
            _describe_change(cards, setup, 0, index, creep, out, at)
            cards.columns[0, index] = creep
            for victim in range(1, setup.num_players):
                describe_loot(cards, setup, victim, out, at + CHANGE)
            cards.columns[0, index] = column


@rule
def describe_swaps(cards: Cards, setup: Setup, out: Floats, at: int) -> None:
    """A row for each loose middle."""
    for index in range(COLUMNS):
        column = column_of(cards, 0, index)
        if setup.cards[column, 1] and not setup.is_shmeirdo[column]:
            _describe_change(cards, setup, 0, index, column - setup.alone[MIDDLE_CARD], out, at + index * CHANGE)


@rule
def describe_steals(
    cards: Cards, setup: Setup, victim: int, held: int, legal: int, out: Floats, steals_at: int
) -> None:
    """A row for each of the `legal` steals, once any card that is `held` already is in its best place."""
    place, _ = _best_place(cards, setup, held)  # no column fits the lack of a card
    if place != _NOWHERE:
        cards.columns[0, place] += setup.alone[held]
        note_outlook(cards, setup, 0)
    creeping = 0
    for own in range(COLUMNS):
        creeping |= setup.creeping[column_of(cards, 0, own)]
    while legal:
        at, (index, part) = steals_at + lowest_bit(legal) * STEALING, divmod(lowest_bit(legal), PART_COUNT)
        column, legal = column_of(cards, victim, index), without_lowest_bit(legal)
        card = int(setup.cards[column, part])
        _describe_change(cards, setup, victim, index, column - setup.alone[card], out, at)
        place, _ = _best_place(cards, setup, card)
        if place != _NOWHERE:
            _describe_change(cards, setup, 0, place, column_of(cards, 0, place) + setup.alone[card], out, at + CHANGE)
        out[at + 2 * CHANGE], out[at + 2 * CHANGE + 1] = creeping >> card & 1, place == _NOWHERE
