"""`make`: an agent from a name, a path, a function, a class or an instance."""

import inspect
import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from freaks_agents.agent import Agent
from freaks_agents.bots import Bot, BotAgent
from freaks_agents.built_ins import TEMPERATURE, Setting, versions_of
from freaks_agents.errors import AgentError, describe_error, running_users_code
from freaks_agents.function import FunctionAgent, PolicyFunction
from freaks_agents.names import AgentName, BuiltInName, ChatName, CodeName, PathName, is_path, parse_agent
from freaks_agents.networks.saved import load_agent, locate_agent
from freaks_agents.seats import record_events_for
from freaks_env import Game, load_game
from freaks_env.checks import SeedStream, checked_seed
from freaks_env.core import AnyGame
from freaks_env.errors import suggest

AgentSpec = str | os.PathLike[str] | AgentName | PolicyFunction | Agent | Bot | type[Agent] | type[Bot]
"""Anything that `make` takes."""


def make(agent: AgentSpec, env: Any, seed: int | None = None, **settings: Any) -> Agent:
    """Makes any kind of agent.

    >>> env = freaks_env.make("diaper_bird")
    >>> env.reset(seed=0)
    >>> env.step(make("search:200", env, seed=0).act(env))

    Args:
        agent: One of these:

            - "random", "noisy", "heuristic", "search", "ppo", "td" or "expert"; a level, "easy", "medium" or "hard";
              "probe"; or a rival, "trader", "beggar", "haggler" or "opener". A version, as in "ppo-v0", fixes how it
              plays for good; a bare name means the newest.
            - The path of a run or an agent's folder. As text it holds a separator, as in "./run".
            - "chat-model:NAME", a language model at the address in OPENAI_BASE_URL.
            - A function from `(observations, action_masks)` to actions.
            - A subclass of `Bot` or of `Agent`, or an instance. An `Agent` is returned as it is.
            - "module:name" for any of those last. The module may lie in the working folder.
        env: An environment, a batch, a loaded game or a game's name. The agent can play any like it.
        seed: For the agent's own random choices. None draws one, or leaves an `Agent` instance as it is.
        **settings: `budget` for "search" and "expert" (or write "search:200"); `temperature` for a trained agent (or
            "ppo:1.5"); `percent` for "noisy"; `style` for "probe"; any agent as a rival's `victim`, or one with a
            `value` as the expert's `network` (or write "expert@./run"); a chat model's (or write
            "chat-model:NAME,temperature=0.7"); and for a class, its constructor's own arguments.

    Raises:
        AgentError: The agent is unknown, cannot be loaded, or does not fit the game.
    """
    game = _game_of(env)
    source = parse_agent(agent) if isinstance(agent, str | os.PathLike) else agent
    if isinstance(source, PathName | CodeName) and source.used_by:
        return _make_built_in(source.used_by, replace(source, used_by=None), game, seed, settings)
    if isinstance(source, PathName):
        return load_agent(source.path, game, seed, **_checked(settings, TEMPERATURE))
    if isinstance(source, BuiltInName):
        return _make_built_in(source, source.rests_on, game, seed, settings)
    if isinstance(source, ChatName):
        from freaks_agents.chat.agent import ChatAgent

        made: Agent = ChatAgent(game, replace(source, settings=source.settings.changed(settings)), seed)
    else:
        made = _from_code(import_agent(str(source)) if isinstance(source, CodeName) else source, game, seed, settings)
    record_events_for(made, env)
    return made


def _make_built_in(
    name: BuiltInName, rests_on: AgentName | None, game: AnyGame, seed: int | None, settings: dict[str, Any]
) -> Agent:
    built_in, resting = name.built_in(game), {}
    if built_in.setting and name.setting is not None:
        settings = {built_in.setting.name: name.setting, **settings}
    if built_in.rests_on and (other := settings.pop(built_in.rests_on, rests_on)) is not None:
        resting[built_in.rests_on] = make(other, game, None if isinstance(other, Agent) else seed)
    return built_in.build(game, seed, **resting, **_checked(settings, built_in.setting))


def import_code(name: str, role: str) -> Any:
    """What `module:name` stands for. The module may lie in the working folder. `role` is what an error calls it."""
    folder = os.curdir
    sys.path.append(folder)
    try:
        with running_users_code():
            return resolve_name(name)
    except Exception as error:
        is_ours = isinstance(error, ModuleNotFoundError) and versions_of(name.partition(":")[0].lower())
        advice = "; a built-in agent's setting should be a number" if is_ours else ""
        raise AgentError(f"cannot import the {role} '{name}': {describe_error(error)}{advice}") from error
    finally:
        sys.path.remove(folder)
        sys.path_importer_cache.pop(folder, None)


def import_agent(name: str) -> Any:
    """The function, class or instance that `module:name` stands for."""
    found = import_code(name, "agent")
    if not callable(found) and not isinstance(found, Agent | Bot):
        raise AgentError(
            f"'{name}' is not callable; name a Bot, an Agent, or a function of (observations, action_masks)"
        )
    return found


def _from_code(source: Any, game: AnyGame, seed: int | None, settings: dict[str, Any]) -> Agent:
    if isinstance(source, type) and issubclass(source, Bot):
        return BotAgent(game, source, seed, **settings)
    if isinstance(source, type) and issubclass(source, Agent):
        return _construct(source, game, seed, settings)
    _checked(settings, None)
    if isinstance(source, Bot):
        return BotAgent(game, source, seed)
    if isinstance(source, Agent):
        if seed is not None:
            with running_users_code():
                source.reseed(seed)
        return source
    if callable(source):
        return FunctionAgent(game, source, seed)
    raise AgentError(f"unknown agent {source!r:.80}; an agent is a name, a path, a function, a Bot or an Agent")


def _construct(kind: type[Agent], game: AnyGame, seed: int | None, settings: dict[str, Any]) -> Agent:
    if kind.observation_kind:  # so that the constructor sees the right layout
        game = load_game(game, observation=kind.observation_kind)
    parameters = inspect.signature(kind).parameters.values()
    takes_seed = any(each.name == "seed" or each.kind is each.VAR_KEYWORD for each in parameters)
    try:
        with running_users_code(), nullcontext() if seed is None else SeedStream(("making", checked_seed(seed))):
            agent = kind(game, seed=seed, **settings) if takes_seed else kind(game, **settings)
            if seed is not None:
                agent.reseed(seed)
    except Exception as error:
        raise AgentError(f"cannot make the agent {kind.__name__}: {describe_error(error)}") from error
    return agent


def agent_folder(agent: AgentSpec) -> Path | None:
    """The folder that holds all of an agent given by path, or None for any other agent."""
    name = parse_agent(agent) if isinstance(agent, str | os.PathLike) and is_path(agent) else agent
    return locate_agent(name.path) if isinstance(name, PathName) else None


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
