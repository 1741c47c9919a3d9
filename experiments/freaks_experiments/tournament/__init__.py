"""Tournaments: every line-up through every seat on the same seeds, stored, rated and reported."""

from freaks_experiments.tournament.baselines import write_baselines
from freaks_experiments.tournament.config import ContestConfig, Entry, TournamentConfig, load_benchmark, load_tournament
from freaks_experiments.tournament.results import Results, read_results
from freaks_experiments.tournament.runner import run_tournament
from freaks_experiments.tournament.store import StoredGame, is_tournament, read_game

__all__ = [
    "ContestConfig",
    "Entry",
    "Results",
    "StoredGame",
    "TournamentConfig",
    "is_tournament",
    "load_benchmark",
    "load_tournament",
    "read_game",
    "read_results",
    "run_tournament",
    "write_baselines",
]
