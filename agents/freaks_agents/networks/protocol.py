"""What a network is: observations in, and logits and each seat's value out.

A network to train is a torch module of this form:

    class Net(torch.nn.Module):
        def __init__(self, game, **arguments): ...
        def forward(self, observations):  # (n, game.layout.size)
            return logits, values  # (n, game.num_actions), or None for `td`; (n, game.num_players), the observer first

A value is the reward still to come. Agents play by a `Network`, which says the same in NumPy.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from freaks_agents.errors import AgentError
from freaks_agents.networks.architecture import Architecture, Shape, Weights
from freaks_env.core import Bytes, Floats, Longs

Outputs = tuple[Floats | None, Floats]


class Network(ABC):
    """A network with fixed weights that can be run: our compiled MLP, an ONNX graph, or a torch module.

    >>> logits, values = freaks_agents.make("ppo-v0", batch).network(batch.latest.observation)

    Attributes:
        architecture: What it is.
    """

    architecture: Architecture

    @abstractmethod
    def __call__(self, observations: Floats) -> Outputs:
        """The logits, or None if it has no policy, and the values, for `(n, size)` of what its encoder writes."""

    @property
    @abstractmethod
    def weights(self) -> Weights:
        """Its parameters and buffers, by their names in torch."""

    @abstractmethod
    def fits(self, shape: Shape) -> bool:
        """Whether it reads and gives as many numbers as this game or encoder has."""

    def masked(self, observations: Floats, masks: Bytes, rows: Longs) -> tuple[Floats, Floats]:
        """The outputs for some rows: a logit for each column of `masks`, which is -inf for an illegal action.

        With no policy, every legal action has 0.
        """
        logits, values = self(observations[rows])
        scores = np.float32(0) if logits is None else logits[:, : masks.shape[1]]
        return np.where(masks[rows], scores, np.float32(-np.inf)), values

    def portable(self) -> "Network":
        """The same network in a form that needs neither torch nor its author's code."""
        return self


def require_finite(architecture: Architecture, *outputs: Any) -> None:
    """Raises `AgentError` if a network gave NaN or an infinity, of which any action or value would be made up."""
    if not all(each is None or np.isfinite(each).all() for each in outputs):
        raise AgentError(f"the network {architecture.name} gave numbers that are not finite (NaN or infinity)")
