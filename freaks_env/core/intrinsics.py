"""Sets as bits, and prefetching: instructions that Numba lacks, each with its plain-Python meaning."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from freaks_env.core.compiler import inline_rule
from freaks_env.core.records import Records

CACHE_LINE = 64
_ALL_BITS = 2**64 - 1


@inline_rule
def only(index: int) -> int:
    """The set, as bits, of this one square, card or seat."""
    return int(np.int64(1) << index)


def count_bits(bits: int) -> int:
    return (int(bits) & _ALL_BITS).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit; there must be one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def without_lowest_bit(bits: int) -> int:
    return 0 if bits == -(2**63) else int(bits) & (int(bits) - 1)


def highest_bit(bits: int) -> int:
    """The index of the highest set bit; there must be one."""
    return (int(bits) & _ALL_BITS).bit_length() - 1


def prepare_to_write(records: Records, index: int) -> None:
    """A hint that changes nothing: the processor starts fetching this record or number, from memory or another core."""


def cell_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


def _count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])


def _lowest_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.cttz(values[0], cgutils.true_bit)


def _leading_zeros(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctlz(values[0], cgutils.true_bit)


def _prefetch(_: Any, records: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = builder.bitcast(cell_address(context, builder, signature, values), cgutils.voidptr_t)
        for_writing, into_every_cache, as_data = map(cgutils.int32_t, (1, 3, 1))
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, context.get_abi_sizeof(context.get_data_type(records.dtype)), CACHE_LINE):
            line = builder.gep(address, [cgutils.intp_t(offset)])
            builder.call(prefetch, [line, for_writing, into_every_cache, as_data])
        return context.get_dummy_value()

    return types.none(records, types.int64), generate


_count, _lowest, _zeros = map(intrinsic, (_count_bits, _lowest_bit, _leading_zeros))
_fetch = intrinsic(_prefetch)
_OPTIONS = {"_nrt": False, "forceinline": True}
overload(count_bits, _OPTIONS)(lambda bits: lambda bits: _count(bits))
overload(lowest_bit, _OPTIONS)(lambda bits: lambda bits: _lowest(bits))
overload(without_lowest_bit, _OPTIONS)(lambda bits: lambda bits: bits & (bits - 1))
overload(highest_bit, _OPTIONS)(lambda bits: lambda bits: 63 - _zeros(bits))
overload(prepare_to_write, _OPTIONS)(lambda records, index: lambda records, index: _fetch(records, index))
