"""Ratings fitted to all results at once.

Each seat wins with a chance in proportion to exp(its agent's strength): Luce's choice model, which for two
seats is Bradley and Terry's. A line-up is a row of `seats`, which counts each agent's seats, and a row of `wins`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Estimate, standard_errors

ELO_PER_NAT = 400 / math.log(10)
_TOLERANCE = 1e-9
_MAX_STEPS = 500


def _chances(seats: Doubles, strengths: Doubles) -> Doubles:
    seated = np.where(seats > 0, strengths, -np.inf)
    weights = seats * np.exp(seated - seated.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _information(chances: Doubles, games: Doubles) -> Doubles:
    expected = games[:, None] * chances
    return np.asarray(np.diag(expected.sum(axis=0)) - expected.T @ chances)


def _inverse_information(chances: Doubles, games: Doubles, held: Sequence[int]) -> Doubles:
    """The covariance of the strengths if all games were independent, and those of the `held` agents known."""
    information = _information(chances, games)
    free = ~np.isin(np.arange(len(information)), held)
    inverse = np.zeros(information.shape)
    inverse[np.ix_(free, free)] = np.linalg.inv(information[np.ix_(free, free)])
    return inverse


def most_likely_strengths(
    seats: Doubles, wins: Doubles, start: Doubles | None = None, held: Sequence[int] = (0,)
) -> Doubles:
    """Maximum likelihood by Newton's method, with the `held` agents kept at their `start`, or at 0.

    The result is finite only if no group of agents never loses.
    """
    strengths, games = np.zeros(seats.shape[1]) if start is None else start, wins.sum(axis=1)
    for _ in range(_MAX_STEPS):
        chances = _chances(seats, strengths)
        step = _inverse_information(chances, games, held) @ (wins.sum(axis=0) - games @ chances)
        reach = np.ptp(step)
        # The curvature changes by at most e to the reach, so a step shortened like this always climbs.
        strengths = strengths + step * (math.log1p(reach) / reach if reach else 0)
        if reach < _TOLERANCE:
            break
    return strengths


def _firth_wins(chances: Doubles, games: Doubles, held: Sequence[int]) -> Doubles:
    """The made-up wins that stand for Jeffreys' prior (Firth, 1993): about half a win for each agent, mostly upsets."""
    inverse = _inverse_information(chances, games, held)
    towards = chances @ inverse
    distances = np.diag(inverse) - 2 * towards + (towards * chances).sum(axis=1, keepdims=True)
    return np.asarray(games[:, None] * chances * distances / 2)


def fit_strengths(
    seats: Doubles, wins: Doubles, start: Doubles | None = None, held: Sequence[int] = (0,)
) -> tuple[Doubles, Doubles]:
    """Strengths that stay finite when an agent wins everything, and the made-up wins that keep them so."""
    strengths, made_up = np.zeros(seats.shape[1]) if start is None else start, np.zeros_like(wins)
    for _ in range(_MAX_STEPS):
        made_up = _firth_wins(_chances(seats, strengths), wins.sum(axis=1), held)
        before, strengths = strengths, most_likely_strengths(seats, wins + made_up, strengths, held)
        if np.ptp(strengths - before) < 100 * _TOLERANCE:
            break
    return strengths, made_up


@dataclass
class _Seeds:
    """Sums over the seeds on which the same line-ups played. Each seed is one vector: every agent's wins on it."""

    count: int
    total: Doubles
    products: Doubles

    def scatter(self) -> Doubles:
        centred = self.products - np.outer(self.total, self.total) / self.count
        return centred * self.count / max(1, self.count - 1)


class RatingFit:
    """Takes results a stretch of seeds at a time, in constant memory."""

    def __init__(self, seats: Doubles) -> None:
        self._seats = seats
        self._wins = np.zeros(seats.shape)
        self._seeds_of_line_up = np.zeros(len(seats), np.int64)
        self._strata: dict[frozenset[int], _Seeds] = {}

    def add(self, wins: Mapping[int, Doubles]) -> None:
        """For each line-up that played on these seeds: each agent's wins there, with a row for each seed."""
        agents, by_seed = self._seats.shape[1], np.sum(list(wins.values()), axis=0)
        for line_up, own in wins.items():
            self._wins[line_up] += own.sum(axis=0)
            self._seeds_of_line_up[line_up] += len(own)
        stratum = self._strata.setdefault(frozenset(wins), _Seeds(0, np.zeros(agents), np.zeros((agents, agents))))
        stratum.count += len(by_seed)
        stratum.total += by_seed.sum(axis=0)
        stratum.products += by_seed.T @ by_seed

    def ratings(self, anchor: int) -> list[Estimate]:
        """Each agent's Elo points above the anchor."""
        return self.ratings_against({anchor: Estimate(0.0, 0.0, 0.0)})

    def ratings_against(self, fixed: Mapping[int, Estimate]) -> list[Estimate]:
        """Each agent's Elo points, on the scale that the `fixed` agents' ratings set. Those come back as they are."""
        found = self._estimate(fixed, np.eye(self._seats.shape[1]))
        return [fixed.get(agent, estimate) for agent, estimate in enumerate(found)]

    def differences(self, fixed: Mapping[int, Estimate], pairs: Sequence[tuple[int, int]]) -> list[Estimate]:
        """The first agent's Elo points above the second's. Errors that two agents share cancel in the interval."""
        each = np.eye(self._seats.shape[1])
        return self._estimate(fixed, np.reshape([each[one] - each[other] for one, other in pairs], (-1, len(each))))

    def _estimate(self, fixed: Mapping[int, Estimate], weights: Doubles) -> list[Estimate]:
        """For each row of `weights`, that weighted sum of the agents' ratings.

        The intervals come from the sandwich estimator, with a seed as one sample. They are widened by the fixed
        ratings' own errors, as if each leant the way that does most harm.
        """
        held, start, margins = list(fixed), *np.zeros((2, self._seats.shape[1]))
        start[held] = [each.value / ELO_PER_NAT for each in fixed.values()]
        margins[held] = [each.ci_high - each.value for each in fixed.values()]
        strengths, made_up = fit_strengths(self._seats, self._wins, start, held)
        chances, games = _chances(self._seats, strengths), (self._wins + made_up).sum(axis=1)
        bread = weights @ _inverse_information(chances, games, held)
        # The made-up wins count as games too. Without them, a clean sweep would look certain.
        surprise = made_up.T @ chances
        filling = np.diag(made_up.sum(axis=0)) - surprise - surprise.T + chances.T * made_up.sum(axis=1) @ chances
        filling += sum(stratum.scatter() for stratum in self._strata.values())
        errors = np.sqrt(np.maximum(0, (bread @ filling * bread).sum(axis=1)))
        own = ELO_PER_NAT * errors * standard_errors(int(self._seeds_of_line_up.min()))
        reaches = np.hypot(own, np.abs(bread @ _information(chances, games)) @ margins).tolist()
        points = (ELO_PER_NAT * weights @ strengths).tolist()
        return [Estimate(at, at - reach, at + reach) for at, reach in zip(points, reaches, strict=True)]
