"""Creepy Freaks as a picture: the board with each figure's bars, and every dial beside it."""

from PIL.Image import Image

from freaks_env.core import PLAYING, player_name
from freaks_env.drawing import DARK, FAINT, HEADER_HEIGHT, HIGHLIGHT, INK, LINE, PANEL, SEAT_COLOURS, Canvas, Point
from freaks_env.games.creepy_freaks.board import HEADINGS
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.state import GONE, Phase, State
from freaks_env.games.creepy_freaks.text import first_line, label

_SQUARE = 64
_BOARD_LEFT = 32
_DIALS_LEFT = _BOARD_LEFT + 8 * _SQUARE + 20
_ROW = 24
_CIRCLE = 25
_DARK_SQUARE = "#332c45"
_SAFE, _FREAKED_OUT = "#3f9b5a", "#c2453d"


def draw(game: CreepyFreaksGame, state: State) -> Image:
    """The position, at a size that depends on the options and the pack alone."""
    size = game.options.team_size
    width = _DIALS_LEFT + 260 + _CIRCLE * max(figure.clicks for figure in game.pack.figures)
    height = HEADER_HEIGHT + max(8 * _SQUARE + 32, game.num_players * (size + 1) * _ROW + 12)
    canvas = Canvas(width, height, first_line(game, state))
    _draw_board(canvas)
    if state.die and state.status == PLAYING:
        canvas.die((width - 48, 8), state.die)
    for seat in range(game.num_players):
        top = HEADER_HEIGHT + _ROW * (seat * (size + 1) + 0.5)
        heading = player_name(seat) + (" (out)" if state.is_out[seat] else "")
        canvas.text((_DIALS_LEFT, top), heading, 16, SEAT_COLOURS[seat])
        for member in range(size):
            _draw_dial(canvas, game, state, seat * size + member, top + _ROW * (member + 1))
            if state.square[seat * size + member] >= 0:
                _draw_figure(canvas, game, state, seat * size + member)
    return canvas.finish()


def _centre(square: int) -> Point:
    row, column = divmod(int(square), 8)
    return _BOARD_LEFT + (column + 0.5) * _SQUARE, HEADER_HEIGHT + (7.5 - row) * _SQUARE


def _draw_board(canvas: Canvas) -> None:
    for square in range(64):
        x, y = _centre(square)
        shade = PANEL if (square + square // 8) % 2 else _DARK_SQUARE
        canvas.box((x - _SQUARE / 2, y - _SQUARE / 2), (_SQUARE, _SQUARE), shade)
    for index in range(8):
        canvas.text((_centre(index)[0], HEADER_HEIGHT + 8 * _SQUARE + 14), "abcdefgh"[index], 14, FAINT, "mm")
        canvas.text((_BOARD_LEFT / 2, _centre(8 * index)[1]), str(index + 1), 14, FAINT, "mm")


def _draw_figure(canvas: Canvas, game: CreepyFreaksGame, state: State, figure: int) -> None:
    x, y = centre = _centre(state.square[figure])
    colour, kind = SEAT_COLOURS[figure // game.options.team_size], game.pack.figures[state.kind[figure]]
    if figure == state.chosen and state.status == PLAYING and state.phase in (Phase.MOVE, Phase.COPY):
        canvas.box((x - _SQUARE / 2, y - _SQUARE / 2), (_SQUARE, _SQUARE), outline=HIGHLIGHT, width=2)
    for direction, (across, up) in enumerate(HEADINGS):
        if state.bars[figure] >> direction & 1:
            reach = 22 if across and up else 29
            canvas.line([centre, (x + reach * across, y - reach * up)], colour, 6)
    canvas.circle(centre, 19, colour, HIGHLIGHT if kind.is_leader else DARK, 2)
    canvas.text((x, y - 5), label(game, figure), 15, DARK, "mm")
    canvas.text((x, y + 9), f"{kind.clicks - state.clicks[figure]}/{kind.clicks}", 10, DARK, "mm")


def _draw_dial(canvas: Canvas, game: CreepyFreaksGame, state: State, figure: int, y: float) -> None:
    """The dial unrolled, with each weakness by its first letters and the current circle in the team's colour."""
    kind, is_gone = game.pack.figures[state.kind[figure]], state.square[figure] == GONE
    canvas.text((_DIALS_LEFT, y), f"{label(game, figure)} {kind.name}", 13, LINE if is_gone else INK, fit=145)
    canvas.text((_DIALS_LEFT + 150, y), "ran away" if is_gone else kind.scare, 13, LINE if is_gone else FAINT)
    for click in range(0 if is_gone else kind.clicks + 1):
        centre = (_DIALS_LEFT + 232 + _CIRCLE * click, y)
        is_current = click == state.clicks[figure]
        rim = {0: _SAFE, kind.clicks: _FREAKED_OUT}.get(click, LINE)
        canvas.circle(centre, 11, SEAT_COLOURS[figure // game.options.team_size] if is_current else PANEL, rim, 2)
        words = "X" if click == kind.clicks else kind.weaknesses.get(click, "")[:3]
        canvas.text(centre, words, 9, DARK if is_current else INK, "mm")
