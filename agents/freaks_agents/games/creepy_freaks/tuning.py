"""Creepy Freaks: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning

# The standings tell much after a few rounds, at a fraction of a whole game's cost.
# td needs one sample, since nothing is hidden and an afterstate lacks the next die.
TUNING = Tuning(
    search_horizon=4,
    expert_turns=4,
    expert_decisions=10,
    expert_least_odds=1e-7,
    expert_stakes=0.06,
    td_reach=Reach(lines=256, samples=1, shortlist=256, judged=1),
    expert=Effort(
        networks=(("td", 0), ("ppo", 1)), rollouts=420, room=6, widening=2, decisions=2, lines=16, stakes=0.15
    ),
)
