"""Diaper Bird: how to search it."""

from freaks_agents.games import Tuning

TUNING = Tuning(expert_turns=1, expert_least_odds=1e-7, expert_stakes=0.06)
