"""The vector stores that write a game's outputs, each with its plain-Python meaning."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from freaks_env._engine.instructions import instruction, item_address
from freaks_env.core.intrinsics import CACHE_LINE
from freaks_env.core.records import Bytes, Floats

BITS_AT_ONCE = 32


def put_bits_as_bytes(out: Bytes, at: int, bits: int) -> None:
    """Writes the lowest `BITS_AT_ONCE` bits as 1s and 0s."""
    out[at : at + BITS_AT_ONCE] = [int(bits) >> bit & 1 for bit in range(BITS_AT_ONCE)]


def clear_vector(out: Floats) -> None:
    """`out[:] = 0`, by aligned stores. From 2 KB up, glibc turns to an instruction that is slow on AMD processors."""
    out[:] = 0


@instruction(put_bits_as_bytes, lambda out, at, bits: types.none(out, types.int64, types.int64))
def _put_bits_as_bytes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    as_bits, as_bytes = (ir.VectorType(ir.IntType(width), BITS_AT_ONCE) for width in (1, 8))
    bits = builder.bitcast(builder.trunc(values[2], ir.IntType(BITS_AT_ONCE)), as_bits)
    target = builder.bitcast(item_address(context, builder, signature.args[0], *values[:2]), as_bytes.as_pointer())
    builder.store(builder.zext(bits, as_bytes), target, align=1)
    return context.get_dummy_value()


@instruction(clear_vector, lambda out: types.none(out))
def _clear_vector(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, number = context.make_array(signature.args[0])(context, builder, values[0]), cgutils.intp_t
    start, size, line = (
        builder.ptrtoint(array.data, number),
        builder.mul(array.nitems, array.itemsize),
        number(CACHE_LINE),
    )
    memset = builder.module.declare_intrinsic("llvm.memset", [cgutils.voidptr_t, number])

    def clear(address: Any, count: Any) -> None:
        is_volatile = cgutils.true_bit  # or LLVM would join the lines into one call of glibc's
        builder.call(memset, [builder.inttoptr(address, cgutils.voidptr_t), cgutils.int8_t(0), count, is_volatile])

    with builder.if_else(builder.icmp_signed("<", size, line)) as (if_short, if_long):
        with if_short:
            clear(start, size)
        with if_long:
            second, last = (
                builder.and_(builder.add(start, line), builder.neg(line)),
                builder.sub(builder.add(start, size), line),
            )
            clear(start, line)
            with cgutils.for_range_slice(builder, second, last, line) as (address, _):
                clear(address, line)
            clear(last, line)
    return context.get_dummy_value()
