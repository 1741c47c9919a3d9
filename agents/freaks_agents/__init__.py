"""Players for the games of freaks-env."""

from freaks_agents.base import Agent, AgentError
from freaks_agents.function import FunctionAgent, import_function
from freaks_agents.scripted import HeuristicAgent, RandomAgent

def make(name, env, seed=None):
    game = getattr(env, "game", env)
    if callable(name) or ":" in name:
        return FunctionAgent(game, name if callable(name) else import_function(name), seed)
    return {"random": RandomAgent, "heuristic": HeuristicAgent}[name](game, seed)
