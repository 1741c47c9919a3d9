"""Where jobs run, from what the user asked for."""

import logging
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, tee
from typing import Literal

from freaks_env import OptionError
from freaks_env.checks import free_memory, whole_number
from freaks_experiments.workers.interface import (
    CannotTravelError,
    InProcess,
    Job,
    OnProgress,
    Outcomes,
    Result,
    Work,
    Workers,
)

Jobs = int | Literal["auto"]
"""How many processes work at once. 0 keeps all in this process, and "auto" uses every core once the work repays it."""

MAX_JOBS = 1024
_BYTES_PER_WORKER = 600 << 20  # about what one takes with torch loaded
_LOG = logging.getLogger("freaks_experiments")


@contextmanager
def open_workers(
    jobs: Jobs,
    ray: str | None = None,
    *,
    guarded: bool = False,
    timed: bool = False,
    cpus: int = 1,
    start_seconds: float = 2,
) -> Iterator[Workers]:
    """Chooses where jobs run.

    Args:
        jobs: See `Jobs`. With 1 the work stays in this process too, unless it is `guarded`.
        ray: The address of a Ray cluster, to use in place of this machine.
        guarded: The jobs may hang or crash, so run them in another process unless `jobs` is 0.
        timed: They have a time limit. Without one, "auto" keeps a job here if its agent cannot go to a worker.
        cpus: How many cores one job keeps busy.
        start_seconds: About how long a new process takes to get going, which "auto" weighs against the work.
    """
    if jobs != "auto":
        jobs = whole_number("jobs", jobs, 0, MAX_JOBS)
    if ray is not None:
        from freaks_experiments.workers.ray_cluster import RayWorkers, joined

        if jobs not in (0, "auto"):
            raise OptionError("give --jobs or --ray, not both: a cluster decides how many jobs run at once")
        with joined(ray):
            yield RayWorkers(cpus, guarded)
    elif jobs == 0:
        yield InProcess()
    else:
        from freaks_experiments.workers.local import LocalWorkers

        processes = _processes_that_fit(cpus) if jobs == "auto" else jobs
        with closing(LocalWorkers(processes)) as local:
            workers = _HereIfNeeded(local) if jobs == "auto" and not timed else local
            if guarded or (jobs != "auto" and processes > 1):
                yield workers
            else:
                yield _OnceItRepays(workers, start_seconds) if processes > 1 else InProcess()


def usable_cores() -> int:
    """The cores for one job's threads. A worker, Ray or a scheduler gives a job its share as `OMP_NUM_THREADS`."""
    share = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(_cores(), int(share) if share.isdecimal() and int(share) else MAX_JOBS)


def _cores() -> int:
    from loky import cpu_count  # it heeds the CPU affinity and a container's quota

    return int(cpu_count())


def _processes_that_fit(cpus: int) -> int:
    return max(1, min(_cores() // cpus, int(free_memory() // _BYTES_PER_WORKER)))


class _HereIfNeeded(Workers):
    """Goes on in this process once an agent turns out to work nowhere else."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def run(
        self, work: Work[Job, Result], jobs: Iterable[Job], count: int, on_progress: OnProgress
    ) -> Outcomes[Job, Result]:
        handed_out, unfinished = tee(jobs)
        try:
            with closing(self._workers.run(work, handed_out, count, on_progress)) as outcomes:
                for outcome in outcomes:
                    next(unfinished)
                    yield outcome
        except CannotTravelError as error:
            _LOG.warning("'{}' cannot be copied for workers ({}), so it plays in this process".format(*error.args))
            yield from InProcess().run(work, unfinished, count, on_progress)


class _HandOver(BaseException):
    """Abandons the job in hand. No handler of an agent's errors may catch it."""


class _OnceItRepays(Workers):
    """Begins in this process, and hands the rest to workers as soon as it looks long enough to repay their start."""

    def __init__(self, workers: Workers, start_seconds: float) -> None:
        self._workers, self._start_seconds, self._have_started = workers, start_seconds, False

    def run(
        self, work: Work[Job, Result], jobs: Iterable[Job], count: int, on_progress: OnProgress
    ) -> Outcomes[Job, Result]:
        if self._have_started:
            yield from self._workers.run(work, jobs, count, on_progress)
            return
        waiting, began = iter(jobs), time.monotonic()

        def weigh(progress: float) -> None:
            on_progress(progress)
            now, left = time.monotonic(), count - done
            each_job = max((now - began) / (done + 1), now - job_began)
            if left > 1 and now - began > self._start_seconds / 2 and each_job * left > 2 * self._start_seconds:
                raise _HandOver

        for done, job in enumerate(waiting):
            job_began = time.monotonic()
            try:
                yield from InProcess().run(work, [job], 1, weigh)
            except _HandOver:
                self._have_started = True
                yield from self._workers.run(work, chain([job], waiting), count - done, on_progress)
                return
