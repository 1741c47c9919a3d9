"""Builds the learner that a config describes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from freaks_agents.envs.one_seat import Opponents
from freaks_agents.games import tuning_of
from freaks_agents.learning.appraiser import AppraisingLearner
from freaks_agents.learning.learner import Learner
from freaks_agents.learning.ppo import PPOLearner
from freaks_agents.learning.rollout import Rollout
from freaks_agents.learning.td import Settings, TDLearner
from freaks_agents.names import name_of
from freaks_agents.networks.architecture import weight_shapes
from freaks_agents.networks.encoders import SHARED, TABLE, encoder_of
from freaks_agents.networks.modules import Blueprint
from freaks_agents.networks.reference_compiled import REFERENCE
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_agents.sb3.compiled_backend import MAX_PIECES
from freaks_env import BatchTooLargeError, OptionError
from freaks_env.checks import free_memory
from freaks_env.core import AnyGame
from freaks_experiments.training.config import TrainConfig

MAX_PARAMETERS = 100_000_000
_COPIES = 18 + 2 * MAX_PIECES  # of the weights: the optimiser, the packed forms, the gradients, and a checkpoint
_COPIES_A_THREAD = 4
_GAMES_A_BATCH = {"ppo": 512, "td": 128}  # with fewer, the Python between kernels costs over a tenth
_BYTES_A_PASS = 12  # a sample's place and advantage in each epoch


def shared_settings(config: TrainConfig) -> dict[str, Any]:
    """The arguments that `LeanPPO` and stock `MaskablePPO` have in common."""
    return {
        "n_steps": config.rollout_steps,
        "batch_size": config.batch_size,
        "n_epochs": config.epochs,
        "learning_rate": config.learning_rate,
        "ent_coef": config.entropy,
        "gamma": config.gamma,
        "gae_lambda": config.gae_lambda,
        "clip_range": config.clip_range,
        "vf_coef": config.value_weight,
    }


def require_memory(config: TrainConfig, game: AnyGame) -> None:
    """Refuses a rollout or a network that would not fit, before the run allocates it."""
    encoder = encoder_of(game, SHARED if config.network == SHARED else TABLE)
    sample = (
        sum(dtype.itemsize for dtype in Rollout.dtypes(encoder, encoder.num_players)) + _BYTES_A_PASS * config.epochs
    )
    rollout = config.num_envs * (config.rollout_steps + 1) * sample
    if config.has_module:
        parameters = sum(each.numel() for each in blueprint_of(config, game).build().parameters())
    else:
        parameters = sum(map(math.prod, weight_shapes(encoder, config.hidden_sizes).values()))
    if parameters > MAX_PARAMETERS:
        raise OptionError(f"the network has {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}")
    threads = min(config.thread_count(), MAX_PIECES)
    network = 4 * parameters * (_COPIES + _COPIES_A_THREAD * threads + 4 * config.pool_size)
    if rollout + network > (free := free_memory()):
        advice = "num_envs or rollout_steps" if rollout > network else "the network's size or pool_size"
        raise BatchTooLargeError(
            f"training needs {(rollout + network) >> 20:,} MiB, and {free >> 20:,} MiB is free; lower {advice}"
        )


def blueprint_of(config: TrainConfig, game: AnyGame, seed: int = 0) -> Blueprint:
    """What the module that a config names is built from."""
    return Blueprint(config.network_class(), game, config.network_arguments, seed)


def check_network(config: TrainConfig, blueprint: Blueprint) -> None:
    """Tries all that the run will ask of its module, and raises `NetworkError` if any of it fails."""
    blueprint.check(needs_logits=config.algorithm == "ppo", device=device_of(config))


def build_env(config: TrainConfig, game: AnyGame, opponent: Opponents = "random") -> OneSeatVecEnv:
    """A run's games. Where threads can play them they are split into batches, by the settings and never the machine."""
    names = [name_of(config.agent(name)) for name in config.players()]
    is_ours = (config.is_compiled or config.network == REFERENCE) and all(
        each and not each.imports_code for each in names
    )
    least = _GAMES_A_BATCH[config.algorithm]
    least = max(least, math.isqrt(least * config.num_envs // 4))  # threads take turns at Python, so more need more each
    tables, is_shared = config.tables or ({},), config.network == SHARED
    return OneSeatVecEnv(
        game, config.num_envs, opponent, tables=tables, shared=is_shared, games_per_batch=least if is_ours else None
    )


def build_learner(config: TrainConfig, env: OneSeatVecEnv, seed: int) -> Learner:
    """A new learner of the config's algorithm. A module of the user's has been checked."""
    return _LEARNERS[config.algorithm](config, env, seed)


def _ppo(config: TrainConfig, env: OneSeatVecEnv, seed: int) -> Learner:
    model = build_ppo(config, env, seed)
    if model.policy.blueprint:
        check_network(config, model.policy.blueprint)
    if config.appraiser_turns:
        return AppraisingLearner(PPOLearner(model), [each.batch for each in env.tables], config.appraiser_turns, seed)
    return PPOLearner(model)


def _td(config: TrainConfig, env: OneSeatVecEnv, seed: int) -> Learner:
    check_network(config, blueprint := blueprint_of(config, env.game, seed))
    reach = tuning_of(env.game).td_reach._replace(**config.look_ahead)
    settings = Settings(reach, *(getattr(config, name) for name in Settings._fields[1:]))
    return TDLearner(env, blueprint, settings, device_of(config))


_LEARNERS = {"ppo": _ppo, "td": _td}


def build_ppo(config: TrainConfig, env: OneSeatVecEnv, seed: int) -> LeanPPO:
    """A new `LeanPPO` with the config's network, and its settings as they are at the start of a run."""
    device = device_of(config)
    has_bfloat16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    bfloat16 = has_bfloat16 and not config.has_module if config.precision == "auto" else config.precision == "bfloat16"
    policy: dict[str, Any] = {"bfloat16": bfloat16}
    if config.has_module:
        policy |= {"network": config.network_class(), "network_arguments": config.network_arguments}
    else:
        policy |= {"hidden_sizes": config.hidden_sizes}
    model = LeanPPO(
        env,
        policy_kwargs=policy,
        stats_window_size=config.num_envs,
        seed=seed,
        device=device,
        **shared_settings(config),
    )
    model.decision_cost, model.teacher_name, model.may_fork = config.decision_cost, config.teacher, True
    return model


def device_of(config: TrainConfig) -> torch.device:
    """The config's device, once it has been seen to work."""
    name = config.device
    try:
        probe = torch.zeros(1, device=name)
        probe.cpu()  # "meta" holds no numbers
        return probe.device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise OptionError(f"device '{name}' cannot be used: {str(error).splitlines()[0][:200]}") from None


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """Sets torch's threads, which `LeanPPO` follows. NumPy's BLAS gets one, since its idle threads would spin."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before)
