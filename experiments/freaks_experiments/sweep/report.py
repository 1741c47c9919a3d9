"""A sweep's results: for each setting, the interquartile mean of its runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import freaks_env
from freaks_experiments.evaluation.intervals import interquartile_mean
from freaks_experiments.reports.curves import Curve, curves_from
from freaks_experiments.reports.page import write_page
from freaks_experiments.reports.sheets import write_csv
from freaks_experiments.reports.summary import write_summary
from freaks_experiments.reports.tables import Part, Table, with_interval
from freaks_experiments.sweep.config import Setting


class Finished(NamedTuple):
    folder: str
    seed: int
    scores: dict[str, dict[str, Any]]
    curve: list[dict[str, Any]]


@dataclass(frozen=True)
class RunScore:
    folder: str
    seed: int
    score: float
    games: int
    truncated_games: int


@dataclass(frozen=True)
class SettingScore:
    setting: str
    values: dict[str, Any]
    game: str
    opponent: str
    even_score: float
    score: float  # the interquartile mean of the runs
    ci_low: float
    ci_high: float
    runs: list[RunScore]


@dataclass(frozen=True)
class SweepResults:
    release: str
    scores: list[SettingScore]
    curves: list[Curve]  # interquartile means too


def summarise(settings: Sequence[Setting], runs: Sequence[Sequence[Finished]]) -> SweepResults:
    scores, curves = [], []
    for setting, own in zip(settings, runs, strict=True):
        for opponent, first in own[0].scores.items():
            each = [
                RunScore(
                    run.folder, run.seed, *(run.scores[opponent][key] for key in ("score", "games", "truncated_games"))
                )
                for run in own
            ]
            middle = interquartile_mean([run.score for run in each])
            scores.append(
                SettingScore(
                    setting.name, setting.values, setting.config.game, opponent, first["even_score"], *middle, each
                )
            )
        curves += curves_from(setting.name, list(_middle_curve(own)))
    return SweepResults(freaks_env.__version__, scores, curves)


def _middle_curve(runs: Sequence[Finished]) -> Iterator[dict[str, Any]]:
    points = defaultdict(list)
    for row in (row for run in runs for row in run.curve):
        points[row["steps"], row["opponent"]].append(row["score"])
    for (steps, opponent), scores in points.items():
        score, low, high = interquartile_mean(scores)
        yield {"steps": steps, "opponent": opponent, "score": score, "ci_low": low, "ci_high": high}


def _title(results: SweepResults) -> str:
    return "Sweep of " + ", ".join(dict.fromkeys(each.game for each in results.scores))


def _table(results: SweepResults) -> Table:
    rows = []
    for each in results.scores:
        scores = [run.score for run in each.runs]
        spread = (f"{min(scores):.3f}", f"{max(scores):.3f}")
        rows.append([each.setting, each.opponent, with_interval(each.score, each.ci_low, each.ci_high, "\n"), *spread])
    caption = (
        f"Share of the win: the interquartile mean of {len(results.scores[0].runs)} runs, with a 95% bootstrap "
        "interval. Each run's best agent was scored on fresh games."
    )
    return Table(caption, ("setting", "against", "score", "worst run", "best run"), rows, names=2)


def as_parts(results: SweepResults) -> list[Part]:
    return [f"{_title(results)}: freaks-env {results.release}.", _table(results)]


def write_reports(folder: Path, results: SweepResults) -> None:
    write_summary(folder, "sweep", asdict(results), as_parts(results))
    columns = ("setting", "opponent", "score", "ci_low", "ci_high")
    write_csv(folder / "summary.csv", columns, ([getattr(each, key) for key in columns] for each in results.scores))
    write_csv(
        folder / "runs.csv",
        ("setting", "opponent", *RunScore.__annotations__),
        ((each.setting, each.opponent, *asdict(run).values()) for each in results.scores for run in each.runs),
    )
    write_page(folder / "report.html", "sweep.html", title=_title(results), results=results, table=_table(results))
