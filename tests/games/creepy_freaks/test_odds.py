"""The odds of every draw: teams, random placing, and the die."""

from itertools import permutations, product

import numpy as np
import pytest

from freaks_env import load_game, make_batch
from freaks_env.games.creepy_freaks.state import Phase
from tests.games.creepy_freaks.positions import GAME
from tests.games.odds import assert_even

GAMES = 6000
FIGURES = load_game(GAME).pack.figures
LEADERS = [kind for kind, figure in enumerate(FIGURES) if figure.is_leader]
MONSTERS = [kind for kind, figure in enumerate(FIGURES) if not figure.is_leader]


def opened(**options):
    batch = make_batch(GAME, GAMES, seed=0, **options)
    batch.reset()
    return batch


@pytest.mark.parametrize(("teams", "drawn"), [("mirror", 1), ("random", 4)])
def test_a_drawn_team_is_any_leader_and_then_any_monsters_with_repeats(teams, drawn):
    kinds = opened(teams=teams, num_players=4).states["kind"][:, :16].reshape(GAMES, 4, 4)
    for team in kinds[:, :drawn].transpose(1, 0, 2):
        assert_even(team[:, :2], product(LEADERS, MONSTERS))
        assert_even(team[:, 2:], product(MONSTERS, MONSTERS))


def test_random_teams_are_drawn_independently():
    kinds = opened(teams="random").states["kind"]
    assert_even(kinds[:, [0, 4]], product(LEADERS, LEADERS))
    assert_even(kinds[:, [1, 5]], product(MONSTERS, MONSTERS))


def test_random_placing_puts_any_figures_on_any_squares_of_the_back_row():
    squares = opened(placement="random").states["square"]
    for first, back_row in ((0, range(8)), (2, range(8)), (4, range(56, 64)), (6, range(56, 64))):
        assert_even(squares[:, first : first + 2], permutations(back_row, 2))


def test_random_placing_leaves_any_figures_for_the_second_row():
    squares = opened(placement="random", num_players=4, team_size=6).states["square"]
    for first in (0, 2, 4):
        assert_even(squares[:, first : first + 2], permutations((2, 3, 4, 5, 11, 12), 2))


def test_each_turns_die_is_fair_whatever_came_before():
    batch = opened(placement="random")
    first = batch.states["die"].copy()
    while len(rows := np.flatnonzero(batch.states["turns"] == 0)):
        batch.step(batch.random_actions()[rows], rows)
    assert (batch.states["phase"] == Phase.PICK_TO_MOVE).all()
    assert_even(np.stack([first, batch.states["die"]], 1), product(range(1, 7), repeat=2))
