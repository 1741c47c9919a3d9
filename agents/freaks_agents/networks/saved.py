"""Trained agents on disk: a folder with agent.json, and our MLP's weights or any other network's ONNX graph.

Loading unpickles nothing, imports nothing that a file names, and reads nothing outside the folder.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from freaks_agents.errors import AgentError
from freaks_agents.networks.appraiser import AppraisingAgent, packed, unpacked
from freaks_agents.networks.architecture import MLP_NAME, Architecture
from freaks_agents.networks.compiled_mlp import CompiledMLP
from freaks_agents.networks.encoders import encoder_of
from freaks_agents.networks.network import NetworkAgent, PPOAgent, Temperature
from freaks_agents.networks.onnx_network import OnnxNetwork
from freaks_agents.networks.protocol import Network
from freaks_agents.networks.set_ups import PreparedAgent, SetUps
from freaks_agents.players.td import TDAgent
from freaks_env import FileFormatError, load_game
from freaks_env.core import AnyGame, Floats, validate
from freaks_env.files import check_version, expand_home, read_document, write_atomically, write_document

AGENT_VERSION, _WEIGHTS_VERSION = 3, 2
AGENT_FILES = (CARD, WEIGHTS, GRAPH) = ("agent.json", "weights.safetensors", "network.onnx")
BEST, LAST = "best", "last"  # the agents of a run folder

_AGENTS: dict[str, type[NetworkAgent]] = {"ppo": PPOAgent, "td": TDAgent}
_PACKAGE = Path(__file__).parents[1]
_MAX_GRAPH_BYTES = 1 << 30

Tensors = Mapping[str, NDArray[Any]]
_Temperature = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Card(BaseModel):
    """What agent.json holds: the game that an agent was trained on, what its network is, and its history."""

    game: str = Field(description="the game's versioned name")
    algorithm: Literal["ppo", "td"] = Field("ppo", description="what trained it, and so how it plays")
    architecture: str = Field(MLP_NAME, max_length=500, description='"mlp", or the module:Class of another network')
    arguments: dict[str, Any] = Field({}, description="what that class was given, beside the game")
    observation: str = Field(description="the kind that it reads")
    temperature: _Temperature | dict[str, _Temperature] = Field(
        0.0, description="at which it plays, unless told another: one for all phases, or one for each by its name"
    )
    options: dict[str, Any] = Field(description="the game's options in training")
    network: Literal["table", "shared"] = Field("table", description="for tables of one shape, or for every table")
    hidden_sizes: list[int] = Field(max_length=16, description="the layers of an MLP's trunk")
    critic_seats: int = Field(1, description="the seats that the critic judges: all, or the decider alone (1)")
    sha256: list[str] | None = Field(description="of its network; and while that is being replaced, of the old one")
    layout: list[dict[str, Any]] = Field(description="the name and shape of each part of what the network reads")
    actions: list[str] = Field(description="each action's name")
    record: dict[str, Any] = Field(description="how it was trained, and what it scored")
    appraiser: str | None = Field(None, description="the weights of one that settles prices and deals, `packed`")
    set_ups: SetUps | None = Field(None, description="a mix that takes the network's place in placing figures")

    @property
    def network_file(self) -> str:
        """The name of the agent's other file."""
        return WEIGHTS if self.architecture == MLP_NAME else GRAPH

    def encoding(self) -> str:
        """A digest of the game, layout and actions, which ties an MLP's weights to the card."""
        return hashlib.sha256(json.dumps([self.game, self.layout, self.actions], sort_keys=True).encode()).hexdigest()


def _migrated(card: dict[str, Any], version: int) -> dict[str, Any]:
    """Up to version 2 the observation stood among the options alone, and version 1 knew only "features"."""
    if version > 2:
        return card
    return card | {"observation": card.get("options", {}).get("observation", "features"), "sha256": None}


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


def save_agent(folder: str | Path, agent: NetworkAgent, record: Mapping[str, Any] | None = None) -> None:
    """Writes an agent that `freaks_agents.make` loads by its folder's path, with no torch and none of your code.

    Args:
        folder: Made if need be. An agent that is there is replaced.
        agent: Made for the game with the options that its network was trained with.
        record: Any notes that JSON can hold, such as how it was trained.

    Raises:
        AgentError: Its network cannot be exported. Nothing has then been written.
    """
    folder = expand_home(folder)
    options, network = agent.game.spec(), agent.network.portable()
    encoder, architecture, digests = agent.encoder, network.architecture, [_digest_of(network)]
    options.pop("positions", None)  # where it trained makes no difference to where it can play
    card = Card(
        game=options.pop("game"),
        algorithm=agent.algorithm,  # type: ignore[arg-type]
        architecture=architecture.name,
        arguments=dict(architecture.arguments),
        observation=agent.observation_kind,
        temperature=agent.temperature,  # type: ignore[arg-type]
        options=options,
        network=encoder.network,
        hidden_sizes=list(architecture.hidden_sizes),
        critic_seats=architecture.critic_seats,
        sha256=digests,
        layout=encoder.layout.outline(),
        actions=list(encoder.action_names),
        record=dict(record or {}),
        appraiser=packed(agent.appraiser.weights) if isinstance(agent, AppraisingAgent) else None,
        set_ups=agent.set_ups if isinstance(agent, PreparedAgent) else None,
    )
    json.dumps(body := card.model_dump(), allow_nan=False)  # a note that JSON cannot hold must not cost the old agent
    folder.mkdir(parents=True, exist_ok=True)
    # The old card vouches for both networks meanwhile, so that a kill or a reader finds a whole agent.
    with suppress(AgentError):
        old, its_own = read_card(folder), {"sha256", "record", "appraiser", "set_ups", "temperature"}
        if old.sha256 and old.model_dump(exclude=its_own) == card.model_dump(exclude=its_own):
            write_document(folder / CARD, "agent", AGENT_VERSION, old.model_dump() | {"sha256": old.sha256 + digests})
    if isinstance(network, OnnxNetwork):
        write_atomically(folder / GRAPH, network.graph)
    else:
        write_tensors(folder / WEIGHTS, "weights", _WEIGHTS_VERSION, network.weights, {"encoding": card.encoding()})
    write_document(folder / CARD, "agent", AGENT_VERSION, body)
    (folder / (WEIGHTS if card.network_file == GRAPH else GRAPH)).unlink(missing_ok=True)


def _digest_of(network: Network) -> str:
    """What a card holds of a portable network, to tell it from any other."""
    if isinstance(network, OnnxNetwork):
        return hashlib.sha256(network.graph).hexdigest()
    return _checksum(network.weights, {})


def locate_agent(path: Path) -> Path:
    """The agent's own folder, given that, one of its two files, or a run folder."""
    path = expand_home(path)
    for folder in (path.parent if path.name in AGENT_FILES else path, path / BEST):
        if (folder / CARD).is_file():
            return folder
    if not path.exists():
        raise AgentError(f"{path}: no such run or agent folder")
    why = "; Stable-Baselines3 zips hold pickles, so they are never loaded" if path.suffix == ".zip" else ""
    raise AgentError(f"{path}: holds no agent: neither {CARD} nor {BEST}/{CARD} is there{why}")


def _file_in(folder: Path, name: str) -> Path:
    """An installer may link the shipped agents' files to its cache. No other agent's may lead out of its folder."""
    path = folder / name
    if (
        path.is_symlink()
        and _PACKAGE not in folder.parents
        and folder.resolve() not in Path(os.path.realpath(path)).parents
    ):
        raise AgentError(f"{path}: is a link out of the agent's folder, which is never followed; copy the file in")
    return path


def read_card(folder: Path) -> Card:
    """The checked contents of agent.json in an agent's own folder."""
    path = _file_in(folder, CARD)
    try:
        return validate(Card, read_document(path, "agent", AGENT_VERSION, _migrated), path, AgentError)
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
    path: str | Path, game: AnyGame, seed: int | None = None, *, temperature: Temperature | None = None
) -> NetworkAgent:
    """Loads a trained agent to play `game`, whatever that game's kind of observation and of reward.

    Args:
        path: An agent's folder, one of its two files, or a run's folder, which means its best agent.
        game: The game to play.
        seed: Seeds the agent's own random stream.
        temperature: See `NetworkAgent`. By default it is the one in agent.json.

    Raises:
        AgentError: There is no agent there, or it is damaged or does not fit the game.
    """
    folder = locate_agent(Path(path))
    card = read_card(folder)
    if card.game == game.versioned_name():
        game = _as_trained(card, game)
    if reason := why_incompatible(card, game):
        raise AgentError(f"{folder}: this agent does not fit: {reason}")
    architecture = Architecture(
        card.network, tuple(card.hidden_sizes), card.critic_seats, card.architecture, card.arguments
    )
    read = _read_weights if card.network_file == WEIGHTS else _read_graph
    network = read(_file_in(folder, card.network_file), card, architecture, game)
    temperature = card.temperature if temperature is None else temperature
    if card.appraiser is not None:
        return AppraisingAgent(game, network, seed, temperature=temperature, appraiser=_read_appraiser(folder, card))
    if card.set_ups is not None and card.algorithm == "ppo":
        return PreparedAgent(game, network, seed, temperature=temperature, set_ups=card.set_ups)
    return _AGENTS[card.algorithm](game, network, seed, temperature=temperature)


def _read_appraiser(folder: Path, card: Card) -> Floats:
    try:
        return unpacked(card.appraiser or "")
    except ValueError as error:
        raise AgentError(f"{folder / CARD}: its appraiser is damaged: {error}") from None


def _is_vouched_for(digest: str, path: Path, card: Card) -> bool:
    """A run that is still training may have replaced both files since the card was read."""
    return digest in (card.sha256 or ()) or digest in (read_card(path.parent).sha256 or ())


def _read_weights(path: Path, card: Card, architecture: Architecture, game: AnyGame) -> CompiledMLP:
    try:
        weights, notes = read_tensors(path, "weights", _WEIGHTS_VERSION)
    except FileFormatError as error:
        raise AgentError(str(error)) from None
    encoder, is_its_own = encoder_of(game, card.network), notes.get("encoding") == card.encoding()
    is_its_own &= card.sha256 is None or _is_vouched_for(_checksum(weights, {}), path, card)
    if not is_its_own or not architecture.fits(encoder, weights):
        raise AgentError(f"{path}: belongs to another agent than the one in {CARD}")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise AgentError(f"{path}: holds numbers that are not finite")
    return CompiledMLP(encoder, weights, architecture)


def _read_graph(path: Path, card: Card, architecture: Architecture, game: AnyGame) -> OnnxNetwork:
    try:
        if not path.is_file():
            raise AgentError("is missing")
        if path.stat().st_size > _MAX_GRAPH_BYTES:
            raise AgentError(f"is larger than the limit of {_MAX_GRAPH_BYTES:,} bytes")
        if not _is_vouched_for(hashlib.sha256(graph := path.read_bytes()).hexdigest(), path, card):
            raise AgentError(f"is damaged, or belongs to another agent than the one in {CARD}")
        network = OnnxNetwork(graph, architecture)
        if not network.fits(encoder_of(game, card.network)):
            raise AgentError(f"reads or gives other shapes than {CARD} says")
        if card.algorithm == "ppo" and not network.has_logits:
            raise AgentError("gives no logits, which a ppo agent plays by")
    except (AgentError, OSError) as error:
        raise AgentError(f"{path}: {getattr(error, 'strerror', error)}") from None
    return network
