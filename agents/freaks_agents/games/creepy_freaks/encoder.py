"""Creepy Freaks for a shared network: each choice is described by what it deals now, and by the reply that it allows.

Nothing here names a figure by its place in the team, so one network plays any teams of any size.
"""

from freaks_agents.games.creepy_freaks.encoded_choices import (
    MOVE_WIDTH,
    PICK_WIDTH,
    describe_moves,
    describe_pick,
    describe_placings,
)
from freaks_agents.games.creepy_freaks.threats import Board, opponents_of, set_up_board
from freaks_agents.networks.encoders import StateEncoder, kernel_for
from freaks_env.core import (
    PLAYING,
    Floats,
    Layout,
    Part,
    count_bits,
    inline_rule,
    lowest_bit,
    put,
    rule,
    seats_between,
    turns_left,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PICK, STAY, action_names
from freaks_env.games.creepy_freaks.observation import harm_to
from freaks_env.games.creepy_freaks.rules import copyable_types, victims_from
from freaks_env.games.creepy_freaks.state import MAX_DIAL, MAX_SEATS, MAX_TEAM, SCARE_TYPES, STAR, Phase, Setup, State

SET_UP_PHASES = (Phase.PICK_TO_PLACE, Phase.PLACE)

_TEAM_WIDTH, _TYPES, _FEW = 12, len(SCARE_TYPES), 4
_MOST = 32.0  # no feature comes near it
_LAYOUT = Layout(
    [
        Part("phase", (len(Phase),), "as in the observation"),
        Part("die", (6,), "as in the observation"),
        Part("turns_left", (1,), "as in the observation"),
        Part("table", (3,), "four play; a knockout wins; the team size / 16"),
        Part(
            "teams",
            (MAX_SEATS, _TEAM_WIDTH),
            "one-hot: two, three, or four figures are left; figures as a share of the team; has the most alone; ties "
            "for the most; as means over the full team: clicks left / 6, scares needed / 4, and harm that a figure "
            "does; the two highest shares that a scare takes from its figures; clicks left / 12 of its strongest",
            high=_MOST,
        ),
        Part("types", (2, 2, _TYPES), "own and opposing figures by scare type: their number; their clicks", high=_MOST),
        Part("board", (2, 8, 8), "as in the observation"),
        Part("chosen", (_TYPES + 3,), "the figure being moved: its type; clicks left; menace; frailty", high=_MOST),
        Part("moves", (COPY_TYPE, MOVE_WIDTH), "see `choices`; placings are among them", high=_MOST, first_action=STAY),
        Part("copies", (STAR, 2), "as in the observation", high=_MOST, first_action=COPY_TYPE),
        Part("picks", (MAX_TEAM, PICK_WIDTH), "see `choices`", high=_MOST, first_action=PICK),
    ]
)
_PHASE, _DIE, _TURNS, _TABLE, _TEAMS, _BY_TYPE, _BOARD, _CHOSEN, _MOVES, _COPIES, _PICKS = (
    part.start for part in _LAYOUT.values()
)


@rule
def _describe_team(board: Board, setup: Setup, seat: int, out: Floats) -> None:
    at, figures, size = _TEAMS + seat * _TEAM_WIDTH, board.in_play[seat], setup.team_size
    count, most_of_others = count_bits(figures), 0
    opponents = max(count_bits(opponents_of(board, setup, seat)), 1)
    for other in range(setup.num_players):
        most_of_others = max(most_of_others, count_bits(board.in_play[other]) if other != seat else 0)
    if 2 <= count <= _FEW:
        out[at + count - 2] = 1
    out[at + 3], out[at + 4], out[at + 5] = count / size, count > most_of_others, count == most_of_others
    weight = _FEW / size / (setup.num_players - 1 if seat else 1)
    while figures:
        figure, figures = lowest_bit(figures), without_lowest_bit(figures)
        board.menace[figure] /= opponents
        board.frailty[figure] /= opponents
        left, frailty = board.left[figure], board.frailty[figure]
        out[at + 6] += left / 6 / size
        out[at + 7] += 1 / max(frailty, 1 / MAX_DIAL) / 4 / size
        out[at + 8] += board.menace[figure] / size
        out[at + 9], out[at + 10] = max(out[at + 9], frailty), max(out[at + 10], min(out[at + 9], frailty))
        out[at + 11] = max(out[at + 11], left / MAX_DIAL)
        by_type = _BY_TYPE + min(seat, 1) * 2 * _TYPES + board.scare_type[figure]
        out[by_type] += weight
        out[by_type + _TYPES] += weight * left / 6
        if board.square[figure] >= 0:
            put(out, _BOARD + 64 * min(seat, 1) + board.square[figure], 1)


@inline_rule
def _describe_copies(state: State, setup: Setup, out: Floats) -> None:
    victims = victims_from(state, setup, state.chosen, state.decider, state.square[state.chosen])
    scare_types = copyable_types(state, setup, state.decider)
    while scare_types:
        scare_type, scare_types = lowest_bit(scare_types), without_lowest_bit(scare_types)
        dealt, shares, _ = harm_to(state, setup, victims, 1 << scare_type)
        out[_COPIES + 2 * scare_type], out[_COPIES + 2 * scare_type + 1] = dealt / 4, shares


@rule
def encode(state: State, setup: Setup, observer: int, board: Board, out: Floats) -> None:
    """Fills a vector of zeros with what a seat sees. Only the decider gets the rows that describe actions."""
    out[_TURNS], out[_TABLE + 2] = turns_left(state, setup), setup.team_size / MAX_TEAM
    out[_TABLE], out[_TABLE + 1] = setup.num_players == MAX_SEATS, setup.knockout_wins
    set_up_board(board, state, setup, observer)
    for seat in range(setup.num_players):
        _describe_team(board, setup, seat, out)
    if state.status != PLAYING:
        return
    put(out, _PHASE + state.phase, 1)
    if state.die:
        put(out, _DIE + state.die - 1, 1)
    if state.phase == Phase.PICK_TO_PLACE or state.phase == Phase.PICK_TO_MOVE:
        figures = board.in_play[0] if observer == state.decider else 0
        while figures:
            figure, figures = lowest_bit(figures), without_lowest_bit(figures)
            if (board.square[figure] < 0) == (state.phase == Phase.PICK_TO_PLACE):
                describe_pick(board, setup, figure, state.die, out[_PICKS + figure * PICK_WIDTH :], out[_MOVES:])
        return
    figure = state.chosen + (seats_between(setup, observer, state.decider) - state.decider) * setup.team_size
    out[_CHOSEN + board.scare_type[figure]], out[_CHOSEN + _TYPES] = 1, board.left[figure] / 6
    out[_CHOSEN + _TYPES + 1], out[_CHOSEN + _TYPES + 2] = board.menace[figure], board.frailty[figure]
    if observer != state.decider:
        return
    if state.phase == Phase.MOVE:
        describe_moves(board, setup, figure, state.die, out, _MOVES)
    elif state.phase == Phase.PLACE:
        describe_placings(board, setup, figure, out, _MOVES)
    else:
        _describe_copies(state, setup, out)


class GameEncoder(StateEncoder):
    """The encoder of Creepy Freaks at any table."""

    shape = _LAYOUT, MAX_SEATS, tuple(action_names(MAX_TEAM))
    scratch_type, kernel = Board, kernel_for(encode)
