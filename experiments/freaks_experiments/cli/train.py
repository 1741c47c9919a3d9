"""freaks train"""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from freaks_agents.names import is_chat_model
from freaks_env import OptionError, load_game
from freaks_experiments.cli.common import (
    AGENT_HELP,
    AlgorithmOption,
    GameOptions,
    NetworkOption,
    given,
    given_once,
    parse_pairs,
    progress_bar,
    settings_asked,
    user_path,
)


def command(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="A name from `freaks list`, unless the config gives it.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", parser=user_path, help="The run folder.", show_default="runs/GAME")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="How many decisions to learn from; a higher total extends a run.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run.", show_default="0")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", parser=user_path, help="A TOML recipe; flags override it.")
    ] = None,
    option: GameOptions = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT[=WEIGHT]",
            help="Whom to train against: learner (self-play), self (past selves), exploiter (best responses), "
            f"{AGENT_HELP}. May be repeated.",
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any setting of docs/training.md, such as device=cuda."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the run's last checkpoint.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run that is in the folder.")] = False,
    init: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Start from a trained agent: ppo, or a run's path.")
    ] = None,
    network: NetworkOption = None,
    algorithm: AlgorithmOption = None,
) -> None:
    """Train an agent, evaluating it as it learns and keeping the best and the last.

    \b
    freaks train creepy_freaks --out runs/first
    freaks evaluate creepy_freaks runs/first random
    freaks train diaper_bird --option num_players=4 --opponent learner=3 --opponent heuristic=1
    freaks train creepy_freaks --init ppo --option content=my_pack.toml --out runs/mine
    freaks train diaper_bird --network my_nets:Net --option observation=raw --out runs/own
    freaks train --out runs/first --resume --steps 30000000
    """
    from freaks_env.registry import game_class
    from freaks_experiments import training
    from freaks_experiments.training.folder import FOLDER, read_run_config

    flags = given(game=game, steps=steps, seed=seed, init=init, network=network, algorithm=algorithm)
    overrides = settings_asked(setting, **flags, options=parse_pairs(option), opponents=_mix(opponent))
    if config is None and "game" not in overrides and not (resume and out):
        raise OptionError("name a game, as in: freaks train creepy_freaks")
    if resume and config is None:
        out = out or Path("runs", game_class(str(overrides["game"])).name)
        stored = read_run_config(out)
        overrides = {"game": stored.game} | overrides | {"options": stored.options | overrides.get("options", {})}
    settings = training.load_config(config, **overrides)
    name = game_class(settings.game).name
    out = out or Path("runs", name)
    if config and overwrite:
        FOLDER.require_spared(out, [config])
    try:
        with progress_bar(f"training {name}") as progress:
            training.train(settings, out, resume=resume, overwrite=overwrite, progress=progress)
    except KeyboardInterrupt:
        if FOLDER.has_plan(out):
            typer.echo(f"Interrupted. Go on with: freaks train --out {shlex.quote(str(out))} --resume", err=True)
        raise
    _summarise(out, name, settings.options)


def _mix(opponents: list[str] | None) -> dict[str, Any]:
    def has_weight(given: str) -> bool:
        return given.count("=") > (given.count(",") if is_chat_model(given) else 0)  # a model's settings have one each

    pairs = [each.rpartition("=") if has_weight(each) else (each, "", "1") for each in opponents or []]
    return given_once([(agent.strip(), weight) for agent, _, weight in pairs], "--opponent")


def _summarise(out: Path, game: str, options: dict[str, Any]) -> None:
    from freaks_agents.networks.saved import BEST, read_card
    from freaks_experiments.training.defaults import TRAINING_OPTIONS

    record = read_card(out / BEST).record
    typer.echo(f"Saved in {out}. The best agent is the one after {record['steps']:,} steps. When picked, it scored:")
    for row in record["selection_scores"]:
        typer.echo(f"  {row['score']:.3f} against {row['opponent']} ({row['games']:,} games)")
    words, usual = (
        ["freaks", "evaluate", game, str(out) if len(out.parts) > 1 else f"./{out}", "heuristic"],
        load_game(game).spec(),
    )
    for key, value in options.items():
        if value != usual.get(key) and key not in TRAINING_OPTIONS:
            words += ["--option", f"{key}={value if isinstance(value, str) else json.dumps(value)}"]
    typer.echo(f"Score it on fresh games with: {shlex.join(words)}")
