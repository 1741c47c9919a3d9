"""Agents by name."""

import os
from pathlib import Path
from typing import Any

from freaks_agents.base import Agent, AgentError
from freaks_agents.function import FunctionAgent, PolicyFunction, import_function
from freaks_agents.networks.saved import load_agent, locate_agent, misfit, read_card
from freaks_agents.scripted import HeuristicAgent, RandomAgent
from freaks_agents.search import SearchAgent
from freaks_env import Game, load_game
from freaks_env.core import AnyGame
from freaks_env.errors import suggest

AgentSpec = str | os.PathLike[str] | PolicyFunction | Agent

# Each built-in agent, and the setting that may follow its name after a colon.
_SETTINGS: dict[str, dict[str, type]] = {
    "random": {},
    "heuristic": {},
    "search": {"budget": int},
    "ppo": {"temperature": float},
}


def make(agent: AgentSpec, env: Any, seed: int | None = None, **settings: Any) -> Agent:
    """An agent for an environment, a batch, a loaded game or a game's name.

    `agent` is "random", "heuristic", "search" (with a `budget`, or as "search:200"), "ppo" (with a
    `temperature`, or as "ppo:1.5"), the path of a run or agent folder (which holds a separator, as in "./run"),
    "module:callable", or the callable itself. An `Agent` is returned as it is, reseeded if a seed is given.
    """
    game = _game_of(env)
    if folder := agent_folder(agent):
        return load_agent(folder, game, seed, **_checked(settings, "ppo"))
    if isinstance(agent, str) and agent.partition(":")[0].strip().lower() in _SETTINGS:
        return _built_in(agent, game, seed, settings)
    _checked(settings, None)
    if isinstance(agent, Agent):
        if seed is not None:
            agent.reseed(seed)
        return agent
    if callable(agent):
        return FunctionAgent(game, agent, seed)
    if isinstance(agent, str) and ":" in agent:
        return FunctionAgent(game, import_function(agent), seed)
    hint = f"for the folder, write ./{agent}" if Path(str(agent)).exists() else suggest(agent, _SETTINGS)
    raise AgentError(f"unknown agent {agent!r}; {hint} (a path holds a separator; a function is module:callable)")


def agent_folder(agent: AgentSpec) -> Path | None:
    """The folder that holds all of an agent given by path, or None for any other agent."""
    if isinstance(agent, os.PathLike) or (isinstance(agent, str) and (os.sep in agent or "/" in agent or agent == ".")):
        return locate_agent(Path(agent))
    return None


def _game_of(env: Any) -> AnyGame:
    game = load_game(env) if isinstance(env, str | Game) else getattr(getattr(env, "unwrapped", env), "game", None)
    if not isinstance(game, Game):
        raise AgentError(f"an agent is made for a freaks-env environment, batch or game; got {env!r:.60}")
    return game


def _checked(settings: dict[str, Any], kind: str | None) -> dict[str, Any]:
    known = _SETTINGS[kind] if kind else {}
    for name in settings.keys() - known.keys():
        raise AgentError(f"unknown setting '{name}'; " + (suggest(name, known) if known else "this agent has none"))
    return settings


def _built_in(spec: str, game: AnyGame, seed: int | None, settings: dict[str, Any]) -> Agent:
    kind, colon, text = (part.strip().lower() for part in spec.partition(":"))
    if colon:
        if not _SETTINGS[kind]:
            raise AgentError(f"'{spec}': the {kind} agent takes no setting")
        ((name, convert),) = _SETTINGS[kind].items()
        try:
            settings = {name: convert(text), **settings}
        except ValueError:
            raise AgentError(f"'{spec}': the {name} after the colon should be a number, as in {kind}:2") from None
    _checked(settings, kind)
    if kind == "ppo":
        return load_agent(_shipped_for(game), game, seed, **settings)
    if kind == "search":
        return SearchAgent(game, seed, **settings)
    return RandomAgent(game, seed) if kind == "random" else HeuristicAgent(game, seed)


def shipped_folder(game: AnyGame) -> Path:
    return Path(__file__).with_name("shipped") / game.versioned_name() / f"{game.num_players}_players"


def _shipped_for(game: AnyGame) -> Path:
    folder = shipped_folder(game)
    reason = misfit(read_card(folder), game) if folder.is_dir() else f"none is for {game.num_players} players"
    if reason is None:
        return folder
    changed = game.options.model_dump(mode="json", exclude_defaults=True)
    flags = "".join(f" --option {key}={value}" for key, value in changed.items() if isinstance(value, int | str))
    raise AgentError(
        f"no shipped ppo agent fits this game of {game.name}: {reason}. "
        f"Train one with `freaks train {game.name} --out run{flags}`, and pass ./run as the agent"
    )
