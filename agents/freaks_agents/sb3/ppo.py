"""MaskablePPO that learns from any number of a game's seats, with a rollout and an update made for speed."""

import math
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule, explained_variance

from freaks_agents.agent import Agent
from freaks_agents.learning.collector import Collector, Decide, Results
from freaks_agents.learning.forks import CAN_FORK, Forks, even_shares
from freaks_agents.learning.rollout import Minibatch, Objective, Rollout, estimate_returns, minibatches
from freaks_agents.learning.threads import can_play_at_once, run_together
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.encoders import SHARED
from freaks_agents.sb3.callbacks import NoRolloutBuffer, may_read_steps, outcome_of, step_locals
from freaks_agents.sb3.compiled_backend import CompiledBackend, can_compile
from freaks_agents.sb3.compiled_head import LOGGED
from freaks_agents.sb3.module_backend import ModuleBackend
from freaks_agents.sb3.policy import LeanPolicy
from freaks_agents.sb3.torch_backend import TorchBackend
from freaks_agents.sb3.vec_env import OneSeatVecEnv
from freaks_agents.seats import Seat, seeded_globals
from freaks_env import OptionError
from freaks_env.core import Floats

_RUN = 8
_GAMES_A_THREAD = 256  # with fewer, threads would only wait for each other's Python
_UNSUPPORTED = ("clip_range_vf", "target_kl", "rollout_buffer_class", "rollout_buffer_kwargs")


class LeanPPO(MaskablePPO):
    """MaskablePPO for a bare `OneSeatVecEnv`. It learns from every seat that the learner plays there.

    >>> env = OneSeatVecEnv("diaper_bird", 2048, {"learner": 3, "heuristic": 1}, games_per_batch=512)
    >>> model = LeanPPO(env, n_steps=16, batch_size=1024, n_epochs=2).learn(1_000_000)
    >>> agent = model.policy.as_agent()

    `policy_kwargs={"network": Net}` trains a module of your own, in train mode for updates and eval mode for play.

    On the CPU in float32 our MLP runs compiled, on up to `torch.get_num_threads()` threads, which share out the
    environment's batches. Their number changes nothing that `learn` does. Otherwise, and with a changed, frozen or
    hooked layer or another optimiser, it runs in torch.

    Args:
        env: The games. A wrapped environment is refused, because the rollout goes straight to the batch.
        **settings: MaskablePPO's, but for `policy`, `clip_range_vf`, `target_kl` and the rollout buffer's, which are
            refused. `policy_kwargs` are `LeanPolicy`'s. The `device` is the CPU unless one is named.

    Attributes:
        policy: The network.
        env: The games.
        teacher: While this is an agent, the policy learns to copy its actions in the learner's own games, in place of
            PPO's objective. The critic learns as usual. A list gives an agent for each of the environment's tables.
        teacher_name: What errors call it.
        teacher_weight: If above 0, PPO's objective stays, and copying the teacher is added to it with this weight.
        decision_cost: Comes off the reward of each decision.
        may_fork: On Linux, forks play the batches in place of threads, which is faster and learns the same. Their games
            go on unseen, so call `end_forks` and reset `env` before you read or change it, or bring in a teacher.
        exploration: The weight of a bonus for the mean log-probability of the legal actions. Unlike entropy's pull, it
            does not fade as an action grows rare, so a choice that looked bad early is still tried.
    """

    policy: LeanPolicy
    env: OneSeatVecEnv
    teacher_name = "teacher"
    may_fork = False
    _forks: Forks | None = None

    def __init__(self, env: OneSeatVecEnv | None, **settings: Any) -> None:
        if (policy := settings.pop("policy", LeanPolicy)) is not LeanPolicy:  # `load` passes it
            raise OptionError(
                f'LeanPPO trains only LeanPolicy. Give a network of your own as policy_kwargs={{"network": Net}}, '
                f"or use MaskablePPO for the policy {policy!r:.80}"
            )
        if env is not None:
            _require_bare(env)
            encoder = env.encoders[0]
            defaults = {"game": env.game, "critic_seats": encoder.num_players, "network": encoder.network}
            settings["policy_kwargs"] = defaults | (settings.get("policy_kwargs") or {})
            if encoder.network == SHARED and not isinstance(settings["policy_kwargs"]["network"], str):
                raise OptionError("a network of your own reads tables of one shape: give the environment shared=False")
        _refuse_unsupported(settings)
        self.teacher: Agent | Sequence[Agent] | None = None
        self.decision_cost = self.exploration = self.teacher_weight = 0.0
        super().__init__(LeanPolicy, env, **{"device": "cpu", **settings})  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Any, env: Any = None, device: torch.device | str = "cpu", *more: Any, **keywords: Any) -> Self:
        """As MaskablePPO's, but onto the CPU unless a `device` is named, as a new model is."""
        return super().load(path, env, device, *more, **keywords)

    def _setup_model(self) -> None:
        _refuse_unsupported(vars(self))  # `load` sets them past the constructor
        self._setup_lr_schedule()
        self.clip_range = FloatSchedule(self.clip_range)
        self.generator = torch.Generator()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.generator.seed() if self.seed is None else int(self.seed))
            policy = LeanPolicy(self.observation_space, self.action_space, self.lr_schedule, **self.policy_kwargs)
        self.policy = policy.to(self.device)
        self.set_random_seed(self.seed)
        self.rollout_buffer = NoRolloutBuffer()  # type: ignore[assignment]
        self._rollout = Rollout.zeros(policy.encoder, self.n_steps * self.n_envs, policy.critic_seats)
        self._compiled = CompiledBackend(self.policy)
        self._teacher_seats: tuple[object, OneSeatVecEnv, list[Seat]] | None = None

    def _excluded_save_params(self) -> list[str]:
        return [
            *super()._excluded_save_params(),
            "_rollout",
            "_compiled",
            "_teacher_seats",
            "_forks",
            "may_fork",
            "generator",
        ]

    def _backend(self) -> CompiledBackend | ModuleBackend | TorchBackend:
        if self.policy.blueprint and self.device.type == "cpu":
            return ModuleBackend(self.policy)
        return self._compiled if can_compile(self.policy) else TorchBackend(self.policy)

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Goes on in other games: a bare `OneSeatVecEnv` with the same spaces and number of games."""
        _require_bare(env)
        super().set_env(env, force_reset)

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seeds the training, `predict`, the action space and the environment, and no global generator."""
        if seed is None:
            return
        seed = int(seed)
        self.generator.manual_seed(seed)
        self.policy.seed_actions(seed)
        self.action_space.seed(seed)
        if self.env is not None:
            self.env.seed(seed)

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        """Plays until the learner has made `n_steps` decisions for each game, for `learn`.

        The callback is stepped once for every `n_envs` decisions. For one of a user's, the games keep in step, so that
        it has MaskablePPO's `locals`. Otherwise no game waits for another, which is faster. Returns False if the
        callback stopped the training.
        """
        self._require_playable(env, n_rollout_steps, use_masking)
        callback.on_rollout_start()
        in_step, backend, threads = may_read_steps(callback), self._backend(), self._threads()
        draws = torch.rand(len(self._rollout.slots), generator=self.generator).float().numpy()
        shown = {"env": env, "rollout_buffer": rollout_buffer, "n_rollout_steps": n_rollout_steps}
        # Forks wait until the kernels are loaded, so that each need not do that.
        if self.may_fork and CAN_FORK and threads > 1 and self._n_updates and backend is self._compiled and not in_step:
            collectors, results = [], self._play_in_forks(threads, draws)
        else:
            tables = range(len(env.tables))  # torch is asked about all of them at once
            groups = [tables[at : at + 1] for at in tables] if backend is self._compiled else [tables]
            collectors = self._collectors(groups, backend.deciders(len(groups)), draws, self._teachers())
            results = [each.results for each in collectors]
        for step in range(self.n_steps):
            if in_step or not step:
                steps = range(step, step + 1 if in_step else self.n_steps)
                run_together([self._play(each, steps) for each in collectors], threads)
            if in_step:
                shown |= step_locals(env, collectors, step, self.device)
            if not self._report_step(results, callback, shown | {"n_steps": step}):
                return False
        callback.on_rollout_end()
        return True

    def _threads(self) -> int:
        """How many may play at once."""
        tables, teachers = self.env.tables, self._teachers()
        agents = ([*each.opponents, *(seat.agent for seat in teachers[at : at + 1])] for at, each in enumerate(tables))
        most = max(1, self.n_envs // _GAMES_A_THREAD) if can_play_at_once(agents) else 1
        return min(torch.get_num_threads(), len(tables), most)

    def _collectors(
        self, groups: Sequence[range], deciders: Sequence[Decide], draws: Floats, teachers: Sequence[Seat]
    ) -> list[Collector]:
        pairs = zip(groups, deciders, strict=True)
        return [Collector(self.env, tables, self._rollout, draws, decide, teachers) for tables, decide in pairs]

    def _play_in_forks(self, count: int, draws: Floats) -> list[Results]:
        sizes, teachers = [table.batch.num_envs for table in self.env.tables], self._teachers()

        def play(tables: list[int], message: tuple[Weights, Floats, bool]) -> Generator[None, None, list[Results]]:
            (weights, draws, is_taught), groups = message, [range(at, at + 1) for at in tables]
            deciders = self._compiled.deciders(len(groups), weights)
            collectors = self._collectors(groups, deciders, draws, teachers if is_taught else [])
            for collector in collectors:
                yield from self._play(collector, range(self.n_steps))
            return [each.results for each in collectors]

        own, *others = (partial(play, tables) for tables in even_shares(sizes, count))
        if self._forks is None or self._forks.count != len(others):
            self.end_forks()
            if self._rollout.slots.base is None:
                self._rollout = Rollout.zeros(self.policy.encoder, len(draws), self.policy.critic_seats, shared=True)
            self._forks = Forks(others)
        answers = self._forks.ask((self.policy.weights(), draws, bool(teachers)), own)
        return sorted(chain(*answers), key=lambda results: results.first)

    def end_forks(self) -> None:
        """Ends the processes that `may_fork` has started. Their games are lost, so reset the environment."""
        if self._forks:
            self._forks.close()
        self._forks = None

    def _play(self, collector: Collector, steps: range) -> Iterator[None]:
        yield from collector.play(steps)
        if steps.stop == self.n_steps:
            last = Rollout.zeros(self.policy.encoder, collector.games, self.policy.critic_seats)
            totals = collector.totals(last, self.gamma)
            estimate_returns(collector.rollout, totals, self.gamma, self.gae_lambda, self.decision_cost)

    def _report_step(self, results: Sequence[Results], callback: BaseCallback, shown: dict[str, Any]) -> bool:
        self.num_timesteps += self.n_envs
        rewards, dones, _ = outcome_of(results, step := shown["n_steps"])
        rewards.flags.writeable = False  # MaskablePPO would learn from a callback's changes, and this would not
        callback.update_locals(shown | {"rewards": rewards, "dones": dones})
        goes_on = callback.on_step()
        if self.ep_info_buffer is not None:
            self.ep_info_buffer.extend(episode for each in results for episode in each.episodes[step])
        self._last_obs, self._last_episode_starts = shown.get("new_obs", self._last_obs), dones
        return goes_on

    def _require_playable(self, env: object, n_rollout_steps: int, use_masking: bool) -> None:
        _require_bare(self.env)
        _refuse_unsupported(vars(self))
        if env is not self.env or n_rollout_steps != self.n_steps:
            raise OptionError("LeanPPO collects only its own n_steps, from its own env")
        ours, theirs = (
            (encoder.num_players, encoder.num_actions, encoder.layout.size)
            for encoder in (self.policy.encoder, self.env.encoders[0])
        )
        if ours != theirs or len(self._rollout.slots) != self.n_steps * self.env.num_envs:
            raise OptionError("LeanPPO cannot change its players, spaces, n_steps or number of games; make a new model")
        if not use_masking:
            raise OptionError("LeanPPO always uses the masks")
        if self.policy.critic_seats == 1 and any(table.shares_table for table in self.env.tables):
            raise OptionError("learning from several seats needs a critic of them all; leave critic_seats unset")

    def _teachers(self) -> list[Seat]:
        """Kept between rollouts, since a teacher may have memory."""
        if self.teacher is None:
            return []
        if self._teacher_seats is None or self._teacher_seats[:2] != (self.teacher, self.env):
            agents = [self.teacher] * len(self.env.tables) if isinstance(self.teacher, Agent) else self.teacher
            pairs = zip(agents, self.env.tables, strict=True)
            seats = [Seat(agent, table.batch, self.teacher_name) for agent, table in pairs]
            self._teacher_seats = self.teacher, self.env, seats
        return self._teacher_seats[2]

    def train(self) -> None:
        """Updates the network from the last rollout, for `learn`."""
        self._update_learning_rate(self.policy.optimizer)
        clip_range = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
        clip, value, entropy, exploration = map(float, (clip_range, self.vf_coef, self.ent_coef, self.exploration))
        is_taught, weight = self.teacher is not None, float(self.teacher_weight)
        objective = Objective(clip, value, entropy, exploration, is_taught and not weight, is_taught * weight)
        samples = self._rollout
        with seeded_globals((self.generator.initial_seed() + self.num_timesteps) % 2**63):  # for dropout and the like
            means = self._backend().update(samples, self._minibatches(samples), objective, self.max_grad_norm)
        self._n_updates += self.n_epochs
        logged = dict(zip(LOGGED, means.tolist(), strict=True))
        with np.errstate(all="ignore"):  # a run that diverges is reported from its weights
            explained = explained_variance(samples.values[:, 0], samples.returns[:, 0])
        logged |= {"entropy_loss": -logged["entropy"], "explained_variance": explained, "clip_range": clip}
        for name, number in logged.items():
            self.logger.record(f"train/{name}", number)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")

    def _minibatches(self, samples: Rollout) -> list[Minibatch]:
        advantages, batches = samples.returns[:, 0] - samples.values[:, 0], list[Minibatch]()
        count, size = len(advantages), self.batch_size or len(advantages)
        # Neighbours in the rollout are of different games, so short runs are shuffled, which memory serves faster.
        run = math.gcd(count, _RUN) if size >= 32 * _RUN else 1
        # Batch norm cannot learn from a last sample on its own.
        ends = np.array([*range(size, count - bool(self.policy.blueprint), size), count], np.int64)
        for _ in range(self.n_epochs):
            runs = torch.randperm(count // run, generator=self.generator).numpy()
            batches += minibatches(
                (runs[:, None] * run + np.arange(run)).ravel(), ends, advantages, self.normalize_advantage
            )
        return batches


def _refuse_unsupported(settings: dict[str, Any]) -> None:
    for name in _UNSUPPORTED:
        if settings.get(name) not in (None, {}):
            raise OptionError(f"LeanPPO has no {name}; use MaskablePPO for that")


def _require_bare(env: object) -> None:
    if not isinstance(env, OneSeatVecEnv):
        raise OptionError("LeanPPO needs a bare OneSeatVecEnv; use MaskablePPO for a wrapped or other one")
