"""The middle of Creature Features' picture: what is for sale, the stars drawn, the offer or the debt."""

from itertools import accumulate

from freaks_env.core import PLAYING, only, player_name
from freaks_env.drawing import (
    DARK,
    FAINT,
    GOLD,
    HIGHLIGHT,
    INK,
    LINE,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    Point,
    Scene,
    draw_monster,
    draw_star,
    draw_tag,
    polar,
    stamp,
    wrapped,
)
from freaks_env.games.creature_features.actions import DRAWN, money
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.hidden import is_known
from freaks_env.games.creature_features.holdings import fee_for, film_of, holder_of, stars_for
from freaks_env.games.creature_features.state import (
    AGENCY,
    BANK,
    DEAD_OR_ALIVE,
    FIRST_STAR,
    NONE,
    TOMBSTONE,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import (
    WEALTH,
    business_lines,
    card_name,
    cards_in,
    first_line,
    option_lines,
    own_name,
    short_money,
    space_name,
)

_STONE, _POSTER, _NIGHT, _MOON = "#9aa0b0", "#5a2230", "#1e1a30", "#e9e2c4"
_MONSTER_COLOURS = ("#8fc46a", "#b79be0", "#e0917a", "#7fc4d0", "#d9c87a")
_DANGER = "#ff9c8f"
_PAD, _STAR_CARD = 8, 48


def draw_emblem(scene: Scene, kind: int, centre: Point, scale: float = 1) -> None:
    """The sign of a kind of space that holds no film."""
    with scene.at(centre, scale):
        if kind == TOMBSTONE:
            scene.polygon([(12, 16), (-12, 16), *(polar((0, -4), 12, angle) for angle in range(180, 361, 20))], _STONE)
            scene.line([(0, -8), (0, 9)], DARK, 2.5)
            scene.line([(-5, -2), (5, -2)], DARK, 2.5)
        elif kind == DEAD_OR_ALIVE:
            scene.polygon([(-6, -17), (6, -17), (12, -7), (7, 17), (-7, 17), (-12, -7)], "#b07a5a")
            scene.text((0, -1), "?", 18, DARK, "mm", bold=True)
        elif kind == AGENCY:
            hem = [(13, 16), (8, 11), (4, 16), (0, 11), (-4, 16), (-8, 11), (-13, 16)]
            scene.polygon([*(polar((0, -4), 13, angle) for angle in range(180, 361, 20)), *hem], INK)
            for x, y in ((-5, -5), (5, -5), (0, 3)):
                scene.circle((x, y), 2.6, DARK)
        else:
            scene.polygon([(-18, -4), (-4, -16), (-4, -9), (16, -9), (16, 1), (-4, 1), (-4, 8)], "#8fd6a8")


def draw_business(scene: Scene, game: CreatureFeaturesGame, state: State, size: Point, narrow: bool) -> None:
    """Fills a panel from the origin with the decision in hand. A phone's has the cash too, which is else far below."""
    (width, height), is_playing = size, state.status == PLAYING
    scene.box((0, 0), size, _NIGHT, LINE, radius=10)
    room, top = width - 2 * _PAD, float(_PAD)
    with scene.at((_PAD, 0)):
        if is_playing and state.phase in (Phase.BUILD_OFFER, Phase.ANSWER_OFFER):
            top = _draw_offer(scene, game, state, room, height - (60 if state.interrupted == Phase.DEBT else 20))
        elif is_playing and state.drawn_count:
            top = _draw_stars_drawn(scene, game, state, room)
        elif is_playing and state.phase in (Phase.BUY_TITLE, Phase.AUCTION):
            top = _draw_poster(scene, game, state, room)
        elif is_playing and state.phase in (Phase.TURN, Phase.DOUBLES):
            top = _draw_way_ahead(scene, game, state, room)
        elif not is_playing:
            top += 8 + scene.paragraph((0, top), first_line(game, state), room, 16, GOLD, most_lines=8, bold=True)
        text_size = 11 if room < 250 else 13
        seat = int(state.decider) if scene.viewer is None else scene.viewer
        cash = [f"{player_name(seat)} has {money(state.cash[seat])}."] * bool(narrow and is_playing)
        for line in [*cash, *business_lines(game, state), *option_lines(game, state), *[WEALTH] * (not is_playing)]:
            if lines_left := max(int((height - top - _PAD) / (1.25 * text_size)), 0):
                top += 3 + scene.paragraph((0, top), line, room, text_size, most_lines=min(lines_left, 4))
    if height - top > 110:
        with scene.at((width / 2, height - 1), min(width / 190, (height - top - 10) / 150)):
            _draw_graveyard(scene)


@stamp
def _draw_graveyard(scene: Scene) -> None:
    scene.circle((42, -112), 24, _MOON)
    scene.circle((53, -119), 21, _NIGHT)
    for x, y in ((-62, -122), (-18, -136), (-34, -92), (76, -76), (6, -100)):
        draw_star(scene, (x, y), 3, FAINT)
    draw_monster(scene, (4, -40), 19, _MONSTER_COLOURS[0], 0)
    draw_emblem(scene, TOMBSTONE, (-48, -38), 1.1)
    draw_emblem(scene, AGENCY, (56, -52), 0.9)
    scene.polygon([(-88, -6), (-70, -20), (-30, -27), (20, -27), (66, -20), (88, -6)], RAISED)


def _draw_way_ahead(scene: Scene, game: CreatureFeaturesGame, state: State, room: float) -> float:
    """Where each roll would lead, with the fee or the price there. Returns the foot of the list."""
    setup, seat = game.setup, int(state.decider)
    scene.text((0, 18), "The next roll", 14, GOLD, bold=True)
    for row, roll in enumerate(range(2, 13)):
        space = int(state.space[seat] + roll) % int(setup.space_count)
        film, cost, colour = int(setup.film_at[space]), "", FAINT
        if film != NONE and (owner := holder_of(state, setup, film)) not in (BANK, seat):
            cost, colour = f"pay {short_money(fee_for(state, setup, owner, film))}", _DANGER
        elif film != NONE:
            cost = f"buy {short_money(setup.bank_price[film])}" if owner == BANK else "own film"
        _draw_landing(scene, 40 + 17 * row, roll, space_name(game, space), cost, colour, room)
    return 226


@stamp
def _draw_landing(scene: Scene, y: float, roll: int, name: str, cost: str, colour: str, room: float) -> None:
    scene.text((14, y), str(roll), 11, FAINT, "rm")
    scene.text((21, y), name, 11.5, INK if cost else FAINT, fit=room - 84)
    scene.text((room, y), cost, 11, colour, "rm")


def _draw_poster(scene: Scene, game: CreatureFeaturesGame, state: State, room: float) -> float:
    """The film on sale, or that of the star on sale, with its fees and who holds its stars. Returns its foot."""
    film = film_of(int(state.lot))
    scene.box((0, _PAD), (room, 148), _POSTER, GOLD, 1.5, 6)
    draw_monster(scene, (28, 40), 17, _MONSTER_COLOURS[film % len(_MONSTER_COLOURS)], film)
    scene.paragraph((56, 36), card_name(game, film), room - 62, 15, GOLD, "lm", most_lines=2, bold=True)
    for stars, fee in enumerate(game.setup.fees[film]):
        x = room * (2 * stars + 1) / 6
        for place in range(2):
            draw_star(scene, (x - 8 + 16 * place, 74), 7, GOLD if place < stars else None, GOLD)
        scene.text((x, 92), short_money(fee), 13, INK, "mm", bold=True)
    scene.text((room / 2, 106), "fee, by stars held", 11, "#d8b8be", "mm")
    for row, star in enumerate(cards_in(stars_for(only(film)))):
        y, holder = 125 + 17 * row, holder_of(state, game.setup, star)
        if holder == BANK:
            draw_star(scene, (15, y), 6, None, INK)
        else:
            draw_tag(scene, holder, (15, y))
        scene.text((27, y), own_name(game, star), 12, fit=room - 34)
    return 164


def _draw_stars_drawn(scene: Scene, game: CreatureFeaturesGame, state: State, room: float) -> float:
    """Each star of the draw, face down unless the viewer knows it. Returns the foot of the last."""
    viewer = scene.viewer
    scene.text((0, 18), "At the Ghoul Agency", 14, GOLD, bold=True)
    for place in range(state.drawn_count):
        with scene.at((0, 34 + place * (_STAR_CARD + 4))):
            is_picked = viewer in (None, state.turn_player) and place == state.picked
            scene.box((0, 0), (room, _STAR_CARD), RAISED, HIGHLIGHT if is_picked else None, 2, 6)
            if viewer is not None and not is_known(state, viewer, place):
                draw_emblem(scene, AGENCY, (20, 24), 0.8)
                scene.text((40, 24), "face down", 12, FAINT)
                continue
            star = int(state.drawn[place])
            owner = holder_of(state, game.setup, film_of(star))
            draw_star(scene, (20, 25), 15, GOLD)
            scene.text((40, 11), own_name(game, star), 12, fit=room - 44, bold=True)
            scene.text((40, 25), card_name(game, film_of(star)), 11, fit=room - 44)
            whose = "an unowned film" if owner == BANK else f"{player_name(owner)}'s film"
            note = "signed" if state.signed >> place & 1 else whose
            scene.text((40, 38), note, 11, FAINT if owner == BANK else SEAT_COLOURS[owner], fit=room - 44)
            if state.phase in (Phase.PICK_STAR, Phase.BORROW_STAR):
                scene.target([DRAWN + place], card_name(game, star), (0, 0), (room, _STAR_CARD))
    return 38 + int(state.drawn_count) * (_STAR_CARD + 4)


def _draw_offer(scene: Scene, game: CreatureFeaturesGame, state: State, room: float, height: float) -> float:
    """What each side would give. Returns the foot of the second."""
    top, most = float(_PAD), int((height / 2 - 34) / 16)
    for giver, cash in ((state.proposer, state.offered_cash), (state.partner, -state.offered_cash)):
        cards = cards_in(state.offered & state.held[giver])
        goods = [money(cash)] * int(cash > 0) + [_short_name(game, card) for card in cards] or ["nothing"]
        lines = [wrapped(words, 12, room - 16, 3) for words in goods]
        if sum(map(len, lines)) > most:
            shown = sum(rows < most for rows in accumulate(map(len, lines)))
            lines[shown:] = [[f"and {len(goods) - shown} more"]]
        rows = [line for each in lines for line in each]
        scene.box((0, top), (room, 32 + 16 * len(rows)), PANEL, SEAT_COLOURS[giver], 1.5, 6)
        scene.text((8, top + 15), f"{player_name(giver)} would give", 13, SEAT_COLOURS[giver], fit=room - 16, bold=True)
        for row, words in enumerate(rows):
            scene.text((8, top + 34 + 16 * row), words, 12, fit=room - 16)
        top += 38 + 16 * len(rows)
    return top


def _short_name(game: CreatureFeaturesGame, card: int) -> str:
    film = card_name(game, film_of(card))
    return film if card < FIRST_STAR else f"{own_name(game, card)} ({film})"
