"""Trained agents on disk: a folder with agent.json and weights.safetensors. Nothing is ever unpickled."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from freaks_agents.base import AgentError
from freaks_agents.networks.network import PPOAgent, Weights, weight_shapes
from freaks_env import FileFormatError
from freaks_env.core import AnyGame, validate
from freaks_env.files import check_version, read_document, write_atomically, write_document

AGENT_VERSION = 1
CARD, WEIGHTS = "agent.json", "weights.safetensors"
BEST, LAST = "best", "last"  # the agents of a run folder

Tensors = Mapping[str, NDArray[Any]]


class Card(BaseModel):
    """What agent.json holds."""

    game: str
    options: dict[str, Any]
    layout: list[dict[str, Any]]
    actions: list[str]
    hidden_sizes: list[int] = Field(max_length=16)
    record: dict[str, Any]  # how it was trained, and what it scored

    def encoding(self) -> str:
        """Ties the weights to the card."""
        return hashlib.sha256(json.dumps([self.game, self.layout, self.actions], sort_keys=True).encode()).hexdigest()


def _checksum(tensors: Tensors, notes: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(notes, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, kind: str, version: int, tensors: Tensors, notes: Mapping[str, Any]) -> None:
    """Writes arrays and JSON notes atomically, as safetensors with a version and a checksum."""
    arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    header = {"format": f"freaks-{kind}", "format_version": version, "sha256": _checksum(arrays, notes), "notes": notes}
    write_atomically(path, safetensors.numpy.save(arrays, {"freaks": json.dumps(header)}))


def read_tensors(path: Path, kind: str, version: int) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    if not path.is_file():
        raise FileFormatError(f"{path}: is missing")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("freaks", "{}"))
            if not isinstance(header, dict) or header.get("format") != f"freaks-{kind}":
                raise FileFormatError(f"{path}: is not a freaks-env {kind} file")
            check_version(path, header.get("format_version"), version)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a mapping)
    except (safetensors.SafetensorError, json.JSONDecodeError, TypeError) as error:
        raise FileFormatError(f"{path}: is damaged or not safetensors: {error}") from None
    if header.get("sha256") != _checksum(tensors, header.get("notes", {})):
        raise FileFormatError(f"{path}: is damaged: its checksum does not match")
    return tensors, header["notes"]


def save_agent(folder: Path, game: AnyGame, weights: Weights, record: Mapping[str, Any]) -> None:
    options = game.spec()
    card = Card(
        game=options.pop("game"),
        options=options,
        layout=game.layout.outline(),
        actions=list(game.action_names),
        hidden_sizes=[len(weights[f"layers.{layer}.bias"]) for layer in range(len(weights) // 2 - 1)],
        record=dict(record),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_tensors(folder / WEIGHTS, "weights", AGENT_VERSION, weights, {"encoding": card.encoding()})
    write_document(folder / CARD, "agent", AGENT_VERSION, card.model_dump())


def locate_agent(path: Path) -> Path:
    """The agent's own folder, given that, one of its two files, or a run folder."""
    path = path.expanduser()
    for folder in (path.parent if path.name in (CARD, WEIGHTS) else path, path / BEST):
        if (folder / CARD).is_file():
            return folder
    if not path.exists():
        raise AgentError(f"{path}: no such run or agent folder")
    why = "; Stable-Baselines3 zips hold pickles, so they are never loaded" if path.suffix == ".zip" else ""
    raise AgentError(f"{path}: holds no agent: neither {CARD} nor {BEST}/{CARD} is there{why}")


def read_card(folder: Path) -> Card:
    try:
        return validate(Card, read_document(folder / CARD, "agent", AGENT_VERSION), folder / CARD, AgentError)
    except FileFormatError as error:
        raise AgentError(str(error)) from None


def misfit(card: Card, game: AnyGame) -> str | None:
    """Why this agent cannot play this game, if it cannot."""
    if card.game != game.versioned_name():
        return f"it was trained on {card.game}, not {game.versioned_name()}"
    if card.layout == game.layout.outline() and card.actions == list(game.action_names):
        return None
    ours = game.options.model_dump(mode="json")
    changed = [key for key, value in ours.items() if card.options.get(key) != value and key != "reward_mode"]
    trained = ", ".join(f"{key}={card.options.get(key)}" for key in changed)
    return "its observation layout or actions differ from this game's" + f" (it was trained with {trained})" * bool(
        changed
    )


def load_agent(path: str | Path, game: AnyGame, seed: int | None = None, *, temperature: float = 0.0) -> PPOAgent:
    folder = locate_agent(Path(path))
    card = read_card(folder)
    if reason := misfit(card, game):
        raise AgentError(f"{folder}: this agent does not fit: {reason}")
    try:
        weights, notes = read_tensors(folder / WEIGHTS, "weights", AGENT_VERSION)
    except FileFormatError as error:
        raise AgentError(str(error)) from None
    shapes = {name: array.shape for name, array in weights.items()}
    if notes.get("encoding") != card.encoding() or shapes != weight_shapes(game, card.hidden_sizes):
        raise AgentError(f"{folder / WEIGHTS}: belongs to another agent than the one in {CARD}")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise AgentError(f"{folder / WEIGHTS}: holds numbers that are not finite")
    return PPOAgent(game, weights, seed, temperature=temperature)
