"""Plays a new benchmark's baselines, installs it with their ratings fixed, and stores their report for the manual.

python -m tools.publish_benchmark configs/benchmark-v2.toml

The games are kept in results/, so the same command resumes after a kill.
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from freaks_env import FreaksError
from freaks_experiments.cli.common import progress_bar
from freaks_experiments.files.new_files import require_free
from freaks_experiments.reports.tables import as_markdown
from freaks_experiments.tournament import load_tournament, run_tournament
from freaks_experiments.tournament.baselines import write_baselines
from freaks_experiments.tournament.planning import make_plan
from freaks_experiments.tournament.report import report_items

ROOT = Path(__file__).parents[1]
BENCHMARKS = Path("experiments/freaks_experiments/tournament/benchmarks")
PAGE = Path("docs/figures/benchmark-report.md")
INTRODUCTION = """# The report of {title}

These games gave the baselines their [fixed ratings](../strength.md#ratings).
`freaks tournament {title} --seed {seed} --out benchmark` plays the same deals again, and
[Tournaments](../tournaments.md#the-report) says what each figure means.

"""


def scaled(part: Any, scale: float) -> Any:
    """A config, a contest or an entry, with every count of games in it multiplied."""
    inner = [key for key in ("contests", "agents") if hasattr(part, key)]
    changes = {key: tuple(scaled(each, scale) for each in getattr(part, key)) for key in inner}
    return part.model_copy(update=changes | {"games": part.games and math.ceil(part.games * scale)})


def publish(draft: Path, root: Path = ROOT, scale: float = 1, overwrite: bool = False, jobs: Any = "auto") -> None:
    config = scaled(load_tournament(draft), scale)
    installed = root / BENCHMARKS / f"{config.title}.toml"
    require_free(installed, overwrite)
    for contest in make_plan(config).contests:
        for name, reason in contest.absent.items():
            raise FreaksError(f"the baseline {name} cannot play {contest.name}: {reason}")
    with progress_bar("Playing") as report:
        results = run_tournament(
            config, root / "results" / config.title, overwrite=overwrite, progress=report, jobs=jobs
        )
    write_baselines(config, results, installed, overwrite=overwrite)
    page = INTRODUCTION.format(**vars(results)) + as_markdown(report_items(results), heading_level=2)
    (root / PAGE).write_text(page, encoding="utf-8")
    print(f"Wrote {installed} and {root / PAGE}, from seed {results.seed}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draft", type=Path, help="a tournament's config, whose title is the benchmark's name")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of games")
    parser.add_argument("--overwrite", action="store_true", help="start again; never for a released benchmark")
    try:
        publish(**vars(parser.parse_args()))
    except FreaksError as error:
        sys.exit(str(error))
