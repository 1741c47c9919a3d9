"""The flags that take luck out of a score."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

_FEW_GAMES = 500  # their luck takes seconds to remove, and whoever asks for so few has a slow agent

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
