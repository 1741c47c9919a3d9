"""Learning curves, and their charts."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any, NamedTuple

from freaks_env.core import AnyGame

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("solid", "dashed", "dotted")


@dataclass(frozen=True)
class Curve:
    """How one agent scored against one opponent as it trained. The lists have an item for each checkpoint.

    Attributes:
        name: The agent, or the sweep's setting.
        opponent: Whom it played.
        steps: The training steps taken.
        score: Its mean share of the win.
        ci_low: The lower end of the score's 95% interval.
        ci_high: The upper end.
    """

    name: str
    opponent: str
    steps: list[int]
    score: list[float]
    ci_low: list[float]
    ci_high: list[float]


class Chart(NamedTuple):
    """A picture of curves for an HTML page. The legend is left to the page, where names can be text in any script."""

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
    """One SVG chart for each opponent. An agent has the same colour in all of them."""
    styles = dict(zip(dict.fromkeys(curve.name for curve in curves), _styles(), strict=False))
    charts = []
    for opponent in dict.fromkeys(curve.opponent for curve in curves):
        lines = [(curve, *styles[curve.name]) for curve in curves if curve.opponent == opponent]
        image = "data:image/svg+xml;base64," + base64.b64encode(_plot(lines, "svg")).decode()
        charts.append(Chart(opponent, image, [(curve.name, colour, dash) for curve, colour, dash in lines]))
    return charts


def draw_curve(game: AnyGame, rows: Sequence[Mapping[str, Any]]) -> bytes:
    """A PNG of one run's learning curve, with a line for each opponent. `rows` are as `read_curve` returns them."""
    return _plot([(curve, *style) for curve, style in zip(curves_from("", rows), _styles(), strict=False)], "png", game)


def _styles() -> Iterator[tuple[str, str]]:
    return cycle((colour, dash) for dash, colour in product(_DASHES, _COLOURS))


def _plot(lines: Sequence[tuple[Curve, str, str]], file_type: str, game: AnyGame | None = None) -> bytes:
    """With `game`, the picture stands alone: it has a title, a legend and a line at an even share."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    with rc_context({"svg.hashsalt": "freaks", "text.parse_math": False}):  # the same results give the same bytes
        figure = Figure(figsize=(5.6, 3.2), layout="constrained")
        axes = figure.add_subplot(xlabel="training steps", ylabel="share of the win", ylim=(-0.02, 1.02))
        for curve, colour, dash in lines:
            label = f"against {curve.opponent}"
            axes.plot(curve.steps, curve.score, color=colour, linestyle=dash, marker=".", label=label)
            axes.fill_between(curve.steps, curve.ci_low, curve.ci_high, color=colour, alpha=0.15, linewidth=0)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if game:
            axes.axhline(1 / game.num_players, color="grey", linestyle=":", label="an even share")
            axes.set(title=f"{game.title}, {game.num_players} players, 95% intervals", xlim=(0, None))
            axes.legend(loc="lower right")
        picture = io.BytesIO()
        figure.savefig(picture, format=file_type, dpi=150, metadata={"Date": None})
    return picture.getvalue()
