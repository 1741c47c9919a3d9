"""What a game's picture is drawn with. Importing this loads Pillow, so a game does it only when asked to draw."""

from freaks_env.drawing.canvas import Canvas
from freaks_env.drawing.figures import draw_monster, draw_seat_panel, draw_star, draw_tag, draw_token
from freaks_env.drawing.lettering import wrapped
from freaks_env.drawing.ring import ring_cell, ring_grid
from freaks_env.drawing.scene import HEADER_HEIGHT, NARROW_WIDTH, Scene, polar, stamp, wedge_outline
from freaks_env.drawing.shapes import Point
from freaks_env.palette import (
    BACKGROUND,
    DARK,
    FAINT,
    GOLD,
    HIGHLIGHT,
    INK,
    LINE,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    blend,
)

__all__ = [
    "BACKGROUND",
    "DARK",
    "FAINT",
    "GOLD",
    "HEADER_HEIGHT",
    "HIGHLIGHT",
    "INK",
    "LINE",
    "NARROW_WIDTH",
    "PANEL",
    "RAISED",
    "SEAT_COLOURS",
    "Canvas",
    "Point",
    "Scene",
    "blend",
    "draw_monster",
    "draw_seat_panel",
    "draw_star",
    "draw_tag",
    "draw_token",
    "polar",
    "ring_cell",
    "ring_grid",
    "stamp",
    "wedge_outline",
    "wrapped",
]
