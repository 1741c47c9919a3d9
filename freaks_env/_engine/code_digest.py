"""Identifies compiled code by all that went into it: each function that it calls, and each constant that it reads.

This follows the loaded functions and not their files. So a rule may live anywhere, a notebook included, a constant may
come from a data file, and editing a file after its import cannot put a new name on old code.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

MARK = "compiled_as"  # an attribute of every rule and kernel
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba", "llvmlite"}
_LITERALS = (int, float, complex, str, bytes, Enum, np.generic, np.dtype, slice, range, type(None))


def code_digest(*roots: object) -> str:
    """Sixteen hex digits that change when these functions and values do, or anything that they use."""
    pieces: list[str | bytes] = []
    seen = set[int]()
    for root in roots:
        _describe(root, pieces, seen)
    encoded = [piece if isinstance(piece, bytes) else piece.encode(errors="replace") for piece in pieces]
    return hashlib.sha256(b"\0".join(encoded)).hexdigest()[:16]


def _describe(value: object, pieces: list[str | bytes], seen: set[int]) -> None:
    parts: Iterable[object] = ()
    if isinstance(value, _LITERALS):
        pieces.append(repr(value))
    elif isinstance(value, FunctionType):
        pieces.append(f"{value.__module__}.{value.__name__}{getattr(value, MARK, '')}")
        if id(value) not in seen and not _is_a_library(value.__module__):
            seen.add(id(value))
            pieces += _source_beside(value)
            parts = (value.__code__, value.__defaults__, *_used_by(value))
    elif isinstance(value, np.ndarray):
        pieces += (f"{value.dtype}{value.shape}", value.tobytes())
    elif isinstance(value, tuple | frozenset):
        pieces.append(f"{getattr(value, '_fields', '')}{len(value)}")
        parts = value if isinstance(value, tuple) else sorted(value, key=repr)
    elif isinstance(value, CodeType):
        pieces += (value.co_code, repr(value.co_names), repr(value.co_varnames))
        parts = [value.co_consts]
    elif isinstance(value, type):
        members = list(value) if issubclass(value, Enum) else getattr(value, "_fields", "")
        pieces.append(f"{value.__qualname__}{members}")
    elif isinstance(value, ModuleType):
        pieces.append(value.__name__)
    elif hasattr(value, "__wrapped__"):  # a function that Numba itself decorated
        parts = [value.__wrapped__]
    else:
        pieces.append(getattr(value, "__name__", type(value).__name__))
    for part in parts:
        _describe(part, pieces, seen)


def _source_beside(function: FunctionType) -> list[bytes]:
    """The file of a function that is no rule: what it compiles to may be an overload, written beside it."""
    if not hasattr(function, MARK):
        with suppress(OSError):
            return [Path(function.__code__.co_filename).read_bytes()]
    return []


def _used_by(function: FunctionType) -> Iterator[object]:
    captured = [*(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            captured.append(cell.cell_contents)
    names = sorted(set(_names_in(function.__code__)))
    return _with_attributes([*captured, *_look_up(names, function.__globals__)], names, set())


def _is_a_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _look_up(names: list[str], namespace: dict[str, object]) -> list[object]:
    return [namespace[name] for name in names if name in namespace]


def _with_attributes(values: list[object], names: list[str], modules: set[str]) -> Iterator[object]:
    """Each value and, for a module, whatever `module.name` could mean."""
    for value in values:
        yield value
        if isinstance(value, ModuleType) and value.__name__ not in modules and not _is_a_library(value.__name__):
            modules.add(value.__name__)
            yield from _with_attributes(_look_up(names, vars(value)), names, modules)
