"""What the trainer asks of an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from freaks_agents.agent import Agent
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.modules import load_weights, weights_of
from freaks_agents.networks.network import NetworkAgent
from freaks_env.core import AnyGame

_DIVERGED = 1e6  # no network that is still learning has a weight so large


class Lesson(NamedTuple):
    """Where the schedules stand for one update.

    Attributes:
        done: How far they have run, from 0 up to 1.
        learning_rate: The optimiser's.
        entropy: The weight of the entropy bonus.
        exploration: The weight of the bonus that keeps rare actions in use.
        teachers: An agent for each table to imitate, or none.
        teacher_weight: Of imitation beside the algorithm's own objective. At 0, imitation takes its place.
    """

    done: float
    learning_rate: float
    entropy: float
    exploration: float
    teachers: Sequence[Agent]
    teacher_weight: float


class Learner(ABC):
    """One algorithm, training one network in a `OneSeatVecEnv` whose opponents the league seats.

    A checkpoint holds `weights`, `optimiser_state` and `steps`. A run resumes exactly only if all else follows from
    the seed that `start` is given.

    Attributes:
        module: What is trained.
        optimiser: Of its parameters.
        steps: The decisions learnt from so far.
        league_temperature: At which its past selves play.
    """

    module: torch.nn.Module
    optimiser: torch.optim.Optimizer
    steps: int = 0
    league_temperature: ClassVar[float] = 1.0

    @abstractmethod
    def start(self, seed: int, log: Logger) -> None:
        """Begins a stage: fresh games and random streams from this seed, and a log for its numbers."""

    def stop(self) -> None:  # noqa: B027 (not every learner holds anything)
        """Lets go of any processes that a stage has started."""

    @abstractmethod
    def learn(self, lesson: Lesson) -> None:
        """Plays one rollout and learns from it. That adds `num_envs * rollout_steps` to `steps`."""

    @abstractmethod
    def agent(self, game: AnyGame, weights: Weights, temperature: float = 0.0) -> NetworkAgent:
        """A player for one of its tables, with these weights for good."""

    def weights(self) -> Weights:
        """A copy of the network's parameters and buffers."""
        return weights_of(self.module)

    def load_weights(self, weights: Weights) -> None:
        """Takes such a copy, or a trained agent's weights. Raises `ValueError` if they are another network's."""
        load_weights(self.module, weights)

    def has_diverged(self) -> bool:
        """Whether a parameter has grown past all use."""
        return not all((each.abs() < _DIVERGED).all() for each in self.module.parameters() if each.requires_grad)

    def optimiser_state(self) -> Weights:
        """A copy of the optimiser's step counts and moments, as arrays."""
        state = self.optimiser.state_dict()["state"]
        return {f"{index}.{name}": each.cpu().numpy().copy() for index in state for name, each in state[index].items()}

    def load_optimiser(self, arrays: Weights) -> None:
        """Restores `optimiser_state`. The values that a widened critic has gained take the decider's moments."""
        parameters = [each for group in self.optimiser.param_groups for each in group["params"]]
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, array in arrays.items():
            index, _, name = key.partition(".")
            if array.ndim and (gained := len(parameters[int(index)]) - len(array)):
                array = np.insert(array, [-1] * gained, array[-1] * (name == "exp_avg_sq"), axis=0)
            state.setdefault(int(index), {})[name] = torch.tensor(array)
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
