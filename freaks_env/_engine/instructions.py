"""Gives a plain Python function a compiled meaning of a few LLVM instructions."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

Generator = Callable[[Any, Any, Any, Any], Any]  # of Numba's context, LLVM's builder, the signature and the values


def instruction(function: Callable[..., Any], signature_for: Callable[..., Any]) -> Callable[[Generator], Generator]:
    """Decorates what generates `function`. Keep the two in one file: that is the file that the cache watches."""

    def register(generate: Generator) -> Generator:
        type_callable(function)(lambda _: signature_for)
        lower_builtin(function, types.VarArg(types.Any))(generate)
        return generate

    return register


def item_address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]`, for an index from 0 up."""
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), [index])


def item_size(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """In bytes. It is a constant, unless the vector may hold records of any size."""
    if kind.layout == "A":
        return context.make_array(kind)(context, builder, array).itemsize
    return cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
