"""What both observations share: a row for each figure, and the board as planes, from the observer's own edge."""

import numpy as np

from freaks_env.core import PLAYING, Floats, inline_rule, put, put_all, seat_after, seats_between
from freaks_env.games.creepy_freaks.state import GONE, Phase, Setup, State

_ON_BOARD, _CHOSEN, _FILE, _ROW, FIRST_TRAIT = range(5)  # the columns of a figure's row


@inline_rule
def put_figures(
    state: State, setup: Setup, seat: int, traits: Floats, rows_at: int, planes_at: int, planes: int, out: Floats
) -> None:
    """Writes each figure's square and its `traits`, by kind and clicks. The last plane takes all later teams."""
    seen_as, size, width = setup.seen_as[setup.edge[seat]], setup.team_size, FIRST_TRAIT + traits.shape[2]
    at = rows_at
    for offset in range(setup.num_players):
        first, plane = seat_after(setup, seat, offset) * size, planes_at + 64 * min(offset, planes - 1)
        for member in range(size):
            figure = np.uint64(first + member)
            if state.square[figure] != GONE:
                put_all(out, at + FIRST_TRAIT, traits[np.uint8(state.kind[figure]), np.uint8(state.clicks[figure])])
            if state.square[figure] >= 0:
                square = seen_as[np.uint8(state.square[figure])]
                put(out, at + _ON_BOARD, 1)
                put(out, at + _FILE, (square & 7) * (1 / 7))
                put(out, at + _ROW, (square >> 3) * (1 / 7))
                put(out, plane + square, 1)
            at += width
    if state.status == PLAYING and state.phase != Phase.PICK_TO_PLACE and state.phase != Phase.PICK_TO_MOVE:
        row = state.chosen + (seats_between(setup, seat, state.decider) - state.decider) * size
        put(out, rows_at + row * width + _CHOSEN, 1)
