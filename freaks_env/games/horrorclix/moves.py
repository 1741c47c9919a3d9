"""The note of cards that have gone to and from the centre. It is kept small, since a larger state steps more slowly."""

from freaks_env.core import inline_rule, rule
from freaks_env.games.horrorclix.state import CARDS, CENTRE, MAX_MOVES, UNSEEN, State

_BASE = CARDS + 1


@inline_rule
def move_at(state: State, index: int) -> tuple[int, int, int, int]:
    """Who gave and who took, one of them `CENTRE`; the card, or `UNSEEN`; and how many it was picked from."""
    rest, among = divmod(int(state.moves[index]), _BASE)
    rest, card = divmod(rest, _BASE)
    seat, pays = divmod(rest, 2)
    return seat if pays else CENTRE, CENTRE if pays else seat, card + UNSEEN, among


@inline_rule
def write_move(state: State, index: int, giver: int, taker: int, card: int, among: int) -> None:
    """The reverse of `move_at`."""
    state.moves[index] = ((2 * max(giver, taker) + (taker == CENTRE)) * _BASE + card - UNSEEN) * _BASE + among


@rule
def note_move(state: State, giver: int, taker: int, card: int, among: int) -> None:
    """Adds a move, in place of the oldest if there is no more room."""
    if state.moves_noted == MAX_MOVES:
        state.moves_noted -= 1
        for index in range(state.moves_noted):
            state.moves[index] = state.moves[index + 1]
    write_move(state, state.moves_noted, giver, taker, card, among)
    state.moves_noted += 1
