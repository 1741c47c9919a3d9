"""The set of actions that the rules allow the decider."""

from typing import Annotated

import numpy as np

from freaks_env.core.compiler import inline_rule
from freaks_env.core.intrinsics import count_bits, nth_bit
from freaks_env.core.records import Longs, Record

_WORDS = 4
MAX_ACTIONS = 64 * _WORDS

NO_CHOICE = -1  # the action that `apply` gets for a step at which the rules offered nothing


class Legal(Record):
    """The set of allowed actions. With one action or none, the core plays on without asking.

    Attributes:
        words: One bit for each action. Use `allow` and `is_allowed`.
        must_ask: Ask even for a single action, because not being asked would give a secret away.
    """

    words: Annotated[Longs, _WORDS]
    must_ask: bool


@inline_rule
def clear(legal: Legal) -> None:
    """Allows nothing."""
    for word in range(_WORDS):
        legal.words[word] = 0
    legal.must_ask = False


@inline_rule
def allow(legal: Legal, action: int) -> None:
    """Allows one action, from 0 to 255."""
    legal.words[action >> 6] |= np.int64(1) << (action & 63)


@inline_rule
def allow_if(legal: Legal, action: int, condition: bool) -> None:
    """Allows the action or not without a branch, which matters where the condition is hard to predict."""
    legal.words[action >> 6] |= np.int64(condition) << (action & 63)


@inline_rule
def allow_each(legal: Legal, first: int, bits: int) -> None:
    """Allows `first + i` for each bit `i` that is set in `bits`, which is below 2**63."""
    word, shift = first >> 6, first & 63
    legal.words[word] |= np.int64(bits) << shift
    if shift and word + 1 < _WORDS:
        legal.words[word + 1] |= np.int64(bits) >> (64 - shift)


@inline_rule
def is_allowed(legal: Legal, action: int) -> bool:
    """Whether an action from 0 to 255 is allowed."""
    return bool((legal.words[action >> 6] >> (action & 63)) & 1)


@inline_rule
def count_allowed(legal: Legal) -> int:
    """How many actions are allowed."""
    count = 0
    for word in range(_WORDS):
        count += count_bits(legal.words[word])
    return count


@inline_rule
def nth_allowed(legal: Legal, index: int) -> int:
    """The allowed action at this index, in rising order; `NO_CHOICE` past the last."""
    for word in range(_WORDS):
        bits = legal.words[word]
        if index < count_bits(bits):
            return 64 * word + nth_bit(bits, index)
        index -= count_bits(bits)
    return NO_CHOICE
