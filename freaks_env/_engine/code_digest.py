"""Identifies compiled code by all that went into it: each function that it calls, and each constant that it reads.

This follows the loaded functions and not their files. So a rule may live anywhere, a notebook included, a constant may
come from a data file, and editing a file after its import cannot put a new name on old code.
"""

import hashlib
import sys
from collections.abc import Iterator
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
    digest, seen = hashlib.sha256(), set[int]()
    for root in roots:
        for piece in _describe(root, seen):
            digest.update(piece if isinstance(piece, bytes) else piece.encode(errors="replace"))
            digest.update(b"\0")
    return digest.hexdigest()[:16]


def _describe(value: object, seen: set[int]) -> Iterator[str | bytes]:
    if isinstance(value, _LITERALS):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}", value.tobytes())
    elif isinstance(value, tuple | frozenset):
        yield f"{getattr(value, '_fields', '')}{len(value)}"
        for each in value if isinstance(value, tuple) else sorted(value, key=repr):
            yield from _describe(each, seen)
    elif isinstance(value, CodeType):
        yield from (value.co_code, repr(value.co_names), repr(value.co_varnames))
        yield from _describe(value.co_consts, seen)
    elif isinstance(value, type):
        yield f"{value.__qualname__}{list(value) if issubclass(value, Enum) else getattr(value, '_fields', '')}"
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, FunctionType):
        yield from _describe_function(value, seen)
    elif hasattr(value, "__wrapped__"):  # a function that Numba itself decorated
        yield from _describe(value.__wrapped__, seen)
    else:
        yield getattr(value, "__name__", type(value).__name__)


def _describe_function(function: FunctionType, seen: set[int]) -> Iterator[str | bytes]:
    yield f"{function.__module__}.{function.__name__}{getattr(function, MARK, '')}"
    if id(function) in seen or _is_a_library(function.__module__):
        return
    seen.add(id(function))
    if not hasattr(function, MARK):  # what it compiles to may be an overload, written beside it
        with suppress(OSError):
            yield Path(function.__code__.co_filename).read_bytes()
    yield from _describe((function.__code__, function.__defaults__), seen)
    captured = [*(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            captured.append(cell.cell_contents)
    names = sorted(set(_names_in(function.__code__)))
    for value in _with_attributes([*captured, *_look_up(names, function.__globals__)], names, set()):
        yield from _describe(value, seen)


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
