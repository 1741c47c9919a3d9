"""Trained agents on disk: a folder with agent.json and weights.safetensors. Nothing is ever unpickled."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from freaks_agents.errors import AgentError
from freaks_agents.networks.architecture import Architecture
from freaks_agents.networks.encoders import encoder_of
from freaks_agents.networks.network import PPOAgent
from freaks_env import FileFormatError, load_game
from freaks_env.core import AnyGame, validate
from freaks_env.files import check_version, read_document, write_atomically, write_document

AGENT_VERSION = 2
CARD, WEIGHTS = "agent.json", "weights.safetensors"
BEST, LAST = "best", "last"  # the agents of a run folder

Tensors = Mapping[str, NDArray[Any]]


class Card(BaseModel):
    """What agent.json holds: the game that an agent was trained on, the shape of its network, and its history."""

    game: str = Field(description="the game's versioned name")
    options: dict[str, Any] = Field(description="the game's options in training, with its kind of observation")
    network: Literal["table", "shared"] = Field("table", description="for tables of one shape, or for every table")
    layout: list[dict[str, Any]] = Field(description="the name and shape of each part of what the network reads")
    actions: list[str] = Field(description="each action's name")
    hidden_sizes: list[int] = Field(max_length=16, description="the layers of the trunk")
    critic_seats: int = Field(1, description="the seats that the critic judges: all, or the decider alone (1)")
    temperature: float = Field(0.0, ge=0, allow_inf_nan=False, description="at which it plays, unless told another")
    record: dict[str, Any] = Field(description="how it was trained, and what it scored")

    @property
    def observation(self) -> str:
        """The kind of observation that the agent reads. Version 1 of the format knew only "features"."""
        return str(self.options.get("observation", "features"))

    def encoding(self) -> str:
        """A digest of the game, layout and actions, which ties the weights to the card."""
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
    """The arrays and notes that `write_tensors` wrote as this kind, at this version or an earlier one."""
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


def save_agent(folder: Path, agent: PPOAgent, record: Mapping[str, Any]) -> None:
    """Writes an agent that `freaks_agents.make` loads by its folder's path.

    Args:
        folder: Made if need be. An agent that is there is replaced.
        agent: Made for the game with the options that its network was trained with.
        record: Any notes that JSON can hold, such as how it was trained.
    """
    options, encoder = agent.game.spec(), agent.encoder
    card = Card(
        game=options.pop("game"),
        options=options,
        network=encoder.network,
        layout=encoder.layout.outline(),
        actions=list(encoder.action_names),
        hidden_sizes=list(agent.architecture.hidden_sizes),
        critic_seats=agent.architecture.critic_seats,
        temperature=agent.temperature,
        record=dict(record),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_tensors(folder / WEIGHTS, "weights", AGENT_VERSION, agent.weights, {"encoding": card.encoding()})
    write_document(folder / CARD, "agent", AGENT_VERSION, card.model_dump())


def locate_agent(path: Path) -> Path:
    """The agent's own folder, given that, one of its two files, or a run folder."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (never raises)
    for folder in (path.parent if path.name in (CARD, WEIGHTS) else path, path / BEST):
        if (folder / CARD).is_file():
            return folder
    if not path.exists():
        raise AgentError(f"{path}: no such run or agent folder")
    why = "; Stable-Baselines3 zips hold pickles, so they are never loaded" if path.suffix == ".zip" else ""
    raise AgentError(f"{path}: holds no agent: neither {CARD} nor {BEST}/{CARD} is there{why}")


def read_card(folder: Path) -> Card:
    """The checked contents of agent.json in an agent's own folder."""
    try:
        return validate(Card, read_document(folder / CARD, "agent", AGENT_VERSION), folder / CARD, AgentError)
    except FileFormatError as error:
        raise AgentError(str(error)) from None


def why_incompatible(card: Card, game: AnyGame) -> str | None:
    """Why this agent cannot play this game, or None if it can. The game's kind of observation does not matter."""
    if card.game != game.versioned_name():
        return f"it was trained on {card.game}, not {game.versioned_name()}"
    try:
        encoder = encoder_of(_as_trained(card, game), card.network)
    except AgentError as error:
        return str(error)
    if card.layout == encoder.layout.outline() and card.actions == list(encoder.action_names):
        return None
    trained = ", ".join(
        f"{key}={card.options[key]}"
        for key, value in game.options.model_dump(mode="json").items()
        if card.options.get(key, value) != value and key not in ("reward_mode", "observation")
    )
    reason = "its observation layout or actions differ from this game's"
    return f"{reason} (it was trained with {trained})" if trained else reason


def _as_trained(card: Card, game: AnyGame) -> AnyGame:
    """The same table, with the kinds of observation and of reward that the network knows."""
    kinds = {"observation": card.observation, "reward_mode": card.options.get("reward_mode", "win")}
    return load_game(game, **kinds) if any(getattr(game.options, key) != kinds[key] for key in kinds) else game


def load_agent(
    path: str | Path, game: AnyGame, seed: int | None = None, *, temperature: float | None = None
) -> PPOAgent:
    """Loads a trained agent to play `game`, whatever that game's kind of observation and of reward.

    Args:
        path: An agent's folder, one of its two files, or a run's folder, which means its best agent.
        game: The game to play.
        seed: Seeds the agent's own random stream.
        temperature: See `PPOAgent`. By default it is the one in agent.json.

    Raises:
        AgentError: There is no agent there, or it is damaged or does not fit the game.
    """
    folder = locate_agent(Path(path))
    card = read_card(folder)
    if card.game == game.versioned_name():
        game = _as_trained(card, game)
    if reason := why_incompatible(card, game):
        raise AgentError(f"{folder}: this agent does not fit: {reason}")
    try:
        weights, notes = read_tensors(folder / WEIGHTS, "weights", AGENT_VERSION)
    except FileFormatError as error:
        raise AgentError(str(error)) from None
    architecture = Architecture(card.network, tuple(card.hidden_sizes), card.critic_seats)
    if notes.get("encoding") != card.encoding() or not architecture.fits(encoder_of(game, card.network), weights):
        raise AgentError(f"{folder / WEIGHTS}: belongs to another agent than the one in {CARD}")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise AgentError(f"{folder / WEIGHTS}: holds numbers that are not finite")
    return PPOAgent(
        game, weights, architecture, seed, temperature=card.temperature if temperature is None else temperature
    )
