"""Simulates how often the 95% intervals hold the truth. `python -m tools.simulation` prints the table."""

from collections.abc import Sequence
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np
from scipy import stats

from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Tally, interquartile_mean
from freaks_experiments.reports.tables import ReportTable, as_markdown
from freaks_experiments.tournament.foregone import FOREGONE_ODDS, lopsidedness
from freaks_experiments.tournament.ratings import ELO_PER_NAT, RatingFit


def luck_by_seed(rng: np.random.Generator, shape: tuple[int, ...], shared: float) -> Doubles:
    """Uniform numbers; along the last axis all are one and the same on a `shared` part of the seeds."""
    own = rng.random(shape)
    return np.where(rng.random((shape[0],) + (1,) * (len(shape) - 1)) < shared, own[..., :1], own)


def holds(estimate: Any, truth: float) -> Any:
    return estimate.ci_low <= truth <= estimate.ci_high


def score_coverage(score: float, shared: float, trials: int, seeds: int = 1000, seats: int = 2) -> float:
    rng = np.random.default_rng(0)
    samples = ((luck_by_seed(rng, (seeds, seats), shared) < score).mean(axis=1) for _ in range(trials))
    return float(np.mean([holds(Tally().add(each).estimate(), score) for each in samples]))


def seats_of(agents: int, players: int) -> Doubles:
    pairs = combinations(range(agents), 2) if players == 2 else permutations(range(agents), 2)
    return np.array([np.bincount([one] + [other] * (players - 1), minlength=agents) for one, other in pairs], float)


def simulated_fit(
    rng: np.random.Generator,
    points: Sequence[float],
    players: int,
    seeds: int,
    shared: float,
    baselines: int = 0,
    drops: bool = False,
) -> RatingFit:
    """With `baselines`, the agents after so many are newcomers. `drops` ends foregone duels at 25 or 100 seeds."""
    seats = seats_of(len(points), players)
    seats = seats[(seats[:, baselines:] > 0).sum(axis=1) == 1] if baselines else seats
    weights = seats * np.exp(np.array(points) / ELO_PER_NAT)
    limits = (weights / weights.sum(axis=1, keepdims=True)).cumsum(axis=1)
    luck = luck_by_seed(rng, (seeds, len(seats) * players), shared).reshape(seeds, len(seats), players)
    wins = np.eye(len(points))[(luck[..., None] > limits[:, None, :-1]).sum(axis=-1)].sum(axis=2)
    fit = RatingFit(seats)
    playing = list(range(len(seats)))
    for start, end in pairwise((0, 25, 100, seeds) if drops else (0, seeds)):
        fit.add({line_up: wins[start:end, line_up] for line_up in playing})
        odds = [lopsidedness(each.max() / players, players) for each in wins[:end].mean(axis=0)]
        playing = [line_up for line_up in playing if odds[line_up] <= max(FOREGONE_ODDS, min(odds))]
    return fit


def rating_coverage(points: Sequence[float], players: int, shared: float, trials: int, seeds: int = 200) -> float:
    rng = np.random.default_rng(0)
    fits = (simulated_fit(rng, points, players, seeds, shared).ratings(anchor=0) for _ in range(trials))
    return float(np.mean([holds(*pair) for fit in fits for pair in zip(fit[1:], points[1:], strict=True)]))


def newcomer_coverage(
    baselines: Sequence[float], points: float, players: int, shared: float, trials: int, drops: bool = False
) -> float:
    """Each trial measures the baselines too, so that their errors count."""
    rng, last, seeds, held = np.random.default_rng(0), len(baselines), 200, []
    for _ in range(trials):
        fixed = dict(enumerate(simulated_fit(rng, baselines, players, seeds, shared).ratings(anchor=0)))
        fit = simulated_fit(rng, (*baselines, points), players, seeds, shared, last, drops)
        held.append(holds(fit.ratings_against(fixed)[last], points))
    return float(np.mean(held))


def difference_coverage(baselines: Sequence[float], points: tuple[float, float], shared: float, trials: int) -> float:
    rng, last, seeds, held = np.random.default_rng(0), len(baselines), 200, []
    for _ in range(trials):
        fixed = dict(enumerate(simulated_fit(rng, baselines, 2, seeds, shared).ratings(anchor=0)))
        fit = simulated_fit(rng, (*baselines, *points), 2, seeds, shared, last)
        held.append(holds(fit.differences(fixed, [(last, last + 1)])[0], points[0] - points[1]))
    return float(np.mean(held))


def sweep_coverage(runs: int, shape: tuple[float, float], trials: int) -> float:
    rng, spread = np.random.default_rng(0), stats.beta(*shape)
    truth = spread.ppf(np.linspace(0.25, 0.75, 2001)).mean()
    return float(np.mean([holds(interquartile_mean(rng.beta(*shape, runs)), truth) for _ in range(trials)]))


def table(trials: int = 2000) -> ReportTable:
    cases = {
        f"score {score}, 2,000 games": [score_coverage(score, shared, trials) for shared in (0, 0.8)]
        for score in (0.5, 0.9, 0.99, 0.998, 0.002)
    }
    for points, players in (((0, 100, -200), 2), ((0, 100, -200), 4), ((0, 300, -900), 2)):
        name = f"ratings {points}, {players} players, 200 seeds"
        cases[name] = [rating_coverage(points, players, shared, trials) for shared in (0, 0.8)]
    cases["a newcomer at 50 against baselines (0, 100, -200), 2 players, 200 seeds"] = [
        newcomer_coverage((0, 100, -200), 50, 2, shared, trials) for shared in (0, 0.8)
    ]
    cases["a newcomer at -400 against (0, -300, -700), with `drop_foregone`"] = [
        newcomer_coverage((0, -300, -700), -400, 2, shared, trials, drops=True) for shared in (0, 0.8)
    ]
    cases["the difference between newcomers at 50 and -150, against (0, 100, -200)"] = [
        difference_coverage((0, 100, -200), (50, -150), shared, trials) for shared in (0, 0.8)
    ]
    for runs in (3, 5, 10):
        cases[f"interquartile mean of {runs} skewed runs"] = [sweep_coverage(runs, (18, 2), trials)]
    rows = [[name, *(f"{each:.1%}" for each in found), ""][:3] for name, found in cases.items()]
    return ReportTable(
        f"Coverage in {trials:,} trials:", ("truth", "independent games", "80% of seeds fix the luck"), rows
    )


if __name__ == "__main__":
    print(as_markdown([table()]))
