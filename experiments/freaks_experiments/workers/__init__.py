"""Runs jobs in this process, in local worker processes or on a Ray cluster, behind one interface."""

from freaks_experiments.workers.choice import Jobs, open_workers, usable_cores
from freaks_experiments.workers.interface import Fault, WorkerError, Workers
from freaks_experiments.workers.monitor import Monitor

__all__ = ["Fault", "Jobs", "Monitor", "WorkerError", "Workers", "open_workers", "usable_cores"]
