"""freaks bench"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import freaks_env
from freaks_experiments.cli.common import (
    GameOptions,
    JsonFlag,
    parse_pairs,
    print_document,
    progress_bar,
    user_path,
)
from freaks_experiments.reports.tables import ReportTable, print_report


class Kind(StrEnum):
    """Each is a function of `bench.suite`."""

    stepping = "stepping"
    copying = "copying"
    agents = "agents"
    start = "start"
    scaling = "scaling"
    training = "training"
    learning = "learning"
    tournament = "tournament"
    server = "server"


_BESIDE_A_RELEASE = (Kind.agents, Kind.start, Kind.training, Kind.learning, Kind.server)
_OF_MINUTES = (Kind.learning, Kind.tournament)


def command(
    games: Annotated[list[str] | None, typer.Argument(metavar="[GAME]...", show_default="all")] = None,
    kind: Annotated[
        Kind,
        typer.Option(
            help="stepping: batch and AEC beside the installed peers; copying: copy_games and AEC copies; "
            "agents: ppo, td, expert and Bots; start: a first step, and --help; "
            "scaling: batches 1, 10 and 100 times as large; "
            "training: our PPO beside MaskablePPO and separate runs; learning: the time to a score; "
            "tournament: several jobs beside separate runs; server: a person's move."
        ),
    ] = Kind.stepping,
    num_envs: Annotated[int, typer.Option(min=1, help="Games in a batch.")] = 1024,
    threads: Annotated[
        int, typer.Option(min=1, max=256, help="Threads for a batch or a learner, or a tournament's jobs.")
    ] = 2,
    rounds: Annotated[
        int | None,
        typer.Option(
            min=1, help="The median is over this many turns of each contender.", show_default="9, or 1 of minutes"
        ),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(min=0, max=3600, help="The length of one turn.", show_default="0.15, or 60 for a tournament"),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            parser=user_path,
            help="An earlier release to take turns with: its virtual environment or Python, or a folder that holds it.",
        ),
    ] = None,
    option: GameOptions = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure decisions per second, beside pgx, EnvPool, OpenSpiel and PettingZoo (the `bench` extra).

    Run it on a quiet machine, and trust the ratios more than the rates.

    \b
    freaks bench
    freaks bench diaper_bird --kind training --rounds 3
    freaks bench --kind agents --against ~/venvs/freaks-0.2
    freaks bench --json > bench.json
    """
    from freaks_experiments.bench import suite
    from freaks_experiments.bench.installations import release_at

    if against and kind not in _BESIDE_A_RELEASE:
        raise freaks_env.OptionError(f"--against is for these kinds: {', '.join(_BESIDE_A_RELEASE)}")
    loaded = [freaks_env.load_game(game, **parse_pairs(option)) for game in games or freaks_env.list_games()]
    release = release_at(against) if against else None
    settings: dict[str, Any] = {
        "num_envs": num_envs,
        "threads": threads,
        "rounds": rounds or (1 if kind in _OF_MINUTES else 9),
        "seconds": (60 if kind == Kind.tournament else 0.15) if seconds is None else seconds,
    }
    with progress_bar("measuring") as progress:
        rows = getattr(suite, kind.value)(suite.Plan(loaded, **settings, release=release, progress=progress))
    if as_json:
        machine = suite.machine() | ({"release": release.version} if release else {})
        fields = {"kind": kind.value, **settings, "machine": machine, "results": rows}
        print_document("bench", fields, suite.BENCH_VERSION)
    else:
        header = ("suite", "game", "interface", "inputs", "actions", "steps/s", "each", "times as fast as")
        print_report([ReportTable("Decisions a second:", header, list(map(_cells, rows)), names=3)])


def _cells(row: dict[str, Any]) -> list[str]:
    from freaks_experiments.bench.timing import duration, rate

    sizes, speed = (f"{row[key]:,}" for key in ("observation_size", "num_actions")), row["steps_per_second"]
    ratios = "; ".join(f"{ratio:.2f} × {name}" for name, ratio in row.get("ratios", {}).items())
    return [row["suite"], row["game"], row["interface"], *sizes, rate(speed), duration(1 / speed), ratios]
