"""A user's own function as an agent."""

import os
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from freaks_agents.base import Agent, AgentError
from freaks_env import Batch, IllegalActionError
from freaks_env.checks import integers
from freaks_env.core import AnyGame, Bytes, Floats, Longs

PolicyFunction = Callable[[Floats, Bytes], Any]


class FunctionAgent(Agent):
    """Calls `function(observations, action_masks)`, each with a row for each game, for one action a row."""

    def __init__(self, game: AnyGame, function: PolicyFunction, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.function = function

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        if not len(rows):
            return rows
        actions = self.function(batch.latest.observation[rows], batch.latest.action_mask[rows])
        return integers("the agent's actions", actions, len(rows), IllegalActionError)


def import_function(name: str) -> PolicyFunction:
    """The callable that `module:callable` names. The module may lie in the working folder."""
    folder = os.curdir
    sys.path.append(folder)
    try:
        function: PolicyFunction = resolve_name(name)
    except Exception as error:
        raise AgentError(f"cannot import the agent '{name}': {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)
        sys.path_importer_cache.pop(folder, None)
    if not callable(function):
        raise AgentError(f"'{name}' is not callable; it should map (observations, action_masks) to actions")
    return function
