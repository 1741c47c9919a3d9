"""Shapes as SVG. It holds no script, style or id, so a page under a strict content policy can inline several."""

import base64
import html
import io
from collections.abc import Iterable
from functools import lru_cache

from freaks_env.drawing.lettering import BOLD_STRETCH, text_width
from freaks_env.drawing.shapes import Bitmap, Box, Circle, Line, Piece, Point, Polygon, Shape, Target, Text
from freaks_env.palette import BACKGROUND

_ANCHORS = {"m": "middle", "r": "end"}
_BASELINE = 0.35  # below the middle of a line, in ems


def to_svg(size: tuple[int, int], shapes: Iterable[Shape], targets: Iterable[Target]) -> str:
    """One `<svg>` element, with the shapes in order and the targets over them all."""
    content = [_element(Box((0, 0), size, BACKGROUND, None, 0, 0)), *map(_element, shapes), *map(_target, targets)]
    return _tag(
        "svg",
        "".join(content),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {size[0]} {size[1]}",
        class_="scene",
        font_family="Helvetica, Arial, sans-serif",
        stroke_linejoin="round",
        stroke_linecap="round",
    )


def _target(target: Target) -> str:
    halo = _element(target.area._replace(fill="transparent"), class_="halo")
    actions, kind = " ".join(map(str, target.actions)), "target fine" if target.fine else "target"
    return _tag("g", halo, class_=kind, data_actions=actions, data_label=target.label)


def _element(shape: Shape, class_: str | None = None) -> str:
    match shape:
        case Box((x, y), (across, down), fill, outline, width, radius):
            inset = width / 2 if outline else 0
            place = {"x": x + inset, "y": y + inset, "width": across - 2 * inset, "height": down - 2 * inset}
            return _shape_tag("rect", "", class_=class_, **place, rx=radius or None, **_paint(fill, outline, width))
        case Circle((x, y), radius, fill, outline, width):
            radius -= width / 2 if outline else 0
            return _shape_tag("circle", "", cx=x, cy=y, r=radius, **_paint(fill, outline, width))
        case Line(points, colour, width):
            return _shape_tag("polyline", "", points=_points(points), **_paint(None, colour, width))
        case Polygon(points, fill, outline, width):
            return _shape_tag("polygon", "", class_=class_, points=_points(points), **_paint(fill, outline, width))
        case Text():
            return _text(shape)
        case Bitmap(image):
            file = io.BytesIO()
            image.convert("RGB").save(file, "PNG")
            address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
            return _tag("image", "", width=image.width, height=image.height, href=address)
        case Piece(key, shapes):
            return _tag("g", "".join(map(_element, shapes)), data_key=key)


def _text(text: Text) -> str:
    """A line is held to the width that it was laid out for, whatever font the reader has."""
    width = text_width(text.words, text.size) * (BOLD_STRETCH if text.bold else 1)
    is_measured = len(text.words) > 3 and text.words.isascii()
    return _shape_tag(
        "text",
        _escaped(text.words),
        x=text.at[0],
        y=text.at[1] + _BASELINE * text.size,
        font_size=text.size,
        fill=text.colour,
        text_anchor=_ANCHORS.get(text.anchor[0]),
        font_weight="bold" if text.bold else None,
        textLength=width if is_measured else None,
        lengthAdjust="spacingAndGlyphs" if is_measured else None,
    )


def _paint(fill: str | None, outline: str | None, width: float) -> dict[str, str | float | None]:
    return {"fill": fill or "none", "stroke": outline, "stroke_width": width if outline else None}


def _points(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _tag(name: str, content: str, **attributes: str | float | None) -> str:
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(value) if isinstance(value, str) else _number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


_shape_tag = lru_cache(8192)(_tag)  # most of a picture is the same from one position to the next


def _escaped(text: str) -> str:
    """XML has no way to write most control characters, or a lone surrogate."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text)
    return html.escape(text)
