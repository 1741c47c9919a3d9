"""Shares one step of a batch among threads.

Waking a sleeping thread takes a good part of a step, so a helper waits for the next step inside the kernel,
offering its core to anyone who wants it, and only goes to sleep when none comes. Each thread works through its own
share of the batch in small chunks, then takes chunks from the others' shares. The calling thread therefore never
waits for a helper that has not turned up: on a busy machine it does the work itself.
"""

import os
import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from freaks_env._engine.atomics import atomic_add, atomic_read, atomic_write, yield_core
from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.records import Longs

CHUNK = 16  # games
_SPINS = 1000  # some tenths of a millisecond

# Cells of the control array, a cache line or two apart so that threads do not contend for them.
_LINE = 16
ROUND, OPERATION, COUNT, THREADS = 0, 1, 2, 3
_UNFINISHED = _LINE
_FIRST_SHARE = 2 * _LINE
_SPAN = 1 << 32  # a share's cell holds its end times this, plus its next chunk: one addition claims a chunk


def control_size(threads: int) -> int:
    """The cells of the control array. It starts as zeros, but for `THREADS`."""
    return _FIRST_SHARE + threads * _LINE


@rule
def open_round(control: Longs, operation: int, count: int) -> None:
    control[OPERATION], control[COUNT] = operation, count
    chunks, threads = (count + CHUNK - 1) // CHUNK, control[THREADS]
    atomic_write(control, _UNFINISHED, chunks)
    for thread in range(threads):
        first, end = chunks * thread // threads, chunks * (thread + 1) // threads
        atomic_write(control, _FIRST_SHARE + thread * _LINE, end * _SPAN + first)
    atomic_write(control, ROUND, control[ROUND] + 1)


@inline_rule
def claim_chunk(control: Longs, share: int, thread: int) -> int:
    """A chunk of that share, or -1. All but its owner take from the far end, so that few games change cores."""
    is_owner = share == thread
    claim = atomic_add(control, _FIRST_SHARE + share * _LINE, 1 if is_owner else -_SPAN)
    first, end = claim % _SPAN, claim // _SPAN
    if first >= end:
        return -1
    return first if is_owner else end - 1


@inline_rule
def report_chunks(control: Longs, chunks: int) -> None:
    if chunks:
        atomic_add(control, _UNFINISHED, -chunks)


@rule
def round_finishes_soon(control: Longs) -> bool:
    for _ in range(_SPINS):
        if atomic_read(control, _UNFINISHED) == 0:
            return True
        yield_core()
    return False


@rule
def next_round_comes_soon(control: Longs, last_round: int) -> bool:
    for _ in range(_SPINS):
        if atomic_read(control, ROUND) != last_round:
            return True
        yield_core()
    return False


class HelperThreads:
    """The helper threads of one batch. They end when it is closed or collected, and do not survive a fork."""

    def __init__(self, serve: Callable[[int], Any], control: Longs) -> None:
        self.process = os.getpid()
        self._control = control
        self._sleepers: list[SimpleQueue[bool]] = []
        self._failures: list[BaseException] = []
        bells: list[SimpleQueue[bool]] = [SimpleQueue() for _ in range(1, control[THREADS])]
        self._threads = [
            threading.Thread(
                target=_help, args=(serve, at, bell, self._sleepers, self._failures), name=f"freaks-{at}", daemon=True
            )
            for at, bell in enumerate(bells, start=1)
        ]
        for thread in self._threads:
            thread.start()
        self._dismiss = weakref.finalize(self, _dismiss, bells)

    def close(self) -> None:
        self._dismiss()
        for thread in self._threads:
            thread.join()

    def wake(self) -> None:
        while self._sleepers:
            self._sleepers.pop().put(True)

    def wait(self) -> None:
        """Waits for a helper that lost its core in mid-chunk, offering it this one."""
        while self._control[_UNFINISHED]:
            if self._failures:
                raise self._failures.pop()
            yield_core()


def _help(
    serve: Callable[[int], Any],
    thread: int,
    bell: SimpleQueue[bool],
    sleepers: list[SimpleQueue[bool]],
    failures: list[BaseException],
) -> None:
    sleepers.append(bell)
    while bell.get():
        try:
            serve(thread)
        except Exception as failure:
            failures.append(failure)
        sleepers.append(bell)


def _dismiss(bells: list[SimpleQueue[bool]]) -> None:
    for bell in bells:
        bell.put(False)
