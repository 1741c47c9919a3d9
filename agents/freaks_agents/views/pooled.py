"""A view of one shape for every player count, for any game whose observation has a row for each player."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from freaks_agents.base import AgentError
from freaks_agents.views.base import SHARED, View
from freaks_env import OptionError
from freaks_env.core import MAX_PLAYERS, AnyGame, Floats, Kernel, Layout, Longs, Part

_NARROW = 12  # the most numbers in a player's row that is kept apart for every seat


@Kernel
def _add_runs(runs: Longs, players_at: int, observations: Floats, rows: Longs, out: Floats) -> None:
    for index in range(len(rows)):
        source, target = observations[rows[index]], out[index]
        for column in range(len(target)):
            target[column] = 0
        target[players_at] = 1
        for run in range(len(runs)):
            read, written = runs[run, 0], runs[run, 1]
            for offset in range(runs[run, 2]):
                target[np.uint64(written + offset)] += source[np.uint64(read + offset)]


class PooledView(View):
    """The observation at the game's largest table, with rows of zeros for the seats that this one lacks.

    Of a wide part, such as who holds each card, only two rows are kept: the observer's, and the sum of the rivals'. So
    all rivals share those weights, as they share the weights of a part that describes actions. The narrow parts tell
    the rivals apart.

    Args:
        game: The game at one table.
        further_parts: Parts that a subclass writes.
    """

    network = SHARED

    def __init__(self, game: AnyGame, further_parts: Sequence[Part] = ()) -> None:
        super().__init__(game)
        smallest, largest = _extremes(type(game))
        self.num_players, self.action_names = largest.num_players, largest.action_names
        pooled = {name for name, part in largest.layout.items() if _is_pooled(part, smallest.layout.get(name, part))}
        parts = [
            replace(part, shape=(2, *part.shape[1:]), low=part.low * MAX_PLAYERS, high=part.high * MAX_PLAYERS)
            if name in pooled
            else replace(part, low=min(part.low, 0))
            for name, part in largest.layout.items()
        ]
        parts.append(Part("table_size", (MAX_PLAYERS + 1,), "one-hot: the number of players"))
        self.layout = Layout([*parts, *further_parts])
        if game.action_names != self.action_names[: game.num_actions] or not _lies_within(game.layout, largest.layout):
            raise AgentError(f"{game} has no shared network, since more than its number of players changes its shapes")
        self._runs = np.array([run for part in game.layout.values() for run in self._runs_of(part, pooled)], np.int64)
        self._players_at = self.layout["table_size"].start + game.num_players

    def _runs_of(self, part: Part, pooled: set[str]) -> list[tuple[int, int, int]]:
        """Stretches of the observation: where each is read, where it is added, and its length."""
        start, width = self.layout[part.name].start, part.size // part.shape[0]
        if part.name not in pooled:
            return [(part.start, start, part.size)]
        return [(part.start + row * width, start + min(row, 1) * width, width) for row in range(part.shape[0])]

    def write(self, observations: Floats, rows: Longs, out: Floats) -> None:
        """See `View.write`."""
        _add_runs(self._runs, self._players_at, observations, rows, out)


@cache
def _extremes(kind: type[AnyGame]) -> tuple[AnyGame, AnyGame]:
    """The game with its default options, at its fewest and its most players."""

    def first_of(counts: range) -> AnyGame:
        for count in counts:
            with suppress(OptionError):
                return kind(num_players=count)
        raise AgentError(f"{kind.name} has no shared network, since its default options fit no number of players")

    return first_of(range(2, MAX_PLAYERS + 1)), first_of(range(MAX_PLAYERS, 1, -1))


def _is_pooled(at_most: Part, at_fewest: Part) -> bool:
    is_by_player = at_most.shape[0] != at_fewest.shape[0] and at_most.first_action is None
    return is_by_player and at_most.size > _NARROW * at_most.shape[0]


def _lies_within(layout: Layout, largest: Layout) -> bool:
    return list(layout) == list(largest) and all(
        (own.shape[1:], own.first_action) == (most.shape[1:], most.first_action) and own.shape[0] <= most.shape[0]
        for own, most in zip(layout.values(), largest.values(), strict=True)
    )
