"""Agents by name."""

import os
from pathlib import Path
from typing import Any

from freaks_agents.base import Agent, AgentError
from freaks_agents.built_ins import TEMPERATURE, Setting
from freaks_agents.built_ins import shipped_folder as shipped_folder
from freaks_agents.function import FunctionAgent, PolicyFunction, import_function
from freaks_agents.networks.saved import load_agent, locate_agent
from freaks_agents.spec import AgentName, BuiltInName, CodeName, PathName, is_path, parse_agent
from freaks_env import Game, load_game
from freaks_env.core import AnyGame
from freaks_env.errors import suggest

AgentSpec = str | os.PathLike[str] | AgentName | PolicyFunction | Agent


def make(agent: AgentSpec, env: Any, seed: int | None = None, **settings: Any) -> Agent:
    """An agent for an environment, a batch, a loaded game or a game's name.

    `agent` is "random", "heuristic", "search" (with a `budget`, or as "search:200"), "ppo" (with a
    `temperature`, or as "ppo:1.5"), the path of a run or agent folder (which holds a separator, as in "./run"),
    "module:callable", or the callable itself. An `Agent` is returned as it is, reseeded if a seed is given.
    """
    game = _game_of(env)
    source: Any = parse_agent(agent) if isinstance(agent, str | os.PathLike) else agent
    if isinstance(source, PathName):
        return load_agent(source.path, game, seed, **_checked(settings, TEMPERATURE))
    if isinstance(source, BuiltInName):
        built_in = source.built_in(game)
        if built_in.setting and source.setting is not None:
            settings = {built_in.setting.name: source.setting, **settings}
        return built_in.build(game, seed, **_checked(settings, built_in.setting))
    _checked(settings, None)
    if isinstance(source, CodeName):
        source = import_function(str(source))
    if isinstance(source, Agent):
        if seed is not None:
            source.reseed(seed)
        return source
    if callable(source):
        return FunctionAgent(game, source, seed)
    raise AgentError(f"unknown agent {agent!r:.80}; an agent is a name, a path, a function, an Agent or a Bot")


def agent_folder(agent: AgentSpec) -> Path | None:
    """The folder that holds all of an agent given by path, or None for any other agent."""
    if isinstance(agent, PathName):
        return locate_agent(agent.path)
    return locate_agent(Path(agent)) if isinstance(agent, str | os.PathLike) and is_path(agent) else None


def _game_of(env: Any) -> AnyGame:
    game = load_game(env) if isinstance(env, str | Game) else getattr(getattr(env, "unwrapped", env), "game", None)
    if not isinstance(game, Game):
        raise AgentError(f"an agent is made for a freaks-env environment, batch or game; got {env!r:.60}")
    return game


def _checked(settings: dict[str, Any], setting: Setting | None) -> dict[str, Any]:
    known = [setting.name] if setting else []
    for name in settings.keys() - known:
        raise AgentError(f"unknown setting '{name}'; " + (suggest(name, known) if known else "this agent has none"))
    return settings
