"""Creature Features: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning
from freaks_env.games.creature_features.actions import REFUSE
from freaks_env.games.creature_features.state import Phase

# Whole games are too noisy to tell two choices apart, and most choices are close.
TUNING = Tuning(
    search_horizon=2,
    search_caution=2.0,
    td_reach=Reach(lines=8, samples=32, shortlist=2, judged=32),
    td_action_cost=0.007,
    expert=Effort(
        networks=(("ppo", 2), ("ppo", 1)),
        rollouts=900,
        room=32,
        nats=14,
        lines=0,  # its policy is its value already
        share_per_nat=0.0003,
        stakes=0.01,
        options={"offers_per_turn": 0},
        # A trader who searches would find the errors of a few rollouts, so it takes no deal that the network would not.
        overruling={Phase.TURN: (), Phase.DEBT: (), Phase.BUILD_OFFER: (), Phase.ANSWER_OFFER: (REFUSE,)},
    ),
)
