"""freaks compare"""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from freaks_env import load_game
from freaks_experiments.cli.common import (
    AGENT_HELP,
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
from freaks_experiments.reports.tables import print_report


def command(
    game: GameArgument,
    first: Annotated[str, typer.Argument(metavar="A", help=f"An agent: {AGENT_HELP}.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another, named likewise.")],
    against: Annotated[
        str | None,
        typer.Option(metavar="C", help="An opponent for both, on the same seeds.", show_default="each other"),
    ] = None,
    margin: Annotated[float, typer.Option(help="Scores that are known to differ by less are level.")] = 0.02,
    games: Annotated[int, typer.Option(help="The most games to play.")] = 1_000_000,
    seed: SeedOption = 0,
    option: GameOptions = None,
    remove_luck: LuckFlag = None,
    judge: JudgeOption = None,
    as_json: JsonFlag = False,
    jobs: JobsOption = None,
    time_limit: TimeLimitOption = None,
) -> None:
    """Find which of two agents is stronger, in as few games as that takes.

    It stops as soon as A is known to be better or worse than B, or level with it.
    The difference is A's score less B's, and its 95% interval allows for stopping
    early.

    \b
    Examples:
      freaks compare diaper_bird ppo heuristic
      freaks compare creepy_freaks ./new ./old --against heuristic --margin 0.05
    """
    from freaks_agents.names import label_of
    from freaks_experiments.evaluation import compare

    loaded, agents = load_game(game, **parse_pairs(option)), [first, second, *([] if against is None else [against])]
    how: dict[str, Any] = {"jobs": jobs_asked(jobs, time_limit), "time_limit": time_limit, "games": games, "seed": seed}
    how |= luck_asked(remove_luck, judge, agents, games, time_limit)
    with progress_bar("Playing") as report:
        result = compare(
            loaded, first, second, against=against, margin=margin, progress=lambda done, _: report(done, None), **how
        )
    if as_json:
        print_result("comparison", loaded, {"first": first, "second": second, "against": against}, seed, asdict(result))
        return
    one, other = label_of(first), label_of(second)
    verdict = {
        "better": f"{one} is better than {other}",
        "worse": f"{one} is worse than {other}",
        "level": f"{one} and {other} are level, within {margin:g}",
        "undecided": f"{one} and {other} cannot be told apart in so few games",
    }[result.verdict]
    verdict += f", against {label_of(against)}," if against else ""
    plain = result.plain_difference
    print_report(
        [
            f"{verdict} in {loaded.versioned_name()}, {loaded.num_players} players",
            f"  difference  {result.difference:+.3f}  (95% interval {result.ci_low:+.3f} to {result.ci_high:+.3f})"
            + ", with the luck removed" * (plain is not None),
            *([] if plain is None else [f"  plain       {plain:+.3f}"]),
            *model_lines(result.models),
            "  scores      {:.3f} and {:.3f}".format(*result.scores),
            f"  games       {result.games:,}",
        ]
    )
