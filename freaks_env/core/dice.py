"""All chance, from SplitMix64 streams (Steele, Lea and Flood, 2014). Unsigned arithmetic stays in here.

A scripted value, if one is waiting, is the result of the next `roll`, `below` or `uniform`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.intrinsics import count_bits, nth_bit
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
def _unscripted_below(table: Table, count: int) -> int:
    return ((_next_53_bits(table) >> 13) * int(count)) >> 40


@inline_rule
def _scripted(table: Table) -> float:
    table.scripted -= 1
    return float(table.script[table.scripted])


@inline_rule
def below(table: Table, count: int) -> int:
    """One of 0 to `count` - 1, for counts below 2**23."""
    if table.scripted:
        result = int(_scripted(table))
        assert 0 <= result < count, "a scripted value is not among those that can be drawn"
        return result
    return _unscripted_below(table, count)


@inline_rule
def roll(table: Table) -> int:
    """One six-sided die."""
    if table.scripted:
        result = int(_scripted(table))
        assert 1 <= result <= 6, "a scripted die is not from 1 to 6"
        return result
    return 1 + _unscripted_below(table, 6)


@inline_rule
def uniform(table: Table) -> float:
    """A number from 0 up to, but never, 1."""
    return _scripted(table) if table.scripted else _next_53_bits(table) / 2.0**53


@rule
def any_of(table: Table, bits: int) -> int:
    """The index of one of the set bits, by a `below` among them in rising order."""
    return nth_bit(bits, below(table, count_bits(bits)))


@rule
def shuffle(table: Table, cards: NDArray[Any], count: int) -> None:
    """Shuffles the first `count` cards in place. Never scripted: set the order in the state instead."""
    for last in range(count - 1, 0, -1):
        other = _unscripted_below(table, last + 1)
        cards[last], cards[other] = cards[other], cards[last]
