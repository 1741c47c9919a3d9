"""A run folder: what it holds, and how one is claimed without losing anything."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w

from freaks_agents.networks.saved import BEST, LAST
from freaks_env import FreaksError
from freaks_env.core import validate
from freaks_env.files import read_document, write_atomically
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.training.config import CONFIG_VERSION, TrainConfig

RUN_VERSION = 1
MANIFEST, CONFIG, CHECKPOINT = "run.json", "config.toml", "checkpoint.safetensors"
CURVE, CURVE_PICTURE, TENSORBOARD = "curve.json", "curve.png", "tensorboard"
_PACKAGES = ("freaks-env", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


class RunError(FreaksError):
    """A run folder cannot be started or resumed as asked."""


def _migrated(plan: dict[str, Any], _version: int) -> dict[str, Any]:
    """Fills in the settings and game options that were added after the run was stored."""
    config = validate(TrainConfig, plan["config"], MANIFEST, RunError)
    options = config.load_game().spec()
    return plan | {"config": config.model_dump(mode="json") | {"game": options.pop("game"), "options": options}}


_CONTENTS = (CONFIG, CHECKPOINT, CURVE, CURVE_PICTURE, BEST, LAST, TENSORBOARD)
FOLDER = WorkFolder("run", RUN_VERSION, _CONTENTS, _migrated, notes=("versions",), error=RunError)


@contextmanager
def claimed(folder: Path, config: TrainConfig, *, resume: bool, overwrite: bool) -> Iterator[None]:
    """Locks a run's folder, and stores the settings of a new run there."""
    settings = config.model_dump(mode="json")
    versions = {"python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}
    with FOLDER.claim(folder, {"config": settings, "versions": versions}, overwrite, resume=resume):
        if not (folder / CONFIG).exists():
            recipe = _without_nones({"format_version": CONFIG_VERSION, **settings})
            write_atomically(folder / CONFIG, tomli_w.dumps(recipe).encode())
        yield


def _without_nones(value: Any) -> Any:
    """TOML has no null, and leaving a key out means the same."""
    if isinstance(value, dict):
        return {key: _without_nones(each) for key, each in value.items() if each is not None}
    return [_without_nones(each) for each in value] if isinstance(value, list) else value


def read_run_config(folder: Path) -> TrainConfig:
    if not FOLDER.has_plan(folder):
        raise RunError(f"{folder}: holds no run to resume")
    return validate(TrainConfig, FOLDER.read_plan(folder)["config"], folder / MANIFEST, RunError)


def read_curve(run: str | Path) -> list[dict[str, Any]]:
    """A row for each checkpoint and opponent: steps, opponent, score, ci_low, ci_high, games, truncated_games."""
    rows: list[dict[str, Any]] = read_document(Path(run) / CURVE, "curve", RUN_VERSION)["rows"]
    return rows
