"""freaks sweep"""

from pathlib import Path
from typing import Annotated, Any

import typer

from freaks_env import OptionError
from freaks_experiments.cli.common import (
    AlgorithmOption,
    GameOptions,
    JobsOption,
    JsonFlag,
    NetworkOption,
    OverwriteFlag,
    RayOption,
    SettingsOption,
    StepsOption,
    given,
    jobs_asked,
    parse_pairs,
    progress_bar,
    settings_asked,
    show,
    user_path,
)


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", parser=user_path, help="The folder for the runs and reports.")],
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="A name from `freaks list`, unless the config gives it.")
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", parser=user_path, help="A training recipe, with or without a sweep table."),
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="Runs of each setting.", show_default="5")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=A,B,...",
            help="Values to try for a training setting, or for options.KEY. If repeated, every combination is tried.",
        ),
    ] = None,
    steps: StepsOption = None,
    games: Annotated[int | None, typer.Option(help="Fresh games on which to score a run.", show_default="2000")] = None,
    option: GameOptions = None,
    setting: SettingsOption = None,
    ray: RayOption = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
    jobs: JobsOption = None,
    network: NetworkOption = None,
    algorithm: AlgorithmOption = None,
) -> None:
    """Train over several seeds and settings, and report the spread between runs.

    Each setting gets the interquartile mean of its runs, with a 95% bootstrap
    interval and a learning curve. A run that fails is reported, and the rest go
    on. After a kill, the same command carries on.

    \b
    Examples:
      freaks sweep creepy_freaks --seeds 5 --out sweeps/plain
      freaks sweep diaper_bird --vary entropy=0.01,0.05 --vary options.num_players=2,4 --out sweeps/entropy
      freaks sweep --config configs/sweep.toml --out sweeps/rates --ray auto
    """
    from freaks_experiments.sweep import load_sweep, run_sweep
    from freaks_experiments.sweep.report import report_items
    from freaks_experiments.sweep.runner import FOLDER

    if game is None and config is None:
        raise OptionError("name a GAME, or give --config FILE")
    varied = {
        key: _values(values) for key, values in parse_pairs([_listed(each) for each in vary or []], "--vary").items()
    }
    flags = given(game=game, seeds=seeds, steps=steps, games=games, network=network, algorithm=algorithm)
    asked = load_sweep(config, **settings_asked(setting, **flags, vary=varied, options=parse_pairs(option)))
    if config and overwrite:
        FOLDER.require_spared(out, [config])
    with progress_bar("Training") as report:
        results = run_sweep(asked, out, ray=ray, overwrite=overwrite, progress=report, jobs=jobs_asked(jobs))
    show(report_items(results), out, as_json)


def _listed(pair: str) -> str:
    """KEY=A,B as KEY=[A,B], so that values in JSON may hold commas of their own."""
    key, equals, values = pair.partition("=")
    return f"{key}=[{values}]" if equals else pair


def _values(values: Any) -> Any:
    """What did not read as a JSON list is words, with commas between."""
    if isinstance(values, str):
        return [parse_pairs([f"value={word}"])["value"] for word in values[1:-1].split(",")]
    return values
