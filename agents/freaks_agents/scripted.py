"""The random and heuristic players: a compiled script, looped over a batch."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np

from freaks_agents.base import Agent, AgentError
from freaks_env import Batch
from freaks_env.compiled import AnyGameKernel, call_for_int, link
from freaks_env.core import (
    AnyGame,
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


def find_module_for(game: AnyGame, package: str) -> ModuleType | None:
    """The module that one of our packages has for a game, or None. They are written for our own games' version 0."""
    is_ours = type(game).__module__.startswith("freaks_env.games.") and game.version == 0
    return import_module(f"{package}.{game.name}") if is_ours and find_spec(f"{package}.{game.name}") else None


@rule
def random_script(state: Any, setup: Any, table: Table, legal: Legal) -> int:
    """Plays search's rollouts in a game that has no heuristic."""
    return random_action(table, legal)


@AnyGameKernel
def _follow_script(
    links: Records, states: Records, setups: Records, legal: Records, tables: Records, rows: Longs, actions: Longs
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        if count_allowed(legal[row]) > 1:
            actions[index] = call_for_int(links[0].script, (states[row], setups[0], tables[0], legal[row]))
        else:
            actions[index] = max(0, nth_allowed(legal[row], 0))


class CompiledAgent(Agent):
    """An agent whose kernel rolls dice of its own, from `dice_needed` streams. It reads no observation."""

    dice_needed = 1

    def reseed(self, seed: int | None) -> None:
        """Restarts the agent's dice too."""
        super().reseed(seed)
        self._tables = new_records(Table, self.dice_needed)
        self._tables["stream"] = self.rng.integers(2**63)

    def _safe_rows(self, batch: Batch, rows: Longs) -> Longs:
        """Compiled code checks nothing, and anyone may call `choose`."""
        if batch.game.rules != self.game.rules or batch.game.state_type is not self.game.state_type:
            raise AgentError(f"this agent was made for {self.game}, and cannot play {batch.game}")
        batch.latest  # noqa: B018 (refuses before the first reset)
        return batch.checked_rows(rows)


class RandomAgent(CompiledAgent):
    """Picks uniformly among the legal actions: `freaks_agents.make("random", env)`."""

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """A random legal action for each of these games, or 0 for one that is over."""
        actions = np.zeros(len(rows), np.int64)
        draw_random_actions(batch.legal, self._tables, batch.checked_rows(rows), actions)
        return actions


class ScriptedAgent(CompiledAgent):
    """Follows a compiled script.

    Args:
        game: The loaded game that the script was written for.
        script: A `@rule` from `(state, setup, table, legal)` to an action.
        seed: Fixes the script's dice.
    """

    def __init__(self, game: AnyGame, script: Script, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._script = script

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The script's action for each of these games, or 0 for one that is over."""
        rows, links = self._safe_rows(batch, rows), link(self.game, script=self._script)
        actions = np.zeros(len(rows), np.int64)
        _follow_script(links, batch.states, batch.game.setups, batch.legal, self._tables, rows, actions)
        return actions


class HeuristicAgent(ScriptedAgent):
    """Follows the script written for its game, which reads no secret: `freaks_agents.make("heuristic", env)`.

    Args:
        game: A loaded game that has a script: see `find_script`.
        seed: Fixes how it breaks ties.
    """

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        script = find_script(game)
        if script is None:
            raise AgentError(f"{game.versioned_name()} has no heuristic player")
        super().__init__(game, script, seed)
