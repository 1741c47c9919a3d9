"""Whom the learner meets: itself, its past selves, best responses to it, and the agents that the recipe names."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from freaks_agents import Agent
from freaks_agents.envs.one_seat import LEARNER, OneSeat
from freaks_agents.learning.learner import Learner
from freaks_agents.networks.architecture import Weights
from freaks_env.core import AnyGame
from freaks_experiments.training.checkpoint import Checkpoint
from freaks_experiments.training.config import EXPLOITER, SELF, TrainConfig

AgentMaker = Callable[[str, AnyGame], Agent]


class League:
    """Seats a run's opponents at each of its tables.

    Args:
        config: The run's settings.
        tables: The games that it trains in.
        make_agent: Makes an agent that the settings name, for one table's game.
        learner: Makes players of its own past weights.
    """

    def __init__(
        self, config: TrainConfig, tables: Sequence[OneSeat], make_agent: AgentMaker, learner: Learner
    ) -> None:
        self._weights, self._tables, self._learner = config.opponents, tables, learner
        named = [name for name in config.opponents if name not in (LEARNER, SELF, EXPLOITER)]
        self._named = [{name: make_agent(name, table.batch.game) for name in named} for table in tables]

    def seat_opponents(self, saved: Checkpoint) -> None:
        """The whole league. Until there is a best response, past selves take that part too."""
        for table, named in zip(self._tables, self._named, strict=True):
            mix: dict[Any, float] = {}
            batches = [each for each in self._tables if each.batch.game is table.batch.game]
            for name, weight in self._weights.items():
                networks = (name == EXPLOITER and saved.exploiters) or saved.pool
                if name in (SELF, EXPLOITER) and weight:
                    game, temperature = table.batch.game, self._learner.league_temperature
                    for index, share in shares_in(batches.index(table), len(batches), len(networks)).items():
                        mix[self._learner.agent(game, networks[index], temperature)] = weight * share
                elif name not in (SELF, EXPLOITER):
                    mix[named.get(name, name)] = weight
            table.set_opponents(mix, {agent: name for name, agent in named.items()})

    def seat_victim(self, weights: Weights) -> None:
        """One frozen network in every other seat, playing its likeliest actions as a finished agent would."""
        for table in self._tables:
            table.set_opponents(self._learner.agent(table.batch.game, weights))


def shares_in(batch: int, batches: int, networks: int) -> dict[int, float]:
    """The networks that one batch of a table meets, each with its share. Over all the batches, they have even shares.

    Asking a network costs nearly as much for a few games as for many, so a batch meets as few as it can.
    """
    counts = Counter(place // batches for place in range(batch * networks, (batch + 1) * networks))
    return {network: count / networks for network, count in counts.items()}
