"""The code that runs inside a local worker process."""

import atexit
import builtins
import ctypes
import gc
import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import psutil
from filelock import FileLock
from numba.core import event

from freaks_env.core import Doubles
from freaks_env.files import write_atomically
from freaks_experiments.files import reads
from freaks_experiments.workers.monitor import DEADLINE, PID, PROGRESS, SETUP_SECONDS, Monitor

COMPILER_LOG = logging.getLogger("freaks_env.compiler")
# Jobs and results go by file: a worker that is killed halfway through a large message would jam loky's pipe for good.
STATUS, JOB, RESULT = "status", "job.pickle", "result.pickle"
NOTICE = "notice"  # what the compiler has to say, for the parent to log
_PR_SET_PDEATHSIG = 1
_POLL_SECONDS = 0.005  # the lock is mostly held to load from the cache, which is quick


def shared_status(folder: Path) -> Doubles:
    """The status array that a worker and its parent both see."""
    return np.asarray(np.memmap(folder / STATUS, np.float64, "r+"))


def start(folder: Path, compile_lock: Path, parent: int) -> None:
    """Sets up a new worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops its workers
    _die_with(parent)
    os.dup2(2, 1)  # what an agent prints must not get into the command's JSON
    sys.stdout = sys.stderr
    status = shared_status(folder)
    status[PID] = os.getpid()
    clock = _Clock(status)
    builtins.__import__ = clock.stopped()(builtins.__import__)
    atexit.register(gc.freeze)  # or the parent would wait for one last search for garbage
    event.register("numba:compiler_lock", _OneCompilerAtATime(clock, FileLock(compile_lock)))
    COMPILER_LOG.setLevel(logging.INFO)
    COMPILER_LOG.addFilter(partial(_pass_on, folder / NOTICE))


def run_job(folder: Path, after_timeout: bool) -> None:
    """Does the job that lies in `folder`, and leaves its result there."""
    status = shared_status(folder)
    _, work, job = pickle.loads((folder / JOB).read_bytes())
    with reads.collecting() as opened:
        result = work(job, Monitor(partial(status.__setitem__, PROGRESS), status, after_timeout))
    (folder / RESULT).write_bytes(cloudpickle.dumps((result, opened)))


def _pass_on(path: Path, record: logging.LogRecord) -> bool:
    write_atomically(path, record.getMessage().encode())
    return False


def _die_with(parent: int) -> None:
    """Linux can do it even while C code holds the GIL. Elsewhere a thread waits for the parent."""

    def watch() -> None:
        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
    else:
        threading.Thread(target=watch, daemon=True).start()


class _Clock:
    """Moves the deadline on by the time that the job's own thread spends importing or compiling."""

    def __init__(self, status: Doubles) -> None:
        self._status, self._is_stopped = status, False

    @contextmanager
    def stopped(self) -> Iterator[None]:
        if self._is_stopped or threading.current_thread() is not threading.main_thread():
            yield
            return
        left, self._is_stopped = self._status[DEADLINE] - time.monotonic(), True
        self._status[DEADLINE] += SETUP_SECONDS
        try:
            yield
        finally:
            self._status[DEADLINE], self._is_stopped = time.monotonic() + left, False


class _OneCompilerAtATime(event.Listener):  # type: ignore[misc]
    """Numba takes its lock before it looks in its cache, so workers that wait here then find the code compiled."""

    def __init__(self, clock: _Clock, lock: FileLock) -> None:
        self._clock, self._lock, self._thread = clock, lock, threading.local()

    def on_start(self, _: Any) -> None:
        held = ExitStack()
        held.enter_context(self._clock.stopped())
        held.enter_context(self._lock.acquire(poll_interval=_POLL_SECONDS))
        vars(self._thread).setdefault("held", []).append(held)

    def on_end(self, _: Any) -> None:
        self._thread.held.pop().close()
