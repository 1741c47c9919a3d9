"""Checks on the arguments that would otherwise reach compiled code, which tests no bounds."""

import operator
import secrets
from typing import Any

import numpy as np

from freaks_env.core.records import Longs
from freaks_env.errors import FreaksError, IllegalActionError, OptionError

MAX_SEED = 2**63 - 1


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        raise OptionError(f"{name} is a whole number from {low:,} to {high:,}; got {value!r:.60}")
    return int(value)


def checked_seed(seed: object) -> int:
    """The seed as an int, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def checked_action(action: Any, on_illegal: str, where: str = "") -> int:
    """The action as an int. A malformed one raises, or counts as illegal if that is not to raise."""
    try:
        number = operator.index(action)
        if not isinstance(action, bool) and abs(number) <= MAX_SEED:
            return number
    except TypeError:
        pass
    if on_illegal != "raise":
        return -1
    raise IllegalActionError(f"action {action!r:.60}{where} is not the number of an action")


def integers(name: str, values: Any, count: int | None, error: type[FreaksError] = OptionError) -> Longs:
    """A contiguous int64 vector, of `count` entries if that is given."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size) or count not in (None, len(array)):
        wanted = "a vector of" if count is None else count
        raise error(f"{name} should be {wanted} integers; got {array.dtype} values of shape {array.shape}")
    if array.dtype == np.int64 and array.flags.c_contiguous and array.flags.writeable:
        return array
    return np.array(array, np.int64)


def indices(name: str, values: Any, count: int | None, end: int) -> Longs:
    """`integers` that all lie from 0 to `end` - 1."""
    array = integers(name, values, count)
    if len(array) and not (array.min() >= 0 and array.max() < end):
        raise OptionError(f"{name} should lie from 0 to {end - 1:,}; got {array.min():,} to {array.max():,}")
    return array
