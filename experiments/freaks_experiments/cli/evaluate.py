"""freaks evaluate"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freaks_env import load_game
from freaks_experiments.cli.common import (
    AgentArgument,
    GameArgument,
    GameOptions,
    JobsOption,
    JsonFlag,
    TimeLimitOption,
    jobs_asked,
    parse_pairs,
    progress_bar,
)
from freaks_experiments.cli.scoring import JudgeOption, LuckFlag, SeedOption, luck_asked, model_lines, print_result
from freaks_experiments.reports.tables import print_report, with_interval

if TYPE_CHECKING:
    from freaks_experiments.evaluation import Evaluation


def command(
    game: GameArgument,
    agent: AgentArgument,
    opponent: Annotated[str, typer.Argument(metavar="OPPONENT", help="The agent in every other seat, named likewise.")],
    games: Annotated[int, typer.Option(help="How many games; rounded up to a multiple of the player count.")] = 2000,
    seed: SeedOption = 0,
    option: GameOptions = None,
    remove_luck: LuckFlag = None,
    judge: JudgeOption = None,
    as_json: JsonFlag = False,
    jobs: JobsOption = None,
    time_limit: TimeLimitOption = None,
) -> None:
    """Score one agent against another, with a 95% interval.

    AGENT plays every seat in turn on the same seeds. Its score is its mean
    share of the win, so an even match scores 0.5 with two players and 0.25 with
    four. An agent that raises, plays illegally or goes over the time limit ends
    the evaluation with an error.

    \b
    Examples:
      freaks evaluate creepy_freaks heuristic random
      freaks evaluate creepy_freaks ./run heuristic --option num_players=4
      freaks evaluate diaper_bird my_bot:act ppo --games 10000 --json
    """
    from freaks_agents.names import label_of
    from freaks_experiments.evaluation import evaluate

    loaded = load_game(game, **parse_pairs(option))
    where: dict[str, Any] = {"jobs": jobs_asked(jobs, time_limit), "time_limit": time_limit}
    where |= luck_asked(remove_luck, judge, [agent, opponent], games, time_limit)
    with progress_bar("Playing") as report:
        result = evaluate(loaded, agent, opponent, games=games, seed=seed, progress=report, **where)
    if as_json:
        print_result("evaluation", loaded, {"agent": agent, "opponent": opponent}, seed, _as_data(result))
        return
    plain, names = result.plain, f"{label_of(agent)} against {label_of(opponent)}"
    print_report(
        [
            f"{names} in {loaded.versioned_name()}, {loaded.num_players} players",
            f"  score    {_in_words(result)}" + ", with the luck removed" * bool(plain),
            *([f"  plain    {_in_words(plain)}"] if plain else []),
            *model_lines(result.models),
            f"  even     {result.even_score:.3f}",
            "  by seat  " + "  ".join(f"{score:.3f}" for score in result.seat_scores),
            "  by order " + "  ".join(with_interval(*each) for each in result.order_scores),
            f"  games    {result.games:,}, of which {result.truncated_games:,} were cut off and judged",
            f"  length   {result.mean_turns:.1f} turns on average",
        ]
    )


def _as_data(result: "Evaluation") -> dict[str, Any]:
    orders = [dict(zip(("score", "ci_low", "ci_high"), each, strict=True)) for each in result.order_scores]
    return asdict(result) | {"order_scores": orders, "plain": result.plain and _as_data(result.plain)}


def _in_words(result: "Evaluation") -> str:
    return f"{result.score:.3f}  (95% interval {result.ci_low:.3f} to {result.ci_high:.3f})"
