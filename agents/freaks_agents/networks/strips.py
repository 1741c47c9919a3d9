"""Vector instructions for the compiled network, each with its plain-Python meaning.

A strip is `STRIP` consecutive float32s, held in registers. Numba vectorises loops, but cannot keep a sum in registers
across one. LLVM splits a strip into whatever vectors the processor has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from freaks_env.core import CACHE_LINE, Floats

STRIP = 64  # so that one int64 has a bit for each number
_VECTOR = ir.VectorType(ir.FloatType(), STRIP)


def load_strip(values: Floats, at: int) -> Floats:
    """The strip that begins at `values[at]`."""
    return values[at : at + STRIP].copy()


def store_strip(values: Floats, at: int, strip: Floats) -> None:
    """Writes a strip from `values[at]` on."""
    values[at : at + STRIP] = strip


def multiply_add(total: Floats, factor: float, strip: Floats) -> Floats:
    """`total + factor * strip`."""
    return total + np.float32(factor) * strip


def add_products(total: Floats, first: Floats, second: Floats) -> Floats:
    """`total + first * second`, for three strips."""
    return total + first * second


def dot(first: Floats, second: Floats) -> float:
    """The dot product of two strips."""
    return float(first @ second)


def bits_above(strip: Floats, floor: float) -> int:
    """A bit for each number that is neither 0, nor at or below `floor`."""
    return int(np.packbits((strip != 0) & ~(strip <= floor), bitorder="little").view(np.int64)[0])


def where_positive(test: Floats, strip: Floats) -> Floats:
    """The strip, with 0 wherever `test` is at or below 0."""
    return np.where(test <= 0, np.float32(0), strip)


def aligned_zeros(size: int) -> Floats:
    """A float32 vector that starts on a cache line, so that no load of a strip straddles more lines than it must."""
    memory = np.zeros(4 * size + CACHE_LINE, np.uint8)
    return np.ndarray((size,), np.float32, memory, -memory.ctypes.data % CACHE_LINE)


class _StripType(types.Type):  # type: ignore[misc]
    pass


_STRIP = _StripType("Strip")
register_model(_StripType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


def _repeated(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, STRIP)(None))


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **flags: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{STRIP}f32")
    return builder.call(function, arguments, **flags)


@intrinsic  # type: ignore[untyped-decorator]
def _load(_: Any, values: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _STRIP(values, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store(_: Any, values: Any, at: Any, strip: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return types.none(values, types.int64, _STRIP), generate


@intrinsic  # type: ignore[untyped-decorator]
def _multiply_add(_: Any, total: Any, factor: Any, strip: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", _VECTOR, [_repeated(builder, values[1]), values[2], values[0]])

    return _STRIP(_STRIP, types.float32, _STRIP), generate


@intrinsic  # type: ignore[untyped-decorator]
def _add_products(_: Any, total: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", _VECTOR, [values[1], values[2], values[0]])

    return _STRIP(_STRIP, _STRIP, _STRIP), generate


@intrinsic  # type: ignore[untyped-decorator]
def _dot(_: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        terms = [ir.FloatType()(-0.0), builder.fmul(*values, flags=["contract"])]
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), terms, fastmath=["reassoc", "contract"])

    return types.float32(_STRIP, _STRIP), generate


@intrinsic  # type: ignore[untyped-decorator]
def _bits_above(_: Any, strip: Any, floor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_above = builder.fcmp_unordered(">", values[0], _repeated(builder, values[1]))
        is_not_zero = builder.fcmp_unordered("!=", values[0], _VECTOR(None))
        return builder.bitcast(builder.and_(is_above, is_not_zero), ir.IntType(STRIP))

    return types.int64(_STRIP, types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def _where_positive(_: Any, test: Any, strip: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_unordered(">", values[0], _VECTOR(None)), values[1], _VECTOR(None))

    return _STRIP(_STRIP, _STRIP), generate


def _compiles_to(function: Callable[..., Any], choose: Callable[..., Any]) -> None:
    overload(function, {"_nrt": False, "forceinline": True})(choose)


_compiles_to(load_strip, lambda values, at: lambda values, at: _load(values, at))
_compiles_to(store_strip, lambda values, at, strip: lambda values, at, strip: _store(values, at, strip))
_compiles_to(multiply_add, lambda total, by, strip: lambda total, by, strip: _multiply_add(total, by, strip))
_compiles_to(add_products, lambda total, one, other: lambda total, one, other: _add_products(total, one, other))
_compiles_to(where_positive, lambda test, strip: lambda test, strip: _where_positive(test, strip))
_compiles_to(dot, lambda first, second: lambda first, second: _dot(first, second))
_compiles_to(bits_above, lambda strip, floor: lambda strip, floor: _bits_above(strip, floor))
