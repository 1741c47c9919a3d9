"""Diaper Bird: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning

TUNING = Tuning(
    expert_turns=1,
    expert_least_odds=1e-7,
    expert_stakes=0.06,
    td_reach=Reach(lines=48, samples=16, shortlist=16, judged=16),
    expert=Effort(rollouts=600, room=32, lines=2, actions=4),
)
