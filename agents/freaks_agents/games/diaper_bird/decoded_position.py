"""The cards as the observer sees them, read back from the observation, and what each player's next card could do."""

from typing import Annotated

from freaks_agents.games.diaper_bird.heuristic import COLUMN_WORTH
from freaks_env.core import MAX_PLAYERS, Floats, Ints, Longs, Record, count_bits, inline_rule, rule
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    BIRD,
    CARD_LIMIT,
    CARD_TRAITS,
    CARDS_STOLEN,
    COLUMN_TRAITS,
    COLUMNS,
    DIAPER,
    FIRST_BOTTOM,
    FIRST_TOP,
    MIDDLE_CARD,
    NO_CARD,
    SHMEIRDOS_TO_WIN,
    Setup,
)

BUILDS = 15
OUTLOOK = 8
_FITTING, _CREEPING, _MATCHING, _COMPLETING, _PERFECTING, _HARMLESS, _LOOSE = range(7)
# The columns of a column's row in the observation, and of a card's.
_HAS_MIDDLE, _IS_CREEP, _TOP_AT, _BOTTOM_AT = 2, 7, 8, 12
_IS_TOP, _IS_MIDDLE, _IS_BOTTOM, _IS_BOLT, _IS_COLOURED = range(5)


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


BUILD, _CARD_SETS = columns.tabulate(_build), columns.tabulate(_card_sets)


class Position(Record):
    """Scratch memory for one observation. The observer is seat 0."""

    columns: Annotated[Longs, MAX_PLAYERS, COLUMNS]
    hand: Annotated[Longs, CARDS_STOLEN]
    to_draw: Annotated[Ints, 32]  # the copies of each card in the deck, or if that is empty, in the discards
    per_card: float  # the chance of each of those
    loose: Annotated[Longs, MAX_PLAYERS]  # each seat's loose cards
    wanted: Annotated[Longs, MAX_PLAYERS]  # the cards that would match an end of each seat's, or make a Shmeirdo


@inline_rule
def _colour(observation: Floats, at: int) -> int:
    return int(observation[at] + 2 * observation[at + 1] + 4 * observation[at + 2])


@inline_rule
def _end(observation: Floats, at: int, first: int, bolt: int) -> int:
    return first + _colour(observation, at + 1) if observation[at] else bolt if observation[at + 1] else NO_CARD


@rule
def read_position(position: Position, setup: Setup, observation: Floats) -> None:
    """Fills the position from the observation's `columns`, `hand` and piles."""
    for seat in range(setup.num_players):
        position.loose[seat] = position.wanted[seat] = 0
        for index in range(COLUMNS):
            at = setup.at.columns + (seat * COLUMNS + index) * COLUMN_TRAITS
            column = setup.alone[_end(observation, at + _TOP_AT, FIRST_TOP, BIRD)]
            column += setup.alone[_end(observation, at + _BOTTOM_AT, FIRST_BOTTOM, DIAPER)]
            column += setup.alone[MIDDLE_CARD] * int(observation[at + _HAS_MIDDLE])
            position.columns[seat, index] = column = column + columns.CREEP * int(observation[at + _IS_CREEP])
            position.loose[seat] |= _CARD_SETS[column, _LOOSE]
            position.wanted[seat] |= _CARD_SETS[column, _MATCHING] | _CARD_SETS[column, _PERFECTING]
    for place in range(CARDS_STOLEN):
        at = setup.at.hand + place * CARD_TRAITS
        first = FIRST_TOP if observation[at + _IS_TOP] else FIRST_BOTTOM if observation[at + _IS_BOTTOM] else NO_CARD
        end = first + (BIRD - FIRST_TOP if observation[at + _IS_BOLT] else _colour(observation, at + _IS_COLOURED + 1))
        position.hand[place] = MIDDLE_CARD if observation[at + _IS_MIDDLE] else end
    pile, total = setup.at.deck if observation[setup.at.deck_size] else setup.at.discards, 0
    for card in range(CARD_LIMIT):
        share = observation[pile + card]
        position.to_draw[card] = int(share / setup.share_of_one[card] + 0.5) if share else 0
        total += position.to_draw[card]
    position.per_card = 1 / max(total, 1)


@inline_rule
def _chance_of(position: Position, cards: int) -> float:
    copies = 0
    for card in range(CARD_LIMIT):
        copies += position.to_draw[card] & -(cards >> card & 1)
    return float(copies * position.per_card)


@inline_rule
def creatures(position: Position, setup: Setup, seat: int) -> tuple[int, int]:
    """A seat's Big Weirdos and Shmeirdos."""
    big_weirdos = shmeirdos = 0
    for index in range(COLUMNS):
        big_weirdos += setup.is_big_weirdo[position.columns[seat, index]]
        shmeirdos += setup.is_shmeirdo[position.columns[seat, index]]
    return big_weirdos, shmeirdos


@rule
def add_outlook(position: Position, setup: Setup, seat: int, weight: float, out: Floats, at: int) -> None:
    """Adds the `OUTLOOK` numbers of one seat, times `weight`.

    They are the chances that its next card wins, makes a Shmeirdo, matches an end, can make a Creep, or must spoil a
    column; whether a loose card of another seat would win for it; how many such cards it wants; how many of its own
    they want.
    """
    fitting = creeping = matching = completing = perfecting = harmless = loose = others_loose = others_wanted = 0
    for index in range(COLUMNS):
        sets = _CARD_SETS[position.columns[seat, index]]
        fitting, creeping, matching = fitting | sets[_FITTING], creeping | sets[_CREEPING], matching | sets[_MATCHING]
        completing, perfecting = completing | sets[_COMPLETING], perfecting | sets[_PERFECTING]
        harmless, loose = harmless | sets[_HARMLESS], loose | sets[_LOOSE]
    for other in range(setup.num_players):
        others_loose |= position.loose[other] if other != seat else 0
        others_wanted |= position.wanted[other] if other != seat else 0
    big_weirdos, shmeirdos = creatures(position, setup, seat)
    winning = completing if big_weirdos == BIG_WEIRDOS_TO_WIN - 1 else 0
    winning |= perfecting if shmeirdos == SHMEIRDOS_TO_WIN - 1 else 0
    out[at] += weight * 3 * _chance_of(position, winning) if winning else 0
    out[at + 1] += weight * 3 * _chance_of(position, perfecting) if perfecting else 0
    out[at + 2] += weight * 3 * _chance_of(position, matching)
    out[at + 3] += weight * 3 * _chance_of(position, creeping)
    out[at + 4] += weight * 3 * _chance_of(position, fitting & ~harmless & ~creeping)
    out[at + 5] += weight * (winning & others_loose != 0)
    out[at + 6] += weight * count_bits((matching | perfecting) & others_loose) / 2
    out[at + 7] += weight * count_bits(loose & others_wanted) / 2
