"""`freaks bench`."""

import json
from enum import StrEnum
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

import freaks_env
from freaks_experiments.cli.common import GameOptions, JsonFlag, parse_pairs, print_json, progress_bar


class Kind(StrEnum):
    """Each is a function of `bench.suite`."""

    stepping = "stepping"
    copying = "copying"
    agents = "agents"
    start = "start"
    scaling = "scaling"
    training = "training"


def command(
    games: Annotated[list[str] | None, typer.Argument(metavar="[GAME]...", show_default="all")] = None,
    kind: Annotated[
        Kind,
        typer.Option(
            help="stepping: batch and AEC beside the installed peers; copying: copy_games and AEC copies; "
            "agents: a shipped network, and Bots; start: a first and a later start; "
            "scaling: batches 1, 10 and 100 times as large; "
            "training: our PPO beside stock MaskablePPO."
        ),
    ] = Kind.stepping,
    num_envs: Annotated[int, typer.Option(min=1, help="Games in a batch.")] = 1024,
    threads: Annotated[int, typer.Option(min=1, help="Threads for our batch, or for torch.")] = 2,
    rounds: Annotated[int, typer.Option(min=1, help="The median is over this many turns of each contender.")] = 9,
    seconds: Annotated[float, typer.Option(min=0, max=3600, help="The length of one turn.")] = 0.15,
    option: GameOptions = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure decisions per second, beside pgx, EnvPool, OpenSpiel and PettingZoo (the `bench` extra).

    Run it on a quiet machine, and trust the ratios more than the rates.

    \b
    freaks bench
    freaks bench diaper_bird --kind training --rounds 3
    freaks bench --json > bench.json
    """
    from freaks_experiments.bench import suite

    loaded = [freaks_env.load_game(game, **parse_pairs(option)) for game in games or freaks_env.list_games()]
    settings = {"num_envs": num_envs, "threads": threads, "rounds": rounds, "seconds": seconds}
    with progress_bar("measuring") as progress:
        rows = getattr(suite, kind.value)(loaded, **settings, progress=progress)
    if as_json:
        header = {"format": "freaks-bench", "format_version": suite.BENCH_VERSION, "kind": kind.value}
        print_json(json.dumps({**header, **settings, "machine": suite.machine(), "results": rows}, indent=1))
    else:
        console = Console()
        console.width = console.width if console.is_terminal else 200
        console.print(_table(rows))


def _table(rows: list[dict[str, Any]]) -> Table:
    from freaks_experiments.bench.timing import duration

    table = Table("suite", "game", "interface", box=None)
    for heading in ("inputs", "actions", "steps/s", "each"):
        table.add_column(heading, justify="right")
    table.add_column("times as fast as")
    for row in rows:
        ratios = "; ".join(f"{ratio:.2f} × {name}" for name, ratio in row.get("ratios", {}).items())
        numbers = (f"{row[key]:,.0f}" for key in ("observation_size", "num_actions", "steps_per_second"))
        table.add_row(
            row["suite"], row["game"], row["interface"], *numbers, duration(1 / row["steps_per_second"]), ratios
        )
    return table
