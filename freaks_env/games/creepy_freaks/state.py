"""The records of Creepy Freaks.

A *kind* is an entry of the pack. A *figure* is a piece in play, numbered `seat * team_size + member`.
A *square* is `8 * row + column` from seat 0's left corner, and a set of squares is one bit for each.
"""

from enum import IntEnum
from typing import Annotated

from freaks_env.core import BaseSetup, BaseState, Bytes, Floats, Longs, Record

MAX_KINDS = 128
MAX_DIAL = 12  # clicks that a fresh figure takes to freak out
MAX_TEAM = 16
MAX_FIGURES = 32
MAX_SEATS = 4

ORDINARY_TYPES = (
    *("biohazard", "brains", "cloud", "critters", "eye", "hairballs"),
    *("mouth", "potty", "snot", "sound", "stink", "vomit"),
)
SCARE_TYPES = (*ORDINARY_TYPES, "star", "copy")
STAR = SCARE_TYPES.index("star")
COPY = SCARE_TYPES.index("copy")  # also how a Copy figure scares when there is nothing to copy
NO_PICTURE = -1

# Clockwise, as a figure's owner sees them. Seat 0's are also the board's own.
DIRECTIONS = ("forward", "forward-right", "right", "back-right", "back", "back-left", "left", "forward-left")

WAITING, GONE = -1, -2  # where a figure is when it is on no square
EMPTY = -1

FIXED_TEAMS, MIRROR_TEAMS, RANDOM_TEAMS = range(3)
TRAITS = 36  # the numbers that describe a kind at one click, in the default observation
RAW_TRAITS = 35  # and in the raw one


class Phase(IntEnum):
    """The kinds of decision: two for placing a figure, and up to three for a turn."""

    PICK_TO_PLACE = 0
    PLACE = 1
    PICK_TO_MOVE = 2
    MOVE = 3
    COPY = 4


class Luck(IntEnum):
    """The kinds of draw."""

    LEADER = 0
    MONSTER = 1
    FIGURE = 2
    FILE = 3
    DIE = 4


class Happening(IntEnum):
    """The kinds of event. `EVENT_FIELDS` names the values of each."""

    JOIN = 0
    PLACE = 1
    ROLL = 2
    MOVE = 3
    COPY = 4
    SCARE = 5
    FREAK_OUT = 6
    TEAM_OUT = 7


EVENT_FIELDS: dict[IntEnum, tuple[str, ...]] = {
    Happening.JOIN: ("figure", "kind"),
    Happening.PLACE: ("figure", "kind", "square"),
    Happening.ROLL: ("die",),
    Happening.MOVE: ("figure", "kind", "start", "end"),
    Happening.COPY: ("scare_type",),
    Happening.SCARE: ("figure", "kind", "clicks", "clicks_left"),  # about the scared figure and its owner
    Happening.FREAK_OUT: ("figure", "kind", "alone"),
    Happening.TEAM_OUT: (),
}


class State(BaseState):
    """One position. Released pickles hold its bytes, so its layout is fixed."""

    die: int
    chosen: int  # the figure being placed or moved
    placed: int  # figures placed so far, by everyone
    occupied: int  # the squares that hold a figure
    held: Annotated[Longs, MAX_SEATS]  # the squares that hold each team's figures
    kind: Annotated[Bytes, MAX_FIGURES]
    square: Annotated[Bytes, MAX_FIGURES]  # or WAITING, or GONE
    clicks: Annotated[Bytes, MAX_FIGURES]  # from the starting circle
    bars: Annotated[Longs, MAX_FIGURES]  # one bit for each direction, in the board's terms
    board: Annotated[Bytes, 64]  # the figure on each square, or EMPTY


class Offsets(Record):
    """Where each part of the default observation starts."""

    phase: int
    decider: int
    die: int
    turns_left: int
    team_strength: int
    figures: int
    board: int
    picks: int
    moves: int
    copies: int


class RawOffsets(Record):
    """Where each part of the raw observation starts."""

    phase: int
    decider: int
    die: int
    turns_left: int
    figures: int
    board: int


class Setup(BaseSetup):
    """The options, the pack and the board's geometry, as the rules read them."""

    team_size: int
    team_draw: int  # FIXED_TEAMS, MIRROR_TEAMS or RANDOM_TEAMS
    random_placement: bool
    knockout_wins: bool
    leader_count: int
    monster_count: int
    at: Offsets
    raw: RawOffsets
    edge: Annotated[Longs, MAX_SEATS]  # each seat's side of the board, in quarter turns clockwise
    teams: Annotated[Bytes, MAX_SEATS, MAX_TEAM]  # the kinds of fixed teams
    leaders: Annotated[Bytes, MAX_KINDS]
    monsters: Annotated[Bytes, MAX_KINDS]
    # By kind.
    bars: Annotated[Longs, MAX_KINDS]  # one bit for each direction, in the owner's terms
    scare_type: Annotated[Bytes, MAX_KINDS]
    dial_length: Annotated[Bytes, MAX_KINDS]
    pictures: Annotated[Bytes, MAX_KINDS, MAX_DIAL]  # the weakness on each circle, or NO_PICTURE
    jump: Annotated[Bytes, MAX_KINDS, MAX_DIAL, 16]  # `clicks_from_scare`, by clicks so far and scare type
    traits: Annotated[Floats, MAX_KINDS, MAX_DIAL, TRAITS]
    raw_traits: Annotated[Floats, MAX_KINDS, MAX_DIAL, RAW_TRAITS]
    # The board's geometry.
    ray: Annotated[Longs, 64, 8]  # the squares from a square to the edge, in each direction
    within: Annotated[Longs, 64, 8]  # the squares at most so many steps from a square
    along: Annotated[Longs, 256, 64]  # the squares along a set of bars from a square
    pointed_at: Annotated[Longs, 256, 64]  # the neighbours that a set of bars points at from a square
    seen_as: Annotated[Bytes, 4, 64]  # a square as the player at each edge would number it
    home: Annotated[Bytes, 4, 16]  # the squares of each edge's back row and second row, from its left
    step_to: Annotated[Bytes, 4, 64, 64]  # by edge: the move (0 to stay) from one square to another
