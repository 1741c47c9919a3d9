"""Creature Features as a picture: the ring, with the players and the business in hand inside it."""

from freaks_env.core import PLAYING, only
from freaks_env.drawing import (
    DARK,
    FAINT,
    GOLD,
    HIGHLIGHT,
    INK,
    LINE,
    NARROW_WIDTH,
    PANEL,
    SEAT_COLOURS,
    Point,
    Scene,
    blend,
    draw_seat_panel,
    draw_star,
    draw_tag,
    draw_token,
    ring_cell,
    ring_grid,
)
from freaks_env.games.creature_features.actions import CARD
from freaks_env.games.creature_features.business_picture import draw_business, draw_emblem
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import fee_for, holder_of, stars_for, wealth
from freaks_env.games.creature_features.state import BANK, FIRST_AWARD, NONE, TITLES, Phase, State
from freaks_env.games.creature_features.text import card_name, cards_in, loose_cards, own_name, short_money, space_name
from freaks_env.games.creature_features.trade import underlying_phase
from freaks_env.wording import Wording

_MARGIN = 4
_CELL = (95.5, 68)  # a wide picture's are the same, enlarged
_WIDE_SCALE = 1.25
_NARROW_COLUMNS = 4
_LEAST_GRID, _LEAST_NARROW_GRID = (8, 8), (4, 12)  # a shorter ring is stretched, to leave room inside it
_SPACE_COLOURS = ("#4d2a35", "#3b4150", "#3f2c5e", "#27503a")
_LINE = 14
_NO_STAR = "#756d8c"
_SEAT_WIDTH, _LEAST_SEAT_HEIGHT, _NARROW_BUSINESS_HEIGHT = 244, 52, 340


def describe(game: CreatureFeaturesGame, state: State, wording: Wording, narrow: bool) -> Scene:
    """The position as `wording.viewer` may see it, at a size that depends on the pack alone."""
    spaces, fixed_columns = int(game.setup.space_count), _NARROW_COLUMNS if narrow else None
    grid, least = ring_grid(spaces, fixed_columns), _LEAST_NARROW_GRID if narrow else _LEAST_GRID
    width, height = (_CELL[axis] * max(grid[axis], least[axis]) for axis in (0, 1))
    (across, down), scale = _CELL, 1 if narrow else _WIDE_SCALE
    whole_width = NARROW_WIDTH if narrow else round((width + 2 * _MARGIN) * scale)
    scene = Scene(whole_width, round((height + 2 * _MARGIN) * scale), wording)
    with scene.at((_MARGIN * scale, _MARGIN * scale), scale):
        for draw in (_draw_space, _draw_tokens):
            for space in range(spaces):
                column, row = ring_cell(space, spaces, fixed_columns)
                (x, wide), (y, high) = _span(column, grid[0], width, across), _span(row, grid[1], height, down)
                with scene.at((x + 1.5, y + 1.5)):
                    draw(scene, game, state, space, (wide - 3, high - 3))
        with scene.at((across + 4, down + 6)):
            _draw_middle(scene, game, state, (width - 2 * across - 8, height - 2 * down - 12), narrow)
    return scene


def _span(index: int, count: int, whole: float, rim: float) -> Point:
    """Where a column or a row starts, and its extent. Those between the first and the last share what is left."""
    if index in (0, count - 1):
        return (whole - rim if index else 0), rim
    extent = (whole - 2 * rim) / (count - 2)
    return rim + (index - 1) * extent, extent


def _draw_middle(scene: Scene, game: CreatureFeaturesGame, state: State, size: Point, narrow: bool) -> None:
    (width, height), players = size, game.num_players
    seat_width = width if narrow else _SEAT_WIDTH
    pitch = max((height - _NARROW_BUSINESS_HEIGHT) / players, _LEAST_SEAT_HEIGHT) if narrow else (height + 4) / players
    left, top = (0, height - players * pitch + 4) if narrow else (seat_width + 10, 0)
    with scene.at((left, 0)):
        draw_business(scene, game, state, (width - left, top - 4 if narrow else height))
    for seat in range(players):
        with scene.at((0, top + seat * pitch)):
            _draw_player(scene, game, state, seat, (seat_width, pitch - 4))


def _draw_space(scene: Scene, game: CreatureFeaturesGame, state: State, space: int, size: Point) -> None:
    width, film, kind = size[0], int(game.setup.film_at[space]), int(game.setup.space_kind[space])
    if film == NONE:
        scene.box((0, 0), size, _SPACE_COLOURS[kind], radius=6)
        scene.text((width / 2, 13), space_name(game, space), 12, INK, "mm", width - 6, bold=True)
        draw_emblem(scene, kind, (width / 2, 42))
    else:
        _draw_production(scene, game, state, film, size)


def _draw_tokens(scene: Scene, game: CreatureFeaturesGame, state: State, space: int, size: Point) -> None:
    here = [seat for seat in range(game.num_players) if state.space[seat] == space and not state.is_out[seat]]
    for index, seat in enumerate(here):
        with scene.at((size[0] - 11 - index % 3 * 18, size[1] - 11 - index // 3 * 19), key=f"token-{seat}"):
            draw_token(scene, seat, (0, 0), stands_out=state.status == PLAYING and seat == state.turn_player)


def _draw_production(scene: Scene, game: CreatureFeaturesGame, state: State, film: int, size: Point) -> None:
    """The title in its owner's colour, the fee or else the price, who holds each star, and the awards."""
    (width, height), owner = size, holder_of(state, game.setup, film)
    colour = LINE if owner == BANK else SEAT_COLOURS[owner]
    scene.box((0, 0), size, PANEL if owner == BANK else blend(PANEL, colour, 0.16), colour, radius=6)
    scene.box((0, 0), (width, 29), colour, radius=6)
    ink = INK if owner == BANK else DARK
    scene.paragraph((width / 2, 14.5), card_name(game, film), width - 6, 11, ink, "mm", most_lines=2, bold=True)
    if owner == BANK:
        scene.text((6, 38), f"buy {short_money(game.setup.bank_price[film])}", 11, FAINT)
    else:
        draw_tag(scene, owner, (11, 38), 13)
        scene.text((21, 38), f"fee {short_money(fee_for(state, game.setup, owner, film))}", 11.5, fit=width - 24)
    stars, awards = cards_in(stars_for(only(film))), [FIRST_AWARD + each for each in _awards_on(state, film)]
    for index, card in enumerate(stars):
        holder, centre = holder_of(state, game.setup, card), (12 + 18 * index, height - 10)
        draw_star(
            scene, centre, 9, None if holder == BANK else SEAT_COLOURS[holder], _NO_STAR if holder == BANK else None
        )
        if holder not in (BANK, owner):
            scene.text(centre, str(holder), 9, DARK, "mm", bold=True)
    for index in range(len(awards)):
        _draw_trophy(scene, (47 + 11 * index, height - 10))
    if state.status == PLAYING and underlying_phase(state) in (Phase.BUY_TITLE, Phase.AUCTION) and state.lot == film:
        scene.box((-1, -1), (width + 2, height + 2), None, HIGHLIGHT, 2, 7)
    if state.phase in (Phase.SELL, Phase.BUILD_OFFER):
        scene.target([CARD + card for card in (film, *stars, *awards)], card_name(game, film), (0, 0), size)


def _awards_on(state: State, film: int) -> list[int]:
    return [award for award, place in enumerate(state.award_film.tolist()) if place == film]


def _draw_trophy(scene: Scene, centre: Point) -> None:
    with scene.at(centre):
        scene.polygon([(-5, -7), (5, -7), (4, -1), (1, 1), (1, 4), (4, 7), (-4, 7), (-1, 4), (-1, 1), (-4, -1)], GOLD)


def _draw_player(scene: Scene, game: CreatureFeaturesGame, state: State, seat: int, size: Point) -> None:
    (width, height), is_deciding = size, state.status == PLAYING and seat == state.decider
    with scene.at((0, 0), 0.85):
        panel = (width / 0.85, height / 0.85)
        draw_seat_panel(
            scene, seat, panel, deciding=is_deciding, won=state.shares[seat] > 0, out=bool(state.is_out[seat])
        )
    if state.is_out[seat]:
        scene.text((8, 36), "bankrupt", 11, FAINT)
        return
    scene.text((width - 8, 15), short_money(state.cash[seat]), 14, INK, "rm", bold=True)
    fortune = f"wealth {short_money(wealth(state, game.setup, seat))}"
    scene.text((8, 35), fortune + ", misses a turn" * bool(state.turns_to_miss[seat]), 11, FAINT, fit=width - 16)
    top, films = 43.0, cards_in(state.held[seat] & TITLES)
    if (spare := loose_cards(state, seat)) and height > top + _LINE:
        names = ", ".join(own_name(game, card) for card in spare)
        top += scene.paragraph((8, top), f"Spare: {names}", width - 16, 11, most_lines=1 if height < 100 else 3)
    lines = int((height - top - 2) / _LINE)
    if len(films) <= lines:
        for row, film in enumerate(films):
            y, fee = top + _LINE * (row + 0.5), fee_for(state, game.setup, seat, film)
            scene.text((8, y), card_name(game, film), 11, fit=width - 64)
            scene.text((width - 8, y), short_money(fee), 11, FAINT, "rm")
    elif lines > 0:
        scene.paragraph((8, top), ", ".join(card_name(game, film) for film in films), width - 16, 11, most_lines=lines)
