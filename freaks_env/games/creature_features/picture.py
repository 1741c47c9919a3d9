"""Creature Features as a picture: the ring, with the players and the business in hand inside it."""

import math
import textwrap

from PIL.Image import Image

from freaks_env.core import PLAYING, only, player_name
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
    ring_grid,
)
from freaks_env.games.creature_features.actions import money
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import fee_for, holder_of, stars_for, wealth
from freaks_env.games.creature_features.state import BANK, NONE, State
from freaks_env.games.creature_features.text import (
    card_name,
    cards_in,
    first_line,
    loose_cards,
    space_name,
    status_lines,
)

_CELL_WIDTH, _CELL_HEIGHT = 116, 92
_LEAST_CELLS = 8  # a shorter ring is stretched, to leave room inside it
_MARGIN = 8
_LINE_HEIGHT = 18
_SEAT_HEIGHT = 44
_SPACE_COLOURS = ("#4d2a35", "#3b4150", "#3f2c5e", "#27503a")
_GOLD = "#e8c35a"


def draw(game: CreatureFeaturesGame, state: State, viewer: int | None) -> Image:
    """The position as a seat may see it, at a size that depends on the pack alone. None is a spectator."""
    spaces = int(game.setup.space_count)
    columns, rows = ring_grid(spaces)
    width, height = _CELL_WIDTH * max(columns, _LEAST_CELLS), _CELL_HEIGHT * max(rows, _LEAST_CELLS)
    across, down = width / columns, height / rows
    canvas = Canvas(width + 2 * _MARGIN, HEADER_HEIGHT + height + _MARGIN, first_line(game, state))
    for space in range(spaces):
        column, row = ring_cell(space, spaces)
        corner = (_MARGIN + column * across + 2, HEADER_HEIGHT + row * down + 2)
        _draw_space(canvas, game, state, space, corner, (across - 4, down - 4))
    left, top, room = _MARGIN + across + 20, HEADER_HEIGHT + down + 22, width - 2 * across - 40
    for seat in range(game.num_players):
        _draw_player(canvas, game, state, seat, (left, top + seat * _SEAT_HEIGHT), room)
    top += game.num_players * _SEAT_HEIGHT
    canvas.line([(left, top - 8), (left + room, top - 8)], LINE)
    lines = [part for line in status_lines(game, state, viewer) for part in textwrap.wrap(line, int(room / 7.2))]
    for index, line in enumerate(lines[: int((HEADER_HEIGHT + height - down - top - 10) / _LINE_HEIGHT)]):
        canvas.text((left, top + 10 + index * _LINE_HEIGHT), line, 14, fit=room)
    return canvas.finish()


def _draw_space(
    canvas: Canvas, game: CreatureFeaturesGame, state: State, space: int, corner: Point, size: Point
) -> None:
    (x, y), (width, height), film = corner, size, int(game.setup.film_at[space])
    if film == NONE:
        canvas.box(corner, size, _SPACE_COLOURS[game.setup.space_kind[space]], radius=6)
        canvas.text((x + width / 2, y + 34), space_name(game, space), 14, INK, "mm")
    else:
        _draw_production(canvas, game, state, film, corner, size)
    here = [seat for seat in range(game.num_players) if state.space[seat] == space and not state.is_out[seat]]
    for index, seat in enumerate(here):
        _draw_token(canvas, state, seat, (x + width / 2 + 18 * (index - (len(here) - 1) / 2), y + height - 13))


def _draw_production(
    canvas: Canvas, game: CreatureFeaturesGame, state: State, film: int, corner: Point, size: Point
) -> None:
    """The title in its owner's colour, the cost or fee, each star in its holder's colour, and the awards."""
    (x, y), width, owner = corner, size[0], holder_of(state, game.setup, film)
    colour = LINE if owner == BANK else SEAT_COLOURS[owner]
    canvas.box(corner, size, PANEL, colour, radius=6)
    canvas.box(corner, (width, 30), colour, radius=6)
    lines = textwrap.wrap(card_name(game, film), 16, max_lines=2, placeholder="..")
    for index, line in enumerate(lines):
        at = (x + width / 2, y + 15 + 13 * (index - (len(lines) - 1) / 2))
        canvas.text(at, line, 12, INK if owner == BANK else DARK, "mm", width - 6)
    if owner == BANK:
        canvas.text((x + width / 2, y + 39), money(game.setup.bank_price[film]), 12, FAINT, "mm")
    else:
        canvas.text((x + width / 2, y + 39), f"fee {money(fee_for(state, game.setup, owner, film))}", 12, INK, "mm")
    awards = int((state.award_film == film).sum())
    left = x + width / 2 - 8 * (awards + 1)
    for index, card in enumerate(cards_in(stars_for(only(film)))):
        holder = holder_of(state, game.setup, card)
        _draw_star(canvas, (left + 16 * index, y + 56), None if holder == BANK else SEAT_COLOURS[holder])
    for index in range(2, 2 + awards):
        canvas.circle((left + 16 * index, y + 54), 5, _GOLD)
        canvas.box((left + 16 * index - 5, y + 54), (10, 8), _GOLD)


def _draw_star(canvas: Canvas, centre: Point, colour: str | None) -> None:
    tips = [(3.2 if tip % 2 else 7.5, tip * math.pi / 5) for tip in range(10)]
    points = [(centre[0] + reach * math.sin(angle), centre[1] - reach * math.cos(angle)) for reach, angle in tips]
    canvas.polygon(points, colour, colour or LINE)


def _draw_token(canvas: Canvas, state: State, seat: int, centre: Point) -> None:
    has_turn = state.status == PLAYING and seat == state.turn_player
    canvas.circle(centre, 10, SEAT_COLOURS[seat], HIGHLIGHT if has_turn else DARK, 2)
    canvas.text(centre, str(seat), 12, DARK, "mm")


def _draw_player(canvas: Canvas, game: CreatureFeaturesGame, state: State, seat: int, at: Point, room: float) -> None:
    x, y = at
    if state.is_out[seat]:
        canvas.text((x + 28, y), f"{player_name(seat)} is bankrupt", 16, FAINT)
        return
    _draw_token(canvas, state, seat, (x + 10, y))
    canvas.text((x + 28, y), player_name(seat), 16, SEAT_COLOURS[seat])
    canvas.text((x + 250, y), f"{money(state.cash[seat])} cash", 15, INK, "rm")
    canvas.text((x + 420, y), f"{money(wealth(state, game.setup, seat))} wealth", 15, FAINT, "rm")
    if state.turns_to_miss[seat]:
        canvas.text((x + 440, y), "misses a turn", 13, FAINT)
    if loose := loose_cards(state, seat):
        names = ", ".join(card_name(game, card) for card in loose)
        canvas.text((x + 28, y + 18), f"holds {names}", 12, FAINT, fit=room - 28)
