"""Printing in colour where the terminal has it."""

import re
import shutil

from rich.console import Console

from freaks_env.screens import plain, seat_badge

_WIDEST = 120


def show(text: str) -> None:
    """Prints text with the colours of `freaks_env.screens`. A file or a pipe gets none, nor does NO_COLOR."""
    console = Console()
    has_colour = console.color_system and not console.no_color and not console.legacy_windows
    print(text if has_colour else plain(text))


def wipe() -> None:
    """Clears a terminal with its scrollback, as `clear` does."""
    console = Console()
    if console.is_terminal and not console.is_dumb_terminal:
        console.clear()
        print("\x1b[3J", end="", flush=True)


def with_players_marked(text: str) -> str:
    """The text with each player's name in their seat's colour."""
    return re.sub(r"\b(?:player_|Player )([0-5])\b", lambda name: seat_badge(name[0], int(name[1])), text)


def terminal_width() -> int:
    """The columns to fill."""
    return min(shutil.get_terminal_size().columns, _WIDEST)
