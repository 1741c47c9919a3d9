"""Finds agents that beat each other in a circle, which no single rating can describe."""

from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

from freaks_experiments.tournament.results import Pairing, Rating


def find_cycles(ratings: Sequence[Rating], pairings: Iterable[Pairing], even: float) -> list[list[str]]:
    """The shortest cycle through each agent that is in one, each starting from its best-rated agent.

    One agent beats another if an interval of their games lies wholly on its side of an `even` share, and none lies on
    the other's. Baselines do not meet, so one beats another if the intervals of their ratings lie apart.
    """
    from scipy.sparse.csgraph import shortest_path

    index = {each.agent: at for at, each in enumerate(ratings)}
    is_ahead = np.zeros((len(index), len(index)), np.bool_)
    for pairing in pairings:
        one, other = index[pairing.agent], index[pairing.opponent]
        is_ahead[one, other] |= pairing.ci_low > even
        is_ahead[other, one] |= pairing.ci_high < even
    for higher, lower in permutations([each for each in ratings if each.is_baseline], 2):
        is_ahead[index[higher.agent], index[lower.agent]] = higher.ci_low > lower.ci_high
    beats = np.ascontiguousarray(is_ahead & ~is_ahead.T)
    steps, before = shortest_path(beats.astype(np.float64), return_predecessors=True)
    cycles: list[list[int]] = []
    for start in range(len(index)):
        lengths = np.where(beats[:, start], steps[start], np.inf)
        if np.isfinite(lengths.min()) and not any(start in cycle for cycle in cycles):
            cycle = [int(lengths.argmin())]
            while cycle[0] != start:
                cycle.insert(0, int(before[start, cycle[0]]))
            cycles.append(np.roll(cycle, -int(np.argmin(cycle))).tolist())
    return [[ratings[at].agent for at in cycle] for cycle in cycles]
