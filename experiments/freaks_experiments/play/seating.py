"""Who sits where."""

from collections.abc import Sequence
from pathlib import Path

import freaks_agents
from freaks_env import OptionError
from freaks_env.checks import whole_number
from freaks_env.core import AnyGame

HUMAN = "human"


def default_agent(game: AnyGame) -> str:
    """The shipped PPO agent if one fits this game, and otherwise its heuristic if it has one."""
    for name in ("ppo", "heuristic"):
        try:
            freaks_agents.make(name, game)
        except freaks_agents.AgentError:
            continue
        return name
    return "random"


def seat_players(game: AnyGame, opponents: Sequence[str], seat: int) -> list[str]:
    """A name for each seat: a person in `seat`, and the opponents in the others, in order."""
    others = game.num_players - 1
    if len(opponents) not in (0, 1, others):
        raise OptionError(f"give one --opponent for all {others} other seats, or one for each; got {len(opponents)}")
    players = [_lasting(name) for name in opponents] or [default_agent(game)]
    players *= others // len(players)
    players.insert(whole_number("seat", seat, 0, others), HUMAN)
    return players


def _lasting(name: str) -> str:
    """A name that means the same when the game is resumed from another folder."""
    if name.strip().lower() == HUMAN:
        return HUMAN
    return str(Path(name).expanduser().resolve()) if freaks_agents.agent_folder(name) else name


def names_code(player: str) -> bool:
    """Whether seating this player would import a module, which no file may cause by itself."""
    kind, colon, _ = player.partition(":")
    return bool(colon) and kind.strip().lower() not in ("search", "ppo") and not Path(player).is_absolute()
