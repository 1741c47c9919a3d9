"""Small drawings that several games use."""

from freaks_env.drawing.scene import Scene, polar, stamp
from freaks_env.drawing.shapes import Point
from freaks_env.palette import DARK, FAINT, GOLD, HIGHLIGHT, INK, PANEL, SEAT_COLOURS

_HORN: list[Point] = [(6, -15), (17, -25), (16, -8)]
_EAR: list[Point] = [(12, -10), (26, -13), (17, 4)]
_SPIKES: list[Point] = [(-12, -12), (-11, -23), (-5, -17), (0, -26), (5, -17), (11, -23), (12, -12)]
_EYES = (((-7, -4, 6), (7, -4, 6)), ((0, -5, 8.5),), ((-10, -2, 4.5), (0, -8, 5), (10, -2, 4.5)))


@stamp
def draw_token(scene: Scene, seat: int, centre: Point, radius: float = 10, *, stands_out: bool = False) -> None:
    """A disc with a seat's colour and its number, so that colour is not the only sign."""
    scene.circle(centre, radius, SEAT_COLOURS[seat], HIGHLIGHT if stands_out else DARK, radius / 6)
    scene.text(centre, str(seat), radius * 1.25, DARK, "mm", bold=True)


@stamp
def draw_tag(scene: Scene, seat: int, centre: Point, side: float = 14) -> None:
    """A square with a seat's colour and its number, to mark what the seat owns."""
    scene.box((centre[0] - side / 2, centre[1] - side / 2), (side, side), SEAT_COLOURS[seat], radius=2)
    scene.text(centre, str(seat), side * 0.85, DARK, "mm", bold=True)


@stamp
def draw_seat_panel(scene: Scene, seat: int, size: Point, *, deciding: bool, won: bool, out: bool = False) -> None:
    """A panel from the origin, whose top 32 pixels begin with the seat's token and name. A winner's has a crown."""
    rim = GOLD if won else SEAT_COLOURS[seat] if deciding else None
    scene.box((0, 0), size, PANEL, rim, 2, radius=10)
    draw_token(scene, seat, (19, 18), 11, stands_out=deciding)
    if won:
        scene.polygon([(10, 9), (8, -2), (14, 3), (19, -4), (24, 3), (30, -2), (28, 9)], GOLD, DARK)
    name = f"player_{seat}" + " (out)" * out
    scene.text((36, 18), name, 16, FAINT if out else SEAT_COLOURS[seat], fit=min(size[0] - 44, 124), bold=True)


@stamp
def draw_star(scene: Scene, centre: Point, radius: float, fill: str | None, outline: str | None = None) -> None:
    """A star of five points."""
    tips = [polar(centre, radius * (0.5 if tip % 2 else 1), 36 * tip - 90) for tip in range(10)]
    scene.polygon(tips, fill, outline)


@stamp
def draw_monster(
    scene: Scene, centre: Point, radius: float, colour: str, look: int, caption: str = "", *, bald: bool = False
) -> None:
    """A monster's head. Each `look` from 0 to 11 is different.

    A caption takes the place of its mouth, and a bald one has no horns, ears or feelers.
    """
    with scene.at(centre, radius / 19):
        if not bald:
            _draw_headgear(scene, colour, look % 4)
        scene.circle((0, 0), 19, colour, DARK, 1.5)
        for x, y, size in _EYES[look % 3]:
            y -= 2 if caption else 0
            scene.circle((x, y), size, HIGHLIGHT, DARK, 1)
            scene.circle((x * 0.9, y + 1), size * 0.42, DARK)
        if caption:
            scene.text((0, 9), caption, 14, DARK, "mm", bold=True)
            return
        scene.polygon([(-9, 7), (9, 7), (6, 13), (0, 14.5), (-6, 13)], DARK)
        for x in (-4, 4):
            scene.polygon([(x - 2.5, 7), (x + 2.5, 7), (x, 12)], INK)


def _draw_headgear(scene: Scene, colour: str, kind: int) -> None:
    if kind == 3:
        scene.polygon(_SPIKES, colour, DARK)
        return
    for side in (-1, 1):
        if kind == 1:
            scene.line([(6 * side, -15), (11 * side, -22)], colour, 2.5)
            scene.circle((11 * side, -22), 4, colour, DARK)
        else:
            scene.polygon([(x * side, y) for x, y in (_EAR if kind else _HORN)], colour if kind else INK, DARK)
