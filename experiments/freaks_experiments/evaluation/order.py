"""The order of play. Most games draw who begins, so a seat's number says nothing of it."""

import numpy as np

from freaks_env import load_game, make_batch
from freaks_env.core import AnyGame, Doubles, Longs


def first_seats(game: AnyGame, seeds: Longs) -> Longs:
    """The seat that takes the first turn in the game of each seed."""
    batch = make_batch(load_game(game, observation="none"), len(seeds), seed=0, auto_reset=False, copy=False)
    batch.reset(game_seeds=seeds)
    turns_without_a_choice = 0 if game.positions else batch.states["turns"]
    return np.asarray((batch.states["turn_player"] - turns_without_a_choice) % game.num_players, np.int64)


def by_order(shares: Doubles, firsts: Longs) -> Doubles:
    """Rows of shares by seat, turned so that each begins with the seat that played first."""
    seats = shares.shape[1]
    return np.take_along_axis(shares, (firsts[:, None] + np.arange(seats)) % seats, axis=1)
