"""Creature Features as a picture: the ring, with the players and the business in hand inside it."""

from functools import cache

from freaks_env.core import PLAYING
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
    stamp,
)
from freaks_env.games.creature_features.actions import CARD
from freaks_env.games.creature_features.business_picture import draw_business, draw_emblem
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import fee_for, wealth
from freaks_env.games.creature_features.state import (
    BANK,
    FIRST_AWARD,
    FIRST_STAR,
    MAX_FILMS,
    NONE,
    TITLES,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import (
    card_name,
    cards_in,
    loose_cards,
    own_name,
    short_money,
    space_name,
    tokens_by_space,
)
from freaks_env.games.creature_features.trade import underlying_phase
from freaks_env.showing import unpacked, winners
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
    game, state = unpacked(game, state)
    spaces, fixed_columns = int(game.setup.space_count), _NARROW_COLUMNS if narrow else None
    grid, least = ring_grid(spaces, fixed_columns), _LEAST_NARROW_GRID if narrow else _LEAST_GRID
    width, height = (_CELL[axis] * max(grid[axis], least[axis]) for axis in (0, 1))
    (across, down), scale = _CELL, 1 if narrow else _WIDE_SCALE
    whole_width = NARROW_WIDTH if narrow else round((width + 2 * _MARGIN) * scale)
    scene = Scene(whole_width, round((height + 2 * _MARGIN) * scale), wording)
    cells = _cells(spaces, fixed_columns, width, height)
    holders = {card: seat for seat in range(game.num_players) for card in cards_in(state.held[seat])}
    with scene.at((_MARGIN * scale, _MARGIN * scale), scale):
        _draw_plain_spaces(scene, game, cells)
        for film, space in enumerate(game.setup.film_space[: game.setup.film_count].tolist()):
            with scene.at(cells[space][0]):
                _draw_production(scene, game, state, holders, film, cells[space][1])
        for space, seats in tokens_by_space(game, state).items():
            with scene.at(cells[space][0]):
                _draw_tokens(scene, state, seats, cells[space][1])
        with scene.at((across + 4, down + 6)):
            _draw_middle(scene, game, state, (width - 2 * across - 8, height - 2 * down - 12), narrow)
    return scene


@cache
def _cells(spaces: int, fixed_columns: int | None, width: float, height: float) -> tuple[tuple[Point, Point], ...]:
    """The corner and the size of each space."""
    grid, cells = ring_grid(spaces, fixed_columns), []
    for space in range(spaces):
        column, row = ring_cell(space, spaces, fixed_columns)
        (x, wide), (y, high) = _span(column, grid[0], width, _CELL[0]), _span(row, grid[1], height, _CELL[1])
        cells.append(((x + 1.5, y + 1.5), (wide - 3, high - 3)))
    return tuple(cells)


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
        draw_business(scene, game, state, (width - left, top - 4 if narrow else height), narrow)
    for seat in range(players):
        with scene.at((0, top + seat * pitch)):
            _draw_player(scene, game, state, seat, (seat_width, pitch - 4))


@stamp
def _draw_plain_spaces(scene: Scene, game: CreatureFeaturesGame, cells: tuple[tuple[Point, Point], ...]) -> None:
    for space, (corner, size) in enumerate(cells):
        if game.setup.film_at[space] == NONE:
            width, kind = size[0], int(game.setup.space_kind[space])
            with scene.at(corner):
                scene.box((0, 0), size, _SPACE_COLOURS[kind], radius=6)
                scene.text((width / 2, 13), space_name(game, space), 12, INK, "mm", width - 6, bold=True)
                draw_emblem(scene, kind, (width / 2, 42))


def _draw_tokens(scene: Scene, state: State, seats: list[int], size: Point) -> None:
    for index, seat in enumerate(seats):
        with scene.at((size[0] - 11 - index % 3 * 18, size[1] - 11 - index // 3 * 19), key=f"token-{seat}"):
            draw_token(scene, seat, (0, 0), stands_out=state.status == PLAYING and seat == state.turn_player)


def _draw_production(
    scene: Scene, game: CreatureFeaturesGame, state: State, holders: dict[int, int], film: int, size: Point
) -> None:
    stars, awards = (film + FIRST_STAR, film + FIRST_STAR + MAX_FILMS), _awards_on(state, film)
    owner, star_holders = holders.get(film, BANK), tuple(holders.get(star, BANK) for star in stars)
    sum_due = game.setup.bank_price[film] if owner == BANK else fee_for(state, game.setup, owner, film)
    _draw_film(scene, card_name(game, film), owner, int(sum_due), star_holders, len(awards), size)
    if state.lot == film and state.status == PLAYING and underlying_phase(state) in (Phase.BUY_TITLE, Phase.AUCTION):
        scene.box((-1, -1), (size[0] + 2, size[1] + 2), None, HIGHLIGHT, 2, 7)
    if int(state.phase) in (Phase.SELL, Phase.BUILD_OFFER):
        cards = (film, *stars, *(FIRST_AWARD + award for award in awards))
        scene.target([CARD + card for card in cards], card_name(game, film), (0, 0), size)


@stamp
def _draw_film(
    scene: Scene, title: str, owner: int, sum_due: int, star_holders: tuple[int, ...], awards: int, size: Point
) -> None:
    """The title in its owner's colour, the fee or else the price, who holds each star, and the awards."""
    (width, height), colour = size, LINE if owner == BANK else SEAT_COLOURS[owner]
    scene.box((0, 0), size, PANEL if owner == BANK else blend(PANEL, colour, 0.16), colour, radius=6)
    scene.box((0, 0), (width, 29), colour, radius=6)
    ink = INK if owner == BANK else DARK
    scene.paragraph((width / 2, 14.5), title, width - 6, 11, ink, "mm", most_lines=2, bold=True)
    if owner == BANK:
        scene.text((6, 38), f"buy {short_money(sum_due)}", 11, FAINT)
    else:
        draw_tag(scene, owner, (11, 38), 13)
        scene.text((21, 38), f"fee {short_money(sum_due)}", 11.5, fit=width - 24)
    for index, holder in enumerate(star_holders):
        centre = (12 + 18 * index, height - 10)
        draw_star(
            scene, centre, 9, None if holder == BANK else SEAT_COLOURS[holder], _NO_STAR if holder == BANK else None
        )
        if holder not in (BANK, owner):
            scene.text(centre, str(holder), 9, DARK, "mm", bold=True)
    for index in range(awards):
        _draw_trophy(scene, (47 + 11 * index, height - 10))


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
            scene, seat, panel, deciding=is_deciding, won=seat in winners(state), out=bool(state.is_out[seat])
        )
    if state.is_out[seat]:
        scene.text((8, 36), "bankrupt", 11, FAINT)
        return
    cash, fortune = short_money(state.cash[seat]), short_money(wealth(state, game.setup, seat))
    if state.status == PLAYING:
        scene.text((width - 8, 15), cash, 14, INK, "rm", bold=True)
        line = f"wealth {fortune}" + ", misses a turn" * bool(state.turns_to_miss[seat])
        scene.text((8, 35), line, 11, FAINT, fit=width - 16)
    else:  # it is wealth that counts at the end
        scene.text((width - 8, 15), fortune, 14, INK, "rm", bold=True)
        scene.text((8, 35), f"of this wealth, {cash} is cash", 11, FAINT, fit=width - 16)
    films = tuple((film, fee_for(state, game.setup, seat, film)) for film in cards_in(state.held[seat] & TITLES))
    _draw_holdings(scene, game, tuple(loose_cards(state, seat)), films, size)


@stamp
def _draw_holdings(
    scene: Scene, game: CreatureFeaturesGame, spare: tuple[int, ...], films: tuple[tuple[int, int], ...], size: Point
) -> None:
    """A player's spare cards, and their films, each with its fee if there is room."""
    (width, height), top = size, 43.0
    if spare and height > top + _LINE:
        names = ", ".join(own_name(game, card) for card in spare)
        top += scene.paragraph((8, top), f"Spare: {names}", width - 16, 11, most_lines=1 if height < 100 else 3)
    lines = int((height - top - 2) / _LINE)
    if len(films) <= lines:
        for row, (film, fee) in enumerate(films):
            y = top + _LINE * (row + 0.5)
            scene.text((8, y), card_name(game, film), 11, fit=width - 64)
            scene.text((width - 8, y), short_money(fee), 11, FAINT, "rm")
    elif lines > 0:
        names = ", ".join(card_name(game, film) for film, _ in films)
        scene.paragraph((8, top), names, width - 16, 11, most_lines=lines)
