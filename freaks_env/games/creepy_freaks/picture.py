"""Creepy Freaks as a picture: the board with each figure's bars, and beside or below it every team's dials."""

import math

from freaks_env.core import PLAYING, player_name
from freaks_env.drawing import (
    DARK,
    FAINT,
    GOLD,
    HIGHLIGHT,
    INK,
    LINE,
    NARROW_WIDTH,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    Point,
    Scene,
    blend,
    draw_monster,
    draw_seat_panel,
    draw_star,
    polar,
    stamp,
)
from freaks_env.games.creepy_freaks.actions import PICK, PLACE, STAY
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.previews import reach_of, victims_at
from freaks_env.games.creepy_freaks.rules import clicks_left, home_square, open_files
from freaks_env.games.creepy_freaks.state import EMPTY, GONE, WAITING, Phase, State
from freaks_env.games.creepy_freaks.text import first_line, label, square_name, weaknesses_ahead
from freaks_env.showing import unpacked, winners
from freaks_env.wording import Wording

# The board is described at this size, and scaled to the layout.
_SQUARE, _RIM, _DIE_ROW = 66, 22, 46
_BOARD = 8 * _SQUARE + 2 * _RIM
_GAP, _TEAM_HEADING, _ROW = 8, 36, 50
_SQUARE_COLOURS = ("#3d3553", "#2b2539")
_SCARE = "#ff7a6b"


def describe(game: CreepyFreaksGame, state: State, wording: Wording, narrow: bool) -> Scene:
    """The position, at a size that depends on the options alone."""
    game, state = unpacked(game, state)
    members = game.options.team_size
    across = 2 if narrow or game.num_players * members > 10 else 1
    down = game.num_players // across
    scale = NARROW_WIDTH / _BOARD if narrow else 1
    board_height = round((_DIE_ROW + _BOARD) * scale)
    if narrow:
        left, top, width, row = 4, board_height, (NARROW_WIDTH - 8 - _GAP) // 2, float(_ROW)
    else:
        left, top, width = _BOARD + _GAP, _GAP, 320 if across == 1 else 232
        row = max(((board_height - _GAP) / down - _GAP - _TEAM_HEADING) / members, _ROW - 4)
    height = _TEAM_HEADING + members * row
    whole_width = NARROW_WIDTH if narrow else left + across * (width + _GAP)
    scene = Scene(whole_width, round(top + down * (height + _GAP)), wording)
    with scene.at((0, 0), scale):
        _draw_roll(scene, game, state)
        with scene.at((_RIM, _DIE_ROW + _RIM)):
            _draw_board(scene, game, state)
    for seat in range(game.num_players):
        with scene.at((left + seat % across * (width + _GAP), top + seat // across * (height + _GAP))):
            _draw_team(scene, game, state, seat, width, row)
    return scene


def _draw_roll(scene: Scene, game: CreepyFreaksGame, state: State) -> None:
    if state.status != PLAYING:
        scene.paragraph((_RIM, 30), first_line(game, state), 8 * _SQUARE, 19, GOLD, "lm", most_lines=2, bold=True)
    elif state.die:
        scene.die((_RIM, 7), state.die, 38)
        scene.text((_RIM + 50, 26), f"{player_name(state.decider)} may move one figure up to {state.die}", 19, fit=470)
    elif state.phase == Phase.PICK_TO_MOVE:
        scene.text((_RIM, 26), "The die is yet to be rolled", 19, FAINT)
    else:
        scene.text((_RIM, 26), f"{state.placed} of {game.num_players * game.options.team_size} figures placed", 19)


def _corner(square: int) -> Point:
    row, column = divmod(int(square), 8)
    return column * _SQUARE, (7 - row) * _SQUARE


def _centre(square: int) -> Point:
    x, y = _corner(square)
    return x + _SQUARE / 2, y + _SQUARE / 2


def _draw_board(scene: Scene, game: CreepyFreaksGame, state: State) -> None:
    _draw_squares(scene, game)
    for square, action in _lit_squares(game, state).items():
        scares = state.phase == Phase.MOVE and bool(victims_at(game, state, state.chosen, square))
        _draw_destination(scene, square, int(state.decider), scares, bool(state.board[square] == EMPTY))
        if action != STAY:  # a press on the figure itself puts it down again
            scene.target([action], square_name(square), _corner(square), (_SQUARE, _SQUARE))
    for figure in range(game.num_players * game.options.team_size):
        if state.square[figure] >= 0:
            _draw_figure(scene, game, state, figure)


def _shade(square: int) -> str:
    return _SQUARE_COLOURS[(square + square // 8 + 1) % 2]


@stamp
def _draw_squares(scene: Scene, game: CreepyFreaksGame) -> None:
    side = 8 * _SQUARE
    for square in range(64):
        scene.box(_corner(square), (_SQUARE, _SQUARE), _shade(square))
    for index in range(8):
        scene.text((_centre(index)[0], side + 13), "abcdefgh"[index], 15, FAINT, "mm")
        scene.text((-13, _centre(8 * index)[1]), str(index + 1), 15, FAINT, "mm")
    corners = [(side + 1, side + 1), (-1, side + 1), (-1, -1), (side + 1, -1), (side + 1, side + 1)]
    for seat, edge in enumerate(game.setup.edge[: game.num_players]):
        scene.line(corners[edge : edge + 2], SEAT_COLOURS[seat], 3)


def _lit_squares(game: CreepyFreaksGame, state: State) -> dict[int, int]:
    """The squares that the chosen figure may go to, each with its action."""
    setup = game.setup
    if state.status == PLAYING and state.phase == Phase.MOVE:
        steps = setup.step_to[setup.edge[state.decider], state.square[state.chosen]]
        return {square: STAY + int(steps[square]) for square in reach_of(game, state, state.chosen)}
    if state.status == PLAYING and state.phase == Phase.PLACE:
        files = open_files(state, setup)
        return {home_square(state, setup, file): PLACE + file for file in range(8) if files >> file & 1}
    return {}


@stamp
def _draw_destination(scene: Scene, square: int, seat: int, scares: bool, is_empty: bool) -> None:
    centre = _centre(square)
    scene.box(_corner(square), (_SQUARE, _SQUARE), blend(_shade(square), SEAT_COLOURS[seat], 0.25))
    if scares:
        dip, point = (17, 26) if is_empty else (23, 32)  # it shows round a figure that stays
        scene.polygon([polar(centre, dip if tip % 2 else point, 18 * tip) for tip in range(20)], _SCARE)
        scene.text(centre, "Boo", 16, DARK, "mm", bold=True)
    else:
        scene.circle(centre, 8, SEAT_COLOURS[seat])


def _is_chosen(state: State, figure: int) -> bool:
    is_picked = figure == state.chosen and state.phase in (Phase.PLACE, Phase.MOVE, Phase.COPY)
    return bool(is_picked and state.status == PLAYING)


def _name(game: CreepyFreaksGame, figure: int, kind: int) -> str:
    return f"{label(game, figure)} {game.pack.figures[kind].name}"


def _draw_figure(scene: Scene, game: CreepyFreaksGame, state: State, figure: int) -> None:
    (seat, member), square, kind = divmod(figure, game.options.team_size), state.square[figure], int(state.kind[figure])
    if _is_chosen(state, figure):
        scene.box(_corner(square), (_SQUARE, _SQUARE), None, HIGHLIGHT, 2, radius=6)
    with scene.at(_centre(square), key=f"figure-{figure}"):
        _draw_piece(scene, game, figure, kind, int(state.bars[figure]), clicks_left(state, game.setup, figure))
    if state.phase in (Phase.PICK_TO_MOVE, Phase.MOVE) and seat == state.decider:
        scene.target([PICK + member], _name(game, figure, kind), _corner(square), (_SQUARE, _SQUARE))


@stamp
def _draw_piece(scene: Scene, game: CreepyFreaksGame, figure: int, kind: int, bars: int, left: int) -> None:
    colour = SEAT_COLOURS[figure // game.options.team_size]
    _draw_bars(scene, bars, colour)
    draw_monster(scene, (0, 0), 20, colour, kind, label(game, figure), bald=True)
    scene.circle((21, 12), 8, DARK, INK, 1)
    scene.text((21, 12), str(left), 14, INK, "mm", bold=True)
    if game.pack.figures[kind].is_leader:
        draw_star(scene, (-21, 12), 8, GOLD, DARK)


def _draw_bars(scene: Scene, bars: int, colour: str) -> None:
    """An arrow for each direction in which the figure moves and scares."""
    for direction in range(8):
        if bars >> direction & 1:
            angle, reach = 45 * direction - 90, 40 if direction % 2 else 32
            neck = polar((0, 0), reach - 9, angle)
            scene.line([polar((0, 0), 21, angle), neck], colour, 5)
            scene.polygon([polar((0, 0), reach, angle), polar(neck, 7, angle - 90), polar(neck, 7, angle + 90)], INK)


def _draw_team(scene: Scene, game: CreepyFreaksGame, state: State, seat: int, width: float, row: float) -> None:
    members, is_deciding = game.options.team_size, bool(state.status == PLAYING and seat == state.decider)
    size = (width, _TEAM_HEADING + members * row)
    draw_seat_panel(scene, seat, size, deciding=is_deciding, won=seat in winners(state), out=bool(state.is_out[seat]))
    scale = min(max(math.sqrt(width / 200), 1), row / (_ROW - 4))
    for member in range(members):
        figure, top = seat * members + member, _TEAM_HEADING - 3 + member * row
        if _is_chosen(state, figure):
            scene.box((4, top), (width - 8, row - 2), RAISED, HIGHLIGHT, 1, radius=6)
        kind, is_gone = int(state.kind[figure]), bool(state.square[figure] == GONE)
        with scene.at((4, top + row / 2 - 1), scale):
            dial = (int(state.bars[figure]), int(state.clicks[figure]), weaknesses_ahead(game, state, figure))
            _draw_dial(scene, game, figure, kind, None if is_gone else dial, (width - 8) / scale)
        if is_deciding and state.phase in (Phase.PICK_TO_PLACE, Phase.PLACE) and state.square[figure] == WAITING:
            scene.target([PICK + member], _name(game, figure, kind), (4, top), (width - 8, row - 2))


@stamp
def _draw_dial(
    scene: Scene, game: CreepyFreaksGame, figure: int, number: int, dial: tuple[int, int, str] | None, width: float
) -> None:
    """A figure's name, scare and weaknesses, and a circle for each click left. With no `dial`, it has run away."""
    kind, colour = game.pack.figures[number], SEAT_COLOURS[figure // game.options.team_size]
    left, room = 44, width - 48
    if dial is None:
        draw_monster(scene, (21, 1), 12, LINE, number, bald=True)
        scene.text((left, -7), _name(game, figure, number), 12, FAINT, fit=room)
        scene.text((left, 8), "ran away", 11, FAINT)
        return
    bars, clicks, ahead = dial
    with scene.at((21, 0), 0.62):
        _draw_bars(scene, bars, colour)
        draw_monster(scene, (0, 0), 20, colour, number, bald=True)
    scene.text((left, -14), _name(game, figure, number), 12.5, fit=room, bold=True)
    pitch = min(11, (room - 54) / kind.clicks)
    for click in range(kind.clicks):
        is_left = click < kind.clicks - clicks
        scene.circle((left + pitch * (click + 0.45), 0), pitch * 0.42, colour if is_left else PANEL, colour, 0.8)
    scene.text((left + pitch * kind.clicks + 4, 0), kind.scare, 11.5)
    scene.text((left, 13), f"weak: {ahead}" if ahead else "no weakness left", 11, FAINT, fit=room)
