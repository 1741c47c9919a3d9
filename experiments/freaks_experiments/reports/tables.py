"""Tables for the terminal and for Markdown."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

_PIPED_WIDTH = 1000  # so that no cell is folded in a file
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//)")


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # a line break in a cell is for narrow displays
    names: int = 1  # how many leading columns hold names; the rest hold numbers


class Heading(NamedTuple):
    text: str


Part = Heading | Table | str


def with_interval(value: float, low: float, high: float, between: str = " ") -> str:
    return f"{value:.3f}{between}({low:.3f}–{high:.3f})"


def rate(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if count else "0"


def print_parts(parts: Iterable[Part]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    with console.capture() as captured:
        for part in parts:
            if isinstance(part, Table):
                console.print(Text(part.caption), _for_terminal(part), soft_wrap=False)
            elif isinstance(part, Heading):
                console.print(Text(f"\n{part.text}", style="bold"))
            else:
                console.print(Text(part))
    text = captured.get() if console.encoding.startswith("utf") else captured.get().replace("–", "-")
    print(text.encode(console.encoding, "replace").decode(console.encoding), end="")


def _for_terminal(table: Table) -> rich.table.Table:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
    for index, title in enumerate(table.header):
        shown.add_column(Text(title), justify="left" if index < table.names else "right", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(Text, row))
    return shown


def as_markdown(parts: Iterable[Part]) -> str:
    return "\n\n".join(map(_markdown, parts)) + "\n"


def _markdown(part: Part) -> str:
    if isinstance(part, Heading):
        return f"### {_escaped(part.text)}"
    if isinstance(part, str):
        return _escaped(part)
    rule = ["---" if index < part.names else "---:" for index in range(len(part.header))]
    lines = [map(_escaped, part.header), rule, *(map(_escaped, row) for row in part.rows)]
    return f"{_escaped(part.caption)}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.replace("\n", " "))
