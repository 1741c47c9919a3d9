"""Builds the PPO learner that a config describes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch
from threadpoolctl import threadpool_limits

from freaks_agents.networks.architecture import Weights
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_agents.sb3.policy import has_fast_bfloat16
from freaks_env import BatchTooLargeError, OptionError
from freaks_experiments.training.config import TrainConfig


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


def build_learner(config: TrainConfig, env: OneSeatVecEnv, seed: int) -> LeanPPO:
    device = _device(config.device)
    needed = config.num_envs * config.rollout_steps * (8 * env.game.layout.size + env.game.num_actions)
    if device.type == "cpu" and needed > psutil.virtual_memory().available:
        raise BatchTooLargeError(f"a rollout needs {needed / 2**30:,.1f} GiB; lower num_envs or rollout_steps")
    bfloat16 = has_fast_bfloat16(device) if config.precision == "auto" else config.precision == "bfloat16"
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
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise OptionError(f"device '{name}' cannot be used: {str(error).splitlines()[0][:200]}") from None


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """NumPy's BLAS gets one thread, because its idle threads would spin against torch's."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before)


def optimiser_state(optimiser: torch.optim.Optimizer) -> Weights:
    state = optimiser.state_dict()["state"]
    return {f"{index}.{name}": value.cpu().numpy().copy() for index in state for name, value in state[index].items()}


def load_optimiser(optimiser: torch.optim.Optimizer, arrays: Weights) -> None:
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, array in arrays.items():
        index, _, name = key.partition(".")
        state.setdefault(int(index), {})[name] = torch.tensor(array)
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
