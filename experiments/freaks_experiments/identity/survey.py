"""Follows a user's agent through its code, its values and its files, to a digest that is the same in every process.

A pickle will not do: it only names the code, and it differs with the order of a set and the address of a tensor.
"""

import abc
import copyreg
import dis
import hashlib
import inspect
import io
import os
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from freaks_env import Game
from freaks_experiments.identity.sources import is_library, source_files, trained_files

_PLAIN = (type(None), type(...), bool, int, float, complex)
# What one of these holds says nothing of who the agent is.
_TOOLS = (
    *(type(threading.Lock()), type(threading.RLock()), threading.local, io.IOBase, type(os.environ)),
    *(random.Random, np.random.Generator, np.random.RandomState),
)
_WEIGHTS = {".bin", ".ckpt", ".gguf", ".h5", ".joblib", ".keras", ".msgpack", ".npy", ".npz", ".onnx"}
_WEIGHTS |= {".pickle", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}
_WRITING = {"write", "write_text", "write_bytes", "writelines", "writer", "dump", "connect", "FileHandler"}
_WRITING_MODES = {"a", "a+", "ab", "w", "w+", "wb"}
_LONGEST_PATH = 4096


class Survey:
    """All that can be followed from a function, a class or an object.

    That is the user's own code, with every value and module that it uses; all that objects hold; and the files and
    environment variables that any of those name. A library's code counts by its name. An object with a text attribute
    `resume_key` counts by that and its code, whatever else it holds.

    Args:
        agent: Where to start.

    Attributes:
        digest: Of all that was found.
        files: The source files, and the files that were named.
        obstacle: What could not be looked into, such as "a socket", or None. With one, the digest proves nothing.
    """

    def __init__(self, agent: object) -> None:
        self.obstacle: str | None = None
        self._known: dict[int, tuple[object, bytes]] = {}  # holding each object keeps its id from being reused
        self._modules: set[str] = set()
        self._names: set[str] = set()
        self._texts: set[str] = set()
        self._writes = False
        home = str(getattr(agent, "__module__", ""))
        held = self._digest(agent)
        sources = source_files(self._modules | {home}, home.partition(".")[0])
        folders = {
            Path(file).parent for name in self._modules if (file := getattr(sys.modules.get(name), "__file__", ""))
        }
        self.files = [*sources, *dict(self._named_files(folders)).values()]
        uses_environment = bool(self._names & {"environ", "getenv"})
        variables = {text: os.environ[text] for text in self._texts & os.environ.keys() if uses_environment}
        contents = sorted(self._contents(file) for file in self.files)
        self.digest = _joined(held, *contents, repr(sorted(variables.items())).encode())

    def _contents(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError:
            self.obstacle = f"the path of a file that cannot be read, {path}"
            return b""

    def _named_files(self, folders: set[Path]) -> Iterator[tuple[Path, Path]]:
        """Each by its real path and as named. Code that writes may be naming its log, so only its weights count."""
        for text in self._texts:
            for path in (folder / os.path.expanduser(text) for folder in {Path(), *folders}):  # noqa: PTH111
                with suppress(OSError, ValueError):
                    found = trained_files(path) if "/" in text or os.sep in text else []
                    is_read = path.suffix in _WEIGHTS or not self._writes
                    found = found or ([path] if is_read and path.is_file() else [])
                    yield from ((file.resolve(), file) for file in found)

    def _digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return repr(value).encode()
        if type(value) is str:
            if len(value) < _LONGEST_PATH:
                self._texts.add(value)
            return repr(value).encode()
        if id(value) not in self._known:
            self._known[id(value)] = value, b"a circle"
            try:
                self._known[id(value)] = value, _joined(type(value).__name__.encode(), *self._parts(value))
            except Exception:  # it refuses to be pickled, or its own code failed
                self.obstacle = self.obstacle or f"a {type(value).__name__}"
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[bytes]:
        if type(value) in (bytes, bytearray):
            return [bytes(value)]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return [repr((value.dtype, value.shape)).encode(), value.tobytes()]
        if isinstance(value, set | frozenset):
            return sorted(map(self._digest, value))
        return list(map(self._digest, self._members(value)))

    def _members(self, value: Any) -> list[Any]:
        """What a value is made of."""
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, ModuleType):
            self._modules.update([] if is_library(value.__name__) else [value.__name__])
            return [value.__name__.encode()]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, CodeType):
            self._names.update(value.co_names)
            self._writes |= bool(_WRITING & {*value.co_names} or _WRITING_MODES & {*value.co_consts})
            return [value.co_code, value.co_consts, repr(value.co_names).encode()]
        if (key := _resume_key(value)) is not None:
            return [type(value), key]
        return self._state(value)

    def _definition(self, value: type | FunctionType) -> list[Any]:
        module = str(value.__module__)
        name = f"{module}:{value.__qualname__}".encode()
        if isinstance(value, type):
            if is_library(module) and not _is_made_at_run_time(value):
                return [name]
            self._modules.add(module)
            own = {key.encode(): each for key, each in vars(value).items() if not _is_bookkeeping(key, each)}
            return [name, value.__bases__, _resume_key(value) or own]
        cells = []
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is empty
                cells.append(cell.cell_contents)
        home = str(value.__globals__.get("__name__", module))  # a decorator's wrapper has another's `__module__`
        if is_library(home):
            return [name, cells if "<locals>" in value.__code__.co_qualname else None]
        self._modules.add(home)
        if (key := _resume_key(value)) is not None:
            return [value.__code__, key]
        return [value.__code__, cells, value.__defaults__, value.__kwdefaults__, vars(value), _globals_used(value)]

    def _state(self, value: Any) -> list[Any]:
        if isinstance(value, _TOOLS) and not isinstance(value, io.BytesIO | io.StringIO):
            return []
        if isinstance(value, Game):
            return [repr(value.spec()).encode()]
        if isinstance(value, os.PathLike):
            self._texts.add(os.path.abspath(value))  # noqa: PTH100
            return [Path(value).name.encode()]  # its contents count, so that a project's folder may move
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if inspect.ismethod(value):
            return [value.__func__, value.__self__]
        is_routine = callable(value) or isinstance(value, classmethod)
        if is_routine and (wrapped := getattr(value, "__wrapped__", None)) is not None:  # decorated, or compiled
            return [wrapped, None if is_library(type(value).__module__) else vars(value)]
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            return [str(value.dtype), value.detach().cpu().to_dense().double().numpy()]
        if torch and isinstance(value, torch.Generator):
            return []
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return [recipe.encode()]
        return [type(value), *recipe[:3], *(list(items or ()) for items in recipe[3:5])]


def _joined(*parts: bytes) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.digest()


def _is_made_at_run_time(kind: type) -> bool:
    """Such a class, as from `type(...)`, may claim a library's module."""
    is_python = any(
        isinstance(each, FunctionType) and not is_library(str(each.__module__)) for each in vars(kind).values()
    )
    return is_python or (kind.__module__ == "abc" and not hasattr(abc, kind.__name__))


def _resume_key(value: object) -> bytes | None:
    key = inspect.getattr_static(value, "resume_key", None)
    key = key.__get__(value) if isinstance(key, property) and not isinstance(value, type) else key
    return b"key " + key.encode() if isinstance(key, str) else None


def _is_bookkeeping(name: str, value: object) -> bool:
    """Whether Python or a library put this in a class, as they do `__dict__` and `_abc_impl`."""
    is_special = name.startswith(("__", "_abc_")) and not isinstance(value, FunctionType | classmethod | staticmethod)
    return is_special or inspect.ismemberdescriptor(value) or type(value).__name__ == "_tuplegetter"


def _globals_used(function: FunctionType) -> dict[bytes, Any]:
    """The values of a function's global names, and of all that it may take from the user's modules among them."""
    codes, loaded, names = [function.__code__], set[str](), set[str]()
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        loaded |= {each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        names.update(code.co_names)
    used = [(name, function.__globals__[name]) for name in sorted(loaded & function.__globals__.keys() - {"__file__"})]
    opened = set()
    for path, value in used:
        if isinstance(value, ModuleType) and value not in opened and not is_library(value.__name__):
            opened.add(value)
            used += [(f"{path}.{name}", vars(value)[name]) for name in sorted(names & vars(value).keys())]
    return {path.encode(): value for path, value in used}
