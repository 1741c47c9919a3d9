"""A user's own function as an agent."""

from collections.abc import Callable
from typing import Any

from freaks_agents.agent import Agent
from freaks_env import Batch, IllegalActionError
from freaks_env.checks import integers
from freaks_env.core import AnyGame, Bytes, Floats, Longs

PolicyFunction = Callable[[Floats, Bytes], Any]


class FunctionAgent(Agent, trusted=True):
    """A policy with no memory. `freaks_agents.make` wraps every function in one.

    Args:
        game: The game that it plays.
        function: Maps observations of shape `(n, size)` and action masks of shape `(n, num_actions)` to `n` actions.
            If it has an attribute `observation_kind`, it is given that kind rather than the game's.
        seed: For `rng`, which the function does not see.

    Attributes:
        function: That function.
    """

    def __init__(self, game: AnyGame, function: PolicyFunction, seed: int | None = None) -> None:
        self.function = function
        self.observation_kind = getattr(function, "observation_kind", self.observation_kind)
        super().__init__(game, seed)

    @property
    def runs_users_code(self) -> bool:
        """Always, though the function never sees the batch."""
        return True

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The function's actions for these games, of shape `(n,)`. It gets copies, which it may change."""
        if not len(rows):
            return rows
        observations = batch.current_observations(self.observation_kind, rows)
        actions = self.function(observations, batch.latest.action_mask[rows])
        return integers("the agent's actions", actions, len(rows), IllegalActionError)
