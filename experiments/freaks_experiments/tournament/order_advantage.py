"""What each place in the order of play is worth between equals, from games between any agents.

The more lopsided a line-up, the less its order shows in its results. So the places' gains over an even share are
summed over all games, and divided by how open those games were: 1 between equals, and 0 for a clean sweep.
"""

from collections.abc import Mapping

import numpy as np

from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Estimate, standard_errors

_LEAST_SPREAD = 0.25  # one coin's, so that a few results that happen to agree never claim certainty


class OrderTally:
    """Takes results a run of seeds at a time. `seats` counts each agent's seats in each line-up."""

    def __init__(self, seats: Doubles, num_players: int) -> None:
        self._seats, self._even = seats, 1 / num_players
        self._wins, self._seeds_of_line_up = np.zeros(seats.shape), np.zeros(len(seats))
        self._gains, self._spread, self._seeds = np.zeros(num_players), np.zeros(num_players), 0

    def add(self, wins: Mapping[int, Doubles], by_order: Doubles) -> None:
        """Takes `wins` as `RatingFit.add` does, and for each seed each place's mean share, summed over line-ups."""
        for line_up, own in wins.items():
            self._wins[line_up] += own.sum(axis=0)
            self._seeds_of_line_up[line_up] += len(own)
        self._gains += (by_order - len(wins) * self._even).sum(axis=0)
        self._spread += by_order.var(axis=0) * len(by_order) ** 2 / max(1, len(by_order) - 1)
        self._seeds += len(by_order)

    def estimates(self) -> list[Estimate]:
        """Each place's share of the win, the first player's first."""
        shares = self._wins / self._wins.sum(axis=1, keepdims=True)
        openness = (1 - (shares**2 / self._seats.clip(1)).sum(axis=1)) / (1 - self._even)
        weight = max(1e-9, float(openness @ self._seeds_of_line_up))
        scores = self._even + self._gains.round(9) / weight
        reaches = standard_errors(self._seeds) * np.sqrt(self._spread + _LEAST_SPREAD) / weight
        return [Estimate(*each) for each in np.clip([scores, scores - reaches, scores + reaches], 0, 1).T.tolist()]
