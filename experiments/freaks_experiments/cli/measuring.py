"""What the tournament, sweep and exploit commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from freaks_experiments.reports.summary import JSON
from freaks_experiments.reports.tables import Part, print_parts

OnlyOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATTERN", help="Only the contests of this name or game, such as horrorclix or '*-2p'. May be repeated."
    ),
]
RayOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on your Ray cluster, at HOST:PORT or auto. It needs no shared disk."),
]
StepsOption = Annotated[int | None, typer.Option(help="How many decisions each run learns from.")]
SettingsOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any training setting. May be repeated.")
]
OverwriteFlag = Annotated[bool, typer.Option("--overwrite", help="Delete the results in DIR and start again.")]


def given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


def show(parts: Iterable[Part], folder: Path, as_json: bool, *, kept: bool = True) -> None:
    if as_json:
        print((folder / JSON).read_text(encoding="utf-8"), end="")
    else:
        reports = ", ".join(
            sorted(path.name for path in folder.iterdir() if path.stem == "report" or path.suffix == ".csv")
        )
        print_parts([*parts, f"\nIn {folder}: {reports}"] if kept else parts)
