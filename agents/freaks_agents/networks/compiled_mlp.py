"""Our MLP, compiled, as a `Network`."""

import numpy as np

from freaks_agents.errors import AgentError
from freaks_agents.networks import compiled
from freaks_agents.networks.architecture import Architecture, Shape, Weights
from freaks_agents.networks.protocol import Network
from freaks_env.core import Bytes, Floats, Longs


class CompiledMLP(Network):
    """Runs the weights of an `MLP` without torch, and works out only the legal actions' logits.

    Args:
        shape: The game, or the encoder of it that the network reads.
        weights: As the module's `state_dict` names them.
        architecture: Its sizes.
    """

    def __init__(self, shape: Shape, weights: Weights, architecture: Architecture) -> None:
        if not architecture.fits(shape, weights):
            raise AgentError(f"these weights are not a network for {getattr(shape, 'game', shape)}")
        self.architecture, self._weights = architecture, weights
        self._size, self._actions = shape.layout.size, shape.num_actions
        self._packed = compiled.Packing(shape, architecture.hidden_sizes, architecture.critic_seats).network(weights)

    @property
    def weights(self) -> Weights:
        """As given."""
        return self._weights

    def fits(self, shape: Shape) -> bool:
        """See `Network.fits`."""
        is_as_wide = (shape.layout.size, shape.num_actions) == (self._size, self._actions)
        return is_as_wide and self.architecture.fits(shape, self._weights)

    def __call__(self, observations: Floats) -> tuple[Floats, Floats]:
        """See `Network.__call__`."""
        seen = np.ascontiguousarray(observations, np.float32)
        if seen.shape[1:] != (self._size,):
            raise AgentError(f"this network reads observations of shape (n, {self._size}); got {seen.shape}")
        return self.masked(seen, np.ones((len(seen), self._actions), np.int8), np.arange(len(seen), dtype=np.int64))

    def masked(self, observations: Floats, masks: Bytes, rows: Longs) -> tuple[Floats, Floats]:
        """See `Network.masked`. Nothing is checked: the arrays are as `Encoder.read` gives them."""
        return compiled.evaluate(self._packed, observations, masks, rows, self.architecture.critic_seats)
