"""What every way of running jobs has in common."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import ContextVar
from itertools import islice
from typing import NamedTuple, TypeVar

from freaks_agents import AgentError
from freaks_env import FreaksError
from freaks_experiments.workers.monitor import Monitor

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Job, Monitor], Result]
OnProgress = Callable[[float], object]

IS_SCRIPTED = ContextVar("is_scripted", default=True)
"""False in a command, where no script has set a module's values, so that its large model need not be sent."""

_JOBS_PER_WORKER = 2  # handed out at once, so that no worker waits for its next
_MOST_WAITING = 256  # results that may wait in memory for an earlier one
_PROGRESS_SECONDS = 0.2


class WorkerError(FreaksError):
    """Workers cannot be started or reached, or cannot do the work."""


class CannotTravelError(WorkerError, AgentError):
    """An agent works in this process alone. It takes the agent's label and the cause."""

    def __str__(self) -> str:
        label, cause = self.args
        return (
            f"'{label}' cannot be copied for workers ({cause}); play it in this process, with no jobs or time limit, "
            "or let a module make all that it needs and name it as module:name"
        )


class Fault(NamedTuple):
    """Stands in for the result of a job that hung or killed its process every time that it was tried.

    Attributes:
        agent: The number that the job gave to `Monitor.watch` at the time, or None if no agent was at work.
        timed_out: True for a hang, and False for a crash.
    """

    agent: int | None
    timed_out: bool


Outcomes = Generator[tuple[Job, Result | Fault], None, None]


class Workers(ABC):
    """Somewhere to run jobs. `open_workers` makes one."""

    @abstractmethod
    def run(
        self, work: Work[Job, Result], jobs: Iterable[Job], count: int, on_progress: OnProgress
    ) -> Outcomes[Job, Result]:
        """Yields each job with `work(job, monitor)`, in the order given. Closing the iterator stops the rest.

        Args:
            work: Its result must depend on the job alone, since a job whose process dies is run again.
            jobs: They are read a few at a time, and pickled if they go to another process.
            count: How many jobs there are.
            on_progress: Is told, now and then, the sum of what the unfinished jobs gave to `Monitor.report`.
        """


class InProcess(Workers):
    """Runs jobs one after another in this process. Nothing here can stop an agent that hangs or crashes."""

    def run(
        self, work: Work[Job, Result], jobs: Iterable[Job], count: int, on_progress: OnProgress
    ) -> Outcomes[Job, Result]:
        """As `Workers.run`."""
        for job in jobs:
            yield job, work(job, Monitor(on_progress))


def in_order(
    submit: Callable[[Job], Future[Result]], jobs: Iterable[Job], workers: Callable[[], int], tick: Callable[[], object]
) -> Iterator[tuple[Job, Result]]:
    """Keeps `workers()` workers busy, and yields their results in the order of the jobs. Calls `tick` as it waits."""
    waiting, started = iter(jobs), deque[tuple[Job, Future[Result]]]()
    while True:
        running = [future for _, future in started if not future.done()]
        room = _JOBS_PER_WORKER * workers() - len(running) - max(0, len(started) - len(running) - _MOST_WAITING)
        started.extend((job, submit(job)) for job in islice(waiting, max(0, room)))
        if not started:
            return
        if started[0][1].done():
            job, future = started.popleft()
            yield job, future.result()
        else:
            wait([started[0][1], *running], _PROGRESS_SECONDS, FIRST_COMPLETED)
            tick()
