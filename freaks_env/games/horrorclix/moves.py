"""The note of cards that have gone to and from the centre. It is kept small, since a larger state steps more slowly."""

import numpy as np

from freaks_env.core import inline_rule, rule
from freaks_env.games.horrorclix.state import CENTRE, MAX_MOVES, UNSEEN, State

# A move's 16 bits, from the lowest: how many cards it was picked from, the card, whether it was paid, and the seat.
_CARD, _IS_PAID, _SEAT = 6, 12, 13


@inline_rule
def move_at(state: State, index: int) -> tuple[int, int, int, int]:
    """Who gave and who took, one of them `CENTRE`; the card, or `UNSEEN`; and how many it was picked from."""
    bits = int(state.moves[np.uint64(index)])
    seat, pays = bits >> _SEAT & 7, bits >> _IS_PAID & 1
    return seat if pays else CENTRE, CENTRE if pays else seat, (bits >> _CARD & 63) + UNSEEN, bits & 63


@inline_rule
def write_move(state: State, index: int, giver: int, taker: int, card: int, among: int) -> None:
    """The reverse of `move_at`."""
    bits = int(max(giver, taker)) << _SEAT | int(taker == CENTRE) << _IS_PAID | int(card - UNSEEN) << _CARD | int(among)
    state.moves[np.uint64(index)] = np.int16(np.int64(bits))  # the last seats set the sign


@rule
def note_move(state: State, giver: int, taker: int, card: int, among: int) -> None:
    """Adds a move, in place of the oldest if there is no more room."""
    if state.moves_noted == MAX_MOVES:
        state.moves_noted -= 1
        for index in range(state.moves_noted):
            state.moves[index] = state.moves[index + 1]
    write_move(state, state.moves_noted, giver, taker, card, among)
    state.moves_noted += 1
