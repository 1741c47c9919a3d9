"""The dart challenge. Lengths are in micrometres from the board's centre, with x to the right and y up."""

import math
from typing import Any

import numpy as np

from freaks_env.core import Table, announce, by_weight, inline_rule, is_explicit, uniform
from freaks_env.games.horrorclix.challenges import settle
from freaks_env.games.horrorclix.state import BEST_DART, DARTS_A_ROUND, DARTS_EACH, Happening, Luck, Phase, Setup, State

MILLIMETRE = 1000
NOWHERE = 10_000 * MILLIMETRE  # the x of a dart whose place a position does not give
SECTORS = (20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5)  # clockwise from the top
RINGS = np.array([6_350, 15_900, 99_000, 107_000, 162_000, 170_000])  # the outer edge of each

_SCORES = np.array([[50, 25, number, 3 * number, number, 2 * number, 0] for number in (*SECTORS, SECTORS[0])])
_WIRE_SLOPES = np.tan(np.radians(range(9, 90, 18))).round(12)
_OUTER_BULL, _INNER_SINGLE, _TREBLE, _DOUBLE, _OFF_THE_BOARD = 11_000, 55_000, 103_000, 166_000, 180_000
_BEARINGS = [math.radians(18 * SECTORS.index(number)) for number in range(1, 21)]


def _in_each_sector(*distances: int) -> list[tuple[float, float]]:
    return [(out * math.sin(turn), out * math.cos(turn)) for out in distances for turn in _BEARINGS]


AIM_POINTS = np.array([(0, 0), *_in_each_sector(_TREBLE, _INNER_SINGLE)]).round()
_BED_POINTS = np.array(
    [(0, _OFF_THE_BOARD), *_in_each_sector(_INNER_SINGLE, _DOUBLE, _TREBLE), (0, _OUTER_BULL), (0, 0)]
).round()
BED_NAMES = (
    "off the board",
    *(f"{ring} {number}" for ring in ("single", "double", "treble") for number in range(1, 21)),
    *("outer bull", "inner bull"),
)

# By darts thrown so far: who throws next (0 for the attacker), and how many each side has left.
SIDE_TO_THROW = np.arange(2 * DARTS_EACH) // DARTS_A_ROUND % 2
DARTS_LEFT = np.array([np.bincount(SIDE_TO_THROW[thrown:], minlength=2) for thrown in range(2 * DARTS_EACH)])


@inline_rule
def score_at(x: Any, y: Any) -> Any:
    """What a dart scores at a point, or at each of an array of them. Counting wires spares an arc tangent."""
    ring = sector = 0
    for edge in range(len(RINGS)):
        ring = ring + (x * x + y * y > RINGS[edge] * RINGS[edge])
    for wire in range(len(_WIRE_SLOPES)):
        sector = sector + (abs(x) > abs(y) * _WIRE_SLOPES[wire])
    sector = sector + (y < 0) * (10 - 2 * sector)
    sector = sector + (x < 0) * (20 - 2 * sector)
    return _SCORES[sector, ring]


@inline_rule
def start_darts(state: State) -> None:
    """Begins a darts challenge, with the attacker to throw."""
    state.thrown = state.points[0] = state.points[1] = 0
    state.phase = Phase.AIM


@inline_rule
def _error(table: Table, spread: float) -> tuple[float, float]:
    """Gaussian on each axis, by Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(table) - 1, 2 * uniform(table) - 1
        square = x * x + y * y
        if 0 < square < 1:
            scale = spread * math.sqrt(-2 * math.log(square) / square)
            return x * scale, y * scale


@inline_rule
def _landing(setup: Setup, table: Table, seat: int, level: int, aim: int) -> tuple[int, int]:
    """Explicit chance names only the bed, and the dart is put in the middle of it."""
    if is_explicit(table):
        bed = by_weight(table, setup.bed_odds[level, aim], Luck.DART, seat)
        return int(_BED_POINTS[bed, 0]), int(_BED_POINTS[bed, 1])
    right, up = _error(table, setup.spread[level])
    return int(AIM_POINTS[aim, 0] + right), int(AIM_POINTS[aim, 1] + up)


@inline_rule
def throw_dart(state: State, setup: Setup, table: Table, aim: int) -> None:
    """The decider throws at one of the `AIM_POINTS`. The last dart settles the challenge."""
    x, y = _landing(setup, table, state.decider, state.dart_level[state.decider], aim)
    side, score = SIDE_TO_THROW[state.thrown], score_at(x, y)
    state.points[side] += score
    state.landed[state.thrown % DARTS_A_ROUND, 0], state.landed[state.thrown % DARTS_A_ROUND, 1] = x, y
    announce(table, Happening.DART, state.decider, aim, x, y, score, state.points[side])
    state.thrown += 1
    if state.thrown == 2 * DARTS_EACH:
        settle(state, table, state.points[0] > state.points[1])
    else:
        state.decider = state.defender if SIDE_TO_THROW[state.thrown] else state.turn_player


@inline_rule
def outlook(state: State, setup: Setup) -> tuple[float, float]:
    """The mean and variance of the attacker's final lead, if each dart left goes for its thrower's best mean.

    Half a point is taken off, because the defender wins ties.
    """
    attacker, defender = state.dart_level[state.turn_player], state.dart_level[state.defender]
    attacker_left, defender_left = DARTS_LEFT[state.thrown, 0], DARTS_LEFT[state.thrown, 1]
    to_come = attacker_left * setup.best_mean[attacker] - defender_left * setup.best_mean[defender]
    variance = attacker_left * setup.best_variance[attacker] + defender_left * setup.best_variance[defender]
    return state.points[0] - state.points[1] - 0.5 + to_come, variance


@inline_rule
def shortfall(state: State, setup: Setup) -> float:
    """How far behind the thrower would expect to end if this dart scored nothing."""
    lead, _ = outlook(state, setup)
    return float(setup.best_mean[state.dart_level[state.decider]] + (2 * SIDE_TO_THROW[state.thrown] - 1) * lead)


@inline_rule
def points_needed(state: State, setup: Setup) -> int:
    """The least that this dart must score to make up the `shortfall`; one more than the best if none can."""
    return min(max(math.ceil(shortfall(state, setup)), 0), BEST_DART + 1)
