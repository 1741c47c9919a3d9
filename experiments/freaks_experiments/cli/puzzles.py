"""freaks puzzles"""

from dataclasses import asdict
from typing import Annotated

import typer

from freaks_env import load_game
from freaks_experiments.cli.common import (
    AgentArgument,
    GameArgument,
    GameOptions,
    JsonFlag,
    TimeLimitOption,
    parse_pairs,
)
from freaks_experiments.cli.scoring import PuzzlesOption, model_lines, print_result
from freaks_experiments.reports.tables import print_report


def command(
    game: GameArgument,
    agent: AgentArgument,
    puzzles: PuzzlesOption = None,
    seed: Annotated[int, typer.Option(help="For the agent's own random choices.")] = 0,
    option: GameOptions = None,
    as_json: JsonFlag = False,
    time_limit: TimeLimitOption = None,
) -> None:
    """Score an agent on a few hundred fixed positions, with no games played.

    Its loss is how much of the win its action gives up beside the best, on
    average. Less is better. The puzzles are for two players and default rules.

    \b
    Examples:
      freaks puzzles diaper_bird heuristic
      freaks puzzles creepy_freaks my_bots:Careful --puzzles 100 --json
    """
    from freaks_agents.names import label_of
    from freaks_experiments.evaluation.puzzles import score_puzzles

    loaded = load_game(game, **parse_pairs(option))
    result = score_puzzles(loaded, agent, puzzles, seed, time_limit=time_limit)
    if as_json:
        print_result("puzzle-score", loaded, {"agent": agent}, seed, asdict(result))
        return
    print_report(
        [
            f"{label_of(agent)} on {result.decisions} of {result.version} for {loaded.versioned_name()}",
            f"  loss     {result.loss:.4f}  (95% interval {result.ci_low:.4f} to {result.ci_high:.4f})",
            *model_lines(result.models),
            f"  random   {result.random_loss:.4f}",
            f"  solved   {result.solved:.0%}",
            "  by kind  " + ", ".join(f"{kind} {loss:.4f}" for kind, loss in result.by_kind.items()),
        ]
    )
