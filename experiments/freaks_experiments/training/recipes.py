"""Reads a run's settings from a recipe or a stored run, of any version."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from freaks_env import OptionError
from freaks_env.core import key_of, validate
from freaks_env.files import expand_home
from freaks_env.registry import game_class
from freaks_experiments.files.config_files import options_beside, read_config
from freaks_experiments.training.config import CONFIG_VERSION, TrainConfig
from freaks_experiments.training.defaults import BY_VERSION, game_defaults


def load_config(path: str | Path | None = None, **overrides: Any) -> TrainConfig:
    """Checks the settings of a run: the defaults, then those of a TOML file, then the overrides.

    >>> load_config("configs/agents/diaper_bird.toml", steps=1_000_000, options={"max_turns": 200})

    Args:
        path: A recipe, if any.
        **overrides: Any of `TrainConfig`'s fields. `options` are merged with the recipe's key by key. An agent may
            be anything that `freaks_agents.make` takes, as in `opponents={MyBot: 1}`, and `network` may be a class.

    Raises:
        OptionError: A setting is unknown, or its value is not allowed.
    """
    overrides = {key_of(key): value for key, value in overrides.items()}
    given = {} if path is None else read_recipe(expand_home(path), overrides)
    if "game" in given and "game" in overrides and game_class(given["game"]) is not game_class(overrides["game"]):
        raise OptionError(f"{path}: is for {given['game']}, not {overrides['game']}")
    if isinstance(given.get("options"), Mapping) and isinstance(overrides.get("options"), Mapping):
        overrides["options"] = {**given["options"], **overrides["options"]}
    return validate(TrainConfig, given | overrides, path or "training settings", OptionError)


def migrate_settings(settings: dict[str, Any], version: int) -> dict[str, Any]:
    """A stored run's settings, with the settings and game options that have been added since filled in.

    Args:
        settings: All of them, as JSON data.
        version: The `format_version` of the file that held them. In version 1, a bare agent's name means its v0.
    """
    config = validate(TrainConfig, _with_defaults_of(version, settings, {}), "the stored settings", OptionError)
    return config.pinned().model_dump(mode="json")


def _with_defaults_of(version: int, settings: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a file with this `format_version`. Before version 3, no game had defaults of its own."""
    old = common_defaults({**settings, **overrides}) | BY_VERSION[version] if version in BY_VERSION else {}
    return old | settings


def common_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What every game has, in place of any defaults that these settings would take from their own game."""
    return {name: TrainConfig.model_fields[name].default for name in game_defaults(settings)}


def read_recipe(path: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A recipe's own settings, unchecked, with the paths of its packs as seen from the working folder.

    The `overrides` are not applied. They only decide which defaults an old recipe keeps.
    """
    given = read_config(path, CONFIG_VERSION, lambda settings, version: _with_defaults_of(version, settings, overrides))
    if isinstance(given.get("options"), Mapping):
        given["options"] = options_beside(path, given["options"])
    if isinstance(given.get("tables"), list):
        given["tables"] = [
            options_beside(path, each) if isinstance(each, Mapping) else each for each in given["tables"]
        ]
    return given
