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
from freaks_env.files import read_document, write_atomically, write_document
from freaks_experiments.files.folders import locked, remove
from freaks_experiments.training.config import CONFIG_VERSION, TrainConfig

RUN_VERSION = 1
MANIFEST, CONFIG, CHECKPOINT = "run.json", "config.toml", "checkpoint.safetensors"
CURVE, CURVE_PICTURE, TENSORBOARD = "curve.json", "curve.png", "tensorboard"
_PACKAGES = ("freaks-env", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


class RunError(FreaksError):
    """A run folder cannot be started or resumed as asked."""


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    with locked(folder, "run", RunError):
        for partial in folder.rglob(".*.partial"):  # left by a kill in mid-write
            partial.unlink()
        yield


def is_run(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def require_room(folder: Path, overwrite: bool) -> None:
    if is_run(folder):
        if not overwrite:
            raise RunError(f"{folder}: holds a run already; pass --resume to go on, or --overwrite to replace it")
        read_document(folder / MANIFEST, "run", RUN_VERSION)
    elif folder.exists() and (folder.is_file() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise RunError(f"{folder}: is not an empty folder or a run; choose another --out")


def start_run(folder: Path, config: TrainConfig) -> None:
    """Replaces the files of any run that is there, and no others."""
    remove(folder, (CHECKPOINT, CURVE, CURVE_PICTURE, BEST, LAST, TENSORBOARD))
    settings = config.model_dump(mode="json")
    versions = {"python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}
    write_document(folder / MANIFEST, "run", RUN_VERSION, {"config": settings, "versions": versions})
    recipe = _without_nones({"format_version": CONFIG_VERSION, **settings})
    write_atomically(folder / CONFIG, tomli_w.dumps(recipe).encode())


def _without_nones(value: Any) -> Any:
    """TOML has no null, and leaving a key out means the same."""
    if isinstance(value, dict):
        return {key: _without_nones(each) for key, each in value.items() if each is not None}
    return [_without_nones(each) for each in value] if isinstance(value, list) else value


def read_run_config(folder: Path) -> TrainConfig:
    if not is_run(folder):
        raise RunError(f"{folder}: holds no run to resume")
    manifest = read_document(folder / MANIFEST, "run", RUN_VERSION)
    return validate(TrainConfig, manifest.get("config"), folder / MANIFEST, RunError)


def read_curve(run: str | Path) -> list[dict[str, Any]]:
    """A row for each checkpoint and opponent: steps, opponent, score, ci_low, ci_high, games, truncated_games."""
    rows: list[dict[str, Any]] = read_document(Path(run) / CURVE, "curve", RUN_VERSION)["rows"]
    return rows
