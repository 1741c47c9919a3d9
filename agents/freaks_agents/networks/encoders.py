"""What a network reads of a game: the observation as it stands, or a summary that has one shape at every table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Final, Literal

import numpy as np

from freaks_agents.errors import AgentError
from freaks_agents.games import find
from freaks_agents.networks.strips import aligned_empty
from freaks_env import CHANCE, Batch, OptionError
from freaks_env.core import (
    MAX_PLAYERS,
    AnyGame,
    Bytes,
    Floats,
    Kernel,
    Layout,
    Longs,
    Part,
    Record,
    Records,
    new_records,
    put_all,
)

TABLE: Final = "table"
SHARED: Final = "shared"

_NARROW = 12  # the most numbers in a player's row that is kept apart for every seat


@Kernel
def _gather(observations: Floats, rows: Longs, out: Floats) -> None:
    for index in range(len(rows)):
        put_all(out[index], 0, observations[rows[index]])


class Encoder(ABC):
    """Turns one table's games into what a network reads. That holds nothing which the observing seat may not know.

    Args:
        game: The game at that table.

    Attributes:
        game: As given.
        network: The kind of network that reads this encoder: "table" or "shared".
        reads: The kind of observation that it works from, or "none". A batch need write no other for it.
        layout: The parts of what the network reads.
        action_names: The network's actions. The table's own come first.
        num_actions: How many those are.
        num_players: The most seats that the network's critic can judge.
    """

    network: Literal["table", "shared"] = TABLE

    def __init__(self, game: AnyGame) -> None:
        self.game, self.layout, self.num_players = game, game.layout, game.num_players
        self.action_names, self.reads = game.action_names, str(game.options.observation)

    @property
    def num_actions(self) -> int:
        """The number of the network's actions, which may be more than the table has."""
        return len(self.action_names)

    @abstractmethod
    def encode(self, batch: Batch, rows: Longs, out: Floats) -> None:
        """Fills a row of `out`, of `layout.size` numbers, for the current player of each of these games.

        Nothing is checked: the batch plays at this table, `rows` is from its `checked_rows`, and `out` is C-contiguous.
        """

    @abstractmethod
    def encode_kept(self, states: Records, seats: Longs, observations: Floats) -> Floats:
        """The same for positions that no batch holds, given the seat that observes each, and its observation."""

    def write_masks(self, masks: Bytes, rows: Longs, out: Bytes) -> None:
        """Likewise for the action masks. An action that the table lacks is never legal."""
        out[:, : self.game.num_actions], out[:, self.game.num_actions :] = masks[rows], 0

    def read(self, batch: Batch, rows: Longs) -> tuple[Floats, Bytes, Longs]:
        """Inputs for the network, the table's masks, and their rows for these games. It copies only if it must."""
        seen = aligned_empty(len(rows), self.layout.size)
        self.encode(batch, rows, seen)
        return seen, batch.latest.action_mask.take(rows, axis=0), np.arange(len(rows), dtype=np.int64)


class ObservationEncoder(Encoder):
    """Works from the observation alone. This one hands it on as it is, and a subclass overrides `write`."""

    def write(self, observations: Floats, rows: Longs, out: Floats) -> None:
        """Fills a row of `out` for each of these rows of the table's observations."""
        _gather(observations, rows, out)

    def encode(self, batch: Batch, rows: Longs, out: Floats) -> None:
        """See `Encoder.encode`."""
        if (kind := self.game.options.observation) == batch.game.options.observation:
            self.write(batch.latest.observation, rows, out)
        else:
            self.write(batch.current_observations(kind, rows), np.arange(len(rows), dtype=np.int64), out)

    def encode_kept(self, states: Records, seats: Longs, observations: Floats) -> Floats:
        """See `Encoder.encode_kept`."""
        out = np.empty((len(states), self.layout.size), np.float32)
        self.write(observations, np.arange(len(out), dtype=np.int64), out)
        return out

    def read(self, batch: Batch, rows: Longs) -> tuple[Floats, Bytes, Longs]:
        """See `Encoder.read`."""
        if self.network == TABLE and self.game.options.observation == batch.game.options.observation:
            return batch.latest.observation, batch.latest.action_mask, rows
        return super().read(batch, rows)


class StateEncoder(Encoder):
    """A shared encoder that was written for one game, and reads its state. It must leave the seat's secrets unread.

    Attributes:
        shape: Its layout, the most players, and the actions at the largest table.
        scratch_type: A record in which it may work.
        kernel: From `kernel_for`.
    """

    network = SHARED
    shape: ClassVar[tuple[Layout, int, tuple[str, ...]]]
    scratch_type: ClassVar[type[Record]]
    kernel: ClassVar[Kernel]

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self.layout, self.num_players, self.action_names = self.shape
        self.reads = "none"

    def encode(self, batch: Batch, rows: Longs, out: Floats) -> None:
        """See `Encoder.encode`."""
        scratch = new_records(self.scratch_type, 1)
        self.kernel(batch.states, batch.game.setups, batch.latest.current_player, scratch, rows, out)

    def encode_kept(self, states: Records, seats: Longs, observations: Floats) -> Floats:
        """See `Encoder.encode_kept`."""
        out, rows = np.empty((len(states), self.layout.size), np.float32), np.arange(len(states), dtype=np.int64)
        self.kernel(states, self.game.setups, seats, new_records(self.scratch_type, 1), rows, out)
        return out


def kernel_for(encode: Callable[[Any, Any, int, Any, Floats], None]) -> Kernel:
    """The loop over a `@rule` that takes `(state, setup, seat, scratch, out)`, and fills a vector of zeros."""

    def encode_rows(states: Records, setups: Records, seats: Longs, scratch: Records, rows: Longs, out: Floats) -> None:
        for index in range(len(rows)):
            row, encoded = rows[index], out[index]
            for column in range(len(encoded)):
                encoded[column] = 0
            if seats[row] != CHANCE:
                encode(states[row], setups[0], seats[row], scratch[0], encoded)

    return Kernel(encode_rows)


@Kernel
def _write_runs(blank: Floats, runs: Longs, observations: Floats, rows: Longs, out: Floats) -> None:
    for index in range(len(rows)):
        source, target, filled = observations[rows[index]], out[index], 0
        for run in range(len(runs)):
            read, written, length = runs[run, 0], runs[run, 1], runs[run, 2]
            if written < filled:
                for offset in range(length):
                    target[np.uint64(written + offset)] += source[np.uint64(read + offset)]
            else:
                put_all(target, filled, blank[filled:written])
                put_all(target, written, source[read : read + length])
                filled = written + length
        put_all(target, filled, blank[filled:])


class PooledEncoder(ObservationEncoder):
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
        self._runs = np.array(self._runs_of(pooled), np.int64)
        self._blank = np.zeros(self.layout.size, np.float32)
        self._blank[self.layout["table_size"].start + game.num_players] = 1

    def _runs_of(self, pooled: set[str]) -> list[list[int]]:
        """Stretches of the observation: where each is read and written, and its length. Those that overlap add up."""
        runs = [[0, 0, 0]]
        for name, part in self.game.layout.items():
            start, width, last = self.layout[name].start, part.size // part.shape[0], runs[-1]
            copied = min(part.size, 2 * width) if name in pooled else part.size
            if last[1] - last[0] == start - part.start and (len(runs) == 1 or last[1] >= sum(runs[-2][1:])):
                last[2] += copied
            else:
                runs.append([part.start, start, copied])
            runs += [[part.start + at, start + width, width] for at in range(copied, part.size, width)]
        return runs

    def write(self, observations: Floats, rows: Longs, out: Floats) -> None:
        """See `ObservationEncoder.write`."""
        _write_runs(self._blank, self._runs, observations, rows, out)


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


def encoder_of(game: AnyGame, network: str) -> Encoder:
    """How a kind of network sees this game.

    Args:
        game: The game at one table.
        network: "table" for a network that reads the observation itself, and so fits tables of one shape. "shared" for
            one that plays at every table of the game, from the "features" observation.

    Raises:
        AgentError: This game or table has no shared encoder.
    """
    if network == TABLE:
        return ObservationEncoder(game)
    if game.options.observation != "features":
        raise AgentError(f'a shared network reads the "features" observation, not "{game.options.observation}"')
    return (own_encoder(game) or PooledEncoder)(game)


def own_encoder(game: AnyGame) -> type[Encoder] | None:
    """The shared encoder that was written for this game, and so tells more than the observation does; or None."""
    kind: type[Encoder] | None = find(game, "encoder", "GameEncoder")
    return kind
