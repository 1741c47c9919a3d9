"""A run folder: what it holds, and how one is claimed without losing anything."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w
from filelock import FileLock, Timeout

from freaks_agents.saved import BEST, LAST
from freaks_env import FreaksError
from freaks_env.core.files import read_document, write_atomically, write_document
from freaks_env.core.validation import validate
from freaks_experiments.training.config import CONFIG_VERSION, TrainConfig

RUN_VERSION = 1
MANIFEST, CONFIG, CHECKPOINT = "run.json", "config.toml", "checkpoint.safetensors"
CURVE, CURVE_PICTURE, TENSORBOARD = "curve.json", "curve.png", "tensorboard"
_LOCK = ".lock"
_PACKAGES = ("freaks-env", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


class RunError(FreaksError):
    """A run folder cannot be started or resumed as asked."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second trainer out. The system lets go of the lock if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise RunError(f"{folder}: another process is training there") from None
    with lock:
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
    for name in (CHECKPOINT, CURVE, CURVE_PICTURE):
        (folder / name).unlink(missing_ok=True)
    for name in (BEST, LAST, TENSORBOARD):
        shutil.rmtree(folder / name, ignore_errors=True)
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
