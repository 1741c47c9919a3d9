"""Chi-square tests for the odds of a game's draws, deals and shuffles. Callers seed their draws, so none is flaky.

An outcome is anything hashable, or a row of an array. To test that two draws are independent, pass them as pairs.
"""

from collections import Counter

import numpy as np
from scipy import stats

_UNLIKELY = 1e-4
_LEAST_EXPECTED = 5  # of each outcome, for the chi-square distribution to hold


def assert_odds(drawn, weights):
    """The `drawn` outcomes come in proportion to `weights`, a mapping from every possible outcome to its weight."""
    if isinstance(drawn, np.ndarray):
        drawn = drawn.tolist() if drawn.ndim == 1 else map(tuple, drawn.tolist())
    counts, weights = Counter(drawn), {outcome: weight for outcome, weight in weights.items() if weight}
    assert counts.keys() <= weights.keys(), f"drew the impossible: {list(counts.keys() - weights.keys())[:5]}"
    expected = np.array(list(weights.values())) * counts.total() / sum(weights.values())
    assert expected.min() >= _LEAST_EXPECTED, f"{counts.total()} draws are too few for these odds"
    observed = np.array([counts[outcome] for outcome in weights])
    worst = np.argmax((observed - expected) ** 2 / expected)
    assert stats.chisquare(observed, expected).pvalue > _UNLIKELY, (
        f"the odds are off: {list(weights)[worst]!r} came {observed[worst]} times, not about {expected[worst]:.0f}"
    )


def assert_even(drawn, outcomes):
    """Each of `outcomes` is as likely as the others, and nothing else is drawn. A repeated outcome counts again."""
    assert_odds(drawn, Counter(outcomes))


def assert_shuffled(piles, cards):
    """Each row of `piles` orders these distinct cards, with any card as likely at any place, or after any other."""
    piles, cards = np.asarray(piles), sorted(cards)
    assert (np.sort(piles) == cards).all(), "a pile does not hold these cards"
    # One place from each pile, in turn, keeps the draws independent.
    rows = np.arange(len(piles))
    places = rows % len(cards)
    here, following = piles[rows, places], piles[rows, (places + 1) % len(cards)]
    assert_even(np.stack([places, here], 1), [(place, card) for place in range(len(cards)) for card in cards])
    assert_even(np.stack([here, following], 1), [(card, other) for card in cards for other in cards if other != card])
