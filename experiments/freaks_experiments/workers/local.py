"""Worker processes on this machine, from loky.

Each has an executor of its own, so that killing one disturbs no other. Loky starts a fresh interpreter without running
the caller's script again, and sends what a script or notebook defined by value.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from multiprocessing import resource_tracker
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import loky
import psutil

from freaks_env.registry import RegisteredGames
from freaks_experiments.files import reads
from freaks_experiments.files.scratch import scratch_folder
from freaks_experiments.workers import inside
from freaks_experiments.workers.interface import Fault, Job, OnProgress, Outcomes, Result, Work, Workers, in_order
from freaks_experiments.workers.monitor import AGENT, DEADLINE, NOBODY, PID, PROGRESS, idle_status
from freaks_experiments.workers.pickling import dumps

TRIES = 6  # at a job whose process dies
# A worker may be killed from outside or held up by a busy machine, so an agent is blamed only if it happens again.
_CRASHES_TO_BLAME, _TIMEOUTS_TO_BLAME = 3, 2
_POLL_SECONDS = 0.025
_EXIT_SECONDS = 3  # for an idle worker to run its agents' exit handlers
_SELDOM = 50_000, 20, 20  # when to look for garbage: imports make millions of objects that last
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class WorkerProcess:
    """One process that does jobs under watch, and is replaced if it hangs or dies.

    On Linux it dies with the thread that called `run`.

    Args:
        folder: A new folder for its files. Workers whose folders lie side by side compile one at a time.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        idle_status().tofile(folder / inside.STATUS)
        self._folder, self._status = folder, inside.shared_status(folder)
        self._executor: Any = None
        self._is_cancelled, self._in_use = False, threading.Lock()

    @property
    def progress(self) -> float:
        """What the job in hand last reported."""
        return float(self._status[PROGRESS])

    def run(self, work: Work[Job, Result], job: Job) -> Result | Fault:
        """Returns `work(job, monitor)`, or raises what it raised."""
        with self._in_use:
            (self._folder / inside.JOB).write_bytes(dumps((RegisteredGames(), work, job)))
            faults: list[Fault] = []
            while fault := self._try_job(after_timeout=any(each.timed_out for each in faults)):
                self._stop(0)
                faults.append(fault)
                enough = _TIMEOUTS_TO_BLAME if fault.timed_out else _CRASHES_TO_BLAME
                if len(faults) == TRIES or (fault.agent is not None and faults.count(fault) == enough):
                    return fault
            result: Result
            result, opened = pickle.loads((self._folder / inside.RESULT).read_bytes())
        reads.note(opened)
        return result

    def cancel(self) -> None:
        """From another thread: kills the job in hand, and refuses any more."""
        self._is_cancelled = True

    def close(self) -> None:
        """Ends the process, and any that it started."""
        with self._in_use:
            self._stop(_EXIT_SECONDS)

    def _try_job(self, after_timeout: bool) -> Fault | None:
        if self._is_cancelled:
            raise CancelledError
        try:
            if self._executor is None:
                self._start()
            future = self._executor.submit(inside.run_job, self._folder, after_timeout)
            while not wait([future], _POLL_SECONDS).done:
                if self._is_cancelled:
                    self._stop(0)
                    raise CancelledError
                if (notice := self._folder / inside.NOTICE).exists():
                    inside.COMPILER_LOG.info(notice.read_text(encoding="utf-8"))
                    notice.unlink()
                now, agent = time.monotonic(), self._agent_at_work()
                if now > self._status[DEADLINE]:
                    return Fault(agent, timed_out=True)
            self._started.result()
            future.result()
        except loky.BrokenProcessPool:
            return Fault(self._agent_at_work(), timed_out=False)
        self._status[PROGRESS] = 0
        return None

    def _agent_at_work(self) -> int | None:
        return None if (agent := int(self._status[AGENT])) == NOBODY else agent

    def _start(self) -> None:
        # Loky would take a worker that loads a large model for one that leaks.
        limits = dict.fromkeys(_THREAD_LIMITS, "1") | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
        self._executor = loky.ProcessPoolExecutor(1, initializer=gc.set_threshold, initargs=_SELDOM, env=limits)
        lock = self._folder.with_name("compile.lock")
        self._started = self._executor.submit(inside.start, self._folder, lock, os.getpid())

    def _stop(self, seconds: float) -> None:
        if self._executor is None:
            return
        family = []
        with suppress(psutil.Error):
            if seconds and self._status[PID]:
                worker = psutil.Process(int(self._status[PID]))
                family = [worker, *worker.children(recursive=True)]
        (overdue := threading.Timer(seconds, _kill, [family])).start()
        self._executor.shutdown(kill_workers=not seconds)
        overdue.cancel()
        _kill(family)
        self._executor, self._status[:] = None, idle_status()


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


class LocalWorkers(Workers):
    """Runs jobs in up to `processes` worker processes, each with one BLAS thread.

    They start as they are needed, and last until `close`, or until a `run` is left unfinished.
    """

    def __init__(self, processes: int) -> None:
        self._processes, self._workers, self._held = processes, list[WorkerProcess](), ExitStack()

    def run(
        self, work: Work[Job, Result], jobs: Iterable[Job], count: int, on_progress: OnProgress
    ) -> Outcomes[Job, Result]:
        """As `Workers.run`."""
        if not self._workers:
            self._open()
        while len(self._workers) < max(1, min(self._processes, count)):
            self._workers.append(WorkerProcess(self._folder / str(len(self._workers))))
        workers, idle = self._workers, SimpleQueue[WorkerProcess]()
        for worker in workers:
            idle.put(worker)

        def run_one(job: Job) -> Result | Fault:
            worker = idle.get()
            try:
                return worker.run(work, job)
            finally:
                idle.put(worker)

        def tick() -> None:
            on_progress(sum(worker.progress for worker in workers))

        try:
            yield from in_order(lambda job: self._threads.submit(run_one, job), jobs, lambda: len(workers), tick)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Ends the processes, and any jobs that they have in hand."""
        with self._held:
            workers, self._workers = self._workers, []
            for worker in workers:
                worker.cancel()
            wait([self._threads.submit(worker.close) for worker in workers])

    def _open(self) -> None:
        self._folder = self._held.enter_context(scratch_folder())
        self._threads = self._held.enter_context(ThreadPoolExecutor(self._processes, initializer=_block_ctrl_c))


def _block_ctrl_c() -> None:
    """Workers inherit this from the thread that starts them, and so print no traceback while they import."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # starting it later would lift the block
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
