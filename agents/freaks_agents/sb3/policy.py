"""The torch twin of the network in `freaks_agents.networks`, as a Stable-Baselines3 policy."""

import inspect
import math
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution, MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from freaks_agents.networks.architecture import (
    Architecture,
    Weights,
    action_features,
    input_plan,
    layer_sizes,
    with_critic_for_all_seats,
)
from freaks_agents.networks.encoders import TABLE, encoder_of
from freaks_agents.networks.network import PPOAgent
from freaks_env import OptionError
from freaks_env.core import AnyGame, Floats

_ILLEGAL_LOGIT = -1e8
_FIRST_HEAD_GAIN = 0.01  # so that play starts out uniform
_TAKEN = {"observation_space", "action_space", "lr_schedule", "optimizer_class", "optimizer_kwargs"}


class _Actions(MaskableCategoricalDistribution):
    """Samples from a generator of its own once it has one, and until then from torch's."""

    rng: np.random.Generator | None = None

    def sample(self) -> Tensor:
        if self.rng is None:
            return super().sample()
        logits = self.distribution.logits
        noise = torch.from_numpy(self.rng.gumbel(size=logits.shape).astype(np.float32))
        return (logits + noise.to(logits.device)).argmax(dim=1)


class LeanPolicy(MaskableActorCriticPolicy):
    """One trunk for actor and critic, and one head: see `freaks_agents.networks.architecture`.

    `LeanPPO` builds one itself. Stock MaskablePPO takes it with `policy_kwargs={"game": game}`.

    Args:
        *arguments: The observation space, the action space and the learning-rate schedule, which SB3 passes.
        game: The loaded game.
        hidden_sizes: The layers of the trunk.
        bfloat16: Compute the trunk in bfloat16.
        critic_seats: The seats that the critic judges: 1 for the decider alone, or the number of players.
        network: "shared" in an environment of several `tables`, and otherwise "table".
        **keywords: Those three arguments by name, and SB3's `optimizer_class` and `optimizer_kwargs`.
    """

    action_dist: _Actions

    def __init__(
        self,
        *arguments: Any,
        game: AnyGame,
        hidden_sizes: Sequence[int] = (128, 128),
        bfloat16: bool = False,
        critic_seats: int = 1,
        network: str = TABLE,
        **keywords: Any,
    ) -> None:
        given = inspect.signature(MaskableActorCriticPolicy).bind(*arguments, **keywords).arguments
        for name in given.keys() - _TAKEN:
            raise OptionError(
                f"LeanPolicy has no {name}: it is one trunk of ReLU layers, set by hidden_sizes. "
                'For another network, use MaskablePPO with "MlpPolicy"'
            )
        self.encoder = encoder = encoder_of(game, network)
        if critic_seats not in (1, encoder.num_players):
            raise OptionError(
                f"critic_seats is 1 or the number of players, {encoder.num_players}; got {critic_seats!r}"
            )
        self.game, self.hidden_sizes = game, tuple(hidden_sizes)
        self.in_bfloat16, self.critic_seats = bfloat16, critic_seats
        self._action_features = action_features(encoder)
        self._plan = input_plan(encoder).tolist()
        super().__init__(**given)
        self.action_dist = _Actions(encoder.num_actions)

    def _build(self, lr_schedule: Schedule) -> None:
        sizes = layer_sizes(self.encoder, self.hidden_sizes, self.critic_seats)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        for layer in self.layers:
            self.init_weights(layer, _FIRST_HEAD_GAIN if layer is self.layers[-1] else math.sqrt(2))
        is_default = self.optimizer_class is torch.optim.Adam and self.optimizer_kwargs.keys() <= {"eps"}
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs, **({"fused": True} if is_default else {})}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        taken = {name: value for name, value in super()._get_constructor_parameters().items() if name in _TAKEN}
        sizes = {"hidden_sizes": self.hidden_sizes, "critic_seats": self.critic_seats}
        return taken | sizes | {"game": self.game, "bfloat16": self.in_bfloat16, "network": self.encoder.network}

    def seed_actions(self, seed: int) -> None:
        """Fixes the actions that `predict` samples from here on, without touching torch's own generator."""
        self.action_dist.rng = np.random.default_rng(seed)

    def inputs(self, observations: Tensor) -> Tensor:
        """What the trunk reads of observations of shape `(n, size)`: of action features, only the highest."""
        matrices = torch.split(observations, [rows * width for rows, width in self._plan], dim=1)
        highest = [each.view(-1, *shape).amax(dim=1) for each, shape in zip(matrices, self._plan, strict=True)]
        return torch.cat(highest, dim=1)

    def heads(self, inputs: Tensor) -> Tensor:
        """The last layer's outputs: the logits before their features count, the features' weights, the values."""
        *trunk, head = self.layers
        # Even a disabled autocast raises on a device that has none.
        with torch.autocast(inputs.device.type, torch.bfloat16) if self.in_bfloat16 else nullcontext():
            hidden = inputs
            for layer in trunk:
                hidden = layer(hidden).relu_()
        outputs: Tensor = head(hidden.float())
        return outputs

    def logits_and_values(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The unmasked logits, of shape `(n, num_actions)`, and the decider's values, of shape `(n,)`."""
        logits, values = self._logits_and_seat_values(observations)
        return logits, values[:, 0]

    def _logits_and_seat_values(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        widths = [part.shape[1] for part in self._action_features]
        heads = self.heads(self.inputs(observations))
        logits, *weights, values = torch.split(heads, [self.encoder.num_actions, *widths, self.critic_seats], dim=1)
        for part, weight in zip(self._action_features, weights, strict=True):
            features = observations[:, part.features].view(-1, *part.shape)
            gains = torch.bmm(features, weight.unsqueeze(2)).squeeze(2)
            logits = logits + nn.functional.pad(
                gains, (part.actions.start, self.encoder.num_actions - part.actions.stop)
            )
        return logits, values.flip(1)

    def log_probs_and_seat_values(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Each action's log-probability, and `(n, critic_seats)` values from the decider on. `masks` is int8."""
        logits, values = self._logits_and_seat_values(observations)
        return logits.add(masks - 1, alpha=-_ILLEGAL_LOGIT).log_softmax(dim=1), values

    def weights(self) -> dict[str, Floats]:
        """A copy of the weights, by name.

        A layer under `weight_norm` or pruning gives the weights that it computes with. Any other network is refused.
        """
        is_linear = all(type(layer).forward is nn.Linear.forward for layer in self.layers)
        if not is_linear or not all(name.startswith("layers.") for name in self.state_dict()):
            raise OptionError("only a network of linear layers has these weights; make an agent of `predict` instead")
        weights: dict[str, Any] = {}
        for number, layer in enumerate(self.layers):
            if layer._forward_pre_hooks:  # pruning and the like bring a weight up to date in one
                layer(torch.zeros(0, cast(int, layer.in_features), device=self.device))
            weights |= {f"layers.{number}.weight": layer.weight, f"layers.{number}.bias": layer.bias}
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in weights.items()}

    @property
    def architecture(self) -> Architecture:
        """The shape of the network."""
        return Architecture(self.encoder.network, self.hidden_sizes, self.critic_seats)

    def as_agent(self, game: AnyGame | None = None) -> PPOAgent:
        """The network as it stands, as an agent that needs no torch: for its own game, or another table of it."""
        return PPOAgent(game or self.game, self.weights(), self.architecture)

    def load_weights(self, weights: Weights) -> None:
        """Takes a trained agent's `weights`, of the same sizes. A critic of the decider alone is widened if need be."""
        if self.critic_seats > 1 and self.architecture._replace(critic_seats=1).fits(self.encoder, weights):
            weights = with_critic_for_all_seats(self.encoder, weights, len(self.hidden_sizes))
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    # The rest is Stable-Baselines3's interface, for `predict` and for stock MaskablePPO.

    def _distribution(self, observations: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        logits, values = self.logits_and_values(observations.float())
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(masks)
        return distribution, values.unsqueeze(1)

    def get_distribution(self, obs: Any, action_masks: np.ndarray | None = None) -> MaskableDistribution:
        """The distribution over the legal actions."""
        return self._distribution(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        """The decider's values, of shape `(n, 1)`."""
        return self._distribution(obs, None)[1]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Actions, the decider's values, and the actions' log-probabilities."""
        distribution, values = self._distribution(obs, action_masks)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """The decider's values, the log-probabilities of these actions, and the entropies."""
        distribution, values = self._distribution(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()
