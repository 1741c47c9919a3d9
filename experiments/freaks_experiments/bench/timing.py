"""Times contenders in turns, so that a slow spell of the machine falls on all of them alike."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from freaks_experiments.evaluation.matches import ProgressCallback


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


def rate_of(contender: Contender, seconds: float) -> float:
    """Decisions a second, over one turn of at least this long."""
    decisions, counted, end = 0, 0.0, time.perf_counter() + seconds
    while not decisions or time.perf_counter() < end:
        made, took = contender.advance()
        decisions, counted = decisions + made, counted + took
    return decisions / counted


def race(
    contenders: Sequence[Contender], rounds: int, seconds: float, progress: ProgressCallback
) -> list[dict[str, Any]]:
    """A row for each contender, with its median rate. A first round, which compiles, does not count."""
    rates: list[list[float]] = [[] for _ in contenders]
    for turn in range((rounds + 1) * len(contenders)):
        index = turn % len(contenders)
        rates[index].append(rate_of(contenders[index], seconds))
        progress(turn + 1, (rounds + 1) * len(contenders))
    return [
        {
            **{name: value for name, value in vars(contender).items() if name != "advance"},
            "steps_per_second": statistics.median(measured[1:]),
            "rounds": measured[1:],
        }
        for contender, measured in zip(contenders, rates, strict=True)
    ]
