"""freaks tournament"""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from freaks_env import OptionError
from freaks_experiments.cli.common import (
    AGENT_HELP,
    GameOptions,
    JobsOption,
    JsonFlag,
    OnlyOption,
    OverwriteFlag,
    RayOption,
    TimeLimitOption,
    given,
    jobs_asked,
    parse_pairs,
    progress_bar,
    show,
    user_path,
)


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", parser=user_path, help="The folder for the games and reports.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GAME AGENT...",
            help="GAME is a game, several with commas between, or `benchmark`; leave it out with --config. "
            f"Each AGENT is {AGENT_HELP}. NAME=AGENT gives it a name.",
        ),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", parser=user_path, help="A tournament as TOML. AGENTs join it.")
    ] = None,
    games: Annotated[int | None, typer.Option(help="Games for each line-up; 1,000 unless the config says.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="The same seed gives the same games; 0 unless the config says.")
    ] = None,
    line_ups: Annotated[
        str | None,
        typer.Option(
            metavar="all|solo",
            help="Beyond two players: all mixes of agents (the default), or each solo against copies of another.",
        ),
    ] = None,
    anchor: Annotated[
        str | None, typer.Option(metavar="NAME", help="The agent rated 0; by default the heuristic, or else the first.")
    ] = None,
    option: GameOptions = None,
    only: OnlyOption = None,
    ray: RayOption = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
    jobs: JobsOption = None,
    time_limit: TimeLimitOption = None,
    save_baselines: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", parser=user_path, help="Also write a config that rates newcomers against these ratings."
        ),
    ] = None,
) -> None:
    """Rate agents against each other, with 95% intervals.

    Every line-up plays through every seat on the same seeds. DIR gets each
    game's seed and actions, for `freaks replay`, and the results as HTML,
    Markdown, CSV and JSON. After a kill, the same command carries on. An agent
    that raises or plays illegally forfeits that game. One that goes over the
    time limit or crashes forfeits the rest of its contest. The report names both.

    \b
    Examples:
      freaks tournament creepy_freaks random heuristic ppo --out cup
      freaks tournament diaper_bird heuristic mine=./run my_bot:act --option num_players=4 --out cup
      freaks tournament benchmark ./run --only creepy_freaks-2p --out rated
      freaks tournament horrorclix ppo my_bot:Mine --jobs 4 --time-limit 0.5 --out timed
      freaks tournament --config configs/tournament.toml --out cup --ray auto
    """
    from freaks_experiments.files.new_files import require_free
    from freaks_experiments.tournament import load_tournament, run_tournament
    from freaks_experiments.tournament.baselines import write_baselines
    from freaks_experiments.tournament.config import FRESH, tournament_of
    from freaks_experiments.tournament.planning import seed_of
    from freaks_experiments.tournament.report import report_items
    from freaks_experiments.tournament.store import FOLDER, stored_plan

    agents = list(names or [])
    if config is None and not agents:
        raise OptionError("name a GAME and its agents, or `benchmark`, or give --config FILE")
    stored = None if overwrite else stored_plan(out)
    asked = load_tournament(config) if config else tournament_of(agents.pop(0), stored.title if stored else "")
    settings = given(games=games, seed=seed, line_ups=line_ups, anchor=anchor)
    asked = asked.changed(add=agents, only=only or [], options=parse_pairs(option), **settings)
    if config and overwrite:
        FOLDER.require_spared(out, [config])
    if save_baselines:
        if FOLDER.writes(out, save_baselines):
            raise OptionError(f"{save_baselines}: the tournament itself needs that name; save the baselines elsewhere")
        require_free(save_baselines, overwrite, chain([config] if config else [], asked.files()))
    if asked.seed == FRESH:
        asked = asked.changed(seed=seed_of(asked, stored))
        print(f"freaks: the seed is {asked.seed}; --seed {asked.seed} repeats these games", file=sys.stderr)
    workers = jobs_asked(jobs, time_limit)
    with progress_bar("Playing") as report:
        results = run_tournament(
            asked, out, ray=ray, overwrite=overwrite, progress=report, jobs=workers, time_limit=time_limit
        )
    show(report_items(results), out, as_json)
    if save_baselines:
        write_baselines(asked, results, save_baselines, overwrite=overwrite)
