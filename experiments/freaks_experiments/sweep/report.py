"""A sweep's results: for each setting, the interquartile mean of its runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

import freaks_env
from freaks_experiments.evaluation import Evaluation
from freaks_experiments.evaluation.intervals import interquartile_mean
from freaks_experiments.reports.curves import Curve, curves_from
from freaks_experiments.reports.page import write_page
from freaks_experiments.reports.sheets import write_csv
from freaks_experiments.reports.summary import write_summary
from freaks_experiments.reports.tables import ReportItem, ReportTable, with_interval
from freaks_experiments.sweep.config import Setting


class FinishedRun(BaseModel):
    """What a run's folder holds for the report."""

    folder: str = Field(description="within the sweep's")
    seed: int = Field(description="of its training")
    scores: dict[str, Evaluation] = Field(min_length=1, description="of its best agent, against each eval opponent")
    curve: list[dict[str, Any]] = Field(description="as from `read_curve`")


@dataclass(frozen=True)
class RunScore:
    """How one run's best agent scored on fresh games.

    Attributes:
        folder: The run's, within the sweep's.
        seed: Its training seed.
        score: Its mean share of the win.
        games: How many it played.
        truncated_games: How many of those were cut off.
    """

    folder: str
    seed: int
    score: float
    games: int
    truncated_games: int


@dataclass(frozen=True)
class SettingScore:
    """How one combination of the varied values scored against one opponent.

    Attributes:
        setting: Its name, such as "entropy=0.01".
        values: The varied values.
        game: The game's versioned name.
        opponent: One of the recipe's `eval_opponents`.
        even_score: 1 / num_players.
        score: The interquartile mean of the runs' scores.
        ci_low: The lower end of its 95% interval.
        ci_high: The upper end.
        runs: Each run that finished.
    """

    setting: str
    values: dict[str, Any]
    game: str
    opponent: str
    even_score: float
    score: float
    ci_low: float
    ci_high: float
    runs: list[RunScore]


@dataclass(frozen=True)
class FailedRun:
    """A run that ended in an error, and so counts in no score.

    Attributes:
        setting: The name of its setting.
        folder: The run's, within the sweep's.
        seed: Its training seed.
        cause: What went wrong.
    """

    setting: str
    folder: str
    seed: int
    cause: str


@dataclass(frozen=True)
class SweepResults:
    """What `run_sweep` returns, and report.json holds.

    Attributes:
        release: The version of freaks-env that wrote the report.
        scores: One for each opponent, for each setting that has a finished run.
        curves: Likewise: the interquartile mean of the runs at each checkpoint.
        failures: The runs that failed.
    """

    release: str
    scores: list[SettingScore]
    curves: list[Curve]
    failures: list[FailedRun] = field(default_factory=list)


def summarise(
    settings: Sequence[Setting], runs: Sequence[Sequence[FinishedRun]], failures: list[FailedRun]
) -> SweepResults:
    """The results, given each setting's finished runs."""
    scores, curves = [], []
    for setting, own in zip(settings, runs, strict=True):
        for opponent in own[0].scores if own else []:
            found = [run.scores[opponent] for run in own]
            each = [
                RunScore(run.folder, run.seed, result.score, result.games, result.truncated_games)
                for run, result in zip(own, found, strict=True)
            ]
            middle, even = interquartile_mean([run.score for run in each]), found[0].even_score
            if len(found) > 1 and len({result.score for result in found}) == 1:  # no spread is no proof of certainty
                middle = middle._replace(ci_low=found[0].ci_low, ci_high=found[0].ci_high)
            scores.append(
                SettingScore(setting.name, setting.values, setting.config.game, opponent, even, *middle, each)
            )
        curves += curves_from(setting.name, list(_middle_curve(own)))
    return SweepResults(freaks_env.__version__, scores, curves, failures)


def _middle_curve(runs: Sequence[FinishedRun]) -> Iterator[dict[str, Any]]:
    points = defaultdict(list)
    for row in (row for run in runs for row in run.curve):
        points[row["steps"], row["opponent"]].append(row["score"])
    for (steps, opponent), scores in points.items():
        score, low, high = interquartile_mean(scores)
        yield {"steps": steps, "opponent": opponent, "score": score, "ci_low": low, "ci_high": high}


def _title(results: SweepResults) -> str:
    return "Sweep of " + ", ".join(dict.fromkeys(each.game for each in results.scores))


def _table(results: SweepResults) -> ReportTable:
    rows = []
    for each in results.scores:
        scores = [run.score for run in each.runs]
        spread = (f"{min(scores):.3f}", f"{max(scores):.3f}", str(len(scores)))
        rows.append([each.setting, each.opponent, with_interval(each.score, each.ci_low, each.ci_high, "\n"), *spread])
    caption = (
        "Share of the win: the interquartile mean of a setting's runs, with a 95% bootstrap interval. "
        "Each run's best agent was scored on fresh games."
    )
    return ReportTable(caption, ("setting", "against", "score", "worst run", "best run", "runs"), rows, names=2)


def _warnings(results: SweepResults) -> list[str]:
    return [f"Failed: {each.setting}, seed {each.seed} ({each.folder}): {each.cause}" for each in results.failures]


def report_items(results: SweepResults) -> list[ReportItem]:
    """The report, for the terminal or Markdown."""
    return [f"{_title(results)}: freaks-env {results.release}.", _table(results), *_warnings(results)]


def write_reports(folder: Path, results: SweepResults) -> None:
    """Writes the report as JSON, Markdown, CSV and HTML."""
    write_summary(folder, "sweep", asdict(results), report_items(results))
    columns = ("setting", "opponent", "score", "ci_low", "ci_high")
    write_csv(folder / "summary.csv", columns, ([getattr(each, key) for key in columns] for each in results.scores))
    write_csv(
        folder / "runs.csv",
        ("setting", "opponent", *RunScore.__annotations__),
        ((each.setting, each.opponent, *asdict(run).values()) for each in results.scores for run in each.runs),
    )
    wording = {"title": _title(results), "table": _table(results), "warnings": _warnings(results)}
    write_page(folder / "report.html", "sweep.html", results=results, **wording)
