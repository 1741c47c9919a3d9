"""Looks two turns ahead of each move: what it deals, the opponents' best reply to each roll, and its own next scare."""

from freaks_agents.games.creepy_freaks.decoded_position import (
    FREAK_OUT,
    OFF_BOARD,
    ON_MARK,
    THREAT,
    Position,
    add_threat,
    clear,
    harm,
    mean_harm,
    reach,
)
from freaks_env.core import Floats, count_bits, inline_rule, lowest_bit, only, rule, without_lowest_bit
from freaks_env.games.creepy_freaks.actions import FARTHEST, PLACE
from freaks_env.games.creepy_freaks.board import pointed_at_from
from freaks_env.games.creepy_freaks.state import Phase, Setup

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
def describe_choices(
    position: Position, setup: Setup, phase: int, die: int, out: Floats, moves_at: int, picks_at: int
) -> None:
    """Writes a row for each of the observer's legal moves, placings or picks."""
    figure = position.chosen
    if phase == Phase.MOVE:
        _describe_moves(position, setup, figure, die, out, moves_at)
    elif phase == Phase.PLACE:
        _lift(position, setup, figure)
        row = 8 if count_bits(position.held[0]) >= (8 if setup.num_players == 2 else 4) else 0
        for file in range(8):
            if not position.occupied >> (row + file) & 1:
                _describe_move(position, setup, figure, row + file, 0, out, moves_at + (PLACE + file) * MOVE_WIDTH)
    elif phase != Phase.COPY:
        figures = position.in_play[0]
        while figures:
            figure, figures = lowest_bit(figures), without_lowest_bit(figures)
            if (position.square[figure] == OFF_BOARD) == (phase == Phase.PICK_TO_PLACE):
                _describe_pick(position, setup, figure, die, out, moves_at, picks_at + figure * PICK_WIDTH)


@rule
def _describe_pick(
    position: Position, setup: Setup, figure: int, die: int, out: Floats, moves_at: int, at: int
) -> None:
    """The rows of the moves serve as scratch memory, and are left clear."""
    out[at + _LEFT], out[at + _BARS] = position.left[figure] / 6, count_bits(position.bars[figure]) / 4
    out[at + _MENACE], out[at + _FRAILTY] = position.menace[figure], position.frailty[figure]
    if position.square[figure] == OFF_BOARD:
        return
    ends, start = _describe_moves(position, setup, figure, die, out, moves_at), position.square[figure]
    out[at + _EXPOSED], reply_if_it_stays = out[moves_at + _REPLY_HITS], out[moves_at + _REPLY]
    while ends:
        move, ends = moves_at + setup.step_to[0, start, lowest_bit(ends)] * MOVE_WIDTH, without_lowest_bit(ends)
        out[at + _MOST_HARM] = max(out[at + _MOST_HARM], out[move + _HARM])
        out[at + _SAFEST] = max(out[at + _SAFEST], reply_if_it_stays - out[move + _REPLY])
        is_best = out[move + _WORTH] > out[at + _WORTH]
        for feature in range(MOVE_WIDTH):
            out[at + feature] = out[move + feature] if is_best else out[at + feature]
            out[move + feature] = 0
    out[at + _GAIN] = max(out[at + _WORTH] - _EVEN + reply_if_it_stays, 0)


@rule
def _describe_moves(position: Position, setup: Setup, figure: int, die: int, out: Floats, moves_at: int) -> int:
    """Returns the squares on which the figure can end."""
    start = position.square[figure]
    squares = ends = reach(position, setup, figure, start, position.occupied, die)
    position.held[0] &= ~only(start)
    position.occupied &= ~only(start)
    _lift(position, setup, figure)
    opposing = position.occupied & ~position.held[0]
    while squares:
        end, squares = lowest_bit(squares), without_lowest_bit(squares)
        victims, at = setup.pointed_at[position.bars[figure], end] & opposing, setup.step_to[0, start, end]
        _describe_move(position, setup, figure, end, victims, out, moves_at + at * MOVE_WIDTH)
    position.held[0] |= only(start)
    position.occupied |= only(start)
    position.board[start] = figure
    return ends


@rule
def _lift(position: Position, setup: Setup, figure: int) -> None:
    """Works out each opponent's threat with this figure off the board. Most moves leave most of those as they are."""
    squares = position.occupied & ~position.held[0]
    while squares:
        square, squares = lowest_bit(squares), without_lowest_bit(squares)
        rival = position.board[square]
        ends = reach(position, setup, rival, square, position.occupied, FARTHEST)
        position.range[rival] = ends | pointed_at_from(ends, position.bars[rival])
        clear(position.standing_threat[rival])
        add_threat(position, setup, rival, square, ends, position.held[0], 0, position.standing_threat[rival])


@rule
def _describe_move(position: Position, setup: Setup, figure: int, end: int, victims: int, out: Floats, at: int) -> None:
    position.board[end] = figure
    occupied = position.occupied & ~_describe_scare(position, setup, figure, victims, out, at) | only(end)
    own = position.held[0] | only(end)
    reply, follow_up, opposing = position.reply, position.threat, occupied & ~own
    clear(reply)
    squares = opposing
    while squares:
        square, squares = lowest_bit(squares), without_lowest_bit(squares)
        rival = position.board[square]
        if position.range[rival] >> end & 1:
            ends = reach(position, setup, rival, square, occupied, FARTHEST)
            add_threat(position, setup, rival, square, ends, own, only(end), reply)
        else:
            for index in range(THREAT):
                reply[index] = max(reply[index], position.standing_threat[rival, index])
    ends = reach(position, setup, figure, end, occupied, FARTHEST)
    clear(follow_up)
    add_threat(position, setup, figure, end, ends, opposing, 0, follow_up)
    out[at + _REPLY], out[at + _REPLY_FREAKS_OUT], out[at + _REPLY_HITS] = (
        mean_harm(reply),
        reply[FREAK_OUT],
        reply[ON_MARK],
    )
    out[at + _FOLLOW_UP], out[at + _FOLLOW_UP_FREAKS_OUT] = mean_harm(follow_up), follow_up[FREAK_OUT]
    for steps in range(1, FARTHEST + 1):
        out[at + _DISTANCE] += 0 if setup.within[end, steps] & opposing else 1 / 4
    out[at + _CROWDING] = count_bits(position.held[0] & setup.within[end, 2]) / 2
    out[at + _MOBILITY] = count_bits(ends) / 16
    out[at + _COVER] = count_bits(pointed_at_from(ends, position.bars[figure])) / 32
    gain = out[at + _HARM] + 0.5 * out[at + _FREAK_OUTS] + 4 * out[at + _WINS] - 2 * out[at + _HANDS_OVER]
    loss = 0.8 * out[at + _REPLY] + 0.4 * out[at + _REPLY_FREAKS_OUT]
    out[at + _WORTH] = max(_EVEN + gain - loss + 0.25 * out[at + _FOLLOW_UP], 0.01)


@inline_rule
def _describe_scare(position: Position, setup: Setup, figure: int, victims: int, out: Floats, at: int) -> int:
    """Returns the squares of the victims that would be freaked out."""
    gone = 0
    while victims:
        square, victims = lowest_bit(victims), without_lowest_bit(victims)
        victim = position.board[square]
        share, team = position.share[figure, victim], count_bits(position.held[position.owner[victim]])
        out[at + _HARM] += harm(position, figure, victim)
        out[at + _MENACE_HIT] += share * position.menace[victim]
        out[at + _LEADER_HIT] += share if team >= _most_rival_figures(position, setup, 0) else 0
        gone |= only(square) if share >= 1 else 0
    if gone:
        out[at + _FREAK_OUTS], a_team_is_out = count_bits(gone), False
        for seat in range(1, setup.num_players):
            a_team_is_out |= count_bits(position.held[seat] & ~gone) <= 1
        has_most = count_bits(position.held[0]) + 1 > _most_rival_figures(position, setup, gone)
        out[at + _WINS] = a_team_is_out and (has_most or setup.knockout_wins)
        out[at + _HANDS_OVER] = a_team_is_out and not out[at + _WINS]
    return gone


@inline_rule
def _most_rival_figures(position: Position, setup: Setup, gone: int) -> int:
    most = 0
    for seat in range(1, setup.num_players):
        most = max(most, count_bits(position.held[seat] & ~gone))
    return most
