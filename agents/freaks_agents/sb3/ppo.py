"""MaskablePPO that learns from any number of a game's seats, with a rollout and an update made for speed."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule

from freaks_agents.base import Agent, AgentError
from freaks_agents.networks.standings import by_seat, rewards_for, standings
from freaks_agents.runner import AgentRunner
from freaks_agents.sb3.compiled_backend import CompiledBackend, can_compile
from freaks_agents.sb3.compiled_head import LOGGED
from freaks_agents.sb3.policy import LeanPolicy
from freaks_agents.sb3.rollout import Minibatch, Objective, Rollout, estimate_returns
from freaks_agents.sb3.torch_backend import TorchBackend
from freaks_agents.sb3.vec_env import OneSeatVecEnv
from freaks_env import IllegalActionError, OptionError
from freaks_env.checks import integers
from freaks_env.core import Doubles, Longs


class TeacherError(AgentError):
    """The agent that is imitated gave something other than legal actions."""


class LeanPPO(MaskablePPO):
    """MaskablePPO for a bare `OneSeatVecEnv`. It learns from every seat that the learner plays there.

    >>> env = OneSeatVecEnv("diaper_bird", 1024, opponent={"learner": 3, "heuristic": 1}, reward_mode="shaped")
    >>> model = LeanPPO(env, n_steps=32, batch_size=1024, n_epochs=2).learn(1_000_000)
    >>> agent = freaks_agents.PPOAgent(env.game, model.policy.weights())

    On the CPU in float32 the network runs compiled, on up to `torch.get_num_threads()` threads. Otherwise, and with a
    frozen layer or another optimiser, it runs in torch.

    Args:
        env: The games. A wrapped environment is refused, because the rollout goes straight to the batch.
        **settings: MaskablePPO's, but for `clip_range_vf`, `target_kl` and `rollout_buffer_class`. `policy_kwargs` are
            `LeanPolicy`'s.

    Attributes:
        policy: The network.
        env: The games.
        teacher: While this is an agent, the policy learns to copy its actions in the learner's own games, in place of
            PPO's objective. The critic learns as usual.
        decision_cost: Comes off the reward of each decision.
        exploration: The weight of a bonus for the mean log-probability of the legal actions. Unlike entropy's pull, it
            does not fade as an action grows rare, so a choice that looked bad early is still tried.
    """

    policy: LeanPolicy
    env: OneSeatVecEnv

    def __init__(self, env: OneSeatVecEnv | None, **settings: Any) -> None:
        settings.pop("policy", None)  # `load` passes it
        if env is not None:
            _require_bare(env)
            defaults = {"game": env.game, "critic_seats": env.game.num_players}
            settings["policy_kwargs"] = defaults | (settings.get("policy_kwargs") or {})
        for unsupported in ("clip_range_vf", "target_kl", "rollout_buffer_class"):
            if settings.get(unsupported) is not None:
                raise OptionError(f"LeanPPO has no {unsupported}; use MaskablePPO for that")
        self.teacher: Agent | None = None
        self.decision_cost = self.exploration = 0.0
        super().__init__(LeanPolicy, env, **{"device": "cpu", **settings})  # type: ignore[arg-type]

    def _setup_model(self) -> None:
        self._setup_lr_schedule()
        self.clip_range = FloatSchedule(self.clip_range)
        self.generator = torch.Generator()
        self.set_random_seed(self.seed)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.generator.initial_seed())
            policy = LeanPolicy(self.observation_space, self.action_space, self.lr_schedule, **self.policy_kwargs)
        self.policy = policy.to(self.device)
        self.rollout_buffer = None  # type: ignore[assignment]
        self._rollout = Rollout.zeros(policy.game, self.n_steps, self.n_envs, policy.critic_seats)
        self._compiled = CompiledBackend(self.policy)
        self._teacher_runner: tuple[Agent, OneSeatVecEnv, AgentRunner] | None = None

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_rollout", "_compiled", "_teacher_runner", "generator"]

    def _backend(self) -> CompiledBackend | TorchBackend:
        return self._compiled if can_compile(self.policy) else TorchBackend(self.policy)

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Goes on in other games: a bare `OneSeatVecEnv` with the same spaces and number of games."""
        _require_bare(env)
        super().set_env(env, force_reset)

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seeds this model and its environment, and leaves the global generators alone."""
        if seed is None:
            self.generator.seed()
            return
        self.generator.manual_seed(seed)
        if self.env is not None:
            self.env.seed(seed)

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        """Plays `n_steps` decisions in each game, for `learn`. Returns False if the callback stopped the training.

        The callback's `locals` hold each step's `rewards` and `dones`.
        """
        self._require_playable(use_masking)
        games, rollout = self.env.games, self._rollout
        callback.on_rollout_start()
        with self._backend().deciding(self.n_envs) as decide:
            for step in range(self.n_steps):
                now = rollout.at(step)
                self._note_positions(now)
                decide(now, games.observation, torch.rand(self.n_envs, generator=self.generator).float().numpy())
                now.targets[:] = now.actions if self.teacher is None else self._ask(self.teacher)
                outcome = games.advance(now.actions)
                now.ended[:] = outcome.terminated | outcome.truncated  # a game cut off is paid in full: no bootstrap
                now.final_returns[:] = games.final_returns
                self.num_timesteps += self.n_envs
                if self.ep_info_buffer is not None:
                    self.ep_info_buffer.extend(map(self.env.episode, np.flatnonzero(now.ended).tolist()))
                callback.update_locals({"rewards": outcome.rewards, "dones": now.ended.copy()})
                if not callback.on_step():
                    return False
            last = Rollout.zeros(self.policy.game, 1, self.n_envs, self.policy.critic_seats).at(0)
            self._note_positions(last)
            decide(last, games.observation, np.zeros(self.n_envs, np.float32))
        estimate_returns(rollout, self._total_rewards(last), self.gamma, self.gae_lambda, self.decision_cost)
        callback.on_rollout_end()
        return True

    def _require_playable(self, use_masking: bool) -> None:
        _require_bare(self.env)
        ours, theirs = (
            (game.num_players, game.num_actions, game.layout.size) for game in (self.policy.game, self.env.game)
        )
        if ours != theirs or self._rollout.seats.shape != (self.n_steps, self.env.num_envs):
            raise OptionError("LeanPPO cannot change its players, spaces, n_steps or number of games; make a new model")
        if not use_masking:
            raise OptionError("LeanPPO always uses the masks")
        if self.env.games.shares_table and self.policy.critic_seats == 1:
            raise OptionError("learning from several seats needs a critic of them all; leave critic_seats unset")

    def _note_positions(self, now: Rollout) -> None:
        batch = self.env.games.batch
        now.masks[:], now.seats[:] = batch.latest.action_mask, batch.latest.current_player
        is_shaped = batch.game.options.reward_mode == "shaped"
        now.paid[:] = rewards_for(batch.game, standings(batch, batch.checked_rows(None))) if is_shaped else 0

    def _total_rewards(self, last: Rollout) -> Doubles:
        """Every seat's, as the critic judges them at the decision after the rollout. One that is out has lost."""
        game, is_out = self.env.game, self.env.games.batch.states["is_out"]
        judged = last.paid + self.gamma * by_seat(last.values, last.seats).astype(np.float64)
        return np.where(is_out[:, : game.num_players], rewards_for(game, np.zeros(1)), judged)

    def _ask(self, teacher: Agent) -> Longs:
        batch = self.env.games.batch
        if self._teacher_runner is None or self._teacher_runner[:2] != (teacher, self.env):
            self._teacher_runner = teacher, self.env, AgentRunner(teacher, batch)
        rows = batch.checked_rows(None)
        try:
            actions = integers("its actions", self._teacher_runner[2].choose(rows), len(rows), IllegalActionError)
        except (AgentError, IllegalActionError) as error:
            raise TeacherError(f"the teacher failed: {error}") from error
        exists = (actions >= 0) & (actions < batch.num_actions)
        illegal = actions[~exists | (batch.latest.action_mask[rows, actions * exists] == 0)]
        if len(illegal):
            raise TeacherError(
                f"the teacher chose the illegal action {illegal[0]}; the action mask marks the legal ones"
            )
        return actions

    def train(self) -> None:
        """Updates the network from the last rollout, for `learn`."""
        self._update_learning_rate(self.policy.optimizer)
        clip_range = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
        clip, value, entropy, exploration = map(float, (clip_range, self.vf_coef, self.ent_coef, self.exploration))
        objective = Objective(clip, value, entropy, exploration, self.teacher is not None)
        samples = self._rollout.flattened()
        means = self._backend().update(samples, self._minibatches(samples), objective, self.max_grad_norm)
        self._n_updates += self.n_epochs
        for name, mean in zip(LOGGED, means.tolist(), strict=True):
            self.logger.record(f"train/{name}", mean)

    def _minibatches(self, samples: Rollout) -> list[Minibatch]:
        advantages, batches = samples.returns[:, 0] - samples.values[:, 0], []
        for _ in range(self.n_epochs):
            order = torch.randperm(len(advantages), generator=self.generator).numpy()
            for rows in np.split(order, range(0, len(order), self.batch_size or len(order))[1:]):
                own = advantages[rows]
                if self.normalize_advantage and len(own) > 1:
                    with np.errstate(all="ignore"):  # a run that diverges is reported from its weights
                        own = (own - own.mean()) / (own.std(ddof=1) + 1e-8)
                batches.append(Minibatch(rows, own))
        return batches


def _require_bare(env: object) -> None:
    if not isinstance(env, OneSeatVecEnv):
        raise OptionError("LeanPPO needs a bare OneSeatVecEnv; use MaskablePPO for a wrapped or other one")
