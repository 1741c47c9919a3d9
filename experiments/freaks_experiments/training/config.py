"""The settings of a training run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from freaks_env import OptionError, load_game
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame, Model, Number, Whole, key_of, validate
from freaks_env.registry import game_class
from freaks_experiments.files.config_files import options_beside, read_config

CONFIG_VERSION = 1
SELF = "self"  # among the opponents: the pool of the learner's past selves

# These change no game's expected result, and make it easier to learn.
_TRAINING_OPTIONS: dict[str, Any] = {"reward_mode": "shaped", "magic_card": False}


class TrainConfig(Model):
    game: str = Field(description="a game's name")
    options: dict[str, Any] = Field(default_factory=dict, description="the game's options")
    seed: Whole = Field(0, ge=0, le=MAX_SEED, description="with the same settings and machine, fixes the whole run")
    steps: Whole = Field(2_000_000, ge=1, description="the learner's decisions, rounded up to whole rollouts")

    opponents: dict[str, Annotated[Number, Field(ge=0)]] = Field(
        default_factory=lambda: {"random": 0.3, "heuristic": 0.4, SELF: 0.3},
        description='agents and their weights, drawn for each seat of each game; "self" is the pool of past selves',
    )
    pool_size: Whole = Field(4, ge=1, le=64, description="past selves kept: the newest, and a sample of the rest")
    imitation_steps: Whole = Field(0, ge=0, description="how many of the first steps copy the teacher instead")
    teacher: str = Field("heuristic", description="the agent to imitate")

    checkpoints: Whole = Field(8, ge=1, description="how often to evaluate, save and add to the pool")
    eval_opponents: tuple[str, ...] = Field(
        ("random", "heuristic"), min_length=1, description="the best agent has the highest mean score against these"
    )
    eval_games: Whole = Field(1000, ge=1, description="against each, at each checkpoint")

    hidden_sizes: tuple[Annotated[Whole, Field(ge=1, le=8192)], ...] = Field(
        (128, 128), min_length=1, max_length=16, description="the layers of the trunk"
    )
    num_envs: Whole = Field(1024, ge=1, description="games played at once")
    rollout_steps: Whole = Field(32, ge=1, description="decisions in each game between updates")
    batch_size: Whole = Field(1024, ge=2, description="samples in each gradient step")
    epochs: Whole = Field(2, ge=1, description="passes over each rollout")
    learning_rate: Number = Field(1e-3, gt=0, description="at the start; it falls in a line to a twentieth")
    entropy: Number = Field(0.02, ge=0, description="the entropy bonus at the start")
    final_entropy: Number = Field(0.005, ge=0, description="and at the end")
    exploration: Number = Field(0.0, ge=0, description="a bonus that keeps rare actions in use; it falls to 0")
    gamma: Number = Field(0.997, gt=0, le=1, description="the discount for each decision")
    decision_cost: Number = Field(0.0, ge=0, description="comes off each reward, so that a won game is not dragged out")
    gae_lambda: Number = Field(0.9, ge=0, le=1, description="of generalised advantage estimation")
    clip_range: Number = Field(0.2, gt=0, description="of PPO's objective")
    value_weight: Number = Field(1.0, ge=0, description="of the critic's loss")

    device: str = Field("cpu", description='a torch device, such as "cuda"')
    threads: Whole = Field(2, ge=1, le=256, description="torch's threads")
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description='of the trunk; "auto" is bfloat16 where the processor has it'
    )

    @field_validator("opponents", mode="before")
    @classmethod
    def _one_or_many(cls, opponents: Any) -> Any:
        if isinstance(opponents, str):
            return {opponents: 1}
        return dict.fromkeys(map(str, opponents), 1) if isinstance(opponents, list | tuple) else opponents

    @field_validator("eval_opponents", mode="before")
    @classmethod
    def _one_or_several(cls, opponents: Any) -> Any:
        return [opponents] if isinstance(opponents, str) else opponents

    @field_validator("options")
    @classmethod
    def _respell_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        return {key_of(key): os.fspath(value) if isinstance(value, Path) else value for key, value in options.items()}

    @model_validator(mode="after")
    def _has_an_opponent(self) -> Self:
        if not sum(self.opponents.values()):
            raise ValueError("opponents needs at least one agent with a weight above 0")
        return self

    def load_game(self) -> AnyGame:
        known = game_class(self.game).options_type.model_fields
        defaults = {key: value for key, value in _TRAINING_OPTIONS.items() if key in known}
        return load_game(self.game, **defaults | self.options)


def load_config(path: str | Path | None = None, **overrides: Any) -> TrainConfig:
    """The defaults, then a TOML file's settings, then the overrides. `options` are merged key by key."""
    given = {} if path is None else _read(Path(path))
    overrides = {key_of(key): value for key, value in overrides.items()}
    if "game" in given and "game" in overrides and game_class(given["game"]) is not game_class(overrides["game"]):
        raise OptionError(f"{path}: is for {given['game']}, not {overrides['game']}")
    if isinstance(given.get("options"), Mapping) and isinstance(overrides.get("options"), Mapping):
        overrides["options"] = {**given["options"], **overrides["options"]}
    return validate(TrainConfig, given | overrides, path or "training settings", OptionError)


def _read(path: Path) -> dict[str, Any]:
    given = read_config(path, CONFIG_VERSION)
    if isinstance(given.get("options"), Mapping):
        given["options"] = options_beside(path, given["options"])
    return given
