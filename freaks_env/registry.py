"""The games by name, and the functions that make environments of them."""

import os
import re
from collections.abc import Callable
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import Any

import pettingzoo

from freaks_env.aec import FreaksEnv
from freaks_env.batch import Batch
from freaks_env.batch_view import Chance
from freaks_env.checks import whole_number
from freaks_env.core.game import AnyGame, Game
from freaks_env.core.validation import key_of
from freaks_env.errors import OptionError, UnknownGameError, suggest
from freaks_env.positions import Starts, options_in, read_positions

NAMESPACE = "freaks"

_ENTRY_POINTS: dict[str, dict[int, str | type[AnyGame]]] = {}
_LISTENERS: list[Callable[[str], object]] = []


def register_game(versioned_name: str, entry_point: str | type[AnyGame]) -> None:
    """Adds a game, or a new version of one.

    Args:
        versioned_name: Such as "my_game-v0". A bare name will mean the newest version.
        entry_point: Its subclass of `Game`; or "my_package.game:MyGame", to import that on first use.
    """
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
        raise UnknownGameError(f"unknown game {game!r:.100}; {suggest(name, _ENTRY_POINTS)}")
    versions = _ENTRY_POINTS[name]
    if version is not None and version not in versions:
        known = ", ".join(f"v{each}" for each in versions)
        raise UnknownGameError(f"this release has no version {version} of {name}; it has {known}")
    entry_point = versions[max(versions) if version is None else version]
    return resolve_name(entry_point) if isinstance(entry_point, str) else entry_point


class RegisteredGames:
    """Unpickling one of these in another process registers this process's games there. It needs cloudpickle."""

    def __reduce__(self) -> tuple[Any, ...]:
        games = {
            name: game_class(name) if str(entry_point).startswith("__main__") else entry_point
            for bare, versions in _ENTRY_POINTS.items()
            for name, entry_point in ((f"{bare}-v{version}", each) for version, each in versions.items())
        }
        return _register_missing, (games,)


def _register_missing(games: dict[str, str | type[AnyGame]]) -> RegisteredGames:
    for name, entry_point in games.items():
        if name not in list_games(versioned=True):
            register_game(name, entry_point)
    return RegisteredGames()


def _refuse_unknown(game: str | AnyGame, options: dict[str, Any], *others: str) -> None:
    """A misspelt name may be meant for an option, for `content`, or for one of the caller's other arguments."""
    kind = game if isinstance(game, Game) else game_class(game)
    fields = kind.options_type.model_fields
    for name in options:
        if name not in ("content", "positions") and key_of(name) not in fields:
            advice = suggest(name, [*fields, "content", "positions", *others])
            raise OptionError(f"options of {kind.name}: unknown name '{name}'; {advice}")


def load_game(game: str | AnyGame, **options: Any) -> AnyGame:
    """A game with its options and content settled, and no position. It can stand wherever a game's name does.

        game = freaks_env.load_game("diaper_bird", num_players=4)
        evaluate(game, "ppo", "heuristic")

    Args:
        game: A name from `list_games`, with or without its version; or a loaded game, whose options are to change.
        **options: As for `make`.
    """
    _refuse_unknown(game, options)
    if isinstance(game, Game) and not options:
        return game
    if isinstance(game, Game) and all(_changes_no_rule(*each) for each in options.items()):
        return _variant(game, **options)
    return _load(game, options)


def _changes_no_rule(name: str, value: object) -> bool:
    return value is None if name == "positions" else name in ("observation", "reward_mode") and isinstance(value, str)


@lru_cache(maxsize=32)
def _variant(game: AnyGame, **options: str | None) -> AnyGame:
    """Agents and their searches ask for the same table again and again, and filling its setup takes milliseconds."""
    return _load(game, options)


def _load(game: str | AnyGame, options: dict[str, Any]) -> AnyGame:
    kind = type(game) if isinstance(game, Game) else game_class(game)
    spec = {**game.spec(), "content": game.pack, **options} if isinstance(game, Game) else {**options}
    spec.pop("game", None)
    if (given := spec.pop("positions", None)) is None:
        return kind(**spec)
    starts = Starts(read_positions(given), os.fsdecode(given) if isinstance(given, str | os.PathLike) else "positions")
    loaded = kind(**options_in(starts[0]) | {key_of(name): value for name, value in spec.items()})
    loaded.positions = starts
    if not isinstance(game, Game) or "positions" in options or loaded.difference_from(game):
        for index in range(len(starts)):
            starts.start(loaded, index)
    return loaded


def make(
    game: str | AnyGame,
    *,
    render_mode: str | None = None,
    record_events: bool | None = None,
    chance: Chance = "sampled",
    **options: Any,
) -> FreaksEnv:
    """One game as a PettingZoo AEC environment.

        env = freaks_env.make("creepy_freaks", num_players=4)
        env.reset(seed=0)
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            env.step(None if terminated else env.action_space(agent).sample(observation["action_mask"]))

    Args:
        game: A name from `list_games`, with or without its version, or a loaded `Game`.
        render_mode: "ansi" for text, "rgb_array", or "human" for a window.
        record_events: Keep `env.events`, for transcripts. By default they are kept if there is a render mode.
        chance: With "explicit", the game stops at every draw, selects the agent "chance", and takes an outcome.
        **options: Those below, and the game's own, which `freaks describe GAME` lists.

    Keyword Args:
        num_players: 2 by default, and up to 6. Creepy Freaks takes 2 or 4.
        max_turns: The game ends, and is judged as it stands, after this many players' turns; 1,000 by default.
        max_cycles: The same limit in rounds, as PettingZoo names it.
        observation: "features" (the default) adds look-ahead to the position, "raw" has none, and "none" is empty.
        reward_mode: "win" (the default) pays at the end. "shaped" pays the same return by potential-based shaping.
        on_illegal: "raise" an error (the default), "forfeit" the game, or play a "random" legal action instead.
        content: The path of a content pack of your own, or its data as a mapping.
        positions: A position, a list of them or the path of a JSON file of either. Each episode starts from one, picked
            by its seed. The game takes its other options from the first, unless they are given.

    Raises:
        UnknownGameError, OptionError, ContentError, PositionError: With the cause, and the nearest right name.
    """
    if "max_cycles" in options:  # PettingZoo's name for a limit on rounds
        cycles = whole_number("max_cycles", options.pop("max_cycles"), 1, 1_000_000)
        if "max_turns" in options:
            raise OptionError("give max_turns or max_cycles, not both")
        options["max_turns"] = cycles * load_game(game, **options).num_players
    _refuse_unknown(game, options, "render_mode", "record_events", "chance", "max_cycles")
    return FreaksEnv(load_game(game, **options), render_mode, record_events, chance)


def make_batch(
    game: str | AnyGame,
    num_envs: int = 1024,
    seed: int | None = None,
    *,
    threads: int = 1,
    copy: bool = True,
    auto_reset: bool = True,
    record_events: bool = False,
    chance: Chance = "sampled",
    **options: Any,
) -> Batch:
    """Many games stepped at once, for training and search.

        batch = freaks_env.make_batch("diaper_bird", num_envs=1024, seed=0)
        step = batch.reset()
        step = batch.step(batch.random_actions())  # step.observation is (1024, size)

    Args:
        game: A name from `list_games`, or a loaded `Game`.
        num_envs: How many games.
        seed: Fixes every episode of every row, whatever the batch's size or threads.
        threads: How many threads share a step. The results are the same.
        copy: With False, each step overwrites the arrays that the one before returned, which is faster.
        auto_reset: With False, a finished game waits with an all-zero mask until `restart`.
        record_events: Keep what each call sets off, in `batch.events`.
        chance: With "explicit", a game stops at every draw with `CHANCE` as its current player, and takes an outcome.
        **options: The game's options, as for `make`.

    Raises:
        BatchTooLargeError: If it would not fit in the free memory.
    """
    _refuse_unknown(game, options, "num_envs", "seed", "threads", "copy", "auto_reset", "record_events", "chance")
    settings: dict[str, Any] = {"copy": copy, "auto_reset": auto_reset, "record_events": record_events}
    return Batch(load_game(game, **options), num_envs, seed, threads=threads, chance=chance, **settings)


if hasattr(pettingzoo, "register"):  # from PettingZoo 1.27
    for_each_game(lambda game: pettingzoo.register("aec", f"{NAMESPACE}/{game}", partial(make, game)))

register_game("creepy_freaks-v0", "freaks_env.games.creepy_freaks.game:CreepyFreaks")
register_game("diaper_bird-v0", "freaks_env.games.diaper_bird.game:DiaperBird")
register_game("creature_features-v0", "freaks_env.games.creature_features.game:CreatureFeatures")
register_game("horrorclix-v0", "freaks_env.games.horrorclix.game:HorrorClix")
