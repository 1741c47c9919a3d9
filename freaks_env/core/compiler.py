"""Compiles rules with Numba, and keeps the result in a disk cache that cannot go stale."""

import hashlib
import inspect
import pickle
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Rules never allocate, so they go without reference counting, which would cost more than they do.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Files that no rule draws on, so that editing one costs no recompile.
_NEVER_COMPILED = {"canvas.py", "checks.py", "files.py", "picture.py", "ring.py", "storage.py", "text.py"}


def rule(function: F) -> F:
    """Marks a plain function as callable from kernels. It stays callable from Python."""
    _sources_of(function)
    return cast(F, register_jitable(**_OPTIONS)(function))


def inline_rule(function: F) -> F:
    """A `rule` that is always compiled into its callers: for small helpers on the hot path."""
    _sources_of(function)
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


@cache
def _digest_of(folder: Path) -> bytes:
    sources = sorted(path for path in folder.glob("*.py") if path.name not in _NEVER_COMPILED)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


@cache
def _text_of(source: Path) -> bytes:
    return source.read_bytes()


def _sources_of(function: Callable[..., Any]) -> tuple[bytes, bytes]:
    """Its file and its folder. First read as a rule is imported, so that a later edit cannot name the old code."""
    source = Path(inspect.getfile(function))
    return _text_of(source), _digest_of(source.parent)


def fingerprint(rules: Iterable[Callable[..., Any]], *scripts: Callable[..., Any]) -> str:
    """Identifies the rules' folders, the scripts' own files, the core, and the bounds-check setting."""
    digest = hashlib.sha256(_digest_of(Path(__file__).parent) + repr(numba.config.BOUNDSCHECK).encode())
    for function in rules:
        digest.update(f"{function.__module__}.{function.__qualname__}".encode())
        digest.update(b"".join(_sources_of(function)))
    for function in scripts:
        digest.update(function.__qualname__.encode() + _sources_of(function)[0])
    return digest.hexdigest()[:16]


def named(tag: str) -> Callable[[F], F]:
    """Gives a factory's closure a name of its own.

    Numba keys its cache files and its symbols on the name and watches only the kernel's own file. Without
    the tag, edited rules would run stale, and two games would race to write one index.
    """

    def rename(function: F) -> F:
        function.__qualname__ = f"{function.__name__}_{tag}"
        return function

    return rename


class Kernel:
    """A function over arrays, compiled on its first call and run without the GIL.

    Later calls skip Numba's type dispatch, which takes longer than a game's step. Callers therefore
    always pass C-contiguous arrays of the same dtypes.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self.prepare(*arguments))(*arguments)

    def prepare(self, *arguments: Any) -> Callable[..., Any]:
        """Compiles for these arguments without running, and returns the bare entry point."""
        if self._compiled is None:
            self._compiled = self._compile(arguments)
        return self._compiled

    def _compile(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        if numba.config.DISABLE_JIT:
            return np.errstate(over="ignore")(self._function)  # the dice wrap around on purpose
        signature = tuple(numba.typeof(argument) for argument in arguments)
        try:
            self._dispatcher = numba.njit(self._function, cache=True, nogil=True, **_OPTIONS)
            try:
                return cast(Callable[..., Any], self._dispatcher.compile(signature))
            except (EOFError, pickle.UnpicklingError):  # a cache file that a crash cut short
                self._dispatcher.recompile()  # empties the cache
                return cast(Callable[..., Any], self._dispatcher.compile(signature))
        except (RuntimeError, OSError):  # no writable folder for the cache, or a full disk
            self._dispatcher = numba.njit(self._function, nogil=True, **_OPTIONS)
            return cast(Callable[..., Any], self._dispatcher.compile(signature))
