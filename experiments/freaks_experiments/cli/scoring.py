"""What the commands that score an agent share."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freaks_env.core import AnyGame
from freaks_experiments.cli.common import print_document

if TYPE_CHECKING:
    from freaks_experiments.chat_models import ModelUsage

_FEW_GAMES = 500  # their luck takes seconds to remove, and whoever asks for so few has a slow agent

SeedOption = Annotated[int, typer.Option(help="The same seed gives the same games.")]
PuzzlesOption = Annotated[int | None, typer.Option(help="Ask only the first so many.", show_default="all")]
LuckFlag = Annotated[
    bool | None,
    typer.Option(
        "--remove-luck/--keep-luck",
        help="Take each draw's luck out of the score, which then needs several times fewer games.",
        show_default="removed for slow agents",
    ),
]
JudgeOption = Annotated[
    str | None, typer.Option(metavar="AGENT", help="An agent with a value, to judge positions in place of ours.")
]


def luck_asked(
    remove_luck: bool | None, judge: str | None, agents: Sequence[str], games: int, time_limit: float | None
) -> dict[str, Any]:
    """What the flags mean to the Python functions. It goes by names and not by the clock, so that a seed repeats."""
    from freaks_agents import parse_agent
    from freaks_experiments.evaluation.blocks import is_slow

    def repays(agent: str) -> bool:
        name = parse_agent(agent)
        if name.imports_code and games <= _FEW_GAMES:
            return True
        return name.is_slow if time_limit else is_slow(name)  # under a time limit, only a worker imports code first

    if remove_luck is None:
        remove_luck = judge is not None or any(map(repays, agents))
    return {"remove_luck": remove_luck, "judge": judge}


def print_result(kind: str, game: AnyGame, agents: Mapping[str, str | None], seed: int, result: dict[str, Any]) -> None:
    """Prints a result as JSON, after what was played. `agents` are by their roles."""
    from freaks_agents.names import label_of, versioned_agent

    played: dict[str, Any] = {
        "played_by": [versioned_agent(each, game) for each in agents.values() if each is not None],
        "game": game.versioned_name(),
        "options": game.options.model_dump(mode="json"),
        "seed": seed,
    } | ({"positions": len(game.positions)} if game.positions else {})
    print_document(kind, played | {role: each and label_of(each) for role, each in agents.items()} | result)


def model_lines(models: Sequence["ModelUsage"]) -> list[str]:
    """What stands beside a score, of the chat models that played."""
    return [line for each in models for line in each.sentences()]
