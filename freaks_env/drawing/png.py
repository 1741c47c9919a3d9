"""Shapes as a Pillow image, drawn large and then reduced for smooth edges."""

from collections.abc import Iterable

from PIL import Image, ImageDraw

from freaks_env.drawing.lettering import font, unaccented
from freaks_env.drawing.shapes import Bitmap, Box, Circle, Line, Piece, Point, Polygon, Shape, Stamp, Text
from freaks_env.palette import BACKGROUND

_OVERSAMPLING = 2


def to_image(size: tuple[int, int], shapes: Iterable[Shape]) -> Image.Image:
    """An RGB image of these shapes, each painted over those before it."""
    image = Image.new("RGB", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING), BACKGROUND)
    pen = ImageDraw.Draw(image)
    for shape in shapes:
        _paint(image, pen, shape)
    return image.reduce(_OVERSAMPLING)


def _paint(image: Image.Image, pen: ImageDraw.ImageDraw, shape: Shape) -> None:
    match shape:
        case Box((x, y), (across, down), fill, outline, width, radius):
            corners = _scaled([(x, y), (x + across, y + down)])
            pen.rounded_rectangle(corners, round(radius * _OVERSAMPLING), fill, outline, _stroke(width))
        case Circle((x, y), radius, fill, outline, width):
            pen.ellipse(_scaled([(x - radius, y - radius), (x + radius, y + radius)]), fill, outline, _stroke(width))
        case Line(points, colour, width):
            pen.line(_scaled(points), colour, _stroke(width), joint="curve")
            for end in points[:1] + points[-1:] if width > 2 else ():
                _paint(image, pen, Circle(end, width / 2 - 0.3, colour, None, 0))
        case Polygon(points, fill, outline, width):
            if fill:
                pen.polygon(_scaled(points), fill)
            if outline:
                pen.line(_scaled(points + points[:2]), outline, _stroke(width), joint="curve")
        case Text((x, y), words, size, colour, anchor, bold):
            for nudge in (-size / 40, size / 40) if bold else (0,):  # the font has one weight
                pen.text(
                    _scaled([(x + nudge, y)])[0], unaccented(words), colour, font(round(size * _OVERSAMPLING)), anchor
                )
        case Bitmap(picture):
            image.paste(picture.resize(image.size))
        case Piece(_, shapes) | Stamp(shapes):
            for part in shapes:
                _paint(image, pen, part)


def _scaled(points: Iterable[Point]) -> list[Point]:
    return [(round(x * _OVERSAMPLING), round(y * _OVERSAMPLING)) for x, y in points]


def _stroke(width: float) -> int:
    return round(width * _OVERSAMPLING)
