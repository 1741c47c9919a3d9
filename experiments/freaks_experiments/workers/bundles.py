"""Carries agents and folders to workers, which may share no disk with this process."""

import inspect
import pickle
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

import freaks_agents
from freaks_agents import AgentError
from freaks_agents.errors import describe_error
from freaks_agents.factory import AgentSpec, import_agent
from freaks_agents.names import CodeName, PathName, definition_of, label_of, name_of
from freaks_env.core import AnyGame
from freaks_env.files import write_atomically
from freaks_experiments.files.reads import INSTALL_FOLDERS, OUR_PACKAGES
from freaks_experiments.workers.interface import IS_SCRIPTED, CannotTravelError
from freaks_experiments.workers.module_values import ModuleValues
from freaks_experiments.workers.pickling import dumps

Files = Mapping[str, bytes]  # by path within a folder


def read_files(folder: Path) -> Files:
    """Every file under a folder."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_files(folder: Path, files: Files) -> None:
    """Writes what `read_files` read, in order."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, data)


@dataclass(frozen=True)
class PortableAgent:
    """An agent in a form that another process can make it from. `portable` builds one.

    Attributes:
        label: What messages call it.
        source: What `freaks_agents.make` takes, or a pickle of that. Only this user's own process ever writes one.
        values: What a script has set in the modules that it uses.
        obstacle: Why it cannot leave this process, if it cannot.
    """

    label: str
    source: AgentSpec | bytes
    values: ModuleValues | None = None
    obstacle: str | None = None

    def unpack(self) -> AgentSpec:
        """Something for `freaks_agents.make`. A pickle gives a fresh copy each time."""
        try:
            if self.values:
                self.values.restore()
            agent: AgentSpec = pickle.loads(self.source) if isinstance(self.source, bytes) else self.source
        except CannotTravelError:
            raise
        except Exception as error:
            raise CannotTravelError(self.label, f"one cannot load it: {describe_error(error)}") from error
        return agent

    def require_copy(self) -> None:
        """Raises `CannotTravelError` if `source` is the user's own object, which could not be copied."""
        if self.obstacle:
            raise CannotTravelError(self.label, self.obstacle)

    def __getstate__(self) -> dict[str, object]:
        self.require_copy()
        return vars(self)


def portable(agent: AgentSpec, game: AnyGame, *, remote: bool = False, stays: bool = False) -> PortableAgent:
    """Packs an agent for workers. A trained one is copied, so a run that is still training plays as it stands now.

    Args:
        agent: Anything that `freaks_agents.make` takes.
        game: The game that it will play.
        remote: The workers cannot import the user's own modules, so the code goes along.
        stays: It is to play in this process alone.
    """
    name, label = name_of(agent), label_of(agent)
    if isinstance(name, PathName):
        agent = freaks_agents.make(name, game, seed=0)
    elif isinstance(name, CodeName) and (remote or name.module == "__main__"):
        agent = freaks_agents.make(name, game, seed=0) if name.used_by else import_agent(name.code)
    elif name is not None:
        values = None
        if isinstance(name, CodeName) and name.module in sys.modules and IS_SCRIPTED.get() and not stays:
            values = ModuleValues(import_agent(name.code), label)
        return PortableAgent(label, name.versioned(game), values)
    package = (name.module if isinstance(name, CodeName) else definition_of(agent).__module__).partition(".")[0]
    may_use_modules = not (remote or stays or isinstance(name, PathName))
    return _pickled(agent, label, package, remote, name is not None, may_use_modules)


def portable_class(label: str, kind: type, *, remote: bool = False) -> PortableAgent:
    """Packs a user's network, as `portable` does an agent. `unpack` gives the class, or else the name to import."""
    if not remote and not label.startswith(("<", "__main__:")):
        return PortableAgent(label, label, ModuleValues(kind, label) if IS_SCRIPTED.get() else None)
    return _pickled(kind, label, kind.__module__.partition(".")[0], remote, not label.startswith("<"), not remote)


def _pickled(code: Any, label: str, package: str, remote: bool, is_named: bool, may_use_modules: bool) -> PortableAgent:
    with ExitStack() as stack:
        for module in [each for key, each in list(sys.modules.items()) if remote and _is_users(key, each, package)]:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            source = dumps(code)
        except Exception as error:
            if remote:
                advice = "install its package on every worker" if is_named else "name it as module:name"
                raise AgentError(f"'{label}' cannot be copied for workers ({error}); {advice}") from error
            return PortableAgent(label, code, obstacle=str(error))
    return PortableAgent(label, source, ModuleValues(code, label) if may_use_modules else None)


def _is_users(name: str, module: object, package: str) -> bool:
    """Whether a module is source code of the agent's own package, or of the working folder."""
    root = name.partition(".")[0]
    if not inspect.ismodule(module) or vars(module).get("__name__") != name:
        return False
    if root in OUR_PACKAGES or root in sys.stdlib_module_names or not vars(module).get("__spec__"):
        return False
    source = Path(vars(module).get("__file__") or "").resolve()
    is_source = source.suffix == ".py" and INSTALL_FOLDERS.isdisjoint(source.parts)
    return is_source and (root == package or source.is_relative_to(Path.cwd()))
