"""The board from the observer's edge, on which moves can be tried, and the scares that are on offer there."""

from typing import Annotated

import numpy as np

from freaks_agents.networks.strips import SHORT, higher, load_short, multiply_add, store_strip
from freaks_env.core import (
    Doubles,
    Floats,
    Longs,
    Record,
    inline_rule,
    lowest_bit,
    only,
    rule,
    seat_after,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import FARTHEST
from freaks_env.games.creepy_freaks.board import open_squares, turned
from freaks_env.games.creepy_freaks.observation import most_clicks_for
from freaks_env.games.creepy_freaks.rules import clicks_left
from freaks_env.games.creepy_freaks.state import COPY, GONE, MAX_FIGURES, MAX_SEATS, STAR, Setup, State

# A threat is a short strip: the most harm that each roll of the die allows, and then two chances.
_FREAK_OUT, _ON_MARK = FARTHEST, FARTHEST + 1
_CLICK = 0.1  # the harm of one click, where all of a figure's remaining clicks count 1 more

_ROWS, _FILES = np.divmod(np.arange(64), 8)
_STEPS = np.maximum(abs(_ROWS - _ROWS[:, None]), abs(_FILES - _FILES[:, None]))
_FACES_TOO_LOW = np.maximum(_STEPS - 1, 0).astype(np.uint8)  # for a move from one square to another
_HEADINGS = (_ROWS - _ROWS[:, None]) / _STEPS.clip(1) + 1j * ((_FILES - _FILES[:, None]) / _STEPS.clip(1))
# The squares that a figure on the second square takes from one that moves from the first: its own, and those behind.
SHUT_OFF = ((_HEADINGS[:, :, None] == _HEADINGS[:, None]) & (_STEPS[:, :, None] <= _STEPS[:, None])) @ (
    1 << np.arange(64)
)
_FACES = np.arange(SHORT)
_ROLLS = ((_FACES[:, None] <= _FACES) & (_FACES < FARTHEST)).astype(np.float32)  # by the faces that are too low
_CHANCES = np.zeros((SHORT, 2, 2, SHORT), np.float32)  # likewise, and by whether a scare freaks out, and is on the mark
_CHANCES[:, 1, :, _FREAK_OUT] = _CHANCES[:, :, 1, _ON_MARK] = (FARTHEST - _FACES[:, None]).clip(0) / FARTHEST
_NO_THREAT = np.zeros(SHORT, np.float32)


class Board(Record):
    """Scratch memory for one game. Seats, figures and squares are numbered as if the observer were seat 0."""

    occupied: int
    held: Annotated[Longs, MAX_SEATS]
    in_play: Annotated[Longs, MAX_SEATS]  # a bit for each figure that is on the board or waiting
    scare_types: Annotated[Longs, MAX_SEATS]  # a bit for each that those have
    figures: Annotated[Longs, 64]  # by square; only those of occupied squares mean anything
    real_figure: Annotated[Longs, MAX_FIGURES]  # its number in the state
    owner: Annotated[Longs, MAX_FIGURES]
    square: Annotated[Longs, MAX_FIGURES]  # below 0 while it waits
    bars: Annotated[Longs, MAX_FIGURES]
    scare_type: Annotated[Longs, MAX_FIGURES]
    left: Annotated[Floats, MAX_FIGURES]  # clicks
    share: Annotated[Floats, MAX_FIGURES, MAX_FIGURES]  # of the second figure's clicks left that the first would take
    harm: Annotated[Doubles, MAX_FIGURES, MAX_FIGURES]  # that share, and a little for each click
    menace: Annotated[Floats, MAX_FIGURES]  # the mean harm that it would do an opponent
    frailty: Annotated[Floats, MAX_FIGURES]  # the mean share that an opponent would take from it
    # Of each rival figure, while one of the observer's is lifted from the board.
    standing_threat: Annotated[Floats, MAX_FIGURES, SHORT]
    standing_reach: Annotated[Longs, MAX_FIGURES]
    standing_aims: Annotated[Longs, MAX_FIGURES]  # the squares from which it would point at the observer's others
    threat: Annotated[Floats, SHORT]  # one whose numbers are being read


@inline_rule
def figure_on(board: Board, square: int) -> int:
    """The figure on an occupied square. The mask tells the compiler that it is never a negative index."""
    return int(board.figures[square]) & (MAX_FIGURES - 1)


@inline_rule
def bars_of(board: Board, figure: int) -> int:
    """A figure's bars, likewise."""
    return int(board.bars[figure]) & 255


@rule
def set_up_board(board: Board, state: State, setup: Setup, observer: int) -> None:
    """Turns the game to the observer's edge, and works out what each figure would do to each opponent."""
    board.occupied = 0
    for seat in range(setup.num_players):
        board.held[seat] = board.in_play[seat] = board.scare_types[seat] = 0
        for member in range(setup.team_size):
            figure, real = seat * setup.team_size + member, seat_after(setup, observer, seat) * setup.team_size + member
            if state.square[real] == GONE:
                continue
            board.in_play[seat] |= only(figure)
            board.real_figure[figure], board.owner[figure], board.square[figure] = real, seat, state.square[real]
            board.bars[figure] = turned(setup.bars[state.kind[real]], 2 * setup.edge[seat])
            board.scare_type[figure] = setup.scare_type[state.kind[real]]
            board.scare_types[seat] |= only(board.scare_type[figure])
            board.left[figure], board.menace[figure], board.frailty[figure] = clicks_left(state, setup, real), 0, 0
            if state.square[real] >= 0:
                square = int(setup.seen_as[setup.edge[observer], state.square[real]])
                board.square[figure], board.figures[square] = square, figure
                board.held[seat] |= only(square)
                board.occupied |= only(square)
    for seat in range(setup.num_players):
        _match_up(board, state, setup, seat)


@inline_rule
def opponents_of(board: Board, setup: Setup, seat: int) -> int:
    """A bit for each figure in play that another seat owns."""
    figures = 0
    for other in range(setup.num_players):
        figures |= board.in_play[other] if other != seat else 0
    return figures


@inline_rule
def _match_up(board: Board, state: State, setup: Setup, seat: int) -> None:
    """A Copy figure counts as the worst type for each victim, among those of the opponents that wait too."""
    opponents, copies, copyable = opponents_of(board, setup, seat), board.scare_types[seat] >> COPY & 1, only(COPY)
    for other in range(setup.num_players):
        copyable |= board.scare_types[other] & (only(STAR) - 1) if other != seat else 0
    while opponents:
        victim, opponents, figures = lowest_bit(opponents), without_lowest_bit(opponents), board.in_play[seat]
        real, left = board.real_figure[victim], board.left[victim]
        clicks, clicks_copied = setup.jump[state.kind[real], state.clicks[real]], 0
        if copies:
            clicks_copied = most_clicks_for(state, setup, real, copyable)
        while figures:
            figure, figures = lowest_bit(figures), without_lowest_bit(figures)
            scare_type = board.scare_type[figure] & 15
            share = np.float32(clicks_copied if scare_type == COPY else clicks[scare_type]) / left
            board.share[figure, victim], board.harm[figure, victim] = share, share * (1 + _CLICK * left)
            board.menace[figure] += board.harm[figure, victim]
            board.frailty[victim] += share


@inline_rule
def reach(board: Board, setup: Setup, figure: int, square: int, occupied: int, die: int) -> int:
    """The squares on which a figure could end a move from this one."""
    return int(open_squares(setup, square, bars_of(board, figure), occupied) & setup.within[square, die] | only(square))


@inline_rule
def no_threat() -> Floats:
    """The threat of doing nothing."""
    return load_short(_NO_THREAT, 0, SHORT)


@inline_rule
def threat_of(board: Board, setup: Setup, figure: int, square: int, ends: int, targets: int, mark: int) -> Floats:
    """What a figure could do to the `targets` by moving from `square` to one of `ends`.

    `mark` is a set of squares, whose chance of being scared is kept apart.
    """
    threat = no_threat()
    while ends:
        end, ends = lowest_bit(ends), without_lowest_bit(ends)
        too_low, victims = _FACES_TOO_LOW[square, end], setup.pointed_at[bars_of(board, figure), end] & targets
        total, freaks_out, is_on_mark = 0.0, 0, int(victims & mark != 0)
        while victims:
            victim, victims = figure_on(board, lowest_bit(victims)), without_lowest_bit(victims)
            total += board.harm[figure, victim]
            freaks_out |= int(board.share[figure, victim] >= 1)
        threat = higher(threat, _scare(too_low, total, freaks_out, is_on_mark))
    return threat


@inline_rule
def threat_to_mark(board: Board, setup: Setup, figure: int, square: int, ends: int, victim: int) -> Floats:
    """As `threat_of`, where each of `ends` points at the mark and at nobody else. Only the nearest then counts."""
    too_low = 0
    for steps in range(1, FARTHEST + 1):
        too_low += setup.within[square, steps] & ends == 0
    return _scare(too_low, board.harm[figure, victim], int(board.share[figure, victim] >= 1), 1)


@inline_rule
def _scare(too_low: int, harm: float, freaks_out: int, is_on_mark: int) -> Floats:
    chances = load_short(_CHANCES[too_low, freaks_out, is_on_mark], 0, SHORT)
    return multiply_add(chances, harm, load_short(_ROLLS[too_low], 0, SHORT))


@inline_rule
def sum_up(board: Board, threat: Floats) -> tuple[float, float, float]:
    """Its mean harm over the rolls of the die, its chance to freak a figure out, and its chance to scare the mark."""
    store_strip(board.threat, 0, threat)
    numbers, total = board.threat, 0.0
    for roll in range(0, FARTHEST, 2):
        total += np.float64(numbers[roll]) + np.float64(numbers[roll + 1])
    return total * (1 / FARTHEST), numbers[_FREAK_OUT], numbers[_ON_MARK]
