"""Vector instructions for the compiled network, each with its plain-Python meaning.

A strip is `STRIP` consecutive float32s, held in registers, and a short strip is `SHORT` of them. Numba vectorises
loops, but cannot keep a sum in registers across one. LLVM splits a strip into whatever vectors the processor has.
"""

import math
from collections.abc import Callable
from ctypes import addressof, c_char
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from freaks_env.core import CACHE_LINE, Floats

STRIP = 64  # so that one int64 has a bit for each number
SHORT = 8


def load_strip(values: Floats, at: int) -> Floats:
    """The strip that begins at `values[at]`."""
    return values[at : at + STRIP].copy()


def load_short(values: Floats, at: int, count: int) -> Floats:
    """The short strip that begins at `values[at]`. It reads at most `count` numbers, and has zeros after those."""
    return np.pad(values[at : at + min(count, SHORT)], (0, max(SHORT - count, 0)))


def store_strip(values: Floats, at: int, strip: Floats) -> None:
    """Writes a strip of either length from `values[at]` on."""
    values[at : at + len(strip)] = strip


def higher(first: Floats, second: Floats) -> Floats:
    """The higher of two strips' numbers, in each place."""
    return np.where(second > first, second, first)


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


def aligned_empty(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no load of a strip straddles more lines than it must."""
    memory = np.empty(4 * math.prod(shape) + CACHE_LINE, np.uint8)
    return np.ndarray(shape, np.float32, memory, -addressof(c_char.from_buffer(memory.data)) % CACHE_LINE)


def aligned_zeros(*shape: int) -> Floats:
    """Likewise, filled with zeros."""
    zeros = aligned_empty(*shape)
    zeros.fill(0)
    return zeros


class _StripType(types.Type):  # type: ignore[misc]
    def __init__(self, length: int) -> None:
        super().__init__(f"Strip{length}")
        self.vector = ir.VectorType(ir.FloatType(), length)


register_model(_StripType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
_STRIP, _SHORT, _INDEX, _NUMBER = _StripType(STRIP), _StripType(SHORT), types.int64, types.float32


def _compiles(function: Callable[..., Any], signature_for: Callable[..., Any]) -> Callable[[Any], None]:
    """Decorates what generates `function`, from LLVM's builder and the arguments. An array comes as its address."""

    def register(generate: Callable[..., Any]) -> None:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return generate(builder, *arguments) or context.get_dummy_value()

        type_callable(function)(lambda _: signature_for)
        lower_builtin(function, types.VarArg(types.Any))(lower)

    return register


def _address(builder: Any, values: Any, at: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(values, [at]), vector.as_pointer())


def _repeated(builder: Any, number: Any, length: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, length)(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, length)(None))


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **flags: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    name = name.format(f"v{arguments[-1].type.count}f32")
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **flags)


@_compiles(load_strip, lambda values, at: _STRIP(values, _INDEX))
def _load_strip(builder: Any, values: Any, at: Any) -> Any:
    return builder.load(_address(builder, values, at, _STRIP.vector), align=4)


@_compiles(load_short, lambda values, at, count: _SHORT(values, _INDEX, types.int32))
def _load_short(builder: Any, values: Any, at: Any, count: Any) -> Any:
    places = ir.VectorType(count.type, SHORT)(list(range(SHORT)))
    mask, vector = builder.icmp_signed("<", places, _repeated(builder, count, SHORT)), _SHORT.vector
    arguments = [_address(builder, values, at, vector), cgutils.int32_t(4), mask, vector(None)]
    return _call(builder, "llvm.masked.load.{}.p0", vector, arguments)


@_compiles(store_strip, lambda values, at, strip: types.none(values, _INDEX, strip))
def _store_strip(builder: Any, values: Any, at: Any, strip: Any) -> None:
    builder.store(strip, _address(builder, values, at, strip.type), align=4)


@_compiles(higher, lambda first, second: first(first, second))
def _higher(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", second, first), second, first)


@_compiles(multiply_add, lambda total, factor, strip: strip(total, _NUMBER, strip))
def _multiply_add(builder: Any, total: Any, factor: Any, strip: Any) -> Any:
    return _call(builder, "llvm.fmuladd.{}", strip.type, [_repeated(builder, factor, strip.type.count), strip, total])


@_compiles(add_products, lambda total, first, second: total(total, first, second))
def _add_products(builder: Any, total: Any, first: Any, second: Any) -> Any:
    return _call(builder, "llvm.fmuladd.{}", total.type, [first, second, total])


@_compiles(dot, lambda first, second: _NUMBER(first, second))
def _dot(builder: Any, first: Any, second: Any) -> Any:
    terms = [ir.FloatType()(-0.0), builder.fmul(first, second, flags=["contract"])]
    return _call(builder, "llvm.vector.reduce.fadd.{}", ir.FloatType(), terms, fastmath=["reassoc", "contract"])


@_compiles(bits_above, lambda strip, floor: _INDEX(_STRIP, _NUMBER))
def _bits_above(builder: Any, strip: Any, floor: Any) -> Any:
    is_above = builder.fcmp_unordered(">", strip, _repeated(builder, floor, strip.type.count))
    is_not_zero = builder.fcmp_unordered("!=", strip, strip.type(None))
    return builder.bitcast(builder.and_(is_above, is_not_zero), ir.IntType(STRIP))


@_compiles(where_positive, lambda test, strip: strip(test, strip))
def _where_positive(builder: Any, test: Any, strip: Any) -> Any:
    return builder.select(builder.fcmp_unordered(">", test, test.type(None)), strip, strip.type(None))
