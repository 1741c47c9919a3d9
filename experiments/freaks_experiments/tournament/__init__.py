"""Tournaments: every line-up through every seat on the same seeds, stored, rated and reported."""

from freaks_experiments.tournament.config import TournamentConfig, load_benchmark, load_tournament
from freaks_experiments.tournament.results import Results, read_results
from freaks_experiments.tournament.runner import run_tournament
from freaks_experiments.tournament.store import read_game

__all__ = [
    "Results",
    "TournamentConfig",
    "load_benchmark",
    "load_tournament",
    "read_game",
    "read_results",
    "run_tournament",
]
