"""Carries agents and folders to workers that share no disk with this process."""

import hashlib
import inspect
import pickle
import re
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import freaks_agents
from freaks_agents import AgentError, FunctionAgent, PPOAgent
from freaks_agents.function import import_function
from freaks_agents.networks.saved import CARD, WEIGHTS
from freaks_env.core import AnyGame

_OUR_PACKAGES = {"freaks_env", "freaks_agents", "freaks_experiments"}
_FUNCTION_NAME = re.compile(r"[\w.]+:(?!\d)\w[\w.]*")  # not "search:200"
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}

Files = Mapping[str, bytes]  # by path within a folder


def read_files(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_files(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@dataclass(frozen=True)
class Parcel:
    """An agent, with all that it needs beyond the installed packages."""

    spec: str
    files: Files | None = None
    function: bytes | None = None  # pickled by this user's own process, as everything that Ray sends is

    @contextmanager
    def unpacked(self) -> Iterator[str]:
        """A name for the agent that `freaks_agents.make` takes in this process."""
        if self.files is not None:
            with tempfile.TemporaryDirectory(prefix="freaks-") as folder:
                write_files(Path(folder), self.files)
                yield str(Path(folder).resolve())
        elif self.function is not None:
            module = ModuleType(f"freaks_parcel_{uuid.uuid4().hex}")
            vars(module)["act"] = self._unpickle(self.function)
            sys.modules[module.__name__] = module
            try:
                yield f"{module.__name__}:act"
            finally:
                del sys.modules[module.__name__]
        else:
            yield self.spec

    def _unpickle(self, data: bytes) -> Any:
        try:
            return pickle.loads(data)
        except Exception as error:
            raise AgentError(f"a worker cannot load '{self.spec}': {type(error).__name__}: {error}") from error


def pack(spec: str, *, remote: bool) -> Parcel:
    """A saved agent is always copied, so that a run that is still training plays as it stood at the start."""
    if folder := freaks_agents.agent_folder(spec):
        return Parcel(spec, files={name: (folder / name).read_bytes() for name in (CARD, WEIGHTS)})
    if remote and _FUNCTION_NAME.fullmatch(spec):
        return Parcel(spec, function=_pickled_by_value(spec))
    return Parcel(spec)


def fingerprint(spec: str, game: AnyGame) -> str | None:
    """Changes with a trained agent's weights, or with the file of a function's module."""
    agent = freaks_agents.make(spec, game, seed=0)
    source = getattr(sys.modules.get(spec.partition(":")[0]), "__file__", None)
    if isinstance(agent, PPOAgent):
        data = b"".join(agent.weights[name].tobytes() for name in sorted(agent.weights))
    elif isinstance(agent, FunctionAgent) and source and Path(source).is_file():
        data = Path(source).read_bytes()
    else:
        return None
    return hashlib.sha256(data).hexdigest()[:16]


def _pickled_by_value(spec: str) -> bytes:
    """The function with the code and data that it uses from its own package and from the working folder."""
    from ray import cloudpickle

    function = import_function(spec)
    package = spec.partition(":")[0].partition(".")[0]
    own = [module for name, module in list(sys.modules.items()) if _is_users(name, module, package)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise AgentError(
            f"'{spec}' cannot be sent to Ray workers ({error}); install its package here and on every worker"
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _is_users(name: str, module: object, package: str) -> bool:
    root = name.partition(".")[0]
    if not inspect.ismodule(module) or vars(module).get("__name__") != name:
        return False
    if root in _OUR_PACKAGES or root in sys.stdlib_module_names or not vars(module).get("__spec__"):
        return False
    source = Path(vars(module).get("__file__") or "").resolve()
    is_source = source.suffix == ".py" and _INSTALL_FOLDERS.isdisjoint(source.parts)
    return is_source and (root == package or source.is_relative_to(Path.cwd()))
