"""Creepy Freaks: how to search it."""

from freaks_agents.games import Tuning

# The standings tell much after a few rounds, at a fraction of a whole game's cost.
TUNING = Tuning(search_horizon=4, expert_turns=4, expert_decisions=10, expert_least_odds=1e-7, expert_stakes=0.06)
