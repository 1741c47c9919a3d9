"""Learning curves, and their chart."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any, NamedTuple

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("solid", "dashed", "dotted")


@dataclass(frozen=True)
class Curve:
    name: str
    opponent: str
    steps: list[int]
    score: list[float]
    ci_low: list[float]
    ci_high: list[float]


class Chart(NamedTuple):
    """The legend is left to the page, where names can be text in any script."""

    opponent: str
    image: str  # a data URI
    legend: list[tuple[str, str, str]]  # name, colour and kind of line


def curves_from(name: str, rows: Sequence[Mapping[str, Any]]) -> list[Curve]:
    """A curve for each opponent in the rows of a run's learning curve."""
    curves = []
    for opponent in dict.fromkeys(row["opponent"] for row in rows):
        own = [row for row in rows if row["opponent"] == opponent]
        steps, score, low, high = ([row[key] for row in own] for key in ("steps", "score", "ci_low", "ci_high"))
        curves.append(Curve(name, opponent, steps, score, low, high))
    return curves


def charts_of(curves: Sequence[Curve]) -> list[Chart]:
    """One chart for each opponent."""
    names = dict.fromkeys(curve.name for curve in curves)
    styles = {name: (colour, dash) for name, (dash, colour) in zip(names, cycle(product(_DASHES, _COLOURS)))}
    charts = []
    for opponent in dict.fromkeys(curve.opponent for curve in curves):
        lines = [(curve, *styles[curve.name]) for curve in curves if curve.opponent == opponent]
        charts.append(Chart(opponent, _draw(lines), [(curve.name, colour, dash) for curve, colour, dash in lines]))
    return charts


def _draw(lines: Iterable[tuple[Curve, str, str]]) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    figure = Figure(figsize=(5.6, 3.2), layout="constrained")
    axes = figure.add_subplot(xlabel="training steps", ylabel="share of the win", ylim=(-0.02, 1.02))
    for curve, colour, dash in lines:
        axes.plot(curve.steps, curve.score, color=colour, linestyle=dash, marker=".")
        axes.fill_between(curve.steps, curve.ci_low, curve.ci_high, color=colour, alpha=0.15, linewidth=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    drawing = io.BytesIO()
    with rc_context({"svg.hashsalt": "freaks"}):  # the same results give the same bytes
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
