"""A picture described once, to be drawn as a Pillow image or as SVG with click targets."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, Self

from PIL.Image import Image, new

from freaks_env.drawing.lettering import BOLD_STRETCH, shortened, text_width, wrapped
from freaks_env.drawing.png import to_image
from freaks_env.drawing.shapes import Bitmap, Box, Circle, Line, Piece, Point, Polygon, Shape, Stamp, Target, Text
from freaks_env.drawing.svg import to_svg
from freaks_env.palette import DARK, INK
from freaks_env.wording import Wording

NARROW_WIDTH = 390
HEADER_HEIGHT = 48
LINE_SPACING = 1.25
_LEAST_SHRINK = 0.85  # a line that does not fit is made this much smaller before it is cut
_DEGREES_A_SEGMENT = 6
_TEXT_SCENE_SIZE = (720, 540)
_STAMPS_KEPT = 4096

_Arguments = ParamSpec("_Arguments")


class Scene:
    """Shapes, each over those before it, and the areas that a player may click.

    Measures are in pixels from the top left corner, and colours are as in "#ffd24a".

    >>> scene = Scene(200, 100, Wording(viewer=0))
    >>> scene.box((10, 10), (80, 80), fill="#262133", radius=8)
    >>> scene.text((50, 50), "player_0", anchor="mm")
    >>> scene.target([3], "your square", (10, 10), (80, 80))
    >>> image, svg = scene.image(), scene.svg()

    Args:
        width: Of the picture.
        height: Of the picture.
        wording: Rewords all the text for its reader. None leaves it as it is.

    Attributes:
        size: The width and the height.
        viewer: The reader's seat, or None for a spectator.
        targets: The click targets so far.
    """

    def __init__(self, width: int, height: int, wording: Wording | None = None) -> None:
        self.size = (width, height)
        self.viewer = wording.viewer if wording else None
        self.targets: list[Target] = []
        self._wording, self._say = wording, wording or str
        self._shapes: list[Shape] = []
        self._origin: Point = (0, 0)
        self._scale = 1.0

    @classmethod
    def of_image(cls, image: Image) -> Self:
        """A scene that shows a finished picture."""
        scene = cls(*image.size)
        scene._shapes.append(Bitmap(image))
        return scene

    @classmethod
    def of_text(cls, text: str) -> Self:
        """A scene of one size that shows any text, with its columns in line as in a terminal."""
        scene, lines = cls(*_TEXT_SCENE_SIZE), text.splitlines() or [""]
        room, height = scene.size[0] - 32, scene.size[1] - 32
        size = max(min(24, room / (0.6 * max(1, *map(len, lines))), height / (LINE_SPACING * len(lines))), 4)
        for row, line in enumerate(lines):
            for word in re.finditer(r"\S+", line):
                scene.text((16 + 0.6 * size * word.start(), 16 + LINE_SPACING * size * (row + 0.5)), word[0], size)
        return scene

    @contextmanager
    def at(self, origin: Point, scale: float = 1, key: str | None = None) -> Iterator[None]:
        """Within it, measures start from `origin` and are multiplied by `scale`.

        A `key` names what is drawn as one piece, such as a token, so that a page can slide it from place to place.
        """
        outer = self._origin, self._scale, self._shapes
        self._origin, self._scale = self._placed(origin), self._scale * scale
        if key is not None:
            self._shapes = []
            outer[2].append(Piece(key, self._shapes))
        try:
            yield
        finally:
            self._origin, self._scale, self._shapes = outer

    def box(
        self,
        corner: Point,
        size: Point,
        fill: str | None = None,
        outline: str | None = None,
        width: float = 1,
        radius: float = 0,
    ) -> None:
        """A rectangle from its top left corner, with an outline `width` thick and corners rounded by `radius`."""
        self._shapes.append(self._box(corner, size, fill, outline, width, radius))

    def circle(
        self, centre: Point, radius: float, fill: str | None = None, outline: str | None = None, width: float = 1
    ) -> None:
        """A disc, with an outline `width` thick."""
        self._shapes.append(Circle(self._placed(centre), radius * self._scale, fill, outline, width * self._scale))

    def wedge(self, centre: Point, radius: float, start: float, end: float, fill: str, inner: float = 0) -> None:
        """A slice of a disc from the radius `inner` out, between angles in degrees clockwise from three o'clock."""
        self.polygon(wedge_outline(centre, inner, radius, start, end), fill)

    def line(self, points: Sequence[Point], colour: str, width: float = 1) -> None:
        """A stroke through the points."""
        self._shapes.append(Line(tuple(map(self._placed, points)), colour, width * self._scale))

    def polygon(
        self, points: Sequence[Point], fill: str | None = None, outline: str | None = None, width: float = 1
    ) -> None:
        """A closed shape with these corners."""
        self._shapes.append(Polygon(tuple(map(self._placed, points)), fill, outline, width * self._scale))

    def text(
        self,
        at: Point,
        words: str,
        size: float = 14,
        colour: str = INK,
        anchor: str = "lm",
        fit: float | None = None,
        *,
        bold: bool = False,
    ) -> None:
        """One line, placed by its left ("lm"), centre ("mm") or right ("rm"), and no wider than `fit` pixels."""
        self._write(at, self._say(words), size, colour, anchor, fit, bold)

    def paragraph(
        self,
        at: Point,
        words: str,
        room: float,
        size: float = 14,
        colour: str = INK,
        anchor: str = "lt",
        *,
        most_lines: int = 3,
        bold: bool = False,
    ) -> float:
        """Text wrapped to a width of `room`. Returns its height.

        The anchor's first letter is as for `text`. Its second places the block by its top ("t") or its middle ("m").
        """
        lines = wrapped(self._say(words), size * (BOLD_STRETCH if bold else 1), room, most_lines)
        height = len(lines) * size * LINE_SPACING
        top = at[1] - (height / 2 if anchor[1] == "m" else 0)
        for row, line in enumerate(lines):
            self._write(
                (at[0], top + (row + 0.5) * size * LINE_SPACING), line, size, colour, f"{anchor[0]}m", room, bold
            )
        return height

    def die(self, corner: Point, pips: int, side: float = 32) -> None:
        """A die that shows from 1 to 6."""
        self.box(corner, (side, side), INK, radius=side / 6)
        pairs = [(-1, -1), (1, 1), (-1, 1), (1, -1), (-1, 0), (1, 0)][: pips // 2 * 2]
        for across, down in pairs + [(0, 0)] * (pips % 2):
            self.circle((corner[0] + side * (0.5 + across / 4), corner[1] + side * (0.5 + down / 4)), side / 11, DARK)

    def target(self, actions: Iterable[int], label: str, corner: Point, size: Point) -> None:
        """Makes a rectangle stand for some actions. A page lights it if any is legal, and reads the label aloud."""
        self._add_target(actions, label, self._box(corner, size, None, None, 0, 6), fine=False)

    def fine_target(self, actions: Iterable[int], label: str, outline: Sequence[Point]) -> None:
        """A `target` of any shape, for one of many small areas, which a page lights more faintly."""
        self._add_target(actions, label, Polygon(tuple(map(self._placed, outline)), None, None, 0), fine=True)

    def image(self, headline: str | None = None) -> Image:
        """The scene as an RGB image, under a headline if there is one."""
        body = to_image(self.size, self._shapes)
        if headline is None:
            return body
        header = Scene(self.size[0], HEADER_HEIGHT)
        header.text((16, HEADER_HEIGHT / 2), self._say(headline), 20, fit=self.size[0] - 32)
        whole = new("RGB", (body.width, HEADER_HEIGHT + body.height))
        whole.paste(header.image())
        whole.paste(body, (0, HEADER_HEIGHT))
        return whole

    def svg(self) -> str:
        """The scene as one `<svg>` element, which fills the width that it is given.

        Each target is a `<g class="target" data-actions="3 8" data-label="...">` round an unseen shape of class `halo`.
        """
        return to_svg(self.size, self._shapes, self.targets)

    def _add_target(self, actions: Iterable[int], label: str, area: Box | Polygon, fine: bool) -> None:
        if numbers := tuple(map(int, actions)):
            self.targets.append(Target(numbers, self._say(label), area, fine))

    def _write(
        self, at: Point, words: str, size: float, colour: str, anchor: str, fit: float | None, bold: bool
    ) -> None:
        if not words:
            return
        if fit is not None:
            room = fit / (BOLD_STRETCH if bold else 1)
            size *= max(min(0.999 * room / max(text_width(words, size), 1), 1), _LEAST_SHRINK)
            words = shortened(words, size, room)
        self._shapes.append(Text(self._placed(at), words, size * self._scale, colour, anchor, bold))

    def _box(
        self, corner: Point, size: Point, fill: str | None, outline: str | None, width: float, radius: float
    ) -> Box:
        scale = self._scale
        return Box(
            self._placed(corner), (size[0] * scale, size[1] * scale), fill, outline, width * scale, radius * scale
        )

    def _placed(self, point: Point) -> Point:
        return self._origin[0] + float(point[0]) * self._scale, self._origin[1] + float(point[1]) * self._scale


def stamp(draw: Callable[Concatenate[Scene, _Arguments], None]) -> Callable[Concatenate[Scene, _Arguments], None]:
    """Marks a drawing that rests on its arguments alone. Most of a picture stays from move to move, and so is kept.

    The arguments after the scene must be hashable: pass what it shows of a position, and never the position.
    """

    @wraps(draw)
    def draw_once(scene: Scene, /, *arguments: Any, **keywords: Any) -> None:
        shapes, targets = _stamped(draw, scene._wording, scene._origin, scene._scale, *arguments, **keywords)
        scene._shapes.append(shapes)
        scene.targets += targets

    return draw_once


@lru_cache(_STAMPS_KEPT)
def _stamped(
    draw: Any, wording: Wording | None, origin: Point, scale: float, /, *arguments: Any, **keywords: Any
) -> tuple[Stamp, list[Target]]:
    scene = Scene(0, 0, wording)
    with scene.at(origin, scale):
        draw(scene, *arguments, **keywords)
    return Stamp(scene._shapes), scene.targets


def polar(centre: Point, reach: float, degrees: float) -> Point:
    """The point so far from a centre, at an angle clockwise from three o'clock."""
    return centre[0] + reach * math.cos(math.radians(degrees)), centre[1] + reach * math.sin(math.radians(degrees))


def wedge_outline(centre: Point, inner: float, outer: float, start: float, end: float) -> list[Point]:
    """The corners of a slice of a ring, between two radii and two angles as for `polar`."""
    end += 360 if end < start else 0
    segments = max(math.ceil((end - start) / _DEGREES_A_SEGMENT), 1)
    angles = [start + (end - start) * step / segments for step in range(segments + 1)]
    inside = [polar(centre, inner, angle) for angle in reversed(angles)] if inner else [centre]
    return [polar(centre, outer, angle) for angle in angles] + inside
