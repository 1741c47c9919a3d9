"""Follows a value through all that it holds, code included, to a digest that is the same in every process.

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
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from freaks_agents import Agent
from freaks_env import Game
from freaks_experiments.identity.sources import is_library

_PLAIN = (type(None), type(...), bool, int, float, complex)
# What one of these holds says nothing of who the agent is.
_TOOLS = (type(threading.Lock()), type(threading.RLock()), type(os.environ))
_SEEDED_FOR_EACH_BLOCK = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
_SEEDED_BY_MAKE = {"rng", "_seeds_left_out", "_was_seeded"}  # of an `Agent`
_DRAWN_ENTROPY = 2**64  # NumPy draws 128 bits for a generator with no seed
_LOOKING_UP_BY_TEXT = {"globals", "eval", "exec"}
_LONGEST_PATH = 4096


class Digester:
    """Digests values. A user's code counts with every value and module that it uses, and a library's by its name.

    An object with a text attribute `resume_key` counts by that and its code, whatever else it holds.

    Attributes:
        obstacle: What could not be looked into, such as "a socket", or None. With one, a digest proves nothing.
        modules: The user's modules that were met.
        codes: The user's functions that were met.
        names: The globals and attributes that those mention.
        texts: All the short texts that were met.
    """

    def __init__(self) -> None:
        self.obstacle: str | None = None
        self.modules, self.codes, self.names, self.texts = set[str](), set[CodeType](), set[str](), set[str]()
        self._known: dict[int, tuple[object, bytes]] = {}  # holding each object keeps its id from being reused

    def digest(self, value: Any) -> bytes:
        """Of this value and all that can be followed from it."""
        if type(value) in _PLAIN:
            return repr(value).encode()
        if type(value) is str:
            if len(value) < _LONGEST_PATH:
                self.texts.add(value)
            return repr(value).encode()
        if id(value) not in self._known:
            self._known[id(value)] = value, b"a circle"
            try:
                self._known[id(value)] = value, joined(type(value).__name__.encode(), *self._parts(value))
            except Exception:  # it refuses to be pickled, or its own code failed
                self.obstacle = self.obstacle or f"a {type(value).__name__}"
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[bytes]:
        if type(value) in (bytes, bytearray):
            return [bytes(value)]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return [repr((value.dtype, value.shape)).encode(), value.tobytes()]
        if isinstance(value, set | frozenset):
            return sorted(map(self.digest, value))
        return list(map(self.digest, self._members(value)))

    def _members(self, value: Any) -> list[Any]:
        """What a value is made of."""
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, ModuleType):
            self.modules.update([] if is_library(value.__name__) else [value.__name__])
            return [value.__name__.encode()]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, CodeType):
            self.names.update(value.co_names)
            self.codes.add(value)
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
            self.modules.add(module)
            own = {key.encode(): each for key, each in vars(value).items() if not is_bookkeeping(key, each)}
            return [name, value.__bases__, _resume_key(value) or own]
        cells = []
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is empty
                cells.append(cell.cell_contents)
        home = str(value.__globals__.get("__name__", module))  # a decorator's wrapper has another's `__module__`
        if is_library(home):
            return [name, cells if "<locals>" in value.__code__.co_qualname else None]
        self.modules.add(home)
        if (key := _resume_key(value)) is not None:
            return [value.__code__, key]
        loaded, names = _names_in(value.__code__)
        for lookup in loaded & _LOOKING_UP_BY_TEXT - value.__globals__.keys():
            self.obstacle = f"a call of {lookup}()"
        used = _globals_used(value, loaded, names)
        return [value.__code__, cells, value.__defaults__, value.__kwdefaults__, vars(value), used]

    def _state(self, value: Any) -> list[Any]:
        if isinstance(value, _TOOLS) or any(value is each for each in _SEEDED_FOR_EACH_BLOCK):
            return []
        if isinstance(value, io.IOBase) and not isinstance(value, io.BytesIO | io.StringIO):
            self.texts.update([] if "r" not in str(getattr(value, "mode", "")) else [str(getattr(value, "name", ""))])
            return []
        if isinstance(value, threading.local):
            return [type(value), vars(value)]
        if isinstance(value, np.random.Generator):  # by its seed, which play does not change
            seeds: Any = value.bit_generator.seed_seq
            return [] if np.max(seeds.entropy) >= _DRAWN_ENTROPY else [seeds.entropy, seeds.spawn_key]
        if isinstance(value, Agent) and isinstance(state := value.__getstate__(), dict):
            return [type(value), {name: state[name] for name in state if name not in _SEEDED_BY_MAKE}]
        if isinstance(value, Game):
            return [repr(value.spec()).encode()]
        if isinstance(value, os.PathLike):
            self.texts.add(os.path.abspath(value))  # noqa: PTH100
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
            return [] if value is torch.default_generator else [value.initial_seed()]
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return [recipe.encode()]
        return [type(value), *recipe[:3], *(list(items or ()) for items in recipe[3:5])]


def joined(*parts: bytes) -> bytes:
    """One digest of several parts."""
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


def is_bookkeeping(name: str, value: object) -> bool:
    """Whether Python or a library put this in a class, as they do `__dict__` and `_abc_impl`."""
    is_special = name.startswith(("__", "_abc_")) and not isinstance(value, FunctionType | classmethod | staticmethod)
    return is_special or inspect.ismemberdescriptor(value) or type(value).__name__ == "_tuplegetter"


def _names_in(outer: CodeType) -> tuple[set[str], set[str]]:
    """The global names that some code loads, and all the names that it mentions."""
    codes, loaded, names = [outer], set[str](), set[str]()
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        loaded |= {each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        names.update(code.co_names)
    return loaded, names


def _globals_used(function: FunctionType, loaded: set[str], names: set[str]) -> dict[bytes, Any]:
    """The values of a function's global names, and what it may take from the modules among them.

    From a library that is plain data alone, such as `sys.argv`.
    """
    used = [(name, function.__globals__[name]) for name in sorted(loaded & function.__globals__.keys() - {"__file__"})]
    used += [("sys", sys)] if "sys" in names - loaded else []  # imported within the function
    opened = set()
    for path, value in used:
        if isinstance(value, ModuleType) and value not in opened:
            opened.add(value)
            taken = {name: vars(value)[name] for name in sorted(names & vars(value).keys())}
            if is_library(value.__name__):
                taken = {name: each for name, each in taken.items() if each is not sys.path and _is_plain(each)}
            used += [(f"{path}.{name}", each) for name, each in taken.items()]
    return {path.encode(): value for path, value in used}


def _is_plain(value: Any) -> bool:
    parts = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
    return all(type(each) in (*_PLAIN, str) for each in parts)
