"""HorrorClix: how to search it."""

from freaks_agents.games import Effort, Reach, Tuning

# Most choices are among dozens of nearly equal aims or claims, where a search would follow noise.
TUNING = Tuning(
    search_horizon=3,
    search_caution=3.0,
    expert_turns=1,
    expert_least_odds=0.02,
    expert_stakes=0.005,
    overlooked=("moves_noted",),  # no card is worth more than another, so who holds which is moot
    td_reach=Reach(lines=24, samples=64, shortlist=3, judged=16),
    expert=Effort(rollouts=200, turns=1, decisions=24, nats=4, lines=1, stakes=0.005),
)
