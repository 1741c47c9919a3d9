"""The geometry of the board: where a figure can go, and what its bars point at."""

from functools import cache

import numpy as np

from freaks_env.core import Bytes, Longs, highest_bit, inline_rule, only
from freaks_env.games.creepy_freaks.actions import FARTHEST, MOVE
from freaks_env.games.creepy_freaks.state import Setup

# (columns, rows) for each of the board's directions.
HEADINGS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
STRIDES = tuple(8 * rows + columns for columns, rows in HEADINGS)

_NOT_LAST_FILE = 0x7F7F7F7F7F7F7F7F
_NOT_LAST_ROW = (1 << 56) - 1


@inline_rule
def turned(bars: int, eighths: int) -> int:
    """A set of directions, turned clockwise."""
    return (bars << eighths | bars >> (8 - eighths)) & 255


@inline_rule
def _if_bar(bars: int, direction: int, squares: int) -> int:
    return squares & -(bars >> direction & 1)


@inline_rule
def open_squares(setup: Setup, square: int, bars: int, occupied: int) -> int:
    """The squares along these bars, stopping short of any figure or the edge."""
    squares, rays = np.int64(0), setup.ray[np.uint64(square)]
    for line in range(4):
        up = (line - 1) & 7  # the line's direction towards higher squares
        ahead, behind = rays[up], rays[up ^ 4]
        blockers_ahead, nearest_behind = ahead & occupied, only(highest_bit(behind & occupied | 1))
        # The subtraction borrows through every square from the nearest blocker behind to the nearest ahead.
        squares |= (ahead | behind) & (blockers_ahead ^ (blockers_ahead - nearest_behind))
    return int(squares & setup.along[np.uint64(bars), np.uint64(square)] & ~occupied)


@inline_rule
def pointed_at_from(squares: int, bars: int) -> int:
    """The squares that these bars point at from any of a set of squares."""
    right = int(np.int64(squares & _NOT_LAST_FILE) << 1)
    left = squares >> 1 & _NOT_LAST_FILE
    ahead = _if_bar(bars, 7, left) | _if_bar(bars, 0, squares) | _if_bar(bars, 1, right)
    behind = _if_bar(bars, 5, left) | _if_bar(bars, 4, squares) | _if_bar(bars, 3, right)
    return int(np.int64(ahead) << 8) | behind >> 8 & _NOT_LAST_ROW | _if_bar(bars, 6, left) | _if_bar(bars, 2, right)


@cache
def geometry() -> dict[str, Longs | Bytes]:
    """The geometry tables of the setup."""
    rows, columns = np.divmod(np.arange(64), 8)
    across, along = columns - columns[:, None], rows - rows[:, None]  # from one square to another
    distance = np.maximum(abs(across), abs(along))
    in_line = np.array([(distance > 0) & (across == x * distance) & (along == y * distance) for x, y in HEADINGS])
    bits = np.int64(1) << np.arange(64)
    neighbour = (in_line & (distance == 1)) @ bits
    bar_sets = np.arange(256)[:, None] >> np.arange(8) & 1
    grid = np.arange(64).reshape(8, 8)
    as_seen = np.array([np.rot90(grid, -edge).ravel() for edge in range(4)])
    direction = in_line.argmax(axis=0)
    movable = in_line.any(axis=0) & (distance <= FARTHEST)
    return {
        "ray": (in_line @ bits).T,
        "within": np.array([(distance <= steps) @ bits for steps in range(8)]).T,
        "along": bar_sets @ (in_line @ bits),
        "pointed_at": bar_sets @ neighbour,
        "seen_as": as_seen.argsort(axis=1),
        "home": as_seen[:, :16],
        "step_to": np.array(
            [movable * (MOVE + FARTHEST * ((direction - 2 * edge) % 8) + distance - 1) for edge in range(4)]
        ),
    }
