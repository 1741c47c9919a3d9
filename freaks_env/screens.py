"""What a game's `screen` is laid out and coloured with. Colours are ANSI codes, which take no room."""

import re
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from freaks_env.palette import DARK, SEAT_COLOURS

SCREEN_WIDTH = 80
_CODE = re.compile(r"(\x1b\[[0-9;]*m)")
_LEVELS = (0, 95, 135, 175, 215, 255)
_RESET = "\x1b[0m"


def badge(text: str, colour: str) -> str:
    """Dark text on a light "#rrggbb" colour, which is as legible in a white terminal as in a black one."""
    return f"\x1b[38;5;{_numbered(DARK)};48;5;{_numbered(colour)}m{text}{_RESET}"


def _numbered(colour: str) -> int:
    """The nearest in the cube of a terminal's 256 colours, which more terminals have than true colour."""
    red, green, blue = (min(range(6), key=lambda at: abs(_LEVELS[at] - part)) for part in bytes.fromhex(colour[1:]))
    return 16 + 36 * red + 6 * green + blue


def seat_badge(text: str, seat: int) -> str:
    """A `badge` in a seat's colour."""
    return badge(text, SEAT_COLOURS[seat])


def bold(text: str) -> str:
    """Text that stands out."""
    return f"\x1b[1m{text}{_RESET}"


def faint(text: str) -> str:
    """Text that stands back."""
    return f"\x1b[2m{text}{_RESET}"


def plain(text: str) -> str:
    """The text without its colours."""
    return _CODE.sub("", text)


def fitted(text: str, width: int) -> str:
    """The text cut or padded to a width, with its colours kept."""
    kept, room = "", width
    for index, part in enumerate(_CODE.split(text)):
        kept += part if index % 2 else part[:room]
        room -= 0 if index % 2 else min(len(part), room)
    return kept + " " * room


def side_by_side(blocks: Sequence[Sequence[str]], widths: Sequence[int]) -> list[str]:
    """Blocks of lines next to each other, each `fitted` to its width."""
    return ["".join(map(fitted, row, widths)).rstrip() for row in zip_longest(*blocks, fillvalue="")]


def in_columns(lines: Sequence[str], columns: int, width: int = SCREEN_WIDTH) -> list[str]:
    """Lines that run down one column and then the next, within a width."""
    rows, each = -(-len(lines) // columns), (width + 1) // columns
    blocks = [
        [fitted(line, each - 1) for line in lines[rows * column : rows * (column + 1)]] for column in range(columns)
    ]
    return side_by_side(blocks, [each] * columns)


def flowing(sentences: Sequence[str]) -> list[str]:
    """Sentences run together in lines of the screen's width."""
    return textwrap.wrap(" ".join(sentences), SCREEN_WIDTH)
