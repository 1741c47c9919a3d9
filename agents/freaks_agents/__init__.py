"""Players for the games of freaks-env, and one seat of a game as a Gymnasium environment.

`make` gives any agent by name, and `agent.act(env)` its action. To write your own, start from `Bot`, or from `Agent`
for many games at once.

Importing this never needs torch; `freaks_agents.sb3` does.
"""

from freaks_agents.base import Agent, AgentError
from freaks_agents.bots import Bot, BotAgent
from freaks_agents.decision import Decision, Result
from freaks_agents.envs.gym import OneSeatEnv, OneSeatVectorEnv, register_environments
from freaks_agents.expert import ExpertAgent
from freaks_agents.factory import agent_folder, make
from freaks_agents.function import FunctionAgent
from freaks_agents.networks.network import PPOAgent
from freaks_agents.runner import AgentRunner, runs_users_code
from freaks_agents.scripted import HeuristicAgent, RandomAgent
from freaks_agents.search import SearchAgent
from freaks_agents.spec import (
    AgentName,
    BuiltInName,
    CodeName,
    PathName,
    agent_in_old_file,
    parse_agent,
    versioned_agent,
)

register_environments()

__all__ = [
    "Agent",
    "AgentError",
    "AgentName",
    "AgentRunner",
    "Bot",
    "BotAgent",
    "BuiltInName",
    "CodeName",
    "Decision",
    "ExpertAgent",
    "FunctionAgent",
    "HeuristicAgent",
    "OneSeatEnv",
    "OneSeatVectorEnv",
    "PPOAgent",
    "PathName",
    "RandomAgent",
    "Result",
    "SearchAgent",
    "agent_folder",
    "agent_in_old_file",
    "make",
    "parse_agent",
    "runs_users_code",
    "versioned_agent",
]
