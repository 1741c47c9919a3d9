"""Our MLP, or a user's network, as a Stable-Baselines3 policy."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution, MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from freaks_agents.networks.architecture import Architecture, Weights, with_critic_for_all_seats
from freaks_agents.networks.compiled_mlp import CompiledMLP
from freaks_agents.networks.encoders import SHARED, TABLE, encoder_of
from freaks_agents.networks.mlp import MLP
from freaks_agents.networks.modules import Blueprint, NetworkError, TorchNetwork, load_weights, weights_of
from freaks_agents.networks.network import PPOAgent
from freaks_agents.networks.protocol import Network
from freaks_env import OptionError
from freaks_env.core import AnyGame, Floats

_ILLEGAL_LOGIT = -1e8
_HIDDEN_SIZES = (128, 128)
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
    """A network of `freaks_agents.networks.protocol`: our `MLP`, or your own.

    `LeanPPO` builds one itself. Stock MaskablePPO takes it with `policy_kwargs={"game": game}`.

    Args:
        *arguments: The observation space, the action space and the learning-rate schedule, which SB3 passes.
        game: The loaded game.
        hidden_sizes: The layers of our MLP's trunk; by default two of 128.
        bfloat16: Compute that trunk, or all of your network, in bfloat16.
        critic_seats: The seats that the critic judges: 1 for the decider alone, or the number of players.
        network: Your subclass of `torch.nn.Module`. For our MLP, "shared" in an environment of several `tables`, and
            otherwise "table".
        network_arguments: What your class is given, beside the game.
        **keywords: Those three arguments by name, and SB3's `optimizer_class` and `optimizer_kwargs`.

    Attributes:
        module: The network itself.
        blueprint: What your network is built from; None for our MLP.
    """

    action_dist: _Actions
    module: nn.Module
    layers: nn.ModuleList

    def __init__(
        self,
        *arguments: Any,
        game: AnyGame,
        hidden_sizes: Sequence[int] | None = None,
        bfloat16: bool = False,
        critic_seats: int = 1,
        network: str | type[nn.Module] = TABLE,
        network_arguments: Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        given = inspect.signature(MaskableActorCriticPolicy).bind(*arguments, **keywords).arguments
        for name in given.keys() - _TAKEN:
            raise OptionError(
                f"LeanPolicy has no {name}: it is one trunk of ReLU layers, set by hidden_sizes. "
                'For another, give your own module as "network", or use MaskablePPO with "MlpPolicy"'
            )
        is_ours = network in (TABLE, SHARED)
        if network_arguments if is_ours else hidden_sizes:
            raise OptionError("hidden_sizes are for our MLP, and network_arguments for a network of your own")
        self.encoder = encoder = encoder_of(game, str(network) if is_ours else TABLE)
        if critic_seats not in (1, encoder.num_players):
            raise OptionError(
                f"critic_seats is 1 or the number of players, {encoder.num_players}; got {critic_seats!r}"
            )
        self.game, self._network, self.in_bfloat16, self.critic_seats = game, network, bfloat16, critic_seats
        self.hidden_sizes = tuple(_HIDDEN_SIZES if hidden_sizes is None and is_ours else hidden_sizes or ())
        self.blueprint = None if is_ours else Blueprint(network, game, network_arguments, int(torch.randint(2**62, ())))
        super().__init__(**given)
        self.action_dist = _Actions(encoder.num_actions)

    def _build(self, lr_schedule: Schedule) -> None:
        if self.blueprint:
            self.module = self.blueprint.build(needs_logits=True)
        else:
            mlp = MLP(self.encoder, self.hidden_sizes, self.critic_seats, self.in_bfloat16)
            # Saved models name its weights "layers.N", so torch is told of the layers and not of their module.
            self.layers, vars(self)["module"] = mlp.layers, mlp
        is_default = self.optimizer_class is torch.optim.Adam and self.optimizer_kwargs.keys() <= {"eps"}
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs, **({"fused": True} if is_default else {})}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        taken = {name: value for name, value in super()._get_constructor_parameters().items() if name in _TAKEN}
        sizes = {"hidden_sizes": self.hidden_sizes, "critic_seats": self.critic_seats}
        network = {"network": self._network, "network_arguments": self.architecture.arguments}
        return taken | sizes | network | {"game": self.game, "bfloat16": self.in_bfloat16}

    def seed_actions(self, seed: int) -> None:
        """Fixes the actions that `predict` samples from here on, without touching torch's own generator."""
        self.action_dist.rng = np.random.default_rng(seed)

    def outputs(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The unmasked logits, of shape `(n, num_actions)`, and `(n, critic_seats)` values from the decider on."""
        is_cast = self.in_bfloat16 and self.blueprint
        with torch.autocast(observations.device.type, torch.bfloat16) if is_cast else nullcontext():
            logits, values = self.module(observations)
        logits, values, count = logits.float(), values[:, : self.critic_seats].float(), len(observations)
        if (logits.shape, values.shape) != ((count, self.encoder.num_actions), (count, self.critic_seats)):
            shapes = f"{tuple(logits.shape)} and {tuple(values.shape)} for {count} observations"
            raise NetworkError(f"the network {self.architecture.name} gave outputs of the shapes {shapes}")
        return logits, values

    def log_probs_and_seat_values(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Each action's log-probability, and `(n, critic_seats)` values from the decider on. `masks` is int8."""
        logits, values = self.outputs(observations)
        return logits.add(masks - 1, alpha=-_ILLEGAL_LOGIT).log_softmax(dim=1), values

    def weights(self) -> dict[str, Floats]:
        """A copy of the weights, by name.

        In our MLP, a layer under `weight_norm` or pruning gives the weights that it computes with. Any other change to
        it is refused.
        """
        if self.blueprint:
            return weights_of(self.module)
        is_linear = all(type(layer).forward is nn.Linear.forward for layer in self.layers)
        if not is_linear or not all(name.startswith("layers.") for name in self.state_dict()):
            raise OptionError('only linear layers have these weights; give a module of your own as "network" instead')
        weights: dict[str, Any] = {}
        for number, layer in enumerate(self.layers):
            if layer._forward_pre_hooks:  # pruning and the like bring a weight up to date in one
                layer(torch.zeros(0, cast(int, layer.in_features), device=self.device))
            weights |= {f"layers.{number}.weight": layer.weight, f"layers.{number}.bias": layer.bias}
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in weights.items()}

    @property
    def architecture(self) -> Architecture:
        """What the network is."""
        if self.blueprint:
            return self.blueprint.architecture
        return Architecture(self.encoder.network, self.hidden_sizes, self.critic_seats)

    def network_of(self, weights: Weights) -> Network:
        """Such a network with these weights for good. Those of an MLP may have a critic of the decider alone."""
        if self.blueprint:
            return TorchNetwork(self.blueprint, self.blueprint.build(weights, self.device))
        architecture = self.architecture._replace(critic_seats=1) if self._is_narrow(weights) else self.architecture
        return CompiledMLP(self.encoder, weights, architecture)

    def as_agent(self, game: AnyGame | None = None) -> PPOAgent:
        """The network as it stands, as an agent: for its own game, or another table of it."""
        return PPOAgent(game or self.game, self.network_of(self.weights()))

    def load_weights(self, weights: Weights) -> None:
        """Takes a trained agent's `weights`, of the same sizes. A critic of the decider alone is widened if need be."""
        if self.critic_seats > 1 and self._is_narrow(weights):
            weights = with_critic_for_all_seats(self.encoder, weights, len(self.hidden_sizes))
        load_weights(self.module, weights)

    def _is_narrow(self, weights: Weights) -> bool:
        return not self.blueprint and self.architecture._replace(critic_seats=1).fits(self.encoder, weights)

    # The rest is Stable-Baselines3's interface, for `predict` and for stock MaskablePPO.

    def _distribution(self, observations: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        logits, values = self.outputs(observations.float())
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(masks)
        return distribution, values[:, :1]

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
