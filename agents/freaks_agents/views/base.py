"""The view that changes nothing, which the others build on."""

import numpy as np

from freaks_env.core import AnyGame, Bytes, Floats, Kernel, Longs, put_all

TABLE, SHARED = "table", "shared"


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

    network = TABLE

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
