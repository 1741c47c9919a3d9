"""freaks exam"""

from pathlib import Path
from typing import Annotated

import typer

from freaks_env import list_games, load_game
from freaks_experiments.cli.common import (
    AgentArgument,
    JsonFlag,
    OverwriteFlag,
    TimeLimitOption,
    given,
    progress_bar,
    show,
    user_path,
)
from freaks_experiments.cli.scoring import PuzzlesOption, SeedOption


def command(
    game: Annotated[str, typer.Argument(metavar="GAME", help="A game, several with commas between, or `all`.")],
    agent: AgentArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", parser=user_path, help="The folder for the reports and any log.")],
    puzzles: PuzzlesOption = None,
    games: Annotated[int, typer.Option(help="In each game's match.")] = 64,
    opponent: Annotated[str, typer.Option(metavar="AGENT", help="In the match.")] = "easy",
    seed: SeedOption = 0,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
    time_limit: TimeLimitOption = None,
) -> None:
    """Benchmark a slow agent, such as a language model, in few decisions.

    It takes each game's puzzles, and plays a short match from which the luck
    is removed. After a stop or a kill the same command carries on, and a chat
    model is never paid twice for an answer.

    \b
    Examples:
      freaks exam diaper_bird chat-model:my-model --out exam
      freaks exam all chat-model:my-model,hints=false,max_calls=20000 --out exam
    """
    from freaks_experiments.evaluation.exam import report_items, run_exam
    from freaks_experiments.evaluation.puzzles import set_path

    names = [each.strip() for each in game.split(",")]
    if game.strip().lower() == "all":
        names = [each for each in list_games() if set_path(load_game(each)).is_file()]
    asked = given(puzzles=puzzles, games=games, opponent=opponent, seed=seed, time_limit=time_limit)
    with progress_bar("Playing") as report:
        exam = run_exam(names, agent, out, overwrite=overwrite, progress=report, **asked)
    show(report_items(exam), out, as_json)
