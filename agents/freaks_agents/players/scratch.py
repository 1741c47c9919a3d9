"""A batch for an agent to try things out in."""

from collections.abc import Mapping
from typing import Any

from freaks_env import Batch, load_game
from freaks_env.core import AnyGame


class ScratchBatch(Batch):
    """A batch that no one but its agent has used, so that all in it follows from the agent's seed."""


class Scratch:
    """Keeps one batch for `copy_games` to fill, and makes it anew only when it no longer fits. It pickles as empty.

    Args:
        observation_kind: The kind of observation that the batch writes.
        options: Any that differ from the game's own.
    """

    def __init__(self, observation_kind: str, options: Mapping[str, Any] | None = None) -> None:
        self._observation_kind, self._options = observation_kind, dict(options or {})
        self._held: tuple[AnyGame, Batch] | None = None

    def batch_for(self, game: AnyGame, rows: int) -> Batch:
        """A started batch with this game's rules and at least so many rows, in which a game that ends stays over."""
        if self._held is None or self._held[0] is not game or self._held[1].num_envs < rows:
            own = load_game(
                game, observation=self._observation_kind, reward_mode="win", positions=None, **self._options
            )
            self._held = game, ScratchBatch(own, 1 << (rows - 1).bit_length(), seed=0, copy=False, auto_reset=False)
            self._held[1].reset()
        return self._held[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._observation_kind, self._options)
