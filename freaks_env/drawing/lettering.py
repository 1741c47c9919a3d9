"""Measuring and fitting text, in the one font that Pillow brings."""

import unicodedata
from functools import cache, lru_cache

from PIL import ImageFont

_MEASURING_SIZE = 100
_ELLIPSIS = ".."
BOLD_STRETCH = 1.04


@cache
def font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The font, at a size in pixels."""
    return ImageFont.load_default(size)


def unaccented(words: str) -> str:
    """The text as the font can show it, which has no accents."""
    return "".join(letter for letter in unicodedata.normalize("NFD", words) if not unicodedata.combining(letter))


@lru_cache(maxsize=4096)
def _ems(words: str) -> float:
    return font(_MEASURING_SIZE).getlength(unaccented(words)) / _MEASURING_SIZE


def text_width(words: str, size: float) -> float:
    """How many pixels a line takes."""
    return _ems(words) * size


def shortened(words: str, size: float, room: float) -> str:
    """The line, cut short with two dots if it is wider than `room`."""
    if text_width(words, size) <= room or len(words) <= 3:
        return words
    kept = int(len(words) * room / text_width(words, size)) + 1
    while kept > 1 and text_width(words[:kept].rstrip() + _ELLIPSIS, size) > room:
        kept -= 1
    return words[:kept].rstrip() + _ELLIPSIS


def wrapped(words: str, size: float, room: float, most_lines: int) -> list[str]:
    """The text in lines no wider than `room`. The last holds all that is left, however wide."""
    lines: list[str] = []
    for word in words.split():
        if lines and (len(lines) >= most_lines or text_width(f"{lines[-1]} {word}", size) <= room):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
