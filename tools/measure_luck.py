"""Prints figures for the manual: `python -m tools.measure_luck savings`, `errors` or `puzzles`."""

import sys
import tempfile
import time
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr

import freaks_agents
from freaks_agents.players.probes import ProbeAgent
from freaks_env import load_game
from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Estimate, Tally
from freaks_experiments.evaluation.match import Match
from freaks_experiments.evaluation.puzzles import score_puzzles
from freaks_experiments.evaluation.scores import LuckWeights
from freaks_experiments.evaluation.sequential import SequentialTest, looks
from freaks_experiments.reports.tables import ReportTable, as_markdown
from freaks_experiments.tournament import TournamentConfig, run_tournament

SEED = 31415
SEEDS = {"creepy_freaks": 600, "diaper_bird": 1000, "creature_features": 300, "horrorclix": 500}
KIN = ("easy-v0", "medium-v0", "ppo-v0", "ppo-v1")


class Pool(NamedTuple):
    """Real seeds' mean results and luck, which simulations draw from."""

    results: Doubles
    luck: Doubles

    def drawn(self, rng: np.random.Generator, seeds: int) -> "Pool":
        """Its luck is centred, so that the truth is the pool's mean result."""
        rows = rng.integers(len(self.results), size=seeds)
        return Pool(self.results[rows], self.luck[rows] - self.luck.mean(axis=0))

    def estimates(self) -> tuple[Estimate, Estimate]:
        """With the luck and without."""
        plain, weights = Tally().add(self.results), LuckWeights().take(*self)
        return plain.estimate(), Tally().add(self.results - (weights * self.luck).sum(axis=1)).estimate(plain)


def play_pool(game: str, agent: str, opponent: str, seeds: int) -> Pool:
    with Match("evaluate", load_game(game), [agent, opponent], [(0, 1)], SEED, remove_luck=True) as match:
        _, played = next(match.play([range(seeds)], 1, lambda _: None))
    assert played.luck is not None
    return Pool(*(match.own(each)[:, 0].mean(axis=1) for each in (played.expected_shares, played.luck)))


def coverage(pool: Pool, seeds: int, trials: int) -> float:
    rng, truth = np.random.default_rng(0), pool.results.mean()
    found = (pool.drawn(rng, seeds).estimates()[1] for _ in range(trials))
    return float(np.mean([low <= truth <= high for _, low, high in found]))


def saving(pool: Pool, trials: int = 1000) -> list[str]:
    plain, skill = pool.estimates()
    ratio = ((plain.ci_high - plain.ci_low) / (skill.ci_high - skill.ci_low)) ** 2
    scores = [f"{value:.3f} ±{(high - low) / 2:.3f}" for value, low, high in (plain, skill)]
    return [
        f"{2 * len(pool.results):,}",
        *scores,
        f"{ratio:.1f}",
        *(f"{coverage(pool, n, trials):.1%}" for n in (10, 100)),
    ]


def savings() -> ReportTable:
    rows = []
    for game, agent, opponent in [
        *((each, "ppo-v1", "ppo-v0") for each in SEEDS),
        ("diaper_bird", "easy-v0", "heuristic-v0"),
    ]:
        play_pool(game, agent, opponent, 1)
        start = time.process_time()
        pool = play_pool(game, agent, opponent, SEEDS[game])
        cost = 1000 * (time.process_time() - start) / (2 * SEEDS[game])
        rows.append([f"{game}, {agent} against {opponent}", *saving(pool), f"{cost:.0f} ms"])
    header = ("match", "games", "plain", "without luck", "times fewer", "holds, 20 games", "200 games", "a game")
    return ReportTable("Savings:", header, rows)


def compared(
    pool: Pool, difference: float, margin: float, removes_luck: bool, rng: np.random.Generator
) -> SequentialTest:
    """One comparison, on the pool's seeds with the two sides swapped just often enough to give this difference."""
    test, kept = SequentialTest(margin), (1 + difference / (2 * pool.results.mean() - 1)) / 2
    for block in looks(10**6):
        (results, luck), signs = pool.drawn(rng, len(block)), np.where(rng.random(len(block)) < kept, 1, -1)
        sides = signs[:, None] * [1, -1]
        test.add(0.5 + sides * (results[:, None] - 0.5), sides[..., None] * luck[:, None] if removes_luck else None)
        if test.verdict() != "undecided":
            break
    return test


def errors(margin: float = 0.05, trials: int = 300) -> ReportTable:
    pool, rng, rows = play_pool("diaper_bird", "ppo-v1", "ppo-v0", 1000), np.random.default_rng(0), []
    for difference in (0, margin, 4 * margin):
        for removes_luck in (False, True):
            tests = [compared(pool, difference, margin, removes_luck, rng) for _ in range(trials)]
            verdicts = Counter[str](each.verdict() for each in tests)
            held = np.mean([low <= difference <= high for _, low, high in (each.estimate() for each in tests)])
            shares = [
                f"{each:.1%}" for each in (*(verdicts[name] / trials for name in ("better", "level", "worse")), held)
            ]
            games = 2 * np.median([each.plain.count for each in tests])
            rows.append([f"{difference:g}" + ", luck removed" * removes_luck, *shares, f"{games:,.0f}"])
    return ReportTable(
        "Verdicts:", ("true difference", "better", "level", "worse", "interval holds", "median games"), rows
    )


def puzzles(games: int = 100) -> list[ReportTable]:
    tables = []
    for game in SEEDS:
        probe = freaks_agents.make("probe-v0", game)
        assert isinstance(probe, ProbeAgent)
        strangers = ["random", "heuristic-v0", *(f"noisy-v0:{percent}" for percent in (5, 15, 30, 60))]
        strangers += [f"probe-v0:{style}" for style in range(len(probe.styles))]
        names = [*strangers, *KIN]
        config = TournamentConfig.model_validate(
            {"contests": [{"game": game}], "agents": names, "games": games, "seed": SEED, "self_play_games": 0}
        )
        with tempfile.TemporaryDirectory() as folder:
            ratings = {each.agent: each.rating for each in run_tournament(config, folder).contests[0].ratings}
        losses = {name: score_puzzles(game, name).loss for name in names}
        agreement = spearmanr([ratings[name] for name in strangers], [-losses[name] for name in strangers]).statistic
        rows = [
            [name, f"{ratings[name]:+.0f}", f"{100 * losses[name]:.2f}"]
            for name in sorted(names, key=ratings.__getitem__)
        ]
        caption = f"{game}: a rank correlation of {agreement:.2f} over the {len(strangers)} scripts."
        tables.append(ReportTable(caption, ("agent", "rating", "points lost"), rows))
    return tables


if __name__ == "__main__":
    if sys.argv[1:] not in (["savings"], ["errors"], ["puzzles"]):
        sys.exit(__doc__)
    print(as_markdown(puzzles() if sys.argv[1] == "puzzles" else [savings() if sys.argv[1] == "savings" else errors()]))
