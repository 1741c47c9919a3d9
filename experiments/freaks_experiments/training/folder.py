"""A run folder: what it holds, and how one is claimed without losing anything."""

import hashlib
import json
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import BaseModel, Field

from freaks_agents.networks.saved import AGENT_FILES, BEST, LAST
from freaks_env import FileFormatError, FreaksError
from freaks_env.core import validate
from freaks_env.files import expand_home, read_document, write_atomically
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.training.config import CONFIG_VERSION, TrainConfig
from freaks_experiments.training.recipes import migrate_settings

RUN_VERSION, CURVE_VERSION = 3, 1
MANIFEST, CONFIG, CHECKPOINT = "run.json", "config.toml", "checkpoint.safetensors"
CURVE, CURVE_PICTURE, TENSORBOARD = "curve.json", "curve.png", "tensorboard"
POSITIONS = "positions.json"
_PACKAGES = ("freaks-env", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


class RunError(FreaksError):
    """A run folder cannot be started or resumed as asked."""


def _migrated(plan: dict[str, Any], stored_version: int) -> dict[str, Any]:
    """Adds `digest`, which ties the checkpoint to the settings as they were first stored. An extension keeps it."""
    if not isinstance(plan.get("config"), dict) or not isinstance(plan.get("agents", {}), dict):
        raise RunError(f"{MANIFEST}: is damaged: it holds no settings")
    digest = hashlib.sha256(json.dumps(plan["config"], sort_keys=True).encode()).hexdigest()
    return {"digest": digest, "agents": {}, **plan, "config": migrate_settings(plan["config"], stored_version)}


_AGENTS = [f"{agent}/{name}" for agent in (BEST, LAST) for name in AGENT_FILES]
FOLDER = WorkFolder(
    "run",
    RUN_VERSION,
    (CONFIG, POSITIONS, CHECKPOINT, CURVE, CURVE_PICTURE, *_AGENTS, f"{TENSORBOARD}/events.out.tfevents.stage*"),
    _migrated,
    notes=("versions", "digest", "agents"),
    error=RunError,
    holds_results=lambda folder: (folder / CHECKPOINT).exists(),
)


@contextmanager
def claimed(
    folder: Path,
    config: TrainConfig,
    agents: Mapping[str, str | None],
    *,
    resume: bool,
    overwrite: bool,
    inputs: Iterable[Path],
) -> Iterator[None]:
    """Locks a run's folder, and stores the settings there if the run is new or is being extended.

    Args:
        folder: The run's.
        config: Resolved settings.
        agents: A digest of a user's network, and of each agent that could change. A run does not resume if one has.
        resume: Take up a run that is there.
        overwrite: Replace a run that is there.
        inputs: The files that the run reads, which it must not replace.
    """
    settings = config.model_dump(mode="json")
    versions = {"python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}
    stored = FOLDER.read_plan(folder) if resume and FOLDER.has_plan(folder) else None
    before = settings  # the run that must be there
    if stored and list(config.extended_from[-1:]) == [stored["config"]["steps"]]:
        before = settings | {"steps": config.extended_from[-1], "extended_from": config.extended_from[:-1]}
    plan = {"config": before, "agents": agents, "versions": versions}
    with FOLDER.claim(folder, plan, overwrite, resume=resume, inputs=inputs):
        for name, digest in stored["agents"].items() if stored else ():
            if digest and agents.get(name, digest) != digest:
                role = "network" if name == config.network else "agent"
                raise RunError(f"{folder}: the {role} {name} has changed since this run began; put it back to go on")
        if before is not settings or not (folder / CONFIG).exists():
            recipe = _without_nones({"format_version": CONFIG_VERSION, **settings})
            if positions := settings["options"].get("positions"):  # TOML has no null
                write_atomically(folder / POSITIONS, json.dumps(positions).encode())
                recipe["options"]["positions"] = POSITIONS
            write_atomically(folder / CONFIG, tomli_w.dumps(recipe).encode())
        if stored and before is not settings:
            FOLDER.write_plan(folder, stored | {"config": settings})
        yield


def _without_nones(value: Any) -> Any:
    """TOML has no null, and leaving a key out means the same."""
    if isinstance(value, dict):
        return {key: _without_nones(each) for key, each in value.items() if each is not None}
    return [_without_nones(each) for each in value] if isinstance(value, list) else value


def read_run_config(folder: Path) -> TrainConfig:
    """The settings of the run in this folder."""
    if not FOLDER.has_plan(folder):
        raise RunError(f"{folder}: holds no run to resume")
    return validate(TrainConfig, FOLDER.read_plan(folder)["config"], folder / MANIFEST, RunError)


_Share = Annotated[float, Field(ge=-1e-6, le=1 + 1e-6)]  # sums of float32 shares may round past either end


class _CurveRow(BaseModel, strict=True, allow_inf_nan=False):
    steps: Annotated[int, Field(ge=0, lt=2**63)]
    opponent: str
    score: _Share
    ci_low: _Share
    ci_high: _Share
    games: int
    truncated_games: int


class _Curve(BaseModel):
    rows: Annotated[list[_CurveRow], Field(min_length=1, fail_fast=True)]


def read_curve(run: str | Path) -> list[dict[str, Any]]:
    """A run's learning curve.

    Returns:
        A row for each checkpoint and opponent, with the keys steps, opponent, score, ci_low, ci_high, games and
        truncated_games.
    """
    path = expand_home(run) / CURVE
    curve = validate(_Curve, read_document(path, "curve", CURVE_VERSION), path, FileFormatError)
    return [row.model_dump() for row in curve.rows]
