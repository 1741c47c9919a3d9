"""95% intervals: for a mean score over seeds, and for the interquartile mean of training runs."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

TAIL = 0.025
_PRECISION = 1e-15
_RESAMPLES = 10_000


class Estimate(NamedTuple):
    """A value, and the two ends of its 95% confidence interval."""

    value: float
    ci_low: float
    ci_high: float


@dataclass
class Tally:
    """The running mean of independent samples of a share. A sample is the mean of all the games on one seed."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, samples: ArrayLike) -> "Tally":
        """Counts more samples, and returns this tally."""
        values = np.asarray(samples, np.float64)
        self.count += values.size
        self.total += float(values.sum())
        self.squares += float((values**2).sum())
        return self

    @property
    def spread(self) -> float:
        """The sum of the samples' squared distances from their mean."""
        return max(0.0, self.squares - self.total**2 / self.count)

    def estimate(self, plain: "Tally | None" = None, tail: float = TAIL) -> Estimate:
        """A mid-p binomial interval, on as many coin flips as would be as noisy as these samples.

        The samples' spread is measured against the most that their mean allows, which is a coin's. One unit is
        added to both, so that a few results that happen to agree never claim certainty.

        Args:
            plain: If these samples have their luck removed, the same ones with it left in. The unit then shrinks as
                the spread did, but never to less than Student's allowance for measuring a spread on so few.
            tail: The chance of missing on each side.
        """
        mean, spread, unit = min(1.0, max(0.0, self.total / self.count)), self.spread, 1.0
        if plain is not None and spread < plain.spread:
            student = (standard_errors(self.count, tail) / NormalDist().inv_cdf(tail)) ** 2
            unit = min(1.0, spread * max(1 / plain.spread, student * self.count / max(1, self.count - 1) - 1))
        flips = self.count * (self.count * mean * (1 - mean) + unit) / max(spread + unit, _PRECISION)
        return Estimate(mean, _lower_limit(mean, flips, tail), 1 - _lower_limit(1 - mean, flips, tail))


def _lower_limit(mean: float, flips: float, tail: float) -> float:
    """The chance at which so many heads or more, with exactly so many counted by half, have probability `tail`."""
    from scipy.optimize import brentq
    from scipy.special import betainc

    heads, tails = mean * flips, (1 - mean) * flips

    def excess(chance: float) -> float:
        more = betainc(heads + 1, tails, chance) if tails > 0 else 0.0
        return float(betainc(heads, tails + 1, chance) + more) / 2 - tail

    return float(brentq(excess, 0, mean, xtol=_PRECISION, maxiter=1000)) if mean > _PRECISION else 0.0


def standard_errors(samples: int, tail: float = TAIL) -> float:
    """How many standard errors a 95% interval reaches each way, when they are measured on this many samples."""
    from scipy.special import stdtrit

    return float(stdtrit(max(1, samples - 1), 1 - tail))


def interquartile_mean(scores: ArrayLike) -> Estimate:
    """SciPy's `trim_mean` of some runs' scores at 0.25, with a bootstrap interval. One run's is 0 to 1.

    A percentile bootstrap is far too narrow for a handful of runs, so this is Student's interval on the
    bootstrap's standard error, with Bessel's correction.
    """
    from scipy.stats import trim_mean

    runs = np.sort(np.asarray(scores, np.float64))
    count, middle = len(runs), float(trim_mean(runs, 0.25))
    resampled = trim_mean(np.random.default_rng(0).choice(runs, (_RESAMPLES, count)), 0.25, axis=1)
    reach = standard_errors(count) * float(resampled.std()) * (count / (count - 1)) ** 0.5 if count > 1 else 1.0
    return Estimate(middle, max(0.0, middle - reach), min(1.0, middle + reach))
