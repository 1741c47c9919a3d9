"""Compiles rules with Numba, and keeps the result in a disk cache that cannot go stale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from freaks_env._engine.code_digest import MARK, code_digest
from freaks_env._engine.compile_cache import cache_for

F = TypeVar("F", bound=Callable[..., Any])

# Rules never allocate, so they go without reference counting, which would cost more than they do.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: F) -> F:
    """Marks a plain function as callable from compiled code, and returns it. It stays callable from Python.

    A rule works on numbers, records and their arrays. It makes no list, string or new array, and no index that it
    uses is checked. Every function that it calls must be a rule too.
    """
    return _register(function, _OPTIONS)


def inline_rule(function: F) -> F:
    """A `rule` that is always compiled into its callers: for small helpers on the hot path."""
    return _register(function, {**_OPTIONS, "forceinline": True})


def _register(function: F, options: dict[str, Any]) -> F:
    setattr(function, MARK, options)
    if function.__closure__:  # a factory's rules would otherwise share one symbol
        function.__qualname__ = f"{function.__name__}_{code_digest(function)}"
    return cast(F, register_jitable(**options)(function))


class Kernel:
    """A function over arrays that calls rules. It is compiled on its first call, cached, and run without the GIL.

    Later calls skip Numba's type dispatch, which takes longer than a game's step. So every call must pass
    C-contiguous arrays of the same dtypes as the first: nothing checks that.

    Args:
        function: Written as a `rule` is, but not marked as one. It may be a closure over a game's rules.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        setattr(function, MARK, _OPTIONS)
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
        function = self._function
        if numba.config.DISABLE_JIT:
            return np.errstate(over="ignore")(function)  # the dice wrap around on purpose
        signature = tuple(numba.typeof(argument) for argument in arguments)
        # Numba names cache files and symbols after the function, and watches only that function's own file.
        digest = code_digest(function, repr(signature), numba.config.BOUNDSCHECK or 0)
        function.__qualname__ = f"{function.__name__}_{digest}"
        self._dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
        self._dispatcher._cache = cache_for(function)
        return cast(Callable[..., Any], self._dispatcher.compile(signature))
