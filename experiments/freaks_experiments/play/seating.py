"""Who sits where."""

from collections.abc import Sequence

import freaks_agents
from freaks_env import OptionError
from freaks_env.checks import whole_number
from freaks_env.core import AnyGame

HUMAN = "human"


def default_agent(game: AnyGame) -> str:
    """The name of the usual opponent: "ppo" if a shipped one fits, else "heuristic" if there is one, else "random"."""
    for name in ("ppo", "heuristic"):
        try:
            freaks_agents.make(name, game)
        except freaks_agents.AgentError:
            continue
        return name
    return "random"


def seat_players(game: AnyGame, opponents: Sequence[str], seat: int) -> list[str]:
    """A name for each seat of a game.

    Args:
        game: Gives the number of seats.
        opponents: Agents' names, or `HUMAN`: one for each other seat in order, one for all, or none for the default.
        seat: Where the first person sits.
    """
    others = game.num_players - 1
    if len(opponents) not in (0, 1, others):
        raise OptionError(f"give one --opponent for all {others} other seats, or one for each; got {len(opponents)}")
    players = [_lasting(name) for name in opponents] or [default_agent(game)]
    players *= others // len(players)
    players.insert(whole_number("seat", seat, 0, others), HUMAN)
    return players


def _lasting(name: str) -> str:
    """A name that means the same when the game is resumed from another folder."""
    return HUMAN if name.strip().lower() == HUMAN else str(freaks_agents.parse_agent(name).absolute())


def names_code(player: str) -> bool:
    """Whether seating this player would import a module or call a server, which no file may cause by itself."""
    try:
        return freaks_agents.parse_agent(player).imports_code
    except freaks_agents.AgentError:
        return False
