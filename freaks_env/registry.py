"""The games by name, and the functions that make environments of them."""

import re
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

import pettingzoo

from freaks_env.aec import FreaksEnv
from freaks_env.batch import Batch
from freaks_env.checks import whole_number
from freaks_env.core.game import AnyGame, Game
from freaks_env.core.validation import key_of
from freaks_env.errors import OptionError, UnknownGameError, suggest

NAMESPACE = "freaks"

_ENTRY_POINTS: dict[str, dict[int, str]] = {}
_LISTENERS: list[Callable[[str], object]] = []


def register_game(versioned_name: str, entry_point: str) -> None:
    """Adds a game, as `register_game("my_game-v0", "my_package.game:MyGame")`. It is imported on first use."""
    name, version = _parse(versioned_name)
    if version is None:
        raise OptionError(f"a game is registered with its version, as '{name}-v0'")
    _ENTRY_POINTS.setdefault(name, {})[version] = entry_point
    for listener in _LISTENERS:
        listener(f"{name}-v{version}")


def for_each_game(listener: Callable[[str], object]) -> None:
    """Calls `listener` with the versioned name of every game: now for those registered, and later for those to come."""
    _LISTENERS.append(listener)
    for game in list_games(versioned=True):
        listener(game)


def list_games(*, versioned: bool = False) -> list[str]:
    """The games' names or, if `versioned`, every version of each."""
    if versioned:
        return [f"{name}-v{version}" for name, versions in _ENTRY_POINTS.items() for version in versions]
    return list(_ENTRY_POINTS)


def _parse(name: str) -> tuple[str, int | None]:
    bare = key_of(str(name)).removeprefix(f"{NAMESPACE}/")
    match = re.fullmatch(r"(.+)_v(\d{1,6})", bare)
    return (match[1], int(match[2])) if match else (bare, None)


def game_class(game: str) -> type[AnyGame]:
    """The class of a game, such as "creepy_freaks-v0". A bare name means the newest version."""
    name, version = _parse(game)
    if name not in _ENTRY_POINTS:
        raise UnknownGameError(f"unknown game {game!r}; {suggest(name, _ENTRY_POINTS)}")
    versions = _ENTRY_POINTS[name]
    if version is not None and version not in versions:
        known = ", ".join(f"v{each}" for each in versions)
        raise UnknownGameError(f"this release has no version {version} of {name}; it has {known}")
    found: type[AnyGame] = resolve_name(versions[max(versions) if version is None else version])
    return found


def _refuse_unknown(game: str | AnyGame, options: dict[str, Any], *others: str) -> None:
    """A misspelt name may be meant for an option, for `content`, or for one of the caller's other arguments."""
    kind = game if isinstance(game, Game) else game_class(game)
    fields = kind.options_type.model_fields
    for name in options:
        if name != "content" and key_of(name) not in fields:
            advice = suggest(name, [*fields, "content", *others])
            raise OptionError(f"options of {kind.name}: unknown name '{name}'; {advice}")


def load_game(game: str | AnyGame, **options: Any) -> AnyGame:
    """A game with its options and content settled. Given a loaded game, `options` change its own."""
    _refuse_unknown(game, options)
    if isinstance(game, Game):
        if not options:
            return game
        spec = {**game.spec(), "content": game.pack, **options}
        del spec["game"]
        return type(game)(**spec)
    return game_class(game)(**options)


def make(
    game: str | AnyGame, *, render_mode: str | None = None, record_events: bool | None = None, **options: Any
) -> FreaksEnv:
    """A PettingZoo AEC environment. Events are recorded if asked for, or by default if it renders."""
    if "max_cycles" in options:  # PettingZoo's name for a limit on rounds
        cycles = whole_number("max_cycles", options.pop("max_cycles"), 1, 1_000_000)
        if "max_turns" in options:
            raise OptionError("give max_turns or max_cycles, not both")
        options["max_turns"] = cycles * load_game(game, **options).num_players
    _refuse_unknown(game, options, "render_mode", "record_events", "max_cycles")
    return FreaksEnv(load_game(game, **options), render_mode, record_events)


def make_batch(
    game: str | AnyGame,
    num_envs: int = 1024,
    seed: int | None = None,
    *,
    threads: int = 1,
    copy: bool = True,
    auto_reset: bool = True,
    record_events: bool = False,
    **options: Any,
) -> Batch:
    """Many games stepped at once. With `copy=False`, every step overwrites the arrays of the one before."""
    _refuse_unknown(game, options, "num_envs", "seed", "threads", "copy", "auto_reset", "record_events")
    loaded = load_game(game, **options)
    return Batch(loaded, num_envs, seed, threads=threads, copy=copy, auto_reset=auto_reset, record_events=record_events)


if hasattr(pettingzoo, "register"):  # from PettingZoo 1.27
    for_each_game(lambda game: pettingzoo.register("aec", f"{NAMESPACE}/{game}", partial(make, game)))

register_game("creepy_freaks-v0", "freaks_env.games.creepy_freaks.game:CreepyFreaks")
register_game("diaper_bird-v0", "freaks_env.games.diaper_bird.game:DiaperBird")
register_game("creature_features-v0", "freaks_env.games.creature_features.game:CreatureFeatures")
register_game("horrorclix-v0", "freaks_env.games.horrorclix.game:HorrorClix")
