"""What must hold of every position."""

from freaks_env.core import only, rule
from freaks_env.games.creepy_freaks.rules import clicks_left, figure_count
from freaks_env.games.creepy_freaks.state import EMPTY, GONE, STAR, Phase, Setup, State


@rule
def check_invariants(state: State, setup: Setup) -> None:
    """Asserts that figures, squares and teams agree, and that no figure is on the board that should have left."""
    occupied = 0
    for seat in range(setup.num_players):
        held = leaders = 0
        for figure in range(seat * setup.team_size, (seat + 1) * setup.team_size):
            leaders += 1 if setup.scare_type[state.kind[figure]] == STAR else 0
            if state.square[figure] >= 0:
                assert state.board[state.square[figure]] == figure, "a figure is not on its square"
                assert clicks_left(state, setup, figure) > 0, "a freaked-out figure is on the board"
                held |= only(state.square[figure])
            elif state.square[figure] == GONE:
                assert state.is_out[seat] or clicks_left(state, setup, figure) == 0, "a figure left unscared"
        assert leaders == 1, "a team has not exactly one leader"
        assert held == state.held[seat], "a team's squares are not its figures' squares"
        if state.phase > Phase.PLACE:
            assert figure_count(state, seat) != 1, "a lone figure stayed"
            assert state.is_out[seat] == (held == 0), "a team is out with figures, or in without"
        occupied |= held
    assert occupied == state.occupied, "the occupied squares are not the teams' squares"
    for square in range(64):
        assert (state.board[square] != EMPTY) == (occupied & only(square) != 0), "a stray figure is on the board"
