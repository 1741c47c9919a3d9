"""The Monopoly board. A *space* counts from Go; a *property* is one of the 28 that can be owned, in board order."""

import numpy as np

from freaks_env.core import inline_rule

SETS = ("brown", "light blue", "pink", "orange", "red", "yellow", "green", "dark blue", "railroads", "utilities")
PROPERTY, REST, OPEN_CHALLENGE, TAX, FREE_PARKING, GO_TO_JAIL = range(6)

# Each space's name, with its set if it is a property and else what it does.
_SPACES: tuple[tuple[str, str | int], ...] = (
    ("Go", REST),
    ("Mediterranean Avenue", "brown"),
    ("Community Chest", OPEN_CHALLENGE),
    ("Baltic Avenue", "brown"),
    ("Income Tax", TAX),
    ("Reading Railroad", "railroads"),
    ("Oriental Avenue", "light blue"),
    ("Chance", OPEN_CHALLENGE),
    ("Vermont Avenue", "light blue"),
    ("Connecticut Avenue", "light blue"),
    ("Jail", REST),
    ("St. Charles Place", "pink"),
    ("Electric Company", "utilities"),
    ("States Avenue", "pink"),
    ("Virginia Avenue", "pink"),
    ("Pennsylvania Railroad", "railroads"),
    ("St. James Place", "orange"),
    ("Community Chest", OPEN_CHALLENGE),
    ("Tennessee Avenue", "orange"),
    ("New York Avenue", "orange"),
    ("Free Parking", FREE_PARKING),
    ("Kentucky Avenue", "red"),
    ("Chance", OPEN_CHALLENGE),
    ("Indiana Avenue", "red"),
    ("Illinois Avenue", "red"),
    ("B. & O. Railroad", "railroads"),
    ("Atlantic Avenue", "yellow"),
    ("Ventnor Avenue", "yellow"),
    ("Water Works", "utilities"),
    ("Marvin Gardens", "yellow"),
    ("Go To Jail", GO_TO_JAIL),
    ("Pacific Avenue", "green"),
    ("North Carolina Avenue", "green"),
    ("Community Chest", OPEN_CHALLENGE),
    ("Pennsylvania Avenue", "green"),
    ("Short Line", "railroads"),
    ("Chance", OPEN_CHALLENGE),
    ("Park Place", "dark blue"),
    ("Luxury Tax", TAX),
    ("Boardwalk", "dark blue"),
)

SPACES = len(_SPACES)
SPACE_NAMES = tuple(name for name, _ in _SPACES)
GO, JAIL = SPACE_NAMES.index("Go"), SPACE_NAMES.index("Jail")
EFFECT_AT = np.array([PROPERTY if isinstance(role, str) else role for _, role in _SPACES])

PROPERTY_NAMES = tuple(name for name, role in _SPACES if isinstance(role, str))
PROPERTIES = len(PROPERTY_NAMES)
PROPERTY_AT = np.array([PROPERTY_NAMES.index(name) if name in PROPERTY_NAMES else -1 for name in SPACE_NAMES])
SPACE_OF = np.flatnonzero(PROPERTY_AT >= 0)
SET_OF = np.array([SETS.index(role) for _, role in _SPACES if isinstance(role, str)])
SET_MEMBERS = np.array([(1 << np.flatnonzero(each == SET_OF)).sum() for each in range(len(SETS))])  # a bit a property
# For each seven properties in turn, and each set of those: their spaces.
_SPACES_OF_SEVEN = (1 << SPACE_OF.reshape(-1, 7)) @ (np.arange(128) >> np.arange(7)[:, None] & 1)

CHANCE_OF_ROLLING = np.bincount(np.add.outer(range(1, 7), range(1, 7)).ravel(), minlength=SPACES) / 36


@inline_rule
def spaces_ahead(space: int, deed: int) -> int:
    """How far a monster on this space must walk to reach the property."""
    ahead = SPACE_OF[deed] - space
    return int(ahead + SPACES if ahead < 0 else ahead)


@inline_rule
def spaces_of(properties: int) -> int:
    """The set of spaces that a set of properties covers."""
    spaces = 0
    for group in range(len(_SPACES_OF_SEVEN)):
        spaces |= _SPACES_OF_SEVEN[group, properties >> 7 * group & 127]
    return spaces


@inline_rule
def count_monopolies(properties: int) -> int:
    """How many whole sets these properties hold."""
    count = 0
    for each in range(len(SET_MEMBERS)):
        count += int(properties & SET_MEMBERS[each] == SET_MEMBERS[each])
    return count


@inline_rule
def are_within_reach(space: int, other: int) -> bool:
    """Whether two spaces are the same or neighbours."""
    apart = abs(space - other)
    return bool((apart <= 1) | (apart == SPACES - 1))
