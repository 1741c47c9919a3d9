"""The torch twin of `freaks_agents.network`, as a Stable-Baselines3 policy."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from freaks_agents.networks.architecture import Weights, action_features, input_plan, layer_sizes
from freaks_env.core import AnyGame, Floats

_ILLEGAL_LOGIT = -1e8
_FIRST_HEAD_GAIN = 0.01  # so that play starts out uniform


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    checks = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    return device.type == "cpu" and any(getattr(torch.cpu, check, bool)() for check in checks)


class LeanPolicy(MaskableActorCriticPolicy):
    """One trunk for actor and critic, one head, and one masked log-softmax."""

    def __init__(
        self, *arguments: Any, game: AnyGame, hidden_sizes: Sequence[int] = (128, 128), bfloat16: bool = False
    ) -> None:
        self.game, self.hidden_sizes, self._in_bfloat16 = game, tuple(hidden_sizes), bfloat16
        self._action_features = action_features(game)
        self._plan = input_plan(game).tolist()
        super().__init__(*arguments)

    def _build(self, lr_schedule: Schedule) -> None:
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(layer_sizes(self.game, self.hidden_sizes)))
        for layer in self.layers:
            self.init_weights(layer, _FIRST_HEAD_GAIN if layer is self.layers[-1] else math.sqrt(2))
        self.optimizer = torch.optim.Adam(self.parameters(), lr=lr_schedule(1), eps=1e-5, fused=True)

    def inputs(self, observations: Tensor) -> Tensor:
        """What the trunk reads."""
        tables = torch.split(observations, [rows * width for rows, width in self._plan], dim=1)
        highest = [table.view(-1, *shape).amax(dim=1) for table, shape in zip(tables, self._plan, strict=True)]
        return torch.cat(highest, dim=1)

    def heads(self, inputs: Tensor) -> Tensor:
        """The last layer's outputs: the logits before their features count, the features' weights, the value."""
        *trunk, head = self.layers
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=self._in_bfloat16):
            hidden = inputs
            for layer in trunk:
                hidden = layer(hidden).relu_()
        outputs: Tensor = head(hidden.float())
        return outputs

    def logits_and_values(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        widths = [part.shape[1] for part in self._action_features]
        heads = self.heads(self.inputs(observations))
        logits, *weights, values = torch.split(heads, [self.game.num_actions, *widths, 1], dim=1)
        for part, weight in zip(self._action_features, weights, strict=True):
            features = observations[:, part.features].view(-1, *part.shape)
            gains = torch.bmm(features, weight.unsqueeze(2)).squeeze(2)
            logits = logits + nn.functional.pad(gains, (part.actions.start, self.game.num_actions - part.actions.stop))
        return logits, values.squeeze(1)

    def log_probs_and_values(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """`masks` holds 0 and 1, as int8."""
        logits, values = self.logits_and_values(observations)
        return logits.add(masks - 1, alpha=-_ILLEGAL_LOGIT).log_softmax(dim=1), values

    def weights(self) -> dict[str, Floats]:
        """A copy of the weights, for `freaks_agents.PPOAgent` or `save_agent`."""
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load_weights(self, weights: Weights) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    # The rest is Stable-Baselines3's interface, for `predict` and for stock MaskablePPO.

    def _distribution(self, observations: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        logits, values = self.logits_and_values(observations.float())
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(masks)
        return distribution, values.unsqueeze(1)

    def get_distribution(self, obs: Any, action_masks: np.ndarray | None = None) -> MaskableDistribution:
        return self._distribution(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self._distribution(obs, None)[1]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution(obs, action_masks)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._distribution(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()
