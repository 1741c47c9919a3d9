"""The runner of a batch whose chance is explicit."""

from typing import Any, Self

import numpy as np

from freaks_env._engine import explicit, kernels
from freaks_env._engine.runner import Runner
from freaks_env.core.draws import CHANCE
from freaks_env.core.game import AnyGame
from freaks_env.core.records import Longs, new_records


class ExplicitRunner(Runner):
    """Keeps for each game the step that it is in the middle of, and the state as far as that step has got."""

    def __init__(self, game: AnyGame, num_envs: int, copies_outputs: bool, recording: bool) -> None:
        super().__init__(game, num_envs, 1, copies_outputs, recording)
        self.pendings, self.trials = new_records(explicit.Pending, num_envs), new_records(game.state_type, num_envs)

    def _call_kernel(self, operation: int, count: int, actions: Longs) -> int:
        self.arrays.actions[:count] = actions[:count]
        outcome: int = explicit.run(self._links, self.arrays, self.pendings, self.trials, operation, count)
        return outcome

    def _undoable(self) -> list[Any]:
        return [*super()._undoable(), self.pendings]

    def _stored(self) -> dict[str, Any]:
        return {**super()._stored(), "pendings": self.pendings, "trials": self.trials}

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin.pendings, twin.trials = self.pendings.copy(), self.trials.copy()
        return twin

    def copy_from(
        self, source: Runner, from_rows: Longs, to_rows: Longs, seats: Longs | None, seed: int, refresh: bool = False
    ) -> int:
        outcome = super().copy_from(source, from_rows, to_rows, seats, seed, refresh)
        if outcome == kernels.DONE and isinstance(source, ExplicitRunner):
            self.pendings[to_rows], self.trials[to_rows] = source.pendings[from_rows], source.trials[from_rows]
            due = to_rows[np.flatnonzero(self.pendings["is_due"][to_rows])]
            self.arrays.current_player[due], self.arrays.observation[due] = CHANCE, 0
        elif outcome == kernels.DONE:
            self.pendings["is_due"][to_rows] = False
        if outcome == kernels.DONE and seats is not None:  # the last step's outcomes may be secret
            self.pendings[to_rows], self.trials[to_rows] = (
                np.zeros((), each.dtype) for each in (self.pendings, self.trials)
            )
        return outcome
