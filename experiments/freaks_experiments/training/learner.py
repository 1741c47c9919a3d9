"""Builds the PPO learner that a config describes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from freaks_agents.networks.architecture import Weights, weight_shapes
from freaks_agents.networks.encoders import SHARED, TABLE, encoder_of
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_agents.sb3.policy import LeanPolicy
from freaks_agents.sb3.rollout import Rollout
from freaks_env import BatchTooLargeError, OptionError
from freaks_env.checks import free_memory
from freaks_env.core import AnyGame
from freaks_experiments.training.config import TrainConfig

MAX_PARAMETERS = 100_000_000
_COPIES, _COPIES_A_THREAD = 18, 6  # of the weights: the optimiser, the packed forms, and a checkpoint as it is written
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
    """Refuses a rollout or a network that would not fit, before any of it is allocated."""
    encoder = encoder_of(game, SHARED if config.network == SHARED else TABLE)
    sample = (
        sum(dtype.itemsize for dtype in Rollout.dtypes(encoder, encoder.num_players)) + _BYTES_A_PASS * config.epochs
    )
    rollout = config.num_envs * (config.rollout_steps + 1) * sample
    parameters = sum(map(math.prod, weight_shapes(encoder, config.hidden_sizes).values()))
    if parameters > MAX_PARAMETERS:
        raise OptionError(f"hidden_sizes give {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}")
    network = 4 * parameters * (_COPIES + _COPIES_A_THREAD * min(config.threads, 8) + 4 * config.pool_size)
    if rollout + network > (free := free_memory()):
        advice = "num_envs or rollout_steps" if rollout > network else "hidden_sizes or pool_size"
        raise BatchTooLargeError(
            f"training needs {(rollout + network) >> 20:,} MiB, and {free >> 20:,} MiB is free; lower {advice}"
        )


def build_learner(config: TrainConfig, env: OneSeatVecEnv, seed: int) -> LeanPPO:
    """A new `LeanPPO` with the config's sizes, and its settings as they are at the start of a run."""
    device = _device(config.device)
    has_bfloat16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    bfloat16 = has_bfloat16 if config.precision == "auto" else config.precision == "bfloat16"
    policy = {"hidden_sizes": config.hidden_sizes, "bfloat16": bfloat16}
    model = LeanPPO(
        env,
        policy_kwargs=policy,
        stats_window_size=config.num_envs,
        seed=seed,
        device=device,
        **shared_settings(config),
    )
    model.decision_cost = config.decision_cost
    return model


def _device(name: str) -> torch.device:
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


def optimiser_state(optimiser: torch.optim.Optimizer) -> Weights:
    """A copy of Adam's step counts and moments, as arrays."""
    state = optimiser.state_dict()["state"]
    return {f"{index}.{name}": value.cpu().numpy().copy() for index in state for name, value in state[index].items()}


def load_optimiser(policy: LeanPolicy, arrays: Weights) -> None:
    """Restores `optimiser_state`. The values that a widened critic has gained take the decider's squared gradient."""
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, array in arrays.items():
        index, _, name = key.partition(".")
        if array.ndim and (gained := len(list(policy.parameters())[int(index)]) - len(array)):
            array = np.insert(array, [-1] * gained, array[-1] * (name == "exp_avg_sq"), axis=0)
        state.setdefault(int(index), {})[name] = torch.tensor(array)
    policy.optimizer.load_state_dict({**policy.optimizer.state_dict(), "state": state})
