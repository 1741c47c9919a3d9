"""Players for the games of freaks-env, and one seat of a game as a Gymnasium environment.

Importing this never needs torch; `freaks_agents.sb3` does.
"""

from freaks_agents.base import Agent, AgentError
from freaks_agents.envs.gym import OneSeatEnv, OneSeatVectorEnv, register_environments
from freaks_agents.factory import agent_folder, make
from freaks_agents.function import FunctionAgent
from freaks_agents.networks.network import PPOAgent
from freaks_agents.scripted import HeuristicAgent, RandomAgent
from freaks_agents.search import SearchAgent

register_environments()

__all__ = [
    "Agent",
    "AgentError",
    "FunctionAgent",
    "HeuristicAgent",
    "OneSeatEnv",
    "OneSeatVectorEnv",
    "PPOAgent",
    "RandomAgent",
    "SearchAgent",
    "agent_folder",
    "make",
]
