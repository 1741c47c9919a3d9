"""Diaper Bird: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning

TUNING = Tuning(
    expert_turns=1,
    expert_least_odds=1e-7,
    expert_stakes=0.06,
    td_reach=Reach(lines=48, samples=16, shortlist=16, judged=16),
    # A decision has so few actions that the policy can name nearly all, and lines added nothing for their time.
    expert=Effort(networks=(("ppo", 2),), rollouts=600, room=48, decisions=8, nats=20, lines=0, share_per_nat=0.0007),
)
