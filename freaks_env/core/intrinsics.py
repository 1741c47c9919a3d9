"""Sets as bits, and prefetching: instructions that Numba lacks, each with its plain-Python meaning.

A set of up to 64 squares, cards or seats is one int, in which bit `i` says whether `i` belongs.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from freaks_env._engine.instructions import instruction, item_address, item_size
from freaks_env.core.compiler import inline_rule
from freaks_env.core.records import Records

CACHE_LINE = 64
_ALL_BITS = 2**64 - 1


@inline_rule
def only(index: int) -> int:
    """The set, as bits, of this one square, card or seat."""
    return int(np.int64(1) << index)


def count_bits(bits: int) -> int:
    """How many members the set has."""
    return (int(bits) & _ALL_BITS).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit; there must be one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def without_lowest_bit(bits: int) -> int:
    """The set less its lowest member. With `lowest_bit`, this loops over a set."""
    return 0 if bits == -(2**63) else int(bits) & (int(bits) - 1)


def highest_bit(bits: int) -> int:
    """The index of the highest set bit; there must be one."""
    return (int(bits) & _ALL_BITS).bit_length() - 1


def nth_bit(bits: int, index: int) -> int:
    """The member at this index, from 0 in rising order; there must be one."""
    for _ in range(index):
        bits = without_lowest_bit(bits)
    return lowest_bit(bits)


def prepare_to_write(records: Records, index: int) -> None:
    """A hint that changes nothing: the processor starts fetching this record or number, from memory or another core."""


def _on_bits(bits: Any) -> Any:
    return types.int64(types.int64)


@instruction(count_bits, _on_bits)
def _count_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


@instruction(lowest_bit, _on_bits)
def _lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


@instruction(without_lowest_bit, _on_bits)
def _without_lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.and_(values[0], builder.sub(values[0], values[0].type(1)))


@instruction(highest_bit, _on_bits)
def _highest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.sub(values[0].type(63), builder.ctlz(values[0], cgutils.true_bit))


@instruction(nth_bit, lambda bits, index: types.int64(types.int64, types.int64))
def _nth_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The loop's length cannot be predicted, so it is worth one instruction where the processor has it."""
    if "+bmi2" not in context.codegen().magic_tuple()[2].split(","):
        return context.compile_internal(builder, nth_bit, signature, values)
    bits, index = values
    kind = ir.FunctionType(bits.type, [bits.type, bits.type])
    deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
    return builder.cttz(builder.call(deposit, [builder.shl(bits.type(1), index), bits]), cgutils.true_bit)


@instruction(prepare_to_write, lambda records, index: types.none(records, types.int64))
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(item_address(context, builder, signature.args[0], *values), cgutils.voidptr_t)
    for_writing, into_every_cache, as_data = map(cgutils.int32_t, (1, 3, 1))
    size = item_size(context, builder, signature.args[0], values[0])
    with cgutils.for_range_slice(builder, size.type(0), size, size.type(CACHE_LINE)) as (offset, _):
        builder.call(prefetch, [builder.gep(address, [offset]), for_writing, into_every_cache, as_data])
    return context.get_dummy_value()
