"""Tables for the terminal and for Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from freaks_env.printing import fit_to_stdout
from freaks_experiments.reports.printable import printable

_PIPED_WIDTH = 1000  # so that no cell is folded in a file
_CELL_PADDING = 2
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//)")


class ReportTable(NamedTuple):
    """A table of a report. Everything in it is plain text.

    Attributes:
        caption: A sentence that goes above it.
        header: Each column's title.
        rows: Each row's cells. A line break in a cell is for narrow displays.
        names: How many leading columns hold names, and are aligned left.
        is_grid: Whether it may be cut into several tables, each with the names, to fit a terminal.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    is_grid: bool = False


class Heading(NamedTuple):
    """Begins a section of a report."""

    text: str


ReportItem = Heading | ReportTable | str
"""A report is a list of these. A string is a paragraph."""


def with_interval(value: float, low: float, high: float, between: str = " ") -> str:
    """A score as "0.512 (0.490–0.534)"."""
    return f"{value:.3f}{between}({low:.3f}–{high:.3f})"


def rate(count: int, total: int) -> str:
    """A count as "12 (0.6%)"."""
    return f"{count:,} ({count / total:.1%})" if count else "0"


def print_report(items: Iterable[ReportItem]) -> None:
    """Prints a report to standard output, in whatever characters that can take."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    with console.capture() as captured:
        for item in items:
            if isinstance(item, ReportTable):
                console.print(
                    _text(item.caption), *map(_for_terminal, _cut_to_fit(item, console.width)), soft_wrap=False
                )
            elif isinstance(item, Heading):
                console.print(_text(f"\n{item.text}"), style="bold")
            else:
                console.print(_text(item))
    print(fit_to_stdout(captured.get()), end="")


def _text(text: str) -> Text:
    return Text("\n".join(map(printable, text.split("\n"))))


def _cut_to_fit(table: ReportTable, width: int) -> Iterator[ReportTable]:
    if not table.is_grid:
        yield table
        return
    columns = list(zip(table.header, *table.rows, strict=True))
    widths = [_CELL_PADDING + max(cell_len(line) for cell in column for line in cell.split("\n")) for column in columns]
    names, widest = columns[: table.names], max(widths[table.names :])
    count = max(1, (width - 1 - sum(widths[: table.names])) // widest)
    for start in range(table.names, len(columns), count):
        header, *rows = zip(*names, *columns[start : start + count], strict=True)
        yield table._replace(header=header, rows=rows)


def _for_terminal(table: ReportTable) -> rich.table.Table:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
    for index, title in enumerate(table.header):
        shown.add_column(_text(title), justify="left" if index < table.names else "right", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(_text, row))
    return shown


def as_markdown(items: Iterable[ReportItem], heading_level: int = 3) -> str:
    """A report as Markdown, with whatever looks like markup escaped."""
    return "\n\n".join(_markdown(item, heading_level) for item in items) + "\n"


def _markdown(item: ReportItem, heading_level: int) -> str:
    if isinstance(item, Heading):
        return f"{'#' * heading_level} {_escaped(item.text)}"
    if isinstance(item, str):
        return _escaped(item)
    rule = ["---" if index < item.names else "---:" for index in range(len(item.header))]
    lines = [map(_escaped, item.header), rule, *(map(_escaped, row) for row in item.rows)]
    return f"{_escaped(item.caption)}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text.replace("\n", " ")))
