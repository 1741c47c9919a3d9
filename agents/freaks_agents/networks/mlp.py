"""Our network, as a plain torch module. `architecture` explains its head, and `compiled` runs it without torch."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise

import torch
from torch import Tensor, nn

from freaks_agents.networks.architecture import Shape, action_features, input_plan, layer_sizes

_FIRST_HEAD_GAIN = 0.01  # so that play starts out uniform


class MLP(nn.Module):
    """One ReLU trunk for actor and critic, and one linear head.

    Args:
        game: The loaded game, or an encoder of it.
        hidden_sizes: The layers of the trunk.
        critic_seats: The seats that the critic judges: by default all, or 1 for the decider alone.
        bfloat16: Compute the trunk in bfloat16.
    """

    def __init__(
        self,
        game: Shape,
        hidden_sizes: Sequence[int] = (64, 64),
        critic_seats: int | None = None,
        bfloat16: bool = False,
    ) -> None:
        super().__init__()
        self.num_actions, self.critic_seats = game.num_actions, critic_seats or game.num_players
        self.parts, self.plan, self.in_bfloat16 = action_features(game), input_plan(game).tolist(), bfloat16
        linear = [nn.Linear(*pair) for pair in pairwise(layer_sizes(game, hidden_sizes, self.critic_seats))]
        for layer in linear:
            nn.init.orthogonal_(layer.weight, _FIRST_HEAD_GAIN if layer is linear[-1] else math.sqrt(2))
            nn.init.zeros_(layer.bias)
        self.layers = nn.ModuleList(linear)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, of shape `(n, num_actions)`, and the values from the observer on, `(n, critic_seats)`."""
        matrices = torch.split(observations, [rows * width for rows, width in self.plan], dim=1)
        highest = [each.view(-1, *shape).amax(dim=1) for each, shape in zip(matrices, self.plan, strict=True)]
        hidden, (*trunk, head) = torch.cat(highest, dim=1), self.layers
        # Even a disabled autocast raises on a device that has none.
        with torch.autocast(hidden.device.type, torch.bfloat16) if self.in_bfloat16 else nullcontext():
            for layer in trunk:
                hidden = layer(hidden).relu_()
        widths = [self.num_actions, *(part.shape[1] for part in self.parts), self.critic_seats]
        logits, *weights, values = torch.split(head(hidden.float()), widths, dim=1)
        for part, weight in zip(self.parts, weights, strict=True):
            features = observations[:, part.features].view(-1, *part.shape)
            gains = torch.bmm(features, weight.unsqueeze(2)).squeeze(2)
            logits = logits + nn.functional.pad(gains, (part.actions.start, self.num_actions - part.actions.stop))
        return logits, values.flip(1)
