"""Times contenders in turns, so that a slow spell of the machine falls on all of them alike."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from freaks_env.core import AnyGame
from freaks_experiments.evaluation.matches import ProgressCallback

OURS = "freaks-env"


@dataclass(frozen=True)
class Contender:
    """One thing to time.

    Attributes:
        suite: Whose it is.
        game: What it plays.
        interface: How it is driven.
        observation_size: The numbers in an observation.
        num_actions: The size of the action space.
        advance: Does a little work, and returns the decisions made and the seconds that count.
    """

    suite: str
    game: str
    interface: str
    observation_size: int
    num_actions: int
    advance: Callable[[], tuple[int, float]]

    @classmethod
    def of(cls, suite: str, game: AnyGame, interface: str, advance: Callable[[], tuple[int, float]]) -> Self:
        """One that plays a game of ours."""
        return cls(suite, game.name, interface, game.layout.size, game.num_actions, advance)


def counted(count: int, thing: str) -> str:
    """Such as "1 thread" or "1,024 games"."""
    return f"{count:,} {thing}{'s' * (count > 1)}"


def rate_of(contender: Contender, seconds: float) -> float:
    """Decisions a second, over one turn of at least this long."""
    decisions, spent, end = 0, 0.0, time.perf_counter() + seconds
    while not decisions or time.perf_counter() < end:
        made, took = contender.advance()
        decisions, spent = decisions + made, spent + took
    return decisions / spent


def rate(per_second: float) -> str:
    """A rate to three figures, in thousands or millions if that suits it."""
    size, unit = next((each for each in ((1e6, "M"), (1e3, "k")) if per_second >= 0.9995 * each[0]), (1, ""))
    return f"{per_second / size:.3g}{unit}"


def duration(seconds: float) -> str:
    """A time to three figures, in the unit that suits it."""
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    size, unit = next((each for each in units if seconds >= 0.9995 * each[0]), (1e-9, "ns"))
    return f"{seconds / size:.3g} {unit}"


def race(
    contenders: Sequence[Contender], rounds: int, seconds: float, progress: ProgressCallback, warm_ups: int = 1
) -> list[dict[str, Any]]:
    """A row for each contender, with its median rate. The `warm_ups` come first, to compile, and do not count."""
    rates: list[list[float]] = [[] for _ in contenders]
    for turn in range((rounds + warm_ups) * len(contenders)):
        index = turn % len(contenders)
        rates[index].append(rate_of(contenders[index], seconds))
        progress(turn + 1, (rounds + warm_ups) * len(contenders))
    return [
        {
            **{name: value for name, value in vars(contender).items() if name != "advance"},
            "steps_per_second": statistics.median(measured[warm_ups:]),
            "rounds": measured[warm_ups:],
        }
        for contender, measured in zip(contenders, rates, strict=True)
    ]
