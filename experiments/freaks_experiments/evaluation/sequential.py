"""Which of two agents is stronger: a test that stops as soon as it knows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from freaks_agents.factory import AgentSpec
from freaks_env import OptionError, load_game
from freaks_env.checks import whole_number
from freaks_env.core import AnyGame, Doubles
from freaks_experiments.chat_models import ModelUsage
from freaks_experiments.evaluation.blocks import ProgressMeter
from freaks_experiments.evaluation.intervals import TAIL, Estimate, Tally
from freaks_experiments.evaluation.match import Match
from freaks_experiments.evaluation.matches import ProgressCallback
from freaks_experiments.evaluation.scores import LuckWeights
from freaks_experiments.workers import Jobs

Verdict = Literal["better", "worse", "level", "undecided"]

_MAX_GAMES = 10_000_000
_SEEDS_A_LOOK, _ASYNC_SEEDS_A_LOOK = 6, 32  # at the least; the second keeps many calls in flight
_GROWTH = 8  # a look adds one part in so many to the seeds before it
_MIXTURE_SEEDS = 10  # the intervals are tightest, for their number of seeds, at about ten times this


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`.

    Attributes:
        difference: The first agent's score less the second's. Stopping at a clear lead makes it lean large.
        ci_low: The lower end of its 95% interval, which holds wherever the test stops.
        ci_high: The upper end.
        games: How many were played.
        verdict: Of the first agent: "better", "worse" or "level"; or "undecided" if the games ran out.
        margin: As given.
        scores: The two agents' scores.
        plain_difference: If luck was removed, the difference with it left in. Otherwise None.
        models: Each chat model's settings, and the counts of its failures and tokens.
    """

    difference: float
    ci_low: float
    ci_high: float
    games: int
    verdict: Verdict
    margin: float
    scores: tuple[float, float]
    plain_difference: float | None
    models: tuple[ModelUsage, ...]


class SequentialTest:
    """A confidence sequence for a difference of two scores: with 95%, all its intervals hold the truth at once.

    Each is a score's usual interval, widened to the boundary of Robbins's normal mixture.

    Attributes:
        plain: The differences with their luck left in, on a scale from 0 to 1.
        totals: Of each agent's results, with any luck removed.
    """

    def __init__(self, margin: float) -> None:
        self._margin, self._weights, self._skill = margin, LuckWeights(), Tally()
        self.plain, self.totals = Tally(), np.zeros(2)

    def add(self, results: Doubles, luck: Doubles | None = None) -> None:
        """Counts some seeds. Each has a row with the two agents' mean results, and perhaps one with their luck."""
        self.plain.add((1 + (differences := results[:, 0] - results[:, 1])) / 2)
        if luck is not None:
            results = results - np.einsum("nak,nk->na", luck, self._weights.take(differences, luck[:, 0] - luck[:, 1]))
        self._skill.add((1 + results[:, 0] - results[:, 1]) / 2)
        self.totals += results.sum(axis=0)

    def estimate(self) -> Estimate:
        """The difference so far."""
        growth = 1 + self.plain.count / _MIXTURE_SEEDS
        errors = math.sqrt(growth / (growth - 1) * math.log(growth / (2 * TAIL) ** 2))
        return Estimate(*(2 * each - 1 for each in self._skill.estimate(self.plain, NormalDist().cdf(-errors))))

    def verdict(self) -> Verdict:
        """What is known so far."""
        _, low, high = self.estimate()
        if low > 0 or high < 0:
            return "better" if low > 0 else "worse"
        return "level" if -self._margin < low and high < self._margin else "undecided"


def looks(seeds: int, least: int = _SEEDS_A_LOOK, most: int = _MAX_GAMES) -> Iterator[range]:
    """The blocks of seeds after which the test is asked for its verdict."""
    done = 0
    while done < seeds:
        yield range(done, done := min(seeds, done + min(most, max(least, done // _GROWTH))))


def compare(
    game: str | AnyGame,
    first: AgentSpec,
    second: AgentSpec,
    *,
    against: AgentSpec | None = None,
    margin: float = 0.02,
    games: int = 1_000_000,
    seed: int = 0,
    remove_luck: bool = False,
    judge: AgentSpec | None = None,
    progress: ProgressCallback | None = None,
    jobs: Jobs = 0,
    time_limit: float | None = None,
) -> Comparison:
    """Plays until one agent is known to be the stronger, or the two are known to be level.

    >>> compare("diaper_bird", "ppo", "heuristic").verdict
    'better'

    The arguments that are not listed are those of `evaluate`.

    Args:
        first: An agent. Its score is against copies of the second.
        second: Another. Its score is against copies of the first, so with two players the scores add up to 1.
        against: An opponent for both in place of each other, on the same seeds.
        margin: Scores that are known to differ by less are level.
        games: The most to play, rounded up to whole seeds.
    """
    loaded, agents = load_game(game), [first, second, *([] if against is None else [against])]
    if isinstance(margin, bool) or not isinstance(margin, int | float) or not 0 < margin <= 1:
        raise OptionError(f"the margin is a difference of scores, above 0 and at most 1; got {margin!r:.60}")
    games, is_duel = whole_number("games", games, 1, _MAX_GAMES), against is None and loaded.num_players == 2
    pairings = [(0, 2), (1, 2)] if against is not None else [(0, 1)] if is_duel else [(0, 1), (1, 0)]
    test = SequentialTest(margin)
    with Match("compare", loaded, agents, pairings, seed, remove_luck, judge, jobs, time_limit) as match:
        least = _ASYNC_SEEDS_A_LOOK if match.is_async else _SEEDS_A_LOOK
        blocks = list(looks(-(-games // match.games_per_seed), least, match.seeds_per_block))
        match.tell_cost(math.ceil(min(blocks[-1].stop, 1 / margin / margin)))  # about what a tie takes
        meter = ProgressMeter(progress, blocks[-1].stop * match.games_per_seed)
        for _, played in match.play(blocks, len(blocks), meter.show):
            results = match.own(played.expected_shares).mean(axis=2)
            luck = None if played.luck is None else match.own(played.luck).mean(axis=2)
            if is_duel:
                results, luck = np.hstack([results, 1 - results]), None if luck is None else np.hstack([luck, -luck])
            test.add(results, luck)
            meter.advance(len(played.shares))
            if test.verdict() != "undecided":
                break
    seeds = test.plain.count
    one, other = (test.totals / seeds).clip(0, 1).tolist()
    plain = 2 * test.plain.total / seeds - 1 if remove_luck else None
    return Comparison(
        *test.estimate(), seeds * match.games_per_seed, test.verdict(), margin, (one, other), plain, match.usage()
    )
