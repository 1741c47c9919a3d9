"""Sweeps: one training config over several seeds and settings, with the spread between the runs."""

from freaks_experiments.sweep.config import load_sweep
from freaks_experiments.sweep.report import SweepResults
from freaks_experiments.sweep.runner import run_sweep

__all__ = ["SweepResults", "load_sweep", "run_sweep"]
