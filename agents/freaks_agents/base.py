"""What every agent is."""

from abc import ABC, abstractmethod
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from freaks_env import Batch, FreaksEnv, FreaksError
from freaks_env.checks import checked_seed
from freaks_env.core import AnyGame, Longs

_ONLY_ROW = np.zeros(1, np.int64)


class AgentError(FreaksError):
    """An agent cannot be found or loaded, or does not fit the game."""


class Agent(ABC):
    """Plays any seat of one game, in one environment or in a whole batch. It keeps no memory of a game."""

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        self.game = game
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Restarts the agent's own random stream, which no game shares."""
        self.rng = np.random.default_rng(checked_seed(seed))

    @abstractmethod
    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """An action for the current player of each of these games."""

    @overload
    def act(self, env: Batch, rows: ArrayLike | None = None) -> Longs: ...

    @overload
    def act(self, env: FreaksEnv) -> int | None: ...

    def act(self, env: Any, rows: ArrayLike | None = None) -> Any:
        """The next action of an AEC environment (None for a finished player), or of a batch's games."""
        batch = env if isinstance(env, Batch) else env.unwrapped.batch
        if batch.game is not self.game and not _same_encoding(batch.game, self.game):
            raise AgentError(f"this agent was made for {self.game}, and cannot play {batch.game}")
        step = batch.latest
        if batch is env:
            return self.choose(batch, batch.checked_rows(rows))
        return int(self.choose(batch, _ONLY_ROW)[0]) if step.action_mask.any() else None


def _same_encoding(first: AnyGame, second: AnyGame) -> bool:
    return type(first) is type(second) and first.layout == second.layout and first.action_names == second.action_names
