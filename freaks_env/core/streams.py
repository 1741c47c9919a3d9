"""Random streams, by SplitMix64 (Steele, Lea and Flood, 2014). Unsigned arithmetic stays in here."""

import numpy as np

from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.table import Table

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


@inline_rule
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    return bits ^ (bits >> np.uint64(31))


@inline_rule
def _unsigned(number: int) -> np.uint64:
    return np.uint64(np.int64(number))


@rule
def derive_seed(seed: int, first: int, second: int) -> int:
    """A seed below 2**63 that is unrelated to any other derived from different numbers."""
    bits = _scramble(_unsigned(seed) + _STRIDE)
    bits = _scramble(bits + _STRIDE + _unsigned(first))
    return int(np.int64(_scramble(bits + _STRIDE + _unsigned(second)) >> np.uint64(1)))


@inline_rule
def _next_53_bits(table: Table) -> int:
    position = _unsigned(table.stream) + _STRIDE
    table.stream = int(np.int64(position))
    return int(np.int64(_scramble(position) >> np.uint64(11)))


@inline_rule
def next_below(table: Table, count: int) -> int:
    """The stream's next number from 0 to `count` - 1."""
    return ((_next_53_bits(table) >> 13) * int(count)) >> 40


@inline_rule
def next_fraction(table: Table) -> float:
    """The stream's next number from 0 up to, but never, 1."""
    return _next_53_bits(table) / 2.0**53
