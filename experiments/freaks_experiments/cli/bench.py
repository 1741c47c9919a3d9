"""`freaks bench`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

import freaks_env
from freaks_experiments.cli.common import GameOptions, JsonFlag, parse_pairs, print_json, progress_bar, user_path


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
        header = {"format": "freaks-bench", "format_version": suite.BENCH_VERSION, "kind": kind.value}
        machine = suite.machine() | ({"release": release.version} if release else {})
        print_json(json.dumps({**header, **settings, "machine": machine, "results": rows}, indent=1))
    else:
        console = Console()
        console.width = console.width if console.is_terminal else 200
        console.print(_table(rows))


def _table(rows: list[dict[str, Any]]) -> Table:
    from freaks_experiments.bench.timing import duration, rate

    table = Table("suite", "game", "interface", box=None)
    for heading in ("inputs", "actions", "steps/s", "each"):
        table.add_column(heading, justify="right")
    table.add_column("times as fast as")
    for row in rows:
        ratios = "; ".join(f"{ratio:.2f} × {name}" for name, ratio in row.get("ratios", {}).items())
        numbers = (*(f"{row[key]:,}" for key in ("observation_size", "num_actions")), rate(row["steps_per_second"]))
        table.add_row(
            row["suite"], row["game"], row["interface"], *numbers, duration(1 / row["steps_per_second"]), ratios
        )
    return table
