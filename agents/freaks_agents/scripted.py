"""The random and heuristic players: a compiled script, looped over a batch."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from freaks_agents.base import Agent, AgentError
from freaks_env import Batch
from freaks_env.core import (
    AnyGame,
    Kernel,
    Legal,
    Longs,
    Records,
    Table,
    count_allowed,
    draw_random_actions,
    new_records,
    nth_allowed,
    random_action,
    rule,
)

# A `@rule` from (state, setup, dice of its own, legal actions) to an action. It reads no secret.
Script = Callable[[Any, Any, Table, Legal], int]


def find_script(game: AnyGame) -> Script | None:
    """The script for this very version of a game, or None.

    It is `choose` in a module `heuristic_v1` (for version 1) beside the game's class, or in
    `freaks_agents.heuristics.<game>_v1`. For version 0 the suffix is left out.
    """
    package, suffix = type(game).__module__.rpartition(".")[0], f"_v{game.version}" if game.version else ""
    for module in (f"freaks_agents.heuristics.{game.name}{suffix}", f"{package}.heuristic{suffix}"):
        if not module.startswith(".") and find_spec(module):
            script: Script = import_module(module).choose
            return script
    return None


@rule
def random_script(state: Any, setup: Any, table: Table, legal: Legal) -> int:
    return random_action(table, legal)


@cache
def _script_kernel(game: type[AnyGame], script: Script) -> Kernel:
    def follow_script(
        states: Records, setups: Records, legal: Records, tables: Records, rows: Longs, actions: Longs
    ) -> None:
        for index in range(len(rows)):
            row = rows[index]
            if count_allowed(legal[row]) > 1:
                actions[index] = script(states[row], setups[0], tables[0], legal[row])
            else:
                actions[index] = max(0, nth_allowed(legal[row], 0))

    return Kernel(follow_script)


class CompiledAgent(Agent):
    """An agent whose kernel rolls dice of its own."""

    dice_needed = 1

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._tables = new_records(Table, self.dice_needed)
        self._tables["stream"] = self.rng.integers(2**63)


class RandomAgent(CompiledAgent):
    """Picks uniformly among the legal actions."""

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        actions = np.zeros(len(rows), np.int64)
        draw_random_actions(batch.legal, self._tables, rows, actions)
        return actions


class HeuristicAgent(CompiledAgent):
    """Follows its game's script."""

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        super().__init__(game, seed)
        script = find_script(game)
        if script is None:
            raise AgentError(f"{game.versioned_name()} has no heuristic player")
        self._script = script

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        actions = np.zeros(len(rows), np.int64)
        kernel = _script_kernel(type(self.game), self._script)
        kernel(batch.states, batch.game.setups, batch.legal, self._tables, rows, actions)
        return actions
