"""A mix of tables to train on: one game under several sets of options."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from freaks_env import OptionError, load_game
from freaks_env.checks import whole_number
from freaks_env.core import AnyGame

WEIGHT = "weight"
_FIXED = ("observation", "reward_mode", "positions")


def load_table(game: AnyGame, table: Mapping[str, Any]) -> AnyGame:
    """The game with a table's options in place of its own."""
    for key in table.keys() & _FIXED:
        raise OptionError(f"{key} is the same at every table: set it among the game's options")
    return load_game(game, **{key: value for key, value in table.items() if key != WEIGHT})


def require_one_shape(game: AnyGame, table: AnyGame) -> None:
    """Raises `OptionError` unless a network that reads this game's observation as it is can play at the table too."""
    ours, theirs = ((each.num_players, each.action_names, each.layout.outline()) for each in (game, table))
    if ours != theirs:
        raise OptionError(
            f"the table {table} has other players, actions or observations than {game}; "
            'a mix of shapes needs network = "shared"'
        )


def split_games(
    game: AnyGame, tables: Sequence[Mapping[str, Any]], num_envs: int, per_batch: int | None = None
) -> list[tuple[AnyGame, int]]:
    """Each batch's game, and how many of `num_envs` games it has.

    A table gets one, and of the rest a part by its weight. With `per_batch`, they go into as many even batches as can
    have that many.
    """
    weights = [table.get(WEIGHT, 1) for table in tables]
    if not all(isinstance(each, Real) and 0 < float(each) < math.inf for each in weights):
        raise OptionError(f"tables' weights are numbers above 0; got {weights!r:.200}")
    spare = whole_number("num_envs", num_envs, len(tables), 2**31) - len(tables)
    totals = np.cumsum(weights, dtype=float)
    counts = 1 + np.diff(np.round(totals / totals[-1] * spare), prepend=0)
    least, split = num_envs if per_batch is None else whole_number("games_per_batch", per_batch, 1, 2**31), []
    for table, count in zip(tables, counts.astype(np.int64).tolist(), strict=True):
        loaded, batches = load_table(game, table), max(1, count // least)
        split += [(loaded, (count + number) // batches) for number in range(batches)]
    return split
