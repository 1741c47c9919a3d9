"""The records of Diaper Bird.

A *card* is a number from 1 to 19, shared by all its copies. A *column* is one number for all that stands in it
(see `columns`), and its *index* is where it lies in front of its owner. A set of cards is one bit for each.
"""

from enum import IntEnum
from typing import Annotated

from freaks_env.core import MAX_PLAYERS, BaseSetup, BaseState, Bytes, Floats, Ints, Longs, Record

MAX_COLOURS = 8
MAX_COPIES = 999

COLUMNS = 5
BIG_WEIRDOS_TO_WIN = 5
SHMEIRDOS_TO_WIN = 3
CARDS_STOLEN = 2

PARTS = ("top", "middle", "bottom")
PART_COUNT = len(PARTS)
TOP, MIDDLE, BOTTOM = range(PART_COUNT)

NO_CARD = 0
FIRST_TOP = 1  # + colour
BIRD = FIRST_TOP + MAX_COLOURS
MIDDLE_CARD = BIRD + 1
FIRST_BOTTOM = MIDDLE_CARD + 1  # + colour
DIAPER = FIRST_BOTTOM + MAX_COLOURS
CARD_LIMIT = DIAPER + 1
UNCOLOURED = {BIRD: "bird", MIDDLE_CARD: "middle", DIAPER: "diaper"}

COLUMN_LIMIT = 1024
COLUMN_TRAITS = 16
CARD_TRAITS = 8


class Phase(IntEnum):
    """The kind of decision that is due."""

    SWAP = 0
    PLACE = 1
    ROB = 2
    STEAL = 3
    EXTRA = 4


class Luck(IntEnum):
    """The kinds of draw."""

    FIRST_PLAYER = 0
    CARD = 1


class Happening(IntEnum):
    """The kinds of event."""

    TURN = 0
    SWAP = 1
    EXTRAS = 2
    RESHUFFLE = 3
    DRAW = 4
    PLACE = 5
    DISCARD = 6
    BIG_WEIRDO = 7
    CREEP = 8
    ROB = 9
    STEAL = 10
    CREEP_LEAVES = 11
    DECLINE = 12


EVENT_FIELDS: dict[IntEnum, tuple[str, ...]] = {
    Happening.TURN: (),
    Happening.SWAP: ("column",),
    Happening.EXTRAS: ("count",),
    Happening.RESHUFFLE: ("count",),
    Happening.DRAW: ("card", "extra"),
    Happening.PLACE: ("card", "column"),
    Happening.DISCARD: ("card",),
    Happening.BIG_WEIRDO: ("column", "shmeirdo", "bolts"),
    Happening.CREEP: ("card", "column"),
    Happening.ROB: ("victim", "column"),
    Happening.STEAL: ("victim", "card", "column"),
    Happening.CREEP_LEAVES: ("column", "top", "bottom"),
    Happening.DECLINE: (),
}


class State(BaseState):
    """The deck has no order: each draw picks among the cards left in it, which is the same as a shuffle."""

    draws_due: int  # cards that must still be drawn this turn
    extras_left: int  # cards that may be drawn after those
    victim: int  # the seat being robbed, in the steal phase
    deck_size: int
    creep_count: int
    creep_has_acted: bool  # the first Creep only waits for its loot to be placed
    creeps: Annotated[Bytes, COLUMNS]  # the indices of the turn player's Creeps, in the order made
    hand: Annotated[Bytes, CARDS_STOLEN]  # cards drawn or stolen, in the order to be placed; then NO_CARD
    columns: Annotated[Ints, MAX_PLAYERS, COLUMNS]
    deck: Annotated[Ints, CARD_LIMIT]  # the copies of each card
    discards: Annotated[Ints, CARD_LIMIT]


class Offsets(Record):
    """Where each part of the default observation starts."""

    phase: int
    decider: int
    victim: int
    turns_left: int
    pending: int
    hand: int
    deck_size: int
    deck: int
    discards: int
    players: int
    columns: int
    places: int
    creeps: int
    swaps: int
    steals: int
    victims: int


class RawOffsets(Record):
    """Where each part of the raw observation starts."""

    phase: int
    decider: int
    victim: int
    turns_left: int
    pending: int
    hand: int
    piles: int
    columns: int


class Setup(BaseSetup):
    """The options and the pack, and what can be worked out from them before play."""

    card_count: int
    at: Offsets
    raw: RawOffsets
    counts_extras_first: bool  # before the swaps
    # By card.
    copies: Annotated[Ints, CARD_LIMIT]
    share_of_one: Annotated[Floats, CARD_LIMIT]  # what one copy is of them all
    alone: Annotated[Longs, CARD_LIMIT]  # the column that holds only this card
    card_traits: Annotated[Floats, CARD_LIMIT, CARD_TRAITS]
    # By column: the functions of the same names in `columns`, worked out ahead.
    cards: Annotated[Bytes, COLUMN_LIMIT, PART_COUNT]
    is_big_weirdo: Annotated[Bytes, COLUMN_LIMIT]
    is_shmeirdo: Annotated[Bytes, COLUMN_LIMIT]
    extra_cards: Annotated[Bytes, COLUMN_LIMIT]
    loose_parts: Annotated[Bytes, COLUMN_LIMIT]
    tallies: Annotated[Ints, COLUMN_LIMIT]
    missing_match: Annotated[Bytes, COLUMN_LIMIT]
    fitting: Annotated[Ints, COLUMN_LIMIT]
    creeping: Annotated[Ints, COLUMN_LIMIT]
    completing: Annotated[Ints, COLUMN_LIMIT]
    progress: Annotated[Floats, COLUMN_LIMIT]
    column_traits: Annotated[Floats, COLUMN_LIMIT, COLUMN_TRAITS]
