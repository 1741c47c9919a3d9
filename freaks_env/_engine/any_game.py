"""What lets one compiled kernel serve every game: records typed by their common head, and calls by address."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox
from numba.np.numpy_support import map_layout
from numpy.typing import NDArray

from freaks_env._engine.instructions import instruction, item_address, item_size

# With NUMBA_DISABLE_JIT=1, an address is an index in here.
UNCOMPILED_RULES: list[Callable[..., Any]] = []

Records = NDArray[Any]


class _RecordHeads(types.Array):  # type: ignore[misc]
    """A vector of records of any size, of which compiled code knows only the first fields."""

    def __init__(self, head: Any) -> None:
        super().__init__(head, 1, "A", name=f"heads({head})")


register_model(_RecordHeads)(models.ArrayModel)


@unbox(_RecordHeads)  # type: ignore[untyped-decorator]
def _unbox_heads(kind: Any, array: Any, unboxer: Any) -> Any:
    native = unboxer.context.make_array(kind)(unboxer.context, unboxer.builder)
    status = unboxer.pyapi.numba_array_adaptor(array, unboxer.builder.bitcast(native._getpointer(), cgutils.voidptr_t))
    return NativeValue(native._getvalue(), is_error=cgutils.is_not_null(unboxer.builder, status))


def numba_type(argument: Any, heads: tuple[np.dtype[Any], ...]) -> Any:
    """An argument's type. Records that begin as one of `heads` are typed as that, and no array as read-only."""
    if isinstance(argument, tuple):
        return types.BaseTuple.from_types([numba_type(each, heads) for each in argument], type(argument))
    if not isinstance(argument, np.ndarray):
        return numba.typeof(argument)
    for head in heads:
        if head.fields and head.fields.items() <= (argument.dtype.fields or {}).items():
            return _RecordHeads(numba.from_dtype(head))
    return types.Array(numba.from_dtype(argument.dtype), argument.ndim, map_layout(argument))  # typeof imports numpy.ma


def call(address: int, arguments: tuple[Any, ...]) -> None:
    """Calls a rule that returns nothing, by its address. Nothing checks the arguments' types."""
    UNCOMPILED_RULES[address](*arguments)


def call_for_int(address: int, arguments: tuple[Any, ...]) -> int:
    """`call` for a rule that returns an int."""
    return int(UNCOMPILED_RULES[address](*arguments))


def call_for_float(address: int, arguments: tuple[Any, ...]) -> float:
    """`call` for a rule that returns a float."""
    return float(UNCOMPILED_RULES[address](*arguments))


def call_until_stopped(address: int, arguments: tuple[Any, ...], has_stopped: NDArray[np.int64]) -> None:
    """`call`, for a rule that may set `has_stopped[0]` and raise, which is then no error."""
    try:
        UNCOMPILED_RULES[address](*arguments)
    except Exception:
        if not has_stopped[0]:
            raise


def copy_record(target: Records, to_row: int, source: Records, from_row: int) -> None:
    """`target[to_row] = source[from_row]`, for the whole record and not its head alone."""
    target[to_row] = source[from_row]


def clear_record(records: Records, row: int) -> None:
    records[row : row + 1].view(np.uint8)[:] = 0


def copy_row(target: NDArray[Any], to_row: int, source: NDArray[Any], from_row: int) -> None:
    """`target[to_row] = source[from_row]`, for C-contiguous matrices of one width."""
    target[to_row] = source[from_row]


@instruction(call, lambda address, arguments: types.none(types.int64, arguments))
@instruction(call_for_int, lambda address, arguments: types.int64(types.int64, arguments))
@instruction(call_for_float, lambda address, arguments: types.float64(types.int64, arguments))
@instruction(call_until_stopped, lambda address, arguments, flag: types.none(types.int64, arguments, flag))
def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    convention, result, kinds = context.call_conv, signature.return_type, signature.args[1:2]
    callee = builder.inttoptr(values[0], convention.get_function_type(result, kinds).as_pointer())
    status, value = convention.call_function(builder, callee, result, kinds, values[1:2])
    is_error = status.is_error
    if len(values) > 2:
        has_stopped = builder.load(context.make_array(signature.args[2])(context, builder, values[2]).data)
        is_error = builder.and_(is_error, cgutils.is_null(builder, has_stopped))
    with cgutils.if_unlikely(builder, is_error):
        convention.return_status_propagate(builder, status)
    return value


def _between_rows(target: Any, to_row: Any, source: Any, from_row: Any) -> Any:
    return types.none(target, types.int64, source, types.int64)


@instruction(copy_record, _between_rows)
def _copy_record(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source = (item_address(context, builder, signature.args[at], *values[at : at + 2]) for at in (0, 2))
    cgutils.raw_memmove(builder, target, source, item_size(context, builder, signature.args[0], values[0]), 1)
    return context.get_dummy_value()


@instruction(clear_record, lambda records, row: types.none(records, types.int64))
def _clear_record(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = item_size(context, builder, signature.args[0], values[0])
    cgutils.memset(builder, item_address(context, builder, signature.args[0], *values), size, 0)
    return context.get_dummy_value()


@instruction(copy_row, _between_rows)
def _copy_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source = (context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 2))
    width = builder.extract_value(target.shape, 1)
    ends = (
        builder.gep(array.data, [builder.mul(row, width)]) for array, row in ((target, values[1]), (source, values[3]))
    )
    cgutils.raw_memmove(builder, *ends, width, context.get_abi_sizeof(context.get_data_type(signature.args[0].dtype)))
    return context.get_dummy_value()
