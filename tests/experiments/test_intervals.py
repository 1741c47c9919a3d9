import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from freaks_experiments.evaluation.intervals import Tally, interquartile_mean
from tools.simulation import score_coverage, sweep_coverage

shares = st.lists(st.floats(0, 1), min_size=2, max_size=40)


@pytest.mark.parametrize("shared", [0, 0.8])
@pytest.mark.parametrize("score", [0.005, 0.5, 0.9, 0.995])
def test_score_intervals_cover_about_95_percent(score, shared):
    assert 0.92 <= score_coverage(score, shared, trials=400) <= 0.985


def test_a_clean_sweep_follows_the_rule_of_three():
    assert Tally().add(np.ones(1000)).estimate() == pytest.approx((1, 0.997, 1), abs=1e-5)
    assert Tally().add(np.zeros(1000)).estimate() == pytest.approx((0, 0, 0.003), abs=1e-5)


def test_coin_flips_get_the_mid_p_binomial_interval():
    _, low, high = Tally().add([1] * 7 + [0] * 33).estimate()
    assert stats.binom.sf(7, 40, low) + stats.binom.pmf(7, 40, low) / 2 == pytest.approx(0.025)
    assert stats.binom.cdf(6, 40, high) + stats.binom.pmf(7, 40, high) / 2 == pytest.approx(0.025)


def test_shares_that_vary_little_get_a_narrow_interval():
    samples = np.random.default_rng(0).normal(0.6, 0.1, 2000)
    expected = stats.t.interval(0.95, 1999, samples.mean(), stats.sem(samples))
    assert Tally().add(samples).estimate()[1:] == pytest.approx(expected, abs=2e-4)


@given(shares)
def test_an_interval_holds_its_mean_and_never_claims_certainty(samples):
    mean, low, high = Tally().add(samples[:1]).add(samples[1:]).estimate()
    assert mean == pytest.approx(np.mean(samples))
    assert 0 <= low <= mean <= high <= 1
    assert high > low


@given(shares)
def test_the_interquartile_mean_is_the_usual_trimmed_mean(scores):
    assert interquartile_mean(scores).value == pytest.approx(stats.trim_mean(scores, 0.25))


def test_sweep_intervals_cover_about_95_percent_with_five_runs():
    assert 0.91 <= sweep_coverage(5, (18, 2), trials=300) <= 0.985
