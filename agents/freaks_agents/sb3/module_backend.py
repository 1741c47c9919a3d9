"""Runs a user's network on the CPU: its own passes in torch, and the sampling and the loss round them compiled."""

from collections.abc import Sequence

import numpy as np
import torch

from freaks_agents.learning.collector import Decide
from freaks_agents.learning.rollout import Minibatch, Objective, Rollout
from freaks_agents.networks.protocol import require_finite
from freaks_agents.sb3 import compiled_head
from freaks_agents.sb3.policy import LeanPolicy
from freaks_env.core import Doubles, Floats


class ModuleBackend:
    """Does what `TorchBackend` does, but visits only the legal actions."""

    def __init__(self, policy: LeanPolicy) -> None:
        self._policy, self._choices = policy, compiled_head.new_choices(policy.encoder.num_actions)

    def deciders(self, count: int) -> list[Decide]:
        """The network as it stands, for so many collectors."""
        self._policy.set_training_mode(False)
        return [self._decide] * count

    @torch.no_grad()
    def _decide(self, now: Rollout, draws: Floats) -> None:
        logits, now.values[:] = self._copies(*self._policy.outputs(torch.from_numpy(now.observations)))
        compiled_head.sample_actions(self._choices, logits, now, draws)
        require_finite(self._policy.architecture, now.log_probs, now.values)

    def update(
        self, samples: Rollout, batches: Sequence[Minibatch], objective: Objective, max_grad_norm: float
    ) -> Doubles:
        """Takes a gradient step on each minibatch, and returns the means of the `LOGGED` terms."""
        policy, record = self._policy, np.zeros(len(compiled_head.LOGGED))
        parameters, observations = list(policy.parameters()), torch.from_numpy(samples.observations)
        policy.set_training_mode(True)
        for batch in batches:
            outputs = policy.outputs(observations.index_select(0, torch.from_numpy(batch.rows)))
            gradients = self._copies(*outputs)
            compiled_head.differentiate_outputs(self._choices, objective, samples, batch, *gradients, record)
            policy.optimizer.zero_grad()
            learnt = [at for at, output in enumerate(outputs) if output.requires_grad]  # a head may be frozen
            torch.autograd.backward([outputs[at] for at in learnt], [torch.from_numpy(gradients[at]) for at in learnt])
            torch.nn.utils.clip_grad_norm_(parameters, max_grad_norm, foreach=True)
            policy.optimizer.step()
        return record / len(batches)

    @staticmethod
    def _copies(*outputs: torch.Tensor) -> list[Floats]:
        return [output.detach().numpy().copy() for output in outputs]
