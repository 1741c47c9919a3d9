"""The view that changes nothing, which the others build on."""

from typing import ClassVar, Final, Literal

import numpy as np

from freaks_env.core import AnyGame, Bytes, Floats, Kernel, Layout, Longs, Record, inline_rule, new_records, put_all

TABLE: Final = "table"
SHARED: Final = "shared"


@inline_rule
def copy_run(source: Floats, read: int, target: Floats, written: int, length: int) -> None:
    """Copies some consecutive numbers."""
    for offset in range(length):
        target[np.uint64(written + offset)] = source[np.uint64(read + offset)]


@Kernel
def _gather(observations: Floats, rows: Longs, out: Floats) -> None:
    for index in range(len(rows)):
        put_all(out[index], 0, observations[rows[index]])


class View:
    """Turns one table's observations into what a network reads. It sees nothing else, so it can give away no secret.

    Args:
        game: The game at that table.

    Attributes:
        game: As given.
        network: The kind of network that reads this view: "table" or "shared".
        layout: The parts of what the network reads.
        action_names: The network's actions. The table's own come first.
        num_actions: How many those are.
        num_players: The most seats that the network's critic can judge.
    """

    network: Literal["table", "shared"] = TABLE

    def __init__(self, game: AnyGame) -> None:
        self.game, self.layout, self.num_players = game, game.layout, game.num_players
        self.action_names = game.action_names

    @property
    def num_actions(self) -> int:
        """The number of the network's actions, which may be more than the table has."""
        return len(self.action_names)

    def write(self, observations: Floats, rows: Longs, out: Floats) -> None:
        """Fills a row of `out`, of `layout.size` numbers, for each of these rows of the table's observations.

        Nothing is checked: the arrays are C-contiguous, and `rows` is from `batch.checked_rows`.
        """
        _gather(observations, rows, out)

    def write_masks(self, masks: Bytes, rows: Longs, out: Bytes) -> None:
        """Likewise for the action masks. An action that the table lacks is never legal."""
        out[:, : self.game.num_actions], out[:, self.game.num_actions :] = masks[rows], 0

    def read(self, observations: Floats, masks: Bytes, rows: Longs) -> tuple[Floats, Bytes, Longs]:
        """Observations and masks for the network, and their rows for these games. It copies only if it must."""
        if self.network == TABLE:
            return observations, masks, rows
        seen = np.empty((len(rows), self.layout.size), np.float32)
        allowed = np.empty((len(rows), self.num_actions), np.int8)
        self.write(observations, rows, seen)
        self.write_masks(masks, rows, allowed)
        return seen, allowed, np.arange(len(rows), dtype=np.int64)


class WrittenView(View):
    """A shared view that was written for one game. A subclass gives its shape, and the kernel that fills it.

    Attributes:
        shape: Its layout, the most players, and the actions at the largest table.
        scratch_type: A record in which the kernel may work.
        kernel: Takes a vector of one such record, the game's setups, and then the arguments of `write`.
    """

    network = SHARED
    shape: ClassVar[tuple[Layout, int, tuple[str, ...]]]
    scratch_type: ClassVar[type[Record]]
    kernel: ClassVar[Kernel]

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self.layout, self.num_players, self.action_names = self.shape

    def write(self, observations: Floats, rows: Longs, out: Floats) -> None:
        """See `View.write`."""
        self.kernel(new_records(self.scratch_type, 1), self.game.setups, observations, rows, out)
