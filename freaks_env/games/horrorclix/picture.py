"""HorrorClix as a picture: the board with the challenge in its middle, and each player beside it."""

import math

from PIL.Image import Image

from freaks_env.core import PLAYING, player_name
from freaks_env.drawing import (
    DARK,
    FAINT,
    HEADER_HEIGHT,
    HIGHLIGHT,
    INK,
    LINE,
    PANEL,
    SEAT_COLOURS,
    Canvas,
    Point,
    ring_cell,
)
from freaks_env.games.horrorclix import text
from freaks_env.games.horrorclix.board import PROPERTY_AT, SET_MEMBERS, SET_OF, SPACE_NAMES, SPACES
from freaks_env.games.horrorclix.challenges import is_in_a_challenge
from freaks_env.games.horrorclix.content import HorrorClixGame
from freaks_env.games.horrorclix.darts import RINGS, SECTORS
from freaks_env.games.horrorclix.rules import owner_of
from freaks_env.games.horrorclix.state import BANK, DARTS_A_ROUND, UNPICKED, Phase, State

_CELL = 64
_MARGIN = 12
_SIDE = 11 * _CELL
_MIDDLE_X, _MIDDLE_Y = _MARGIN + _SIDE / 2, HEADER_HEIGHT + _SIDE / 2
_PANELS_LEFT = 2 * _MARGIN + _SIDE
_PANEL_WIDTH, _PANEL_HEIGHT = 390, _SIDE / 6
_SET_COLOURS = (
    *("#8a5a3c", "#a9dcf5", "#d9479a", "#f79420", "#e0332c"),
    *("#f7e733", "#22a35a", "#2f66d0", "#77727f", "#e9e4d8"),
)
_RED, _GREEN, _CREAM, _SLATE = "#c2453d", "#3f9b5a", "#d9cfb4", "#0e0c13"
_DARTBOARD_RADIUS = 165
# The stickman's strokes after his head, from the end of the rope.
_LIMBS = ((0, 44, 0, 110), (0, 60, -34, 92), (0, 60, 34, 92), (0, 110, -28, 160), (0, 110, 28, 160))


def draw(game: HorrorClixGame, state: State, viewer: int | None) -> Image:
    """The position as one seat may see it. None is a spectator, who sees hands, film knowledge and words."""
    width = _PANELS_LEFT + _PANEL_WIDTH + _MARGIN
    canvas = Canvas(width, HEADER_HEIGHT + _SIDE + _MARGIN, text.title(game, state))
    for space in range(SPACES):
        _draw_space(canvas, game, state, space)
    for seat in range(game.num_players):
        _draw_player(canvas, game, state, seat, viewer)
    _write(canvas, -262, text.pile_text(game, state), 18)
    if state.status != PLAYING:
        _draw_pile(canvas, state)
        return canvas.finish()
    if state.dice[0]:
        canvas.die((width - 86, 8), int(state.dice[0]))
        canvas.die((width - 48, 8), int(state.dice[1]))
    if is_in_a_challenge(state):
        _write(canvas, -232, text.dispute_text(state), 16)
    if state.phase == Phase.AIM:
        _draw_darts(canvas, state)
    elif state.phase in (Phase.PICK_WORD, Phase.GUESS):
        _draw_hangman(canvas, game, state, viewer)
    elif state.phase == Phase.PICK_MONSTER:
        _write(canvas, -215, "attack/defence/damage at each click", 13, FAINT)
        for number, monster in enumerate(game.pack.monsters):
            _write(canvas, -180 + 28 * number, f"{number + 1}. {monster.name}   {text.dial_text(game, number)}", 14)
    else:
        _draw_pile(canvas, state)
    return canvas.finish()


def _write(canvas: Canvas, down: float, words: str, size: int, colour: str = INK) -> None:
    """A line across the middle of the board."""
    canvas.text((_MIDDLE_X, _MIDDLE_Y + down), words, size, colour, "mm", fit=9 * _CELL - 16)


def _draw_space(canvas: Canvas, game: HorrorClixGame, state: State, space: int) -> None:
    column, row = ring_cell(space, SPACES)
    x, y, deed = _MARGIN + column * _CELL, HEADER_HEIGHT + row * _CELL, PROPERTY_AT[space]
    canvas.box((x, y), (_CELL - 1, _CELL - 1), PANEL, LINE)
    if deed >= 0:
        canvas.box((x + 1, y + 1), (_CELL - 3, 8), _SET_COLOURS[SET_OF[deed]])
        if (owner := owner_of(state, game.setup, deed)) != BANK:
            canvas.box((x + 1, y + _CELL - 13), (_CELL - 3, 11), SEAT_COLOURS[owner])
            canvas.text((x + _CELL / 2, y + _CELL - 8), player_name(owner), 9, DARK, "mm")
        if deed == state.disputed and state.status == PLAYING and is_in_a_challenge(state):
            canvas.box((x, y), (_CELL - 1, _CELL - 1), outline=HIGHLIGHT, width=2)
    first, _, last = SPACE_NAMES[space].rpartition(" ")
    for line, words in enumerate((first, last) if first else (last,)):
        canvas.text((x + _CELL / 2, y + 16 + 10 * line), words, 9, INK if deed < 0 else FAINT, "mm", fit=_CELL - 2)
    here = [seat for seat in range(game.num_players) if state.space[seat] == space]
    for place, seat in enumerate(here):
        centre = (x + _CELL / 2 + (place - (len(here) - 1) / 2) * min(20, 54 / len(here)), y + 41)
        canvas.circle(centre, 9, SEAT_COLOURS[seat], HIGHLIGHT if seat == state.turn_player else DARK)
        canvas.text(centre, str(seat), 12, DARK, "mm")


def _draw_player(canvas: Canvas, game: HorrorClixGame, state: State, seat: int, viewer: int | None) -> None:
    x, y, colour = _PANELS_LEFT + 10, HEADER_HEIGHT + seat * _PANEL_HEIGHT, SEAT_COLOURS[seat]
    rim = colour if seat == state.decider and state.status == PLAYING else None
    canvas.box((_PANELS_LEFT, y), (_PANEL_WIDTH, _PANEL_HEIGHT - 5), PANEL, rim, 2, radius=8)
    canvas.text((x, y + 15), player_name(seat) + " (in jail)" * int(state.jailed[seat]), 16, colour)
    right = x + _PANEL_WIDTH - 20
    canvas.text((right, y + 15), text.skills_text(game, state, seat, viewer), 12, FAINT, "rm", fit=220)
    if state.monster[seat] != UNPICKED:
        monster = game.pack.monsters[state.monster[seat]]
        click = monster.dial[state.clicks[seat]]
        canvas.text((x, y + 37), monster.name, 14, fit=170)
        canvas.text((right, y + 37), text.click_text(click), 12, anchor="rm")
        for place in range(len(monster.dial)):
            canvas.circle((x + 6 + 14 * place, y + 57), 5, colour if place >= state.clicks[seat] else None, colour)
    held = [each for each, whole in enumerate(SET_MEMBERS) if state.owned[seat] & whole == whole]
    if held:
        canvas.text((right - 13 * len(held) - 3, y + 57), "monopoly", 12, FAINT, "rm")
    for place, each in enumerate(held):
        canvas.box((right - 13 * place - 11, y + 51), (11, 11), _SET_COLOURS[each])
    cards = text.members(state.hand[seat])
    canvas.text((x, y + 86), text.counted(len(cards), "card"), 14)
    for place, card in enumerate(cards):
        _draw_card(canvas, (x + 68 + 15 * (place % 20), y + 68 + 21 * (place // 20)), card, viewer in (None, seat))


def _draw_card(canvas: Canvas, corner: Point, card: int, face_up: bool) -> None:
    canvas.box(corner, (14, 20), INK if face_up else LINE, DARK, radius=2)
    if face_up:
        name = text.hand_text(1 << card)
        colour = _RED if name[-1] in "DH" else DARK
        canvas.text((corner[0] + 7, corner[1] + 6), name[:-1], 9, colour, "mm")
        canvas.text((corner[0] + 7, corner[1] + 15), name[-1], 8, colour, "mm")


def _draw_pile(canvas: Canvas, state: State) -> None:
    """Spread face down, as for Go Fish."""
    for card in range(len(text.members(state.pile))):
        out, turn = 27 * math.sqrt(card), 2.4 * card
        corner = (_MIDDLE_X - 22 + out * math.cos(turn), _MIDDLE_Y - 15 + out * math.sin(turn))
        canvas.box(corner, (44, 62), LINE, FAINT, radius=5)


def _draw_darts(canvas: Canvas, state: State) -> None:
    middle, scale = (_MIDDLE_X, _MIDDLE_Y - 5), _DARTBOARD_RADIUS / RINGS[-1]
    canvas.circle(middle, _DARTBOARD_RADIUS + 28, _SLATE)
    for sector, number in enumerate(SECTORS):
        turn, out = 18 * sector - 90, _DARTBOARD_RADIUS + 14
        for ring in range(len(RINGS) - 1, 1, -1):
            colour = ((PANEL, _CREAM), (_RED, _GREEN))[ring % 2][sector % 2]
            canvas.wedge(middle, RINGS[ring] * scale, turn - 9, turn + 9, colour)
        at = (middle[0] + out * math.cos(math.radians(turn)), middle[1] + out * math.sin(math.radians(turn)))
        canvas.text(at, str(number), 13, anchor="mm")
    canvas.circle(middle, RINGS[1] * scale, _GREEN)
    canvas.circle(middle, RINGS[0] * scale, _RED)
    sides = (state.turn_player, state.defender)
    if state.thrown:  # the round being thrown, or just thrown
        last_round, last_dart = divmod(int(state.thrown) - 1, DARTS_A_ROUND)
        for x, y in state.landed[: last_dart + 1].tolist():
            shrink = min(scale, (_DARTBOARD_RADIUS + 28) / max(math.hypot(x, y), 1))
            at = (middle[0] + x * shrink, middle[1] - y * shrink)
            canvas.circle(at, 6, SEAT_COLOURS[sides[last_round % 2]], HIGHLIGHT, 2)
    for side, line in enumerate(text.darts_lines(state)):
        _write(canvas, 218 + 28 * side, line, 17, SEAT_COLOURS[sides[side]])


def _draw_hangman(canvas: Canvas, game: HorrorClixGame, state: State, viewer: int | None) -> None:
    x, y = _MIDDLE_X + 40, _MIDDLE_Y - 150
    canvas.box((_MIDDLE_X - 200, y - 55), (400, 335), "#1d3129", LINE, 3, radius=6)
    canvas.line([(x - 150, y + 190), (x - 110, y + 190), (x - 110, y - 30), (x, y - 30), (x, y)], INK, 3)
    canvas.line([(x - 110, y + 190), (x - 70, y + 190)], INK, 3)
    _write(canvas, 235, text.secret_words_text(game, state, viewer), 15, FAINT)
    if state.phase != Phase.GUESS:
        return
    misses = len(text.members(state.missed))
    if misses:
        canvas.circle((x, y + 22), 22, None, INK, 3)
    for start_x, start_y, end_x, end_y in _LIMBS[: max(misses - 1, 0)]:
        canvas.line([(x + start_x, y + start_y), (x + end_x, y + end_y)], INK, 3)
    _write(canvas, 85, text.pattern_text(state), 36)
    _write(canvas, 160, text.misses_text(state), 17)
    _write(canvas, 195, text.frequency_text(state, 6), 15)
