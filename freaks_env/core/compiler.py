"""Compiles rules with Numba, and keeps the result in a disk cache that cannot go stale."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, ClassVar, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import register_jitable, typeof_impl

from freaks_env._engine.any_game import numba_type
from freaks_env._engine.code_digest import MARK
from freaks_env._engine.entry_points import OPTIONS, compile_entry
from freaks_env._engine.pipeline import INLINE, RULE, RuleCompiler

F = TypeVar("F", bound=Callable[..., Any])


def rule(function: F) -> F:
    """Marks a plain function as callable from compiled code, and returns it. It stays callable from Python.

    A rule works on numbers, records and their arrays. It makes no list, string or new array, and no index that it
    uses is checked. Every function that it calls must be a rule too.
    """
    setattr(function, MARK, RULE)
    return function


def inline_rule(function: F) -> F:
    """A `rule` that is always compiled into its callers: for small helpers on the hot path."""
    setattr(function, MARK, INLINE)
    return function


_type_of_other_function = typeof_impl.dispatch(FunctionType)


@typeof_impl.register(FunctionType)  # type: ignore[untyped-decorator]
def _type_of_function(function: FunctionType, context: Any) -> Any:
    """Numba learns of a rule when it first meets it: so never in a warm start, and also of a copy sent to a worker."""
    if getattr(function, MARK, None) in (RULE, INLINE):
        _register(function)
    return _type_of_other_function(function, context)


@cache
def _register(function: FunctionType) -> None:
    register_jitable(pipeline_class=RuleCompiler, **OPTIONS)(function)
    cpu_target.typing_context.refresh()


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
