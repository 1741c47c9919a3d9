"""Runs jobs on a Ray cluster that the user started."""

import logging
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

import freaks_env
from freaks_env import FreaksError, MissingExtraError

_RETRIES = 5  # of a job whose worker died
_JOBS_PER_CPU = 2  # handed out at once, which bounds the results that wait in memory
_CONNECT_SECONDS = 5

Job = TypeVar("Job")
Shared = TypeVar("Shared")
Result = TypeVar("Result")


class ClusterError(FreaksError):
    """A Ray cluster cannot be reached, or cannot do the work."""


def import_ray() -> Any:
    try:
        return import_module("ray")
    except ImportError:
        raise MissingExtraError("Running on Ray", "ray") from None


@contextmanager
def joined(address: str | None) -> Iterator[None]:
    """Connects to a running cluster, and never starts one. None means that the work stays in this process."""
    if address is None:
        yield
        return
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


def run_on_ray(
    work: Callable[[Shared, Job], Result], shared: Shared, jobs: Iterable[Job], *, cpus: int = 1
) -> Iterator[tuple[Job, Result]]:
    """Each job with its `work(shared, job)`, as they finish. Call it inside `joined`."""
    ray = import_ray()
    largest = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
    cpus = int(min(cpus, largest)) or cpus  # a job that fits no node would wait for ever
    remote = ray.remote(num_cpus=cpus, max_retries=_RETRIES)(_on_worker)
    stored, waiting, running = ray.put(shared), iter(jobs), dict[Any, Job]()
    try:
        while True:
            room = _JOBS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 1))) - len(running)
            for job in islice(waiting, max(0, room)):
                running[remote.remote(freaks_env.__version__, work, stored, job)] = job
            if not running:
                return
            (done,), _ = ray.wait(list(running))
            yield running.pop(done), ray.get(done)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        if isinstance(cause, FreaksError):
            raise cause from None
        last_line = str(cause).strip().rpartition("\n")[2]
        raise ClusterError(
            f"a Ray worker failed: {type(cause).__name__}: {last_line} (the same command resumes the work)"
        ) from error
    finally:
        for unfinished in running:
            ray.cancel(unfinished)


def _on_worker(release: str, work: Callable[[Shared, Job], Result], shared: Shared, job: Job) -> Result:
    if release != freaks_env.__version__:
        raise ClusterError(f"a worker has freaks-env {freaks_env.__version__}, and this machine has {release}")
    return work(shared, job)
