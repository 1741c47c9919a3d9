"""Runs `LeanPPO`'s network in torch, on any device. It is the plain statement of what the compiled backend does."""

from collections.abc import Sequence

import torch
from torch import Tensor

from freaks_agents.learning.collector import Decide
from freaks_agents.learning.rollout import Minibatch, Objective, Rollout
from freaks_agents.networks.protocol import require_finite
from freaks_agents.sb3.policy import LeanPolicy
from freaks_env.core import Doubles, Floats

_BELOW_ONE = 1 - 1e-6


class TorchBackend:
    """Samples actions and takes gradient steps for a policy, with autograd."""

    def __init__(self, policy: LeanPolicy) -> None:
        self._policy, self._device = policy, policy.device

    def deciders(self, count: int) -> list[Decide]:
        """The network as it stands, for so many collectors."""
        self._policy.set_training_mode(False)
        return [self._decide] * count

    @torch.no_grad()
    def _decide(self, now: Rollout, draws: Floats) -> None:
        """The first action whose cumulative chance passes the draw, so never one without any chance."""
        seen, masks, drawn = self._on_device(now.observations, now.masks, draws)
        log_probs, values = self._policy.log_probs_and_seat_values(seen, masks)
        cumulative = log_probs.exp().cumsum_(dim=1)
        # On a GPU, an action that NaN had put out of range would spoil the whole process.
        require_finite(self._policy.architecture, cumulative[:, -1].cpu().numpy())
        actions = torch.searchsorted(cumulative, drawn.unsqueeze(1) * _BELOW_ONE * cumulative[:, -1:], right=True)
        now.actions[:], now.values[:] = actions.squeeze(1).cpu().numpy(), values.cpu().numpy()
        now.log_probs[:] = log_probs.gather(1, actions).squeeze(1).cpu().numpy()

    def update(
        self, samples: Rollout, batches: Sequence[Minibatch], objective: Objective, max_grad_norm: float
    ) -> Doubles:
        """Takes a gradient step on each minibatch, and returns the means of the terms that are logged."""
        seen = samples.observations, samples.masks, samples.actions, samples.targets
        needed = self._on_device(*seen, samples.log_probs, samples.returns, samples.players)
        records = []
        self._policy.set_training_mode(True)
        for batch in batches:
            rows, advantages = self._on_device(*batch)
            loss, record = self._loss(objective, advantages, *(each.index_select(0, rows) for each in needed))
            self._policy.optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self._policy.parameters(), max_grad_norm)
            self._policy.optimizer.step()
            records.append(record)
        return torch.stack(records).mean(dim=0).cpu().double().numpy()

    def _loss(
        self,
        objective: Objective,
        advantages: Tensor,
        observations: Tensor,
        masks: Tensor,
        actions: Tensor,
        targets: Tensor,
        old_log_probs: Tensor,
        returns: Tensor,
        players: Tensor,
    ) -> tuple[Tensor, Tensor]:
        log_probs, values = self._policy.log_probs_and_seat_values(observations, masks)
        chosen, taught = (log_probs.gather(1, each.unsqueeze(1)).squeeze(1) for each in (actions, targets))
        if objective.imitating:
            policy_loss, log_ratio = -taught.mean(), torch.zeros_like(chosen)
        else:
            log_ratio = chosen - old_log_probs
            clipped = log_ratio.exp().clamp(1 - objective.clip_range, 1 + objective.clip_range)
            policy_loss = -torch.min(advantages * log_ratio.exp(), advantages * clipped).mean()
            policy_loss = policy_loss - objective.teacher_weight * taught.mean()
        is_seated = torch.arange(values.shape[1], device=values.device) < players.unsqueeze(1)
        value_loss = (((values - returns) * is_seated).square().sum(dim=1) / is_seated.sum(dim=1)).mean()
        entropy = -(log_probs.exp() * log_probs).sum(dim=1).mean()
        breadth = ((log_probs * masks).sum(dim=1) / masks.sum(dim=1)).mean()
        bonus = objective.entropy_weight * entropy + objective.exploration_weight * breadth
        loss, change = policy_loss + objective.value_weight * value_loss - bonus, log_ratio.expm1()
        divergence, clip_fraction = (change - log_ratio).mean(), (change.abs() > objective.clip_range).float().mean()
        return loss, torch.stack([policy_loss, value_loss, entropy, divergence, clip_fraction, loss]).detach()

    def _on_device(self, *arrays: object) -> list[Tensor]:
        return [torch.as_tensor(array, device=self._device) for array in arrays]
