"""Sums of a match's results as they come in, with the luck taken out if it was measured."""

import numpy as np

from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Tally

_PRIOR = np.array([1.0, 0.0])  # the judge is right
_PRIOR_SEEDS = 8  # and that belief is worth so many seeds


class LuckWeights:
    """How much of each kind of luck to take from a seed's result: a ridge regression on the seeds before it.

    A seed has no say in its own weights, so they bias nothing. They fall to zero where the judge is of no use.
    """

    def __init__(self) -> None:
        self._moments = np.zeros((4, 4))  # sums of products of: 1, the result, and the two kinds of luck

    def take(self, results: Doubles, luck: Doubles) -> Doubles:
        """The weights for some more seeds, from each one's mean result and luck. They have the shape of `luck`."""
        rows = np.column_stack([np.ones(len(results)), results, luck])
        sums = np.cumsum([self._moments, *(rows[:, :, None] * rows[:, None, :])], axis=0)
        self._moments, earlier = sums[-1], sums[:-1]
        seeds = earlier[:, :1, :1].clip(1)
        centred = earlier - earlier[:, :, :1] * earlier[:, :1, :] / seeds
        ridge = np.eye(2) * (_PRIOR_SEEDS * earlier[:, 2:, 2:] / seeds + 1e-12)
        target = centred[:, 2:, 1] + ridge @ _PRIOR
        return np.asarray(np.linalg.solve(centred[:, 2:, 2:] + ridge, target[..., None])[..., 0], np.float64)


class Scores:
    """The tallies of one agent's shares: over all, by seat and by order of play."""

    def __init__(self, seats: int) -> None:
        self.overall, self.by_seat, self.by_order = Tally(), np.zeros(seats), [Tally() for _ in range(seats)]

    def add(self, by_seat: Doubles, by_order: Doubles) -> None:
        """Counts some seeds. Each has a row, with the agent's share in each seat, and the same in order of play."""
        self.overall.add(by_seat.mean(axis=1))
        self.by_seat += by_seat.sum(axis=0)
        for tally, shares in zip(self.by_order, by_order.T, strict=True):
            tally.add(shares)
