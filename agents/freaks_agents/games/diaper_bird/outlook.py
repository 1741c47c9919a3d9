"""The cards from the observer's seat, among which changes can be tried, and what each player's next card could do."""

from typing import Annotated

import numpy as np

from freaks_agents.games.diaper_bird.heuristic import COLUMN_WORTH
from freaks_env.core import MAX_PLAYERS, Floats, Ints, Longs, Record, count_bits, inline_rule, rule, seat_after
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.rules import column_at
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    CARD_LIMIT,
    COLUMN_LIMIT,
    COLUMNS,
    SHMEIRDOS_TO_WIN,
    Setup,
    State,
)

BUILDS = 15
OUTLOOK = 8
_FITTING, _CREEPING, _MATCHING, _COMPLETING, _PERFECTING, _HARMLESS, _LOOSE = range(7)
_GROUP, _GROUPS = 4, 5  # sets of cards are counted so many cards at a time
assert _GROUP * _GROUPS == CARD_LIMIT


def _build(column: int) -> int:
    """A number for all columns that are alike but for their colours: by their ends and middle, or last a Creep."""
    top, middle, bottom = columns.cards(column)
    if top and bottom:
        ends = (5 if columns.ends_match(column) else 3) + (columns.bolts(column) > 0)
    else:
        ends = bool(top or bottom) + columns.bolts(column)
    return BUILDS - 1 if column & columns.CREEP else 2 * ends + bool(middle)


def _card_sets(column: int) -> list[int]:
    """The cards that fit, make a Creep, match, make a Big Weirdo or a Shmeirdo, or cost nothing; and its loose ones."""
    after = {card: column + columns.alone(card) for card in columns.CARDS if columns.fitting(column) >> card & 1}
    return [
        columns.fitting(column),
        columns.creeping(column),
        sum(1 << card for card in after if card == columns.missing_match(column)),
        columns.completing(column),
        sum(1 << card for card in after if columns.is_shmeirdo(after[card])),
        sum(1 << card for card in after if COLUMN_WORTH[after[card]] >= COLUMN_WORTH[column]),
        sum(1 << card for part, card in enumerate(columns.cards(column)) if columns.loose_parts(column) >> part & 1),
    ]


BUILD, _CARD_SETS = columns.tabulate(_build), columns.tabulate(_card_sets).astype(np.int32)


class Cards(Record):
    """Scratch memory for one game. The observer is seat 0."""

    columns: Annotated[Longs, MAX_PLAYERS, COLUMNS]
    # For each set within each group of cards: their copies in the deck, or if that is empty, in the discards.
    to_draw: Annotated[Ints, _GROUPS, 1 << _GROUP]
    per_card: float  # the chance of each of those
    others_loose: Annotated[Longs, MAX_PLAYERS]  # for each seat, the loose cards of the others
    others_wanted: Annotated[Longs, MAX_PLAYERS]  # and those that would match an end of theirs, or make a Shmeirdo
    outlooks: Annotated[Floats, MAX_PLAYERS, OUTLOOK]  # each seat's, before the change that is being tried


@inline_rule
def column_of(cards: Cards, seat: int, index: int) -> int:
    """As `column_at` is for a state."""
    return int(cards.columns[np.uint64(seat), np.uint64(index)]) & (COLUMN_LIMIT - 1)


@rule
def lay_out_cards(cards: Cards, state: State, setup: Setup, observer: int) -> None:
    """Fills `cards` from the columns and the counts of the piles, which everyone knows."""
    for seat in range(MAX_PLAYERS):
        cards.others_loose[seat] = cards.others_wanted[seat] = 0
    for seat in range(setup.num_players):
        loose = wanted = 0
        for index in range(COLUMNS):
            cards.columns[seat, index] = column = column_at(state, seat_after(setup, observer, seat), index)
            loose |= int(_CARD_SETS[column, _LOOSE])
            wanted |= int(_CARD_SETS[column, _MATCHING] | _CARD_SETS[column, _PERFECTING])
        for other in range(MAX_PLAYERS):
            cards.others_loose[other] |= loose if other != seat else 0
            cards.others_wanted[other] |= wanted if other != seat else 0
    pile, total = state.deck if state.deck_size else state.discards, 0
    for group in range(_GROUPS):
        for member in range(_GROUP):
            for others in range(1 << member):
                cards.to_draw[group, 1 << member | others] = (
                    cards.to_draw[group, others] + pile[_GROUP * group + member]
                )
        total += cards.to_draw[group, -1]
    cards.per_card = 1 / max(total, 1)
    for seat in range(setup.num_players):
        note_outlook(cards, setup, seat)


@inline_rule
def _chance_of(cards: Cards, among: int) -> float:
    copies = 0
    for group in range(_GROUPS):
        copies += cards.to_draw[group, among >> _GROUP * group & (1 << _GROUP) - 1]
    return float(copies * cards.per_card)


@inline_rule
def creatures(cards: Cards, setup: Setup, seat: int) -> tuple[int, int]:
    """A seat's Big Weirdos and Shmeirdos."""
    tallies = 0
    for index in range(COLUMNS):
        tallies += int(setup.tallies[column_of(cards, seat, index)])
    return tallies & 255, tallies >> 8 & 255


@inline_rule
def note_outlook(cards: Cards, setup: Setup, seat: int) -> None:
    """Brings a seat's row of `outlooks` up to date."""
    for index in range(OUTLOOK):
        cards.outlooks[seat, index] = 0
    add_outlook(cards, setup, seat, cards.outlooks[seat])


@rule
def add_outlook(cards: Cards, setup: Setup, seat: int, out: Floats) -> None:
    """Adds the `OUTLOOK` numbers of one seat.

    They are the chances that its next card wins, makes a Shmeirdo, matches an end, can make a Creep, or must spoil a
    column; whether a loose card of another seat would win for it; how many such cards it wants; how many of its own
    they want.
    """
    fitting = creeping = matching = completing = perfecting = harmless = loose = 0
    for index in range(COLUMNS):
        sets = _CARD_SETS[column_of(cards, seat, index)]
        fitting, creeping, matching = fitting | sets[_FITTING], creeping | sets[_CREEPING], matching | sets[_MATCHING]
        completing, perfecting = completing | sets[_COMPLETING], perfecting | sets[_PERFECTING]
        harmless, loose = harmless | sets[_HARMLESS], loose | sets[_LOOSE]
    big_weirdos, shmeirdos = creatures(cards, setup, seat)
    winning = completing if big_weirdos == BIG_WEIRDOS_TO_WIN - 1 else 0
    winning |= perfecting if shmeirdos == SHMEIRDOS_TO_WIN - 1 else 0
    out[0] += 3 * _chance_of(cards, winning)
    out[1] += 3 * _chance_of(cards, perfecting)
    out[2] += 3 * _chance_of(cards, matching)
    out[3] += 3 * _chance_of(cards, creeping)
    out[4] += 3 * _chance_of(cards, fitting & ~harmless & ~creeping)
    out[5] += winning & cards.others_loose[seat] != 0
    out[6] += count_bits((matching | perfecting) & cards.others_loose[seat]) / 2
    out[7] += count_bits(loose & cards.others_wanted[seat]) / 2
