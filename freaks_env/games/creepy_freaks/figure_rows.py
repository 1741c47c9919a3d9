"""What both observations share: a row for each figure, and the board as planes, from the observer's own edge."""

import numpy as np

from freaks_env.core import PLAYING, Floats, inline_rule, put, put_all, seat_after, seats_between
from freaks_env.games.creepy_freaks.state import POSITION_TRAITS, Phase, Setup, State

_CHOSEN = 1  # its column


def position_traits(setup: Setup) -> Floats:
    """By edge and square, the first columns of a figure's row: on the board, chosen (left 0), file and row."""
    rows, files = np.divmod(setup.seen_as, 8)
    return np.stack(np.broadcast_arrays(1, 0, files * (1 / 7), rows * (1 / 7)), axis=-1, dtype=np.float32)


@inline_rule
def put_figures(
    state: State, setup: Setup, seat: int, traits: Floats, rows_at: int, planes_at: int, planes: int, out: Floats
) -> None:
    """Writes each figure's position and `traits`, and marks its square. The last plane takes all later teams.

    Which figures are on the board is hard to predict, so the others write zeros instead of taking a branch.
    """
    edge, size, width = np.uint64(setup.edge[seat]), setup.team_size, POSITION_TRAITS + traits.shape[2]
    for offset in range(setup.num_players):
        owner, plane = seat_after(setup, seat, offset), planes_at + 64 * min(offset, planes - 1)
        for member in range(0 if state.is_out[owner] else size):
            figure, at = np.uint64(owner * size + member), rows_at + (offset * size + member) * width
            square, clicks = state.square[figure], np.uint8(state.clicks[figure])
            put(out, at + (square >= 0) * (plane + setup.seen_as[edge, square & 63] - at), 1)
            put_all(out, at, setup.position_traits[edge, min(np.uint8(square), np.uint8(64))])
            put_all(out, at + POSITION_TRAITS, traits[np.uint8(state.kind[figure]), clicks])
    if state.status == PLAYING and state.phase != Phase.PICK_TO_PLACE and state.phase != Phase.PICK_TO_MOVE:
        row = state.chosen + (seats_between(setup, seat, state.decider) - state.decider) * size
        put(out, rows_at + row * width + _CHOSEN, 1)
