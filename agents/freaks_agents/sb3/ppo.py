"""MaskablePPO with a rollout path and an update that do no more than they must."""

from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule
from torch import Tensor

from freaks_agents.base import Agent
from freaks_agents.sb3.policy import LeanPolicy
from freaks_agents.sb3.vec_env import OneSeatVecEnv
from freaks_env import OptionError

_BELOW_ONE = 1 - 1e-6
_LOGGED = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl")


class Rollout(NamedTuple):
    """Tensors by step and game. A transition runs from one of the learner's decisions to its next."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    taught: Tensor  # the teacher's actions
    log_probs: Tensor
    values: Tensor
    advantages: Tensor


class LeanPPO(MaskablePPO):
    """Takes MaskablePPO's arguments after the environment, which is a bare `OneSeatVecEnv`.

    While `teacher` is set, the policy learns to copy that agent's actions in its own games, in place of PPO's
    objective. The critic learns as usual.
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
        self._rollout = Rollout(
            torch.zeros((*shape, game.layout.size), device=self.device),
            torch.zeros((*shape, game.num_actions), dtype=torch.int8, device=self.device),
            *(torch.zeros(shape, dtype=torch.int64, device=self.device) for _ in range(2)),
            *(torch.zeros(shape, device=self.device) for _ in range(3)),
        )

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_rollout", "generator"]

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
            log_probs, values = self.policy.log_probs_and_values(rollout.observations[step], rollout.masks[step])
            actions = self._sample(log_probs)
            rollout.actions[step], rollout.values[step] = actions.squeeze(1), values
            rollout.log_probs[step] = log_probs.gather(1, actions).squeeze(1)
            if self.teacher is not None:
                rollout.taught[step] = torch.from_numpy(self.teacher.act(games.batch))
            outcome = games.step(actions.squeeze(1).cpu().numpy())
            dones = outcome.terminated | outcome.truncated  # a game cut off is paid in full: no bootstrap
            rewards[step], goes_on[step] = outcome.rewards, ~dones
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

    def _sample(self, log_probs: Tensor) -> Tensor:
        """The first action whose cumulative chance passes a uniform draw, so never one without any chance."""
        cumulative = self.policy.chances(log_probs).cumsum_(dim=1)
        draws = torch.rand((len(cumulative), 1), generator=self.generator, device=self.device)
        return torch.searchsorted(cumulative, draws * _BELOW_ONE * cumulative[:, -1:], right=True)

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
        for _ in range(self.n_epochs):
            order = torch.randperm(count, generator=self.generator, device=self.device)
            for chosen in torch.split(order, self.batch_size or count):
                loss, record = self._loss(Rollout(*(each.index_select(0, chosen) for each in samples)))
                optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(parameters, self.max_grad_norm, foreach=True)
                optimizer.step()
                records.append(record)
        self._n_updates += self.n_epochs
        for name, mean in zip(_LOGGED, torch.stack(records).mean(dim=0).tolist(), strict=True):
            self.logger.record(f"train/{name}", mean)

    def _loss(self, batch: Rollout) -> tuple[Tensor, Tensor]:
        log_probs, values = self.policy.log_probs_and_values(batch.observations, batch.masks)
        targets = batch.actions if self.teacher is None else batch.taught
        chosen = log_probs.gather(1, targets.unsqueeze(1)).squeeze(1)
        log_ratio = chosen - batch.log_probs
        if self.teacher is None:
            advantages, ratio = batch.advantages, log_ratio.exp()
            if self.normalize_advantage and len(advantages) > 1:
                advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            clip = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
            policy_loss = -torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip)).mean()
        else:
            policy_loss, log_ratio = -chosen.mean(), torch.zeros_like(log_ratio)
        value_loss = torch.nn.functional.mse_loss(values, batch.advantages + batch.values)
        entropy = -torch.dot(self.policy.chances(log_probs).flatten(), log_probs.flatten()) / len(values)
        with torch.no_grad():
            record = torch.stack([policy_loss, value_loss, entropy, (log_ratio.expm1() - log_ratio).mean()])
        return policy_loss + self.vf_coef * value_loss - self.ent_coef * entropy, record
