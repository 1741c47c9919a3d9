"""Compiles rules with Numba, and keeps the result in a disk cache that cannot go stale."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from freaks_env._engine.any_game import numba_type
from freaks_env._engine.code_digest import MARK
from freaks_env._engine.entry_points import OPTIONS, compile_entry
from freaks_env._engine.pipeline import INLINE, RuleCompiler

F = TypeVar("F", bound=Callable[..., Any])


def rule(function: F) -> F:
    """Marks a plain function as callable from compiled code, and returns it. It stays callable from Python.

    A rule works on numbers, records and their arrays. It makes no list, string or new array, and no index that it
    uses is checked. Every function that it calls must be a rule too.
    """
    return _register(function, "rule")


def inline_rule(function: F) -> F:
    """A `rule` that is always compiled into its callers: for small helpers on the hot path."""
    return _register(function, INLINE)


def _register(function: F, mark: str) -> F:
    vars(function).update({MARK: mark, "_registration": _Registration(function, mark)})
    return cast(F, register_jitable(pipeline_class=RuleCompiler, **OPTIONS)(function))


class _Registration:
    """A script's function reaches a worker as a copy that Numba has never seen. Unpickling this registers the copy."""

    def __init__(self, function: Callable[..., Any], mark: str) -> None:
        self._arguments = function, mark

    def __reduce__(self) -> tuple[Any, ...]:
        return _register_copy, self._arguments


def _register_copy(function: Callable[..., Any], mark: str) -> object:
    return vars(_register(function, mark))["_registration"]


class Kernel:
    """A function over arrays that calls rules. It is compiled on its first call, cached, and run without the GIL.

    Later calls skip Numba's type dispatch, which takes longer than a game's step. So every call must pass
    C-contiguous arrays of the same dtypes as the first: nothing checks that.

    Args:
        function: Written as a `rule` is, but not marked as one. It may be a closure over a game's rules.
    """

    _heads: ClassVar[tuple[np.dtype[Any], ...]] = ()

    def __init__(self, function: Callable[..., Any]) -> None:
        setattr(function, MARK, "kernel")
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        """Runs the kernel, compiling it first if this is its first call."""
        return (self._compiled or self.prepare(*arguments))(*arguments)

    def prepare(self, *arguments: Any) -> Callable[..., Any]:
        """Compiles for these arguments without running, and returns the bare entry point."""
        if self._compiled is None:
            self._compiled = self._compile(arguments)
        return self._compiled

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._function,)  # machine code stays in its process

    def _compile(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        if numba.config.DISABLE_JIT:
            return np.errstate(over="ignore")(self._function)  # the dice wrap around on purpose
        signature = tuple(numba_type(argument, self._heads) for argument in arguments)
        return cast(Callable[..., Any], compile_entry(self._function, signature, nogil=True).entry_point)
