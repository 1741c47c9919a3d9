"""The board as the observer sees it, read back from the observation, and the scares that are on offer there."""

from typing import Annotated

from freaks_env.core import Floats, Longs, Record, inline_rule, lowest_bit, only, rule, without_lowest_bit
from freaks_env.games.creepy_freaks.actions import FARTHEST
from freaks_env.games.creepy_freaks.board import open_squares, pointed_at_from, turned
from freaks_env.games.creepy_freaks.figure_rows import FIRST_TRAIT
from freaks_env.games.creepy_freaks.state import (
    COPY,
    MAX_DIAL,
    MAX_FIGURES,
    MAX_SEATS,
    SCARE_TYPES,
    STAR,
    TRAITS,
    Setup,
)

# The columns of a figure's row in the observation.
_ON_BOARD, _CHOSEN, _FILE, _ROW, _CLICKS_LEFT, _BARS = range(FIRST_TRAIT + 2)
_SCARE_TYPE = _BARS + 8
_SHARES = _SCARE_TYPE + len(SCARE_TYPES)

# A threat is a vector: the most harm that each roll of the die allows, and then two chances.
FREAK_OUT, ON_MARK, THREAT = range(FARTHEST, FARTHEST + 3)
OFF_BOARD = -1
_CLICK = 0.1  # the harm of one click, where all of a figure's remaining clicks count 1 more


class Position(Record):
    """Scratch memory for one observation. The observer is seat 0, and sits at edge 0."""

    chosen: int
    occupied: int
    held: Annotated[Longs, MAX_SEATS]
    in_play: Annotated[Longs, MAX_SEATS]  # a bit for each figure that is on the board or waiting
    owner: Annotated[Longs, MAX_FIGURES]
    square: Annotated[Longs, MAX_FIGURES]
    bars: Annotated[Longs, MAX_FIGURES]
    scare_type: Annotated[Longs, MAX_FIGURES]
    left: Annotated[Floats, MAX_FIGURES]  # clicks
    board: Annotated[Longs, 64]
    share: Annotated[Floats, MAX_FIGURES, MAX_FIGURES]  # of the second figure's clicks left that the first would take
    menace: Annotated[Floats, MAX_FIGURES]  # the mean harm that it would do an opponent
    frailty: Annotated[Floats, MAX_FIGURES]  # the mean share that an opponent would take from it
    # Of each rival figure, while one of the observer's is lifted from the board.
    standing_threat: Annotated[Floats, MAX_FIGURES, THREAT]
    range: Annotated[Longs, MAX_FIGURES]  # the squares that it could reach or point at
    reply: Annotated[Floats, THREAT]
    threat: Annotated[Floats, THREAT]


@rule
def read_position(position: Position, setup: Setup, observation: Floats) -> None:
    """Fills the position from the observation's `figures`."""
    position.occupied, position.chosen = 0, OFF_BOARD
    for seat in range(setup.num_players):
        position.held[seat] = position.in_play[seat] = 0
        for figure in range(seat * setup.team_size, (seat + 1) * setup.team_size):
            at = _row_of(setup, figure)
            position.owner[figure], position.square[figure] = seat, OFF_BOARD
            position.left[figure] = int(observation[at + _CLICKS_LEFT] * MAX_DIAL + 0.5)
            if not position.left[figure]:
                continue
            position.in_play[seat] |= only(figure)
            bars = scare_type = 0
            for direction in range(8):
                bars |= int(observation[at + _BARS + direction]) << direction
            for each in range(len(SCARE_TYPES)):
                scare_type += each * int(observation[at + _SCARE_TYPE + each])
            position.bars[figure], position.scare_type[figure] = turned(bars, 2 * setup.edge[seat]), scare_type
            position.chosen = figure if observation[at + _CHOSEN] else position.chosen
            if observation[at + _ON_BOARD]:
                square = 8 * int(observation[at + _ROW] * 7 + 0.5) + int(observation[at + _FILE] * 7 + 0.5)
                position.square[figure], position.board[square] = square, figure
                position.held[seat] |= only(square)
                position.occupied |= only(square)
    _read_match_ups(position, setup, observation)


@inline_rule
def _row_of(setup: Setup, figure: int) -> int:
    return int(setup.at.figures + figure * (FIRST_TRAIT + TRAITS))


@inline_rule
def opponents_of(position: Position, setup: Setup, seat: int) -> int:
    """A bit for each figure in play that another seat owns."""
    figures = 0
    for other in range(setup.num_players):
        figures |= position.in_play[other] if other != seat else 0
    return figures


@rule
def _read_match_ups(position: Position, setup: Setup, observation: Floats) -> None:
    for figure in range(setup.num_players * setup.team_size):
        position.menace[figure] = position.frailty[figure] = 0
    for seat in range(setup.num_players):
        opponents, copyable, figures = opponents_of(position, setup, seat), 0, opponents_of(position, setup, seat)
        while figures:
            copyable |= only(position.scare_type[lowest_bit(figures)]) & (only(STAR) - 1)
            figures = without_lowest_bit(figures)
        figures = position.in_play[seat]
        while figures:
            figure, figures, victims = lowest_bit(figures), without_lowest_bit(figures), opponents
            scare_types = copyable if position.scare_type[figure] == COPY else only(position.scare_type[figure])
            while victims:
                victim, victims = lowest_bit(victims), without_lowest_bit(victims)
                share, types = 1 / position.left[victim], scare_types
                while types:
                    share = max(share, observation[_row_of(setup, victim) + _SHARES + lowest_bit(types)])
                    types = without_lowest_bit(types)
                position.share[figure, victim] = share
                position.menace[figure] += harm(position, figure, victim)
                position.frailty[victim] += share


@inline_rule
def harm(position: Position, figure: int, victim: int) -> float:
    """What one scare is worth: the share of the victim's clicks left that it takes, and a little for each click."""
    return float(position.share[figure, victim] * (1 + _CLICK * position.left[victim]))


@inline_rule
def reach(position: Position, setup: Setup, figure: int, square: int, occupied: int, die: int) -> int:
    """The squares on which a figure could end a move from this one."""
    return int(open_squares(setup, square, position.bars[figure], occupied) & setup.within[square, die] | only(square))


@inline_rule
def steps_between(first: int, second: int) -> int:
    """A king's moves from one square to another."""
    return max(abs((first & 7) - (second & 7)), abs((first >> 3) - (second >> 3)))


@inline_rule
def clear(threat: Floats) -> None:
    """Makes it no threat at all."""
    for index in range(THREAT):
        threat[index] = 0


@inline_rule
def add_threat(
    position: Position, setup: Setup, figure: int, square: int, ends: int, targets: int, mark: int, threat: Floats
) -> None:
    """Raises `threat` to what a figure could do to the `targets` by moving from `square` to one of `ends`.

    `mark` is a set of squares, whose chance of being scared is kept apart.
    """
    bars = position.bars[figure]
    ends &= pointed_at_from(targets, turned(bars, 4))
    while ends:
        end, ends = lowest_bit(ends), without_lowest_bit(ends)
        least_roll, victims, total = max(steps_between(square, end), 1), setup.pointed_at[bars, end] & targets, 0.0
        chance = (FARTHEST + 1 - least_roll) / FARTHEST
        threat[ON_MARK] = max(threat[ON_MARK], chance if victims & mark else 0)
        while victims:
            victim, victims = position.board[lowest_bit(victims)], without_lowest_bit(victims)
            total += harm(position, figure, victim)
            threat[FREAK_OUT] = max(threat[FREAK_OUT], chance if position.share[figure, victim] >= 1 else 0)
        for roll in range(FARTHEST):
            threat[roll] = max(threat[roll], total if roll + 1 >= least_roll else 0)


@inline_rule
def mean_harm(threat: Floats) -> float:
    """Over the rolls of the die."""
    total = 0.0
    for roll in range(FARTHEST):
        total += threat[roll]
    return total / FARTHEST
