"""What a network reads of an observation: all of it as it stands, or a summary that has one shape at every table."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from freaks_agents.base import AgentError
from freaks_agents.views.base import SHARED, TABLE, View
from freaks_agents.views.pooled import PooledView
from freaks_env.core import AnyGame

__all__ = ["SHARED", "TABLE", "View", "has_shared_view_of_its_own", "view_of"]


def view_of(game: AnyGame, network: str) -> View:
    """How a kind of network sees this game.

    Args:
        game: The game at one table.
        network: "table" for a network that reads the observation itself, and so fits tables of one shape. "shared" for
            one that plays at every table of the game, from the "features" observation.

    Raises:
        AgentError: This game or table has no shared view.
    """
    if network == TABLE:
        return View(game)
    if game.options.observation != "features":
        raise AgentError(f'a shared network reads the "features" observation, not "{game.options.observation}"')
    return _shared_view_type(game.name, game.version)(game)


def has_shared_view_of_its_own(game: AnyGame) -> bool:
    """Whether the shared view was written for this game, and so tells more than the observation does."""
    return _shared_view_type(game.name, game.version) is not PooledView


@cache
def _shared_view_type(name: str, version: int) -> type[View]:
    """`SharedView` in the module here that is named for the game, as its heuristic's is; or else the general one."""
    module = f"{__name__}.{name}{f'_v{version}' if version else ''}"
    return import_module(module).SharedView if find_spec(module) else PooledView
