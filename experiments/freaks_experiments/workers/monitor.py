"""What a job tells whoever runs it: how far it is, and which agent is at work until when."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from freaks_env.core import Doubles

# The numbers of a status array, which a worker process shares with its parent.
PID, AGENT, DEADLINE, PROGRESS = range(4)
NOBODY = -1
SETUP_SECONDS = 600  # for an import or a compile, neither of which counts against a time limit


def idle_status() -> Doubles:
    """The status of a process that has no job."""
    return np.array([0, NOBODY, math.inf, 0], np.float64)


class Monitor:
    """A job's line to whoever runs it.

    Attributes:
        report: Takes how much of the job is done, in the job's own unit.
        after_timeout: Whether an earlier try at this job was stopped at a deadline.
    """

    def __init__(
        self, report: Callable[[float], object], status: Doubles | None = None, after_timeout: bool = False
    ) -> None:
        self.report, self.after_timeout = report, after_timeout
        self._status = idle_status() if status is None else status

    @contextmanager
    def watch(self, agent: int, seconds: float) -> Iterator[None]:
        """In a worker process, blames this agent if the block takes longer than `seconds`, or the process dies."""
        status = self._status
        status[AGENT], status[DEADLINE] = agent, time.monotonic() + seconds
        try:
            yield
        finally:
            status[DEADLINE], status[AGENT] = math.inf, NOBODY
