"""The learning curve of a run, as a picture."""

import io
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from freaks_env.core import AnyGame


def draw_curve(game: AnyGame, rows: list[dict[str, Any]]) -> bytes:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for opponent in dict.fromkeys(row["opponent"] for row in rows):
        own = [row for row in rows if row["opponent"] == opponent]
        steps, score, low, high = ([row[key] for row in own] for key in ("steps", "score", "ci_low", "ci_high"))
        axes.plot(steps, score, marker="o", markersize=4, label="against " + opponent.replace("$", r"\$"))
        axes.fill_between(steps, low, high, alpha=0.2)
    axes.axhline(1 / game.num_players, color="grey", linestyle=":", label="an even share")
    axes.set(title=f"{game.title}, {game.num_players} players", ylim=(0, 1.02), xlim=(0, None))
    axes.set(xlabel="training steps", ylabel="share of the win, with 95% interval")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()
