"""Checks on the arguments that would otherwise reach compiled code, which tests no bounds."""

import hashlib
import operator
import secrets
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, cast

import numpy as np

from freaks_env.core.records import Longs
from freaks_env.errors import FreaksError, IllegalActionError, OptionError

MAX_SEED = 2**63 - 1
_INT64 = np.dtype(np.int64)

_CGROUP, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# For each version of control groups: its folder, a limit, the use, and the part of that use that can be dropped.
_LIMIT_FILES = (
    ("", "memory.max", "memory.current", "memory.stat", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "memory.stat", "total_inactive_file"),
)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """The value as an int, if it is one from `low` to `high`; else an `OptionError` that calls it `name`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        shown = "far more digits" if isinstance(value, int) and value.bit_length() > 128 else f"{value!r:.60}"
        raise OptionError(f"{name} is a whole number from {low:,} to {high:,}; got {shown}")
    return int(value)


class SeedStream:
    """Seeds that follow from a key, and tell nothing of it. Within `with stream:`, whatever is unseeded takes one."""

    def __init__(self, key: object) -> None:
        self._key, self._drawn = repr(key), 0

    def draw(self) -> int:
        """The next seed."""
        self._drawn += 1
        return int.from_bytes(hashlib.sha256(f"{self._key} {self._drawn}".encode()).digest()[:8]) >> 1

    def __enter__(self) -> None:
        _STREAMS.set((*_STREAMS.get(), self))

    def __exit__(self, *_: object) -> None:
        _STREAMS.set(_STREAMS.get()[:-1])


_STREAMS = ContextVar[tuple[SeedStream, ...]]("streams", default=())


def checked_seed(seed: object) -> int:
    """The seed as an int up to `MAX_SEED`, or a fresh one for None. One of 64 bits, as Minari draws, is folded."""
    if seed is None:
        return streams[-1].draw() if (streams := _STREAMS.get()) else secrets.randbits(63)
    number = whole_number("seed", seed, 0, 2**64 - 1)
    return number if number <= MAX_SEED else int(np.random.SeedSequence(number).generate_state(1, np.uint64)[0]) >> 1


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
    is_ready = type(values) is np.ndarray and values.dtype is _INT64 and values.ndim == 1 and values.flags.carray
    if is_ready and count in (None, len(values)):
        return cast(Longs, values)
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size) or count not in (None, len(array)):
        wanted = "a vector of" if count is None else count
        raise error(f"{name} should be {wanted} integers; got {array.dtype} values of shape {array.shape}")
    return np.array(array, np.int64)


def indices(name: str, values: Any, count: int | None, end: int) -> Longs:
    """`integers` that all lie from 0 to `end` - 1."""
    array = integers(name, values, count)
    if len(array) and int(np.maximum.reduce(array.view(np.uint64))) >= end:  # as which a negative is huge
        raise OptionError(f"{name} should lie from 0 to {end - 1:,}; got {array.min():,} to {array.max():,}")
    return array


def free_memory() -> int:
    """The bytes that this process could still take: on the machine, and under every limit on its control group."""
    import psutil

    free = int(psutil.virtual_memory().available)
    for group in _control_groups():
        for controller, *names, cache in _LIMIT_FILES:
            with suppress(OSError, ValueError):  # there is no such limit, or it is "max"
                limit, used, statistics = ((_CGROUP / controller / group / name).read_text() for name in names)
                droppable = dict(line.split() for line in statistics.splitlines()).get(cache, 0)
                free = min(free, max(0, int(limit) - int(used) + int(droppable)))
    return free


def _control_groups() -> set[Path]:
    """This process's own and all above them. A container limits the root; Slurm and systemd limit one further down."""
    groups = {Path()}
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers == "" or "memory" in controllers.split(","):
                own = Path(path.lstrip("/"))
                groups |= {own, *own.parents}
    return groups
