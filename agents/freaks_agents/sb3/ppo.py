"""MaskablePPO with a rollout path and an update that do no more than they must."""

from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule
from torch import Tensor

from freaks_agents.base import Agent
from freaks_agents.networks.architecture import input_plan
from freaks_agents.sb3 import compiled_head
from freaks_agents.sb3.compiled_head import Objective
from freaks_agents.sb3.policy import LeanPolicy
from freaks_agents.sb3.vec_env import OneSeatVecEnv
from freaks_env import OptionError

_BELOW_ONE = 1 - 1e-6
_LOGGED = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl")


class Rollout(NamedTuple):
    """Tensors by step and game. A transition runs from one of the learner's decisions to its next."""

    observations: Tensor
    inputs: Tensor  # the trunk's; kept on the CPU alone
    masks: Tensor
    actions: Tensor
    taught: Tensor  # the teacher's actions
    log_probs: Tensor
    values: Tensor
    advantages: Tensor


class Minibatch(NamedTuple):
    rows: Tensor  # of the flattened rollout
    targets: Tensor  # the actions taken, or those taught
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor


def _as_arrays(*tensors: Tensor) -> list[Any]:
    return [tensor.detach().numpy() for tensor in tensors]


class LeanPPO(MaskablePPO):
    """Takes MaskablePPO's arguments after the environment, which is a bare `OneSeatVecEnv`.

    While `teacher` is set, the policy learns to copy that agent's actions in its own games, in place of PPO's
    objective. The critic learns as usual. `decision_cost` comes off the reward of each decision.

    `exploration` weights a bonus for the mean log-probability of the legal actions. Unlike entropy's pull, this
    one does not fade as an action grows rare, so a choice that looked bad early is still tried.
    """

    policy: LeanPolicy
    env: OneSeatVecEnv

    def __init__(self, env: OneSeatVecEnv | None, **settings: Any) -> None:
        settings.pop("policy", None)  # `load` passes it
        if env is not None:
            if not isinstance(env, OneSeatVecEnv):
                raise OptionError("LeanPPO needs a bare OneSeatVecEnv; use MaskablePPO for a wrapped or other one")
            settings["policy_kwargs"] = {"game": env.game, **settings.get("policy_kwargs", {})}
        for unsupported in ("clip_range_vf", "target_kl", "rollout_buffer_class"):
            if settings.get(unsupported) is not None:
                raise OptionError(f"LeanPPO has no {unsupported}; use MaskablePPO for that")
        self.teacher: Agent | None = None
        self.decision_cost = self.exploration = 0.0
        super().__init__(LeanPolicy, env, **{"device": "cpu", **settings})  # type: ignore[arg-type]

    def _setup_model(self) -> None:
        self._setup_lr_schedule()
        self.clip_range = FloatSchedule(self.clip_range)
        self.generator = torch.Generator(self.device)
        self.set_random_seed(self.seed)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.generator.initial_seed())
            policy = LeanPolicy(self.observation_space, self.action_space, self.lr_schedule, **self.policy_kwargs)
        self.policy = policy.to(self.device)
        self.rollout_buffer = None  # type: ignore[assignment]
        game, shape = policy.game, (self.n_steps, self.n_envs)
        self._gathered = torch.zeros(0, device=self.device)
        self._workspace = compiled_head.workspace_for(game)
        self._plan = input_plan(game)
        inputs = int(self._plan[:, 1].sum()) if self.device.type == "cpu" else 0
        self._rollout = Rollout(
            torch.zeros((*shape, game.layout.size), device=self.device),
            torch.zeros((*shape, inputs), device=self.device),
            torch.zeros((*shape, game.num_actions), dtype=torch.int8, device=self.device),
            *(torch.zeros(shape, dtype=torch.int64, device=self.device) for _ in range(2)),
            *(torch.zeros(shape, device=self.device) for _ in range(3)),
        )

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_rollout", "_gathered", "_workspace", "_plan", "generator"]

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seeds this model and its environment, and leaves the global generators alone."""
        if seed is None:
            self.generator.seed()
            return
        self.generator.manual_seed(seed)
        if self.env is not None:
            self.env.seed(seed)

    @torch.no_grad()
    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        if not use_masking:
            raise OptionError("LeanPPO always uses the masks")
        games, rollout = self.env.games, self._rollout
        rewards, goes_on = np.zeros((2, n_rollout_steps, self.n_envs), np.float32)
        callback.on_rollout_start()
        for step in range(n_rollout_steps):
            rollout.observations[step] = torch.from_numpy(games.observation)
            rollout.masks[step] = torch.from_numpy(games.action_mask)
            self._decide(Rollout(*(each[step] for each in rollout)))
            if self.teacher is not None:
                rollout.taught[step] = torch.from_numpy(self.teacher.act(games.batch))
            outcome = games.step(rollout.actions[step].cpu().numpy())
            dones = outcome.terminated | outcome.truncated  # a game cut off is paid in full: no bootstrap
            rewards[step], goes_on[step] = outcome.rewards - self.decision_cost, ~dones
            self.num_timesteps += self.n_envs
            if self.ep_info_buffer is not None:
                self.ep_info_buffer.extend(self.env.episode(row) for row in np.flatnonzero(dones).tolist())
            callback.update_locals({"rewards": outcome.rewards, "dones": dones})
            if not callback.on_step():
                return False
        _, last_values = self.policy.logits_and_values(torch.from_numpy(games.observation).to(self.device))
        self._estimate_advantages(last_values.new_tensor(rewards), last_values.new_tensor(goes_on), last_values)
        callback.on_rollout_end()
        return True

    def _decide(self, now: Rollout) -> None:
        """Fills in one step's actions, their log-probabilities and the values."""
        draws = torch.rand(self.n_envs, generator=self.generator, device=self.device)
        if self.device.type == "cpu":
            now.inputs[:] = self.policy.inputs(now.observations)
            heads = self.policy.heads(now.inputs)
            arrays = _as_arrays(heads, now.observations, now.masks, draws, now.actions, now.log_probs)
            compiled_head.sample(self._workspace, *arrays)
            now.values[:] = heads[:, -1]
            return
        self._decide_in_torch(now, draws)

    def _decide_in_torch(self, now: Rollout, draws: Tensor) -> None:
        """The first action whose cumulative chance passes the draw, so never one without any chance."""
        log_probs, now.values[:] = self.policy.log_probs_and_values(now.observations, now.masks)
        cumulative = log_probs.exp().cumsum_(dim=1)
        actions = torch.searchsorted(cumulative, draws.unsqueeze(1) * _BELOW_ONE * cumulative[:, -1:], right=True)
        now.actions[:], now.log_probs[:] = actions.squeeze(1), log_probs.gather(1, actions).squeeze(1)

    def _estimate_advantages(self, rewards: Tensor, goes_on: Tensor, next_values: Tensor) -> None:
        values, advantage = self._rollout.values, torch.zeros_like(next_values)
        for step in reversed(range(self.n_steps)):
            ahead = next_values + self.gae_lambda * advantage
            advantage = rewards[step] + self.gamma * goes_on[step] * ahead - values[step]
            self._rollout.advantages[step], next_values = advantage, values[step]

    def train(self) -> None:
        optimizer, samples = self.policy.optimizer, Rollout(*(each.flatten(0, 1) for each in self._rollout))
        self._update_learning_rate(optimizer)
        count, parameters, records = len(samples.actions), list(self.policy.parameters()), []
        clip_range = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
        value, entropy, exploration = map(float, (self.vf_coef, self.ent_coef, self.exploration))
        objective = Objective(float(clip_range), value, entropy, exploration, self.teacher is not None)
        backward = self._backward_compiled if self.device.type == "cpu" else self._backward_in_torch
        for _ in range(self.n_epochs):
            order = torch.randperm(count, generator=self.generator, device=self.device)
            for chosen in torch.split(order, self.batch_size or count):
                optimizer.zero_grad()
                records.append(backward(samples, self._minibatch(samples, chosen), objective))
                torch.nn.utils.clip_grad_norm_(parameters, self.max_grad_norm, foreach=True)
                optimizer.step()
        self._n_updates += self.n_epochs
        for name, mean in zip(_LOGGED, torch.stack(records).mean(dim=0).tolist(), strict=True):
            self.logger.record(f"train/{name}", mean)

    def _minibatch(self, samples: Rollout, rows: Tensor) -> Minibatch:
        taken = samples.actions if self.teacher is None else samples.taught
        targets, log_probs, advantages, values = (
            each.index_select(0, rows) for each in (taken, samples.log_probs, samples.advantages, samples.values)
        )
        returns = advantages + values
        if self.normalize_advantage and len(advantages) > 1:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        return Minibatch(rows, targets, log_probs, advantages, returns)

    def _backward_compiled(self, samples: Rollout, batch: Minibatch, objective: Objective) -> Tensor:
        # One buffer serves every minibatch: fresh memory of this size costs page faults.
        count = len(batch.rows)
        if len(self._gathered) < count:
            self._gathered = torch.empty_like(samples.inputs[:count])
        heads = self.policy.heads(torch.index_select(samples.inputs, 0, batch.rows, out=self._gathered[:count]))
        gradients, record = torch.zeros_like(heads), torch.zeros(len(_LOGGED))
        arrays = _as_arrays(heads, samples.observations, samples.masks, *batch, gradients, record)
        compiled_head.differentiate(self._workspace, objective, *arrays)
        torch.autograd.backward(heads, gradients)
        return record

    def _backward_in_torch(self, samples: Rollout, batch: Minibatch, objective: Objective) -> Tensor:
        masks = samples.masks[batch.rows]
        log_probs, values = self.policy.log_probs_and_values(samples.observations[batch.rows], masks)
        chosen = log_probs.gather(1, batch.targets.unsqueeze(1)).squeeze(1)
        if objective.imitating:
            policy_loss, log_ratio = -chosen.mean(), torch.zeros_like(chosen)
        else:
            log_ratio = chosen - batch.log_probs
            clipped = log_ratio.exp().clamp(1 - objective.clip_range, 1 + objective.clip_range)
            policy_loss = -torch.min(batch.advantages * log_ratio.exp(), batch.advantages * clipped).mean()
        value_loss = torch.nn.functional.mse_loss(values, batch.returns)
        entropy = -(log_probs.exp() * log_probs).sum(dim=1).mean()
        breadth = ((log_probs * masks).sum(dim=1) / masks.sum(dim=1)).mean()
        bonus = objective.entropy_weight * entropy + objective.exploration_weight * breadth
        torch.autograd.backward(policy_loss + objective.value_weight * value_loss - bonus)
        return torch.stack([policy_loss, value_loss, entropy, (log_ratio.expm1() - log_ratio).mean()]).detach()
