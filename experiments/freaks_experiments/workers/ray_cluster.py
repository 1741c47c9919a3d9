"""Runs jobs on a Ray cluster that the user started."""

import logging
import socket
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import freaks_env
from freaks_env import FreaksError, MissingExtraError
from freaks_env.registry import RegisteredGames
from freaks_experiments.files import reads
from freaks_experiments.files.scratch import scratch_folder
from freaks_experiments.workers.interface import (
    Fault,
    Job,
    OnProgress,
    Outcomes,
    Result,
    Work,
    WorkerError,
    Workers,
    in_order,
)
from freaks_experiments.workers.local import TRIES, WorkerProcess
from freaks_experiments.workers.monitor import Monitor

_CONNECT_SECONDS = 5


class ClusterError(WorkerError):
    """A Ray cluster cannot be reached, or cannot do the work."""


def import_ray() -> Any:
    """The `ray` module, or an error that says what to install."""
    try:
        return import_module("ray")
    except ImportError:
        raise MissingExtraError("Running on Ray", "ray") from None


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Connects to a running cluster, and never starts one."""
    ray = import_ray()
    if ray.is_initialized():
        current = ray.get_runtime_context().gcs_address
        if address not in ("auto", current):
            raise ClusterError(f"this process has already joined the Ray cluster at {current}, not {address}")
        yield
        return
    if address != "auto":
        _require_listener(address)
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError, ImportError) as error:
        raise ClusterError(f"cannot join the Ray cluster at '{address}': {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray itself would try a dead address for minutes, and would start a cluster for "local" or ""."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise ClusterError(f"a Ray address is HOST:PORT or auto, for a cluster that is running; got '{address}'")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ClusterError(f"no Ray cluster answers at {address}: {error.strerror or error}") from None


class RayWorkers(Workers):
    """Runs jobs on the cluster that this process has `joined`. No disk is shared.

    Args:
        cpus: How many of a node's CPUs each job takes.
        guarded: Do each job in a child of Ray's worker, where an agent that hangs or crashes can be told and stopped.
    """

    def __init__(self, cpus: int = 1, guarded: bool = False) -> None:
        self._cpus, self._guarded = cpus, guarded

    def run(
        self, work: Work[Job, Result], jobs: Iterable[Job], count: int, on_progress: OnProgress
    ) -> Outcomes[Job, Result]:
        """As `Workers.run`, except that unfinished jobs report no progress."""
        ray = import_ray()
        largest = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
        cpus = int(min(self._cpus, largest)) or self._cpus  # a job that fits no node would wait for ever
        remote, running = ray.remote(num_cpus=cpus, max_retries=TRIES - 1)(_on_worker), set()

        def submit(job: Job) -> Future[tuple[Result | Fault, set[reads.Opening]]]:
            running.add(task := remote.remote(freaks_env.__version__, RegisteredGames(), work, job, self._guarded))
            future: Future[Any] = task.future()
            future.add_done_callback(lambda _: running.discard(task))
            return future

        try:
            outcomes = in_order(submit, jobs, lambda: max(1, int(ray.cluster_resources().get("CPU", 1))), lambda: None)
            for job, (result, opened) in outcomes:
                reads.note(opened)
                yield job, result
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            if isinstance(cause, FreaksError):
                raise cause from None
            last_line = str(cause).strip().rpartition("\n")[2]
            raise ClusterError(
                f"a Ray worker failed: {type(cause).__name__}: {last_line} (the same command resumes the work)"
            ) from error
        finally:
            for unfinished in running.copy():
                ray.cancel(unfinished, force=True)


def _on_worker(
    release: str, _: RegisteredGames, work: Work[Job, Result], job: Job, guarded: bool
) -> tuple[Result | Fault, set[reads.Opening]]:
    if release != freaks_env.__version__:
        raise ClusterError(f"a worker has freaks-env {freaks_env.__version__}, and this machine has {release}")
    with reads.collecting() as opened:
        return _child_process()[0].run(work, job) if guarded else work(job, Monitor(lambda _: None)), opened


@cache
def _child_process() -> tuple[WorkerProcess, object]:
    """It lasts as long as Ray's worker does, and so does its folder."""
    held = ExitStack()
    return WorkerProcess(held.enter_context(scratch_folder()) / "worker"), held
