"""Creepy Freaks on a terminal's screen: the board, with the figures listed beside it."""

from freaks_env.core import PLAYING
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.previews import reach_of, victims_at
from freaks_env.games.creepy_freaks.rules import clicks_left
from freaks_env.games.creepy_freaks.state import EMPTY, GONE, Phase, State
from freaks_env.games.creepy_freaks.text import arrows, label, weaknesses_ahead
from freaks_env.screens import SCREEN_WIDTH, bold, faint, in_columns, seat_badge, side_by_side
from freaks_env.wording import Wording

_BOARD_WIDTH = 27
_MOST_NAMED = 12  # more figures than this are listed in two columns, without their names


def screen(game: CreepyFreaksGame, state: State, wording: Wording) -> str:
    """The chosen figure may go to the squares marked `*`, and would scare someone from those marked `!`."""
    is_moving = state.status == PLAYING and state.phase == Phase.MOVE
    reach = reach_of(game, state, state.chosen) if is_moving else []
    board = [
        f"{row + 1} " + " ".join(_square(game, state, square, reach) for square in range(8 * row, 8 * row + 8))
        for row in reversed(range(8))
    ]
    board.append("   " + "  ".join("abcdefgh"))
    figures = [each for each in range(game.num_players * game.options.team_size) if state.square[each] != GONE]
    is_brief = len(figures) > _MOST_NAMED
    listed = [_figure(game, state, figure, is_brief) for figure in figures]
    listed = in_columns(listed, 2, SCREEN_WIDTH - _BOARD_WIDTH) if is_brief else listed
    teams = "  ".join(seat_badge(f"{seat} {wording.name(seat)}", seat) for seat in range(game.num_players))
    heading = faint("scare, bars, clicks left, weak to")
    lines = side_by_side([board, [heading, *listed]], [_BOARD_WIDTH, SCREEN_WIDTH - _BOARD_WIDTH])
    return "\n".join([*lines, teams + faint("   * in reach  ! scares") * bool(is_moving)])


def _badge(game: CreepyFreaksGame, figure: int) -> str:
    return seat_badge(label(game, figure), figure // game.options.team_size)


def _square(game: CreepyFreaksGame, state: State, square: int, reach: list[int]) -> str:
    if state.board[square] != EMPTY:
        return _badge(game, int(state.board[square]))
    if square in reach:
        return bold(" !" if victims_at(game, state, state.chosen, square) else " *")
    return faint(" .")


def _figure(game: CreepyFreaksGame, state: State, figure: int, is_brief: bool) -> str:
    kind, left = game.pack.figures[state.kind[figure]], clicks_left(state, game.setup, figure)
    bars, weaknesses = arrows(state.bars[figure]), weaknesses_ahead(game, state, figure).replace(" +", "+").split(", ")
    if is_brief:
        short = " ".join(each[:3] + each.partition("+")[2] for each in weaknesses)
        return f"{_badge(game, figure)} {kind.scare:<5.5} {bars:<4} {left} {short}"
    return f"{_badge(game, figure)} {kind.name:<15.15} {kind.scare:<6.6} {bars:<5} {left} {' '.join(weaknesses)}"
