"""What a game's picture is drawn with. Importing this loads Pillow, so a game does it only when asked to draw."""

from freaks_env.drawing.canvas import (
    BACKGROUND,
    DARK,
    FAINT,
    HEADER_HEIGHT,
    HIGHLIGHT,
    INK,
    LINE,
    PANEL,
    SEAT_COLOURS,
    Canvas,
    Point,
)
from freaks_env.drawing.ring import ring_cell, ring_grid

__all__ = [
    "BACKGROUND",
    "DARK",
    "FAINT",
    "HEADER_HEIGHT",
    "HIGHLIGHT",
    "INK",
    "LINE",
    "PANEL",
    "SEAT_COLOURS",
    "Canvas",
    "Point",
    "ring_cell",
    "ring_grid",
]
