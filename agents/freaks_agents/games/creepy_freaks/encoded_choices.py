"""Looks two turns ahead of each move: what it deals, the opponents' best reply to each roll, and its own next scare."""

import numpy as np

from freaks_agents.games.creepy_freaks.threats import (
    SHUT_OFF,
    Board,
    bars_of,
    figure_on,
    no_threat,
    reach,
    sum_up,
    threat_of,
    threat_to_mark,
)
from freaks_agents.networks.strips import SHORT, higher, load_short, store_strip
from freaks_env.core import Floats, count_bits, inline_rule, lowest_bit, only, put_all, rule, without_lowest_bit
from freaks_env.games.creepy_freaks.actions import FARTHEST, PLACE
from freaks_env.games.creepy_freaks.board import pointed_at_from, turned
from freaks_env.games.creepy_freaks.state import Setup

# The features of a move.
(
    _HARM,  # dealt now
    _FREAK_OUTS,
    _MENACE_HIT,  # the shares taken, each times what its victim could do
    _LEADER_HIT,  # the shares taken from a team that has at least as many figures as any
    _WINS,
    _HANDS_OVER,  # it puts a team out while the observer has not the most figures
    _REPLY,  # the mean harm of the opponents' best reply
    _REPLY_FREAKS_OUT,  # the chance that a reply can freak out a figure
    _REPLY_HITS,  # the chance that one can scare the figure that moved
    _FOLLOW_UP,  # the mean harm of that figure's own next move, if nothing else moves
    _FOLLOW_UP_FREAKS_OUT,
    _DISTANCE,  # to the nearest opponent
    _CROWDING,  # team-mates within two squares
    _MOBILITY,  # squares in reach
    _COVER,  # squares that it could then scare
    _WORTH,  # a plain sum of the first ones
    MOVE_WIDTH,
) = range(17)
# A pick has the features of its figure's move of the highest worth, and then these.
_LEFT, _MENACE, _FRAILTY, _BARS, _EXPOSED, _MOST_HARM, _SAFEST, _GAIN, PICK_WIDTH = range(MOVE_WIDTH, MOVE_WIDTH + 9)
_EVEN = 2.0  # the worth of a move that does nothing, high enough that few fall to 0


@rule
def describe_placings(board: Board, setup: Setup, figure: int, out: Floats, moves_at: int) -> None:
    """A row for each empty square of the row that is being filled."""
    _note_standing_threats(board, setup)
    row = 8 if count_bits(board.held[0]) >= (8 if setup.num_players == 2 else 4) else 0
    for file in range(8):
        if not board.occupied >> (row + file) & 1:
            move = out[moves_at + (PLACE + file) * MOVE_WIDTH :]
            ends, opposing = _weigh_move(board, setup, figure, row + file, 0, move)
            _describe_surroundings(board, setup, figure, row + file, ends, opposing, move)


@rule
def describe_moves(board: Board, setup: Setup, figure: int, die: int, out: Floats, moves_at: int) -> None:
    """A row for each of a figure's moves. It is left off the board."""
    start, squares = _lift(board, setup, figure, die)
    while squares:
        end, squares = lowest_bit(squares), without_lowest_bit(squares)
        move = out[moves_at + setup.step_to[0, start, end] * MOVE_WIDTH :]
        ends, opposing = _weigh_move(board, setup, figure, end, _victims(board, setup, figure, end), move)
        _describe_surroundings(board, setup, figure, end, ends, opposing, move)


@rule
def describe_pick(board: Board, setup: Setup, figure: int, die: int, pick: Floats, move: Floats) -> None:
    """The row for picking a figure, to place or to move. `move` is a row of zeros to work in, and is left so."""
    pick[_LEFT], pick[_BARS] = board.left[figure] / 6, count_bits(board.bars[figure]) / 4
    pick[_MENACE], pick[_FRAILTY] = board.menace[figure], board.frailty[figure]
    if board.square[figure] < 0:
        return
    start, squares = _lift(board, setup, figure, die)
    best, least_reply, reply_if_it_stays = (0, 0, 0), np.float32(np.inf), np.float32(0)
    while squares:
        end, squares = lowest_bit(squares), without_lowest_bit(squares)
        ends, opposing = _weigh_move(board, setup, figure, end, _victims(board, setup, figure, end), move)
        pick[_MOST_HARM], least_reply = max(pick[_MOST_HARM], move[_HARM]), min(least_reply, move[_REPLY])
        if end == start:
            pick[_EXPOSED], reply_if_it_stays = move[_REPLY_HITS], move[_REPLY]
        if move[_WORTH] > pick[_WORTH]:
            best = end, ends, opposing
            put_all(pick, 0, move[:MOVE_WIDTH])
        for feature in range(MOVE_WIDTH):
            move[feature] = 0
    _describe_surroundings(board, setup, figure, best[0], best[1], best[2], pick)
    pick[_SAFEST], pick[_GAIN] = reply_if_it_stays - least_reply, max(pick[_WORTH] - _EVEN + reply_if_it_stays, 0)
    board.held[0] |= only(start)
    board.occupied |= only(start)
    board.figures[start] = figure


@inline_rule
def _lift(board: Board, setup: Setup, figure: int, die: int) -> tuple[int, int]:
    """Takes a figure off the board. Returns its square, and those on which it can end its move."""
    start = int(board.square[figure]) & 63
    board.held[0] &= ~only(start)
    board.occupied &= ~only(start)
    _note_standing_threats(board, setup)
    return start, reach(board, setup, figure, start, board.occupied, die)


@inline_rule
def _victims(board: Board, setup: Setup, figure: int, end: int) -> int:
    return int(setup.pointed_at[bars_of(board, figure), end] & board.occupied & ~board.held[0])


@rule
def _note_standing_threats(board: Board, setup: Setup) -> None:
    """Each opponent's threat while the figure that is to move is off the board. Most moves only add to those."""
    squares = board.occupied & ~board.held[0]
    while squares:
        square, squares = lowest_bit(squares), without_lowest_bit(squares)
        rival = figure_on(board, square)
        board.standing_reach[rival] = ends = reach(board, setup, rival, square, board.occupied, FARTHEST)
        board.standing_aims[rival] = aims = pointed_at_from(board.held[0], turned(bars_of(board, rival), 4))
        threat = threat_of(board, setup, rival, square, ends & aims, board.held[0], 0)
        store_strip(board.standing_threat[rival], 0, threat)


@inline_rule
def _reply(board: Board, setup: Setup, figure: int, end: int, gone: int) -> Floats:
    """The opponents' threat once the figure stands on `end`, and has freaked out those on the squares `gone`."""
    reply, squares = no_threat(), board.occupied & ~gone & ~board.held[0]
    while squares:
        square, squares = lowest_bit(squares), without_lowest_bit(squares)
        rival = figure_on(board, square)
        ends, aims = board.standing_reach[rival], board.standing_aims[rival]
        at_mark, shut_off = setup.pointed_at[turned(bars_of(board, rival), 4), end], SHUT_OFF[square, end]
        # Its lines to the others may have shut or opened, or it may scare one of them together with the figure.
        if ends & (aims & (shut_off | at_mark) | (at_mark | only(end) if gone else 0)):
            ends = reach(board, setup, rival, square, board.occupied & ~gone | only(end), FARTHEST) & (aims | at_mark)
            reply = higher(reply, threat_of(board, setup, rival, square, ends, board.held[0] | only(end), only(end)))
        else:
            reply = higher(reply, load_short(board.standing_threat[rival], 0, SHORT))
            reply = higher(reply, threat_to_mark(board, setup, rival, square, ends & ~shut_off & at_mark, figure))
    return reply


@rule
def _weigh_move(board: Board, setup: Setup, figure: int, end: int, victims: int, move: Floats) -> tuple[int, int]:
    """Writes a move's worth, and all that goes into it. Returns the figure's next reach, and the opponents left."""
    figure, end = figure & 31, end & 63  # so that the compiler knows them to be no negative indices
    board.figures[end] = figure
    gone = _describe_scare(board, setup, figure, victims, move)
    ends = reach(board, setup, figure, end, board.occupied & ~gone, FARTHEST)
    opposing = board.occupied & ~gone & ~board.held[0]
    aims = pointed_at_from(opposing, turned(bars_of(board, figure), 4))
    move[_REPLY], move[_REPLY_FREAKS_OUT], move[_REPLY_HITS] = sum_up(board, _reply(board, setup, figure, end, gone))
    follow_up = threat_of(board, setup, figure, end, ends & aims, opposing, 0)
    move[_FOLLOW_UP], move[_FOLLOW_UP_FREAKS_OUT], _ = sum_up(board, follow_up)
    gain = move[_HARM] + 0.5 * move[_FREAK_OUTS] + 4 * move[_WINS] - 2 * move[_HANDS_OVER]
    loss = 0.8 * move[_REPLY] + 0.4 * move[_REPLY_FREAKS_OUT]
    move[_WORTH] = max(_EVEN + gain - loss + 0.25 * move[_FOLLOW_UP], 0.01)
    return ends, opposing


@rule
def _describe_surroundings(
    board: Board, setup: Setup, figure: int, end: int, ends: int, opposing: int, move: Floats
) -> None:
    distance = 0
    for steps in range(1, FARTHEST + 1):
        distance += setup.within[end, steps] & opposing == 0
    move[_DISTANCE], move[_CROWDING] = distance / 4, count_bits(board.held[0] & setup.within[end, 2]) / 2
    move[_MOBILITY], move[_COVER] = count_bits(ends) / 16, count_bits(pointed_at_from(ends, board.bars[figure])) / 32


@inline_rule
def _describe_scare(board: Board, setup: Setup, figure: int, victims: int, move: Floats) -> int:
    """Returns the squares of the victims that would be freaked out."""
    gone = 0
    while victims:
        square, victims = lowest_bit(victims), without_lowest_bit(victims)
        victim = figure_on(board, square)
        share, team = board.share[figure, victim], count_bits(board.held[board.owner[victim]])
        move[_HARM] += board.harm[figure, victim]
        move[_MENACE_HIT] += share * board.menace[victim]
        move[_LEADER_HIT] += share if team >= _most_rival_figures(board, setup, 0) else 0
        gone |= only(square) if share >= 1 else 0
    if gone:
        move[_FREAK_OUTS], a_team_is_out = count_bits(gone), False
        for seat in range(1, setup.num_players):
            a_team_is_out |= count_bits(board.held[seat] & ~gone) <= 1
        has_most = count_bits(board.held[0]) + 1 > _most_rival_figures(board, setup, gone)
        move[_WINS] = a_team_is_out and (has_most or setup.knockout_wins)
        move[_HANDS_OVER] = a_team_is_out and not move[_WINS]
    return gone


@inline_rule
def _most_rival_figures(board: Board, setup: Setup, gone: int) -> int:
    most = 0
    for seat in range(1, setup.num_players):
        most = max(most, count_bits(board.held[seat] & ~gone))
    return most
