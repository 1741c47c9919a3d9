"""What a sweep trains. As a file, it is a training recipe with a [sweep] table."""

import json
import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, field_validator

from freaks_env import OptionError
from freaks_env.core import Model, Whole, key_of, validate
from freaks_env.files import expand_home
from freaks_env.registry import game_class
from freaks_experiments.chat_models import without_limits
from freaks_experiments.evaluation.matches import MAX_GAMES
from freaks_experiments.files.config_files import options_beside
from freaks_experiments.training import TrainConfig
from freaks_experiments.training.recipes import common_defaults, read_recipe
from freaks_experiments.training.run import resolved

MAX_RUNS = 10_000


class Setting(NamedTuple):
    """One combination of a sweep's varied values.

    Attributes:
        name: Such as "entropy=0.01, epochs=2".
        values: The varied values.
        config: The whole recipe, with the first seed.
    """

    name: str
    values: dict[str, Any]
    config: TrainConfig


class SweepConfig(Model):
    """A training recipe, and how to vary it. `load_sweep` builds one."""

    train: TrainConfig = Field(description="the settings that all runs share")
    seeds: Whole = Field(default=5, ge=2, description="runs of each setting, from the recipe's seed upwards")
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        {}, description='values to try in all combinations, for settings, "options.KEY" and "network_arguments.KEY"'
    )
    games: Whole = Field(
        default=2000, ge=1, le=MAX_GAMES, description="fresh games for each run, against each eval opponent"
    )

    @field_validator("vary", mode="before")
    @classmethod
    def _check(cls, vary: Any) -> Any:
        if not isinstance(flat := _flattened(vary), dict):
            return vary
        if "seed" in flat:
            raise ValueError("the seed is varied already; set how many with `seeds`")
        for key, values in flat.items():
            if isinstance(values, list) and any(values.count(value) > 1 for value in values):
                raise ValueError(f"{key} has a value twice")
        return flat

    def settings(self) -> list[Setting]:
        """Every combination of the varied values, each checked."""
        return [each._replace(config=resolved(each.config, side_by_side=True)) for each in self._as_given()]

    def files(self) -> Iterator[Path]:
        """The packs and the agents' files that its runs read."""
        for each in self._as_given():
            yield from each.config.files()

    def _as_given(self) -> list[Setting]:
        runs = self.seeds * math.prod(map(len, self.vary.values()))
        if runs > MAX_RUNS:
            raise OptionError(f"this sweep has {runs:,} runs; the limit is {MAX_RUNS:,}")
        return [self._setting(dict(zip(self.vary, values, strict=True))) for values in product(*self.vary.values())]

    def _setting(self, values: dict[str, Any]) -> Setting:
        shown = {key: each.__name__ if isinstance(each, type) else without_limits(each) for key, each in values.items()}
        name = ", ".join(
            f"{key}={each if isinstance(each, str) else json.dumps(each, default=str)}" for key, each in shown.items()
        )
        given: dict[str, Any] = {"options": dict(self.train.options)}
        for key, value in values.items():
            (given["options"] if key.startswith("options.") else given)[key.removeprefix("options.")] = value
        config = self.train.changed(given, name)
        if values.keys() & {"network", "init"}:  # only some would get the game's defaults, which would bias the result
            config = config.changed(common_defaults(vars(config)) | config.model_dump(exclude_unset=True), name)
        return Setting(name or "as given", shown, config)


def _flattened(vary: Any) -> Any:
    """With one spelling of each key: TOML reads `options.KEY` as a table. A network's argument keeps its case."""
    if not isinstance(vary, Mapping):
        return vary
    pairs = []
    for key, values in vary.items():
        inner = values.items() if isinstance(values, Mapping) else ()
        pairs += [(f"{key}.{name}", each) for name, each in inner] or [(str(key), values)]
    keys = [key if key.startswith("network_arguments.") else key_of(key) for key, _ in pairs]
    for key in (key for key in keys if keys.count(key) > 1):
        raise OptionError(f"the setting '{key}' is varied twice")
    return dict(zip(keys, (values for _, values in pairs), strict=True))


def load_sweep(path: str | Path | None = None, **overrides: Any) -> SweepConfig:
    """Builds a sweep's config.

    >>> load_sweep(game="diaper_bird", steps=500_000, seeds=3, vary={"entropy": [0.01, 0.05]}).seeds
    3

    Args:
        path: A training recipe in TOML, with or without a `[sweep]` table.
        **overrides: `seeds`, `vary`, `games`, or any training setting. They take the place of the file's.
    """
    train = {} if path is None else read_recipe(expand_home(path), overrides)
    sweep = train.pop("sweep", {})
    if not isinstance(sweep, dict):
        raise OptionError(f"{path}: sweep should be a table, under a line [sweep]")
    if path and isinstance(vary := _flattened(sweep.get("vary")), dict):
        for key, values in vary.items():
            if key.startswith("options.") and isinstance(values, list):
                option = key.removeprefix("options.")
                vary[key] = [options_beside(expand_home(path), {option: each})[option] for each in values]
        sweep["vary"] = vary
    if "game" in train and "game" in overrides and game_class(train["game"]) is not game_class(overrides["game"]):
        raise OptionError(f"{path}: is for {train['game']}, not {overrides['game']}")
    for key, value in ((key_of(key), value) for key, value in overrides.items()):
        table = sweep if key in SweepConfig.model_fields and key != "train" else train
        old = next((table.pop(spelt) for spelt in list(table) if key_of(spelt) == key), None)
        merges = key in ("options", "vary") and isinstance(old, dict) and isinstance(value, Mapping)
        table[key] = old | dict(_flattened(value) if key == "vary" else value) if merges and old else value
    source = path or "the sweep"
    return validate(
        SweepConfig, {**sweep, "train": validate(TrainConfig, train, source, OptionError)}, source, OptionError
    )
