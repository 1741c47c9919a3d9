"""Players for the games of freaks-env, and one seat of a game as a Gymnasium environment.

`make` gives any agent by name, and `agent.act(env)` its action. To write your own, start from `Bot`, or from `Agent`
for many games at once.

Importing this never needs torch; `freaks_agents.sb3` does.
"""

from freaks_agents.agent import Agent
from freaks_agents.bots import Bot
from freaks_agents.decision import Decision, Result
from freaks_agents.envs.gym import register_environments
from freaks_agents.errors import AgentError, AgentUnavailableError
from freaks_agents.factory import make
from freaks_agents.names import parse_agent

register_environments()

__all__ = ["Agent", "AgentError", "AgentUnavailableError", "Bot", "Decision", "Result", "make", "parse_agent"]
