"""Diaper Bird: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning

TUNING = Tuning(
    expert_turns=1,
    expert_least_odds=1e-7,
    expert_stakes=0.06,
    td_reach=Reach(lines=48, samples=16, shortlist=16, judged=16),
    expert=Effort(
        rollouts=1100, room=40, turns=1, deepening=1, decisions=5, actions=5, nats=10, lines=2, share_per_nat=0.0015
    ),
)
