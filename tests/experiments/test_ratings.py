import math

import choix
import numpy as np
import pytest

from freaks_experiments.tournament.ratings import ELO_PER_NAT, RatingFit, fit_strengths, most_likely_strengths
from tools.simulation import rating_coverage, seats_of


def random_wins(seats, games):
    rng = np.random.default_rng(1)
    weights = seats * np.exp(rng.normal(size=seats.shape[1]))
    return rng.multinomial(games, weights / weights.sum(axis=1, keepdims=True)).astype(float)


def as_choices(seats, wins):
    """choix's form: each game as its winner and the agent in each other seat."""
    return [
        (winner, np.repeat(range(len(row)), (row - np.eye(len(row))[winner]).astype(int)).tolist())
        for row, won in zip(seats, wins, strict=True)
        for winner, count in enumerate(won)
        for _ in range(int(count))
    ]


def test_two_player_fit_agrees_with_choix():
    seats = seats_of(5, 2)
    wins = random_wins(seats, 100)
    theirs = choix.ilsr_pairwise(5, [(winner, loser) for winner, (loser,) in as_choices(seats, wins)], tol=1e-12)
    assert most_likely_strengths(seats, wins) == pytest.approx(theirs - theirs[0], abs=1e-8)
    assert fit_strengths(seats, wins)[0] == pytest.approx(theirs - theirs[0], abs=0.02)


def test_many_player_fit_agrees_with_choix():
    seats = np.vstack([seats_of(4, 4), [1, 1, 1, 1], [2, 1, 0, 1]])
    wins = random_wins(seats, 50)
    theirs = choix.ilsr_top1(4, as_choices(seats, wins), tol=1e-12)
    assert most_likely_strengths(seats, wins) == pytest.approx(theirs - theirs[0], abs=1e-8)


@pytest.mark.parametrize(("won", "lost"), [(100, 0), (0, 1), (7, 3), (10**9, 0)])
def test_two_agents_get_the_odds_with_half_a_win_more_each(won, lost):
    strengths, _ = fit_strengths(np.ones((1, 2)), np.array([[lost, won]], float))
    assert strengths[1] == pytest.approx(math.log((won + 0.5) / (lost + 0.5)), abs=1e-5)


@pytest.mark.parametrize("players", [2, 6])
def test_ratings_stay_finite_and_in_order_when_every_pairing_is_a_clean_sweep(players):
    seats = seats_of(12, players)
    fit = RatingFit(seats)
    fit.add({row: np.tile(players * np.eye(12)[np.flatnonzero(own)[-1]], (500, 1)) for row, own in enumerate(seats)})
    ratings = np.array(fit.ratings(anchor=0))
    assert np.isfinite(ratings).all()
    assert (np.diff(ratings[:, 0]) > 400).all()
    assert (ratings[1:, 2] - ratings[1:, 1] > 400).all()


def test_repeating_each_seeds_game_does_not_narrow_the_interval():
    winners = np.eye(2)[(np.random.default_rng(0).random(2000) < 0.7).astype(int)]
    once, repeated = RatingFit(np.ones((1, 2))), RatingFit(np.ones((1, 2)))
    once.add({0: winners})
    repeated.add({0: 4 * winners[:700]})
    repeated.add({0: 4 * winners[700:]})
    rating, low, _ = once.ratings(anchor=0)[1]
    assert rating - low == pytest.approx(1.96 * ELO_PER_NAT * math.sqrt((1 / winners.sum(axis=0)).sum()), rel=0.01)
    assert repeated.ratings(anchor=0)[1] == pytest.approx(once.ratings(anchor=0)[1], abs=0.5)


@pytest.mark.parametrize(("points", "players"), [((0, 100, -200), 4), ((0, 300, -900), 2)])
def test_rating_intervals_cover_about_95_percent(points, players):
    assert 0.92 <= rating_coverage(points, players, shared=0.8, trials=200) <= 0.985
