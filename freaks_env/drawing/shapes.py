"""What a scene is made of. Measures are in the finished picture's pixels, from its top left corner."""

from dataclasses import dataclass
from typing import NamedTuple

from PIL.Image import Image

Point = tuple[float, float]


class Box(NamedTuple):
    """A rectangle, whose corners may be rounded. Its outline lies inside it, as a circle's does."""

    corner: Point
    size: Point
    fill: str | None
    outline: str | None
    width: float
    radius: float


class Circle(NamedTuple):
    """A disc or a ring."""

    centre: Point
    radius: float
    fill: str | None
    outline: str | None
    width: float


class Line(NamedTuple):
    """A stroke through some points, with round joints and ends."""

    points: tuple[Point, ...]
    colour: str
    width: float


class Polygon(NamedTuple):
    """A closed outline."""

    points: tuple[Point, ...]
    fill: str | None
    outline: str | None
    width: float


class Text(NamedTuple):
    """One line, placed by a Pillow anchor."""

    at: Point
    words: str
    size: float
    colour: str
    anchor: str
    bold: bool


class Bitmap(NamedTuple):
    """A finished picture, from the top left corner."""

    image: Image


class Piece(NamedTuple):
    """Shapes that move together. The key stays the same from one position to the next."""

    key: str
    shapes: list["Shape"]


@dataclass
class Stamp:
    """Shapes that many pictures share. Their SVG is kept with them once it is written."""

    shapes: list["Shape"]
    svg: str | None = None


Shape = Box | Circle | Line | Polygon | Text | Bitmap | Piece | Stamp


class Target(NamedTuple):
    """An area that stands for some actions. `fine` marks one of many small ones."""

    actions: tuple[int, ...]
    label: str
    area: Box | Polygon
    fine: bool
