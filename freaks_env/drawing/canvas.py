"""What the games' pictures share: a Pillow canvas with smooth edges, one palette and one font."""

from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]

BACKGROUND = "#17141f"
PANEL = "#262133"
LINE = "#4a4360"
INK = "#f3efe6"
FAINT = "#a59db8"
DARK = "#17141f"
HIGHLIGHT = "#ffffff"
# From Okabe and Ito's palette, which stays distinct for colour-blind readers.
SEAT_COLOURS = ("#e69f00", "#56b4e9", "#1fbf8f", "#cc79a7", "#f0e442", "#f2703a")

HEADER_HEIGHT = 48
_OVERSAMPLING = 2


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _OVERSAMPLING)


def _scaled(points: Sequence[Point]) -> list[Point]:
    return [(x * _OVERSAMPLING, y * _OVERSAMPLING) for x, y in points]


class Canvas:
    """Measures are in pixels of the finished picture, from its top left corner."""

    def __init__(self, width: int, height: int, headline: str) -> None:
        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), BACKGROUND)
        self._pen = ImageDraw.Draw(self._image)
        self.text((16, HEADER_HEIGHT / 2), headline, size=20, fit=width - 32)

    def box(
        self,
        corner: Point,
        size: Point,
        fill: str | None = None,
        outline: str | None = None,
        width: int = 1,
        radius: float = 0,
    ) -> None:
        corners = _scaled([corner, (corner[0] + size[0], corner[1] + size[1])])
        self._pen.rounded_rectangle(corners, radius * _OVERSAMPLING, fill, outline, width * _OVERSAMPLING)

    def circle(
        self,
        centre: Point,
        radius: float,
        fill: str | None = None,
        outline: str | None = None,
        width: int = 1,
    ) -> None:
        self._pen.ellipse(self._around(centre, radius), fill, outline, width * _OVERSAMPLING)

    def wedge(self, centre: Point, radius: float, start: float, end: float, fill: str) -> None:
        """A slice of a disc, between angles in degrees clockwise from three o'clock."""
        self._pen.pieslice(self._around(centre, radius), start, end, fill)

    def line(self, points: Sequence[Point], colour: str, width: int = 1) -> None:
        self._pen.line(_scaled(points), colour, width * _OVERSAMPLING, joint="curve")

    def polygon(self, points: Sequence[Point], fill: str | None = None, outline: str | None = None) -> None:
        self._pen.polygon(_scaled(points), fill, outline, _OVERSAMPLING)

    def text(
        self,
        at: Point,
        words: str,
        size: float = 14,
        colour: str = INK,
        anchor: str = "lm",
        fit: float | None = None,
    ) -> None:
        """One line, placed by a Pillow anchor ("lm" left, "mm" centre, "rm" right) and cut to `fit` pixels."""
        font = _font(size)
        while fit is not None and len(words) > 3 and font.getlength(words) > fit * _OVERSAMPLING:
            words = words.removesuffix("..")[:-1].rstrip() + ".."
        self._pen.text(_scaled([at])[0], words, colour, font, anchor)

    def die(self, corner: Point, pips: int, side: float = 32) -> None:
        self.box(corner, (side, side), INK, radius=side / 6)
        pairs = [(-1, -1), (1, 1), (-1, 1), (1, -1), (-1, 0), (1, 0)][: pips // 2 * 2]
        for across, down in pairs + [(0, 0)] * (pips % 2):
            self.circle((corner[0] + side * (0.5 + across / 4), corner[1] + side * (0.5 + down / 4)), side / 11, DARK)

    def finish(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    @staticmethod
    def _around(centre: Point, radius: float) -> list[Point]:
        return _scaled([(centre[0] - radius, centre[1] - radius), (centre[0] + radius, centre[1] + radius)])
