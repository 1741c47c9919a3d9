"""The random and heuristic players: a compiled script, looped over a batch."""

from typing import Any

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.errors import AgentError
from freaks_agents.games import Script, heuristic_of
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
        self._dice = new_records(Table, self.dice_needed)
        self._dice["stream"] = self.rng.integers(2**63)

    def _safe_rows(self, batch: Batch, rows: Longs) -> Longs:
        """Compiled code checks nothing, and anyone may call `choose`."""
        if batch.game.rules != self.game.rules or batch.game.state_type is not self.game.state_type:
            raise AgentError(f"this agent was made for {self.game}, and cannot play {batch.game}")
        batch.latest  # noqa: B018 (refuses before the first reset)
        return batch.checked_rows(rows)


class RandomAgent(CompiledAgent, trusted=True):
    """Picks uniformly among the legal actions: `freaks_agents.make("random", env)`."""

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """A random legal action for each of these games, or 0 for one that is over."""
        actions = np.zeros(len(rows), np.int64)
        draw_random_actions(batch.legal, self._dice, batch.checked_rows(rows), actions)
        return actions


class ScriptedAgent(CompiledAgent, trusted=True):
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
        _follow_script(links, batch.states, batch.game.setups, batch.legal, self._dice, rows, actions)
        return actions


class HeuristicAgent(ScriptedAgent, trusted=True):
    """Follows the script written for its game, which reads no secret: `freaks_agents.make("heuristic", env)`.

    Args:
        game: A loaded game that has a script: see `freaks_agents.games`.
        seed: Fixes how it breaks ties.
    """

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        script = heuristic_of(game)
        if script is None:
            raise AgentError(f"{game.versioned_name()} has no heuristic player")
        super().__init__(game, script, seed)
