"""Players for the games of freaks-env."""

from freaks_agents.base import Agent, AgentError
from freaks_agents.scripted import HeuristicAgent, RandomAgent


def make(name, env, seed=None):
    return {"random": RandomAgent, "heuristic": HeuristicAgent}[name](env.game, seed)
