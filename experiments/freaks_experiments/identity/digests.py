"""An agent's digest: what a folder stores of it, to tell later whether it has changed."""

import hashlib
import inspect
import logging
import pickle
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cloudpickle

import freaks_agents
from freaks_agents import AgentError
from freaks_agents.chat.agent import ChatAgent
from freaks_agents.factory import AgentSpec, import_agent
from freaks_agents.names import AgentName, CodeName, PathName, chat_name_of, label_of, name_of
from freaks_agents.networks.appraiser import AppraisingAgent
from freaks_agents.networks.network import NetworkAgent
from freaks_agents.networks.onnx_network import OnnxNetwork
from freaks_agents.networks.set_ups import PreparedAgent
from freaks_env.core import AnyGame
from freaks_experiments.files.reads import expect, fingerprints
from freaks_experiments.identity.sources import trained_files
from freaks_experiments.identity.survey import Survey

_CODE, _UNKNOWN = "code-", "unknown-"  # how the digest of a user's code begins; that of weights has no prefix
_LOG = logging.getLogger("freaks_experiments")


def agent_digest(agent: AgentSpec, game: AnyGame, stored: str | None = None) -> str | None:
    """A short text that stays the same only while the agent does.

    It covers a trained agent's weights, a chat model's address, prompt and sampling, and all that a `Survey` finds of a
    user's code. It is None for a scripted or searching agent, whose version says it all. An agent that cannot be
    identified gets a new one at every call. Its other files are checked by the folder that is claimed next.

    Args:
        agent: Anything that `freaks_agents.make` takes.
        game: A game that it can play.
        stored: Its digest in work that is being resumed. If an earlier release would give the same, that is returned.
    """
    if chat := chat_name_of(agent):
        return ChatAgent(game, chat).digest
    name = name_of(agent)
    if name is not None and not isinstance(name, CodeName):
        return _short(_weights_of(PathName(name.path) if isinstance(name, PathName) else name, game))
    if stored and not stored.startswith((_CODE, _UNKNOWN)) and stored == _digest_up_to_version_2(agent, game):
        return stored
    survey = Survey(agent if name is None else import_agent(name.code))
    digest = survey.whole_digest()
    expect(survey.other_files)
    if survey.obstacle is None:
        return f"{_CODE}{_short(digest)}"
    _LOG.warning(
        f"'{label_of(agent)}' cannot be identified, as it holds {survey.obstacle}, so work with it cannot be resumed. "
        "To allow that, give it an attribute resume_key: a text that you change whenever the agent changes"
    )
    return _UNKNOWN + secrets.token_hex(8)


def has_changed(agent: AgentSpec, game: AnyGame, stored: str | None) -> bool:
    """Whether an agent may be another than the one with this digest. With none stored, nothing speaks for that."""
    return stored is not None and agent_digest(agent, game, stored) != stored


def agent_files(agent: AgentSpec) -> Iterator[Path]:
    """The files that an agent is loaded from, by the paths that it gives. One that cannot be loaded has none."""
    with suppress(AgentError):
        name = name_of(agent)
        if chat := chat_name_of(agent):
            yield from (Path(each) for each in (chat.settings.prompt, chat.settings.log) if each)
        elif isinstance(name, PathName):
            yield from trained_files(name.path)
        elif name is None or isinstance(name, CodeName):
            survey = Survey(agent if name is None else import_agent(name.code))
            yield from (*survey.files, *survey.other_files)


def other_files(agent: AgentSpec) -> dict[str, str]:
    """The `fingerprints` of all that an agent named `module:name` is known to read, beyond what its digest covers."""
    return (
        fingerprints(Survey(import_agent(name.code)).other_files)
        if isinstance(name := name_of(agent), CodeName)
        else {}
    )


def _short(data: bytes) -> str | None:
    return hashlib.sha256(data).hexdigest()[:16] if data else None


def _weights_of(name: AgentName, game: AnyGame) -> bytes:
    made = freaks_agents.make(name, game, seed=0)
    on_its_card = made.appraiser.weights.tobytes() if isinstance(made, AppraisingAgent) else b""
    on_its_card += made.set_ups.model_dump_json().encode() if isinstance(made, PreparedAgent) else b""
    if isinstance(name, PathName) and isinstance(made, NetworkAgent) and made.temperature:
        on_its_card += repr(made.temperature).encode()
    if isinstance(made, NetworkAgent) and isinstance(made.network, OnnxNetwork):
        return made.algorithm.encode() + made.network.graph + on_its_card
    weights = made.weights if isinstance(made, NetworkAgent) else {}
    return b"".join(weights[layer].tobytes() for layer in sorted(weights)) + on_its_card


def _digest_up_to_version_2(agent: AgentSpec, game: AnyGame) -> str | None:
    """What plans of versions 1 and 2 hold: the file that defines the code, and an object's pickle if it has one."""
    if isinstance(name := name_of(agent), CodeName):
        return _short(_weights_of(name, game) or _source_of(name.module))
    source = _source_of((agent if inspect.isroutine(agent) or inspect.isclass(agent) else type(agent)).__module__)
    for pickler in (pickle, cloudpickle) if source else (cloudpickle,):
        with suppress(Exception):
            return _short(source + pickler.dumps(agent))
    return None


def _source_of(module: str) -> bytes:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_bytes() if file and Path(file).is_file() else b""
