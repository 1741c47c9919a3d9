"""Creature Features: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning
from freaks_env.games.creature_features.state import Phase

# Whole games are too noisy to tell two choices apart, and most choices are close.
TUNING = Tuning(
    search_horizon=2,
    search_caution=2.0,
    td_reach=Reach(lines=8, samples=32, shortlist=2, judged=32),
    td_action_cost=0.007,
    expert=Effort(lines=0, stakes=0.01, unsearched=(Phase.TURN, Phase.BUILD_OFFER)),
)
