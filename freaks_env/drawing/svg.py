"""Shapes as SVG. It holds no script, style or id, so a page under a strict content policy can inline several."""

import base64
import html
import io
from collections.abc import Iterable
from functools import lru_cache

from freaks_env.drawing.lettering import BOLD_STRETCH, text_width
from freaks_env.drawing.shapes import Bitmap, Box, Circle, Line, Piece, Point, Polygon, Shape, Stamp, Target, Text
from freaks_env.palette import BACKGROUND

_ANCHORS = {"m": "middle", "r": "end"}
_BASELINE = 0.35  # below the middle of a line, in ems


def to_svg(size: tuple[int, int], shapes: Iterable[Shape], targets: Iterable[Target]) -> str:
    """One `<svg>` element, with the shapes in order and the targets over them all."""
    content = [_element(Box((0, 0), size, BACKGROUND, None, 0, 0)), *map(_element, shapes), *map(_target, targets)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size[0]} {size[1]}" class="scene" '
        'font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round" stroke-linecap="round">'
        f"{''.join(content)}</svg>"
    )


@lru_cache(1024)
def _target(target: Target) -> str:
    halo = _element(target.area._replace(fill="transparent")).replace(" ", ' class="halo" ', 1)
    actions, kind = " ".join(map(str, target.actions)), "target fine" if target.fine else "target"
    return f'<g class="{kind}" data-actions="{actions}" data-label="{_escaped(target.label)}">{halo}</g>'


def _element(shape: Shape) -> str:
    match shape:
        case Stamp():
            if shape.svg is None:
                shape.svg = "".join(map(_element, shape.shapes))
            return shape.svg
        case Text():
            return _text(shape)
        case Box((x, y), (across, down), fill, outline, width, radius):
            inset = width / 2 if outline else 0
            place = f'x="{_number(x + inset)}" y="{_number(y + inset)}"' + f' rx="{_number(radius)}"' * bool(radius)
            size = f'width="{_number(across - 2 * inset)}" height="{_number(down - 2 * inset)}"'
            return f"<rect {place} {size} {_paint(fill, outline, width)}/>"
        case Circle((x, y), radius, fill, outline, width):
            radius -= width / 2 if outline else 0
            return f'<circle cx="{_number(x)}" cy="{_number(y)}" r="{_number(radius)}" {_paint(fill, outline, width)}/>'
        case Line(points, colour, width):
            return f'<polyline points="{_points(points)}" {_paint(None, colour, width)}/>'
        case Polygon(points, fill, outline, width):
            return f'<polygon points="{_points(points)}" {_paint(fill, outline, width)}/>'
        case Piece(key, shapes):
            return f'<g data-key="{_escaped(key)}">{"".join(map(_element, shapes))}</g>'
        case Bitmap(image):
            file = io.BytesIO()
            image.convert("RGB").save(file, "PNG")
            address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
            return f'<image width="{image.width}" height="{image.height}" href="{address}"/>'


@lru_cache(4096)
def _text(text: Text) -> str:
    """A line is held to the width that it was laid out for, whatever font the reader has."""
    (x, y), words, size, colour, anchor, bold = text
    style = f'font-size="{_number(size)}" fill="{_escaped(colour)}"' + ' font-weight="bold"' * bold
    if anchor[0] in _ANCHORS:
        style += f' text-anchor="{_ANCHORS[anchor[0]]}"'
    if len(words) > 3 and words.isascii():
        width = text_width(words, size) * (BOLD_STRETCH if bold else 1)
        style += f' textLength="{_number(width)}" lengthAdjust="spacingAndGlyphs"'
    return f'<text x="{_number(x)}" y="{_number(y + _BASELINE * size)}" {style}>{_escaped(words)}</text>'


@lru_cache(1024)
def _paint(fill: str | None, outline: str | None, width: float) -> str:
    stroke = f' stroke="{_escaped(outline)}" stroke-width="{_number(width)}"' if outline else ""
    return f'fill="{_escaped(fill or "none")}"{stroke}'


def _points(points: Iterable[Point]) -> str:
    return " ".join([f"{x:.1f},{y:.1f}" for x, y in points])


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _escaped(text: str) -> str:
    """XML has no way to write most control characters, or a lone surrogate."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text)
    return html.escape(text)
