"""Diaper Bird's cards: a head, a belly or a pair of legs, drawn so that any three join up."""

from PIL import ImageColor

from freaks_env.drawing import DARK, HIGHLIGHT, Point, Scene, blend, draw_monster, stamp
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.state import MIDDLE, TOP
from freaks_env.games.diaper_bird.text import face_name

CARD_WIDTH, CARD_HEIGHT = 78, 54
_BOLT_PAINT, _MIDDLE_PAINT, _BEAK = "#ffd633", "#c9b79c", "#f2802a"
_SPARE_PAINTS = ("#ef6a5a", "#4fbf6e", "#5f9ff0", "#b07af0", "#f2a03e", "#3fc6c0", "#f27ab8", "#a9b44a")
_BOLT = ((3, -11), (-6, 2), (-1, 2), (-3, 11), (6, -3), (1, -3))
# One leg of each kind, from the hip. Colours differ in their heads and legs too.
_LEGS: tuple[list[Point], ...] = (
    [(7, 10), (9, 33), (20, 33)],
    [(7, 10), (20, 18), (11, 26), (22, 34)],
    [(7, 10), (10, 26), (17, 33), (26, 30), (27, 22)],
    [(8, 10), (24, 14), (26, 34)],
)


def paint_of(game: DiaperBirdGame, card: int) -> str:
    """A light form of the colour that the pack names, so that dark lines and letters show on it."""
    colour = columns.colour_of(card)
    if colour is None:
        return _BOLT_PAINT if card in columns.BOLTS else _MIDDLE_PAINT
    name = game.pack.colours[colour].name.casefold().replace(" ", "")
    if name not in ImageColor.colormap:
        return _SPARE_PAINTS[colour]
    return blend("#" + bytes(ImageColor.getrgb(name)[:3]).hex(), HIGHLIGHT, 0.48)


@stamp
def draw_card(scene: Scene, game: DiaperBirdGame, card: int, corner: Point) -> None:
    """One card, with its colour in words as well."""
    paint, part, look = paint_of(game, card), columns.part_of(card), columns.colour_of(card)
    scene.box(corner, (CARD_WIDTH, CARD_HEIGHT), blend(paint, HIGHLIGHT, 0.62), DARK, 0.5, 6)
    with scene.at((corner[0] + CARD_WIDTH / 2, corner[1])):
        if part == MIDDLE:
            _draw_belly(scene, paint)
            return
        (_draw_head if part == TOP else _draw_legs)(scene, paint, look)
        name_at = (0, 8 if part == TOP else CARD_HEIGHT - 9)
        scene.text(name_at, face_name(game, card), 13, DARK, "mm", fit=CARD_WIDTH - 6, bold=True)
        if card in columns.BOLTS:
            scene.polygon([(x - 29, y + (32 if part == TOP else 16)) for x, y in _BOLT], DARK)


def _draw_limb(scene: Scene, points: list[Point], paint: str, width: float) -> None:
    for side in (-1, 1):
        mirrored = [(x * side, y) for x, y in points]
        scene.line(mirrored, DARK, width + 2)
        scene.line(mirrored, paint, width)


def _draw_head(scene: Scene, paint: str, look: int | None) -> None:
    scene.box((-8, CARD_HEIGHT - 10), (16, 10), paint, DARK)
    if look is not None:
        draw_monster(scene, (0, 36), 15, paint, look)
        return
    scene.polygon([(-8, 26), (-7, 17), (-2, 22), (2, 16), (5, 22), (10, 19), (8, 27)], _BEAK, DARK)
    scene.circle((0, 36), 15, paint, DARK, 1.2)
    scene.polygon([(9, 31), (28, 38), (9, 44)], _BEAK, DARK)
    scene.circle((1, 33), 5.5, HIGHLIGHT, DARK)
    scene.circle((2.5, 33), 2.2, DARK)


def _draw_belly(scene: Scene, paint: str) -> None:
    scene.box((-8, 0), (16, CARD_HEIGHT), paint, DARK)
    _draw_limb(scene, [(14, 20), (27, 27), (32, 13)], paint, 4)
    scene.circle((0, 27), 21, paint, DARK, 1.2)
    scene.circle((0, 30), 13, blend(paint, HIGHLIGHT, 0.5))
    scene.circle((0, 34), 1.8, DARK)


def _draw_legs(scene: Scene, paint: str, look: int | None) -> None:
    _draw_limb(scene, _LEGS[(look or 0) % len(_LEGS)], _BEAK if look is None else paint, 5)
    hips = [(-8, 0), (8, 0), (17, 6), (15, 15), (6, 22), (-6, 22), (-15, 15), (-17, 6)]
    scene.polygon(hips, HIGHLIGHT if look is None else paint, DARK, 1.2)
    if look is None:
        scene.line([(-15, 7), (0, 16), (15, 7)], DARK)
