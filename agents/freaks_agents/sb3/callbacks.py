"""What `LeanPPO` shows to Stable-Baselines3's callbacks."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback

from freaks_agents.envs.ledger import Outcome
from freaks_agents.learning.collector import Collector, Results
from freaks_agents.learning.rollout import Rollout
from freaks_agents.sb3.vec_env import OneSeatVecEnv

_LIBRARIES = ("stable_baselines3.", "sb3_contrib.")


class NoRolloutBuffer:
    """Stands where SB3's buffer would, to say why there is none."""

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"LeanPPO has no rollout_buffer.{name}, since it files decisions by seat and not by step; "
            "read each step from a callback's locals, or use MaskablePPO"
        )


def may_read_steps(callback: BaseCallback) -> bool:
    """Whether this callback, or one within it, is a user's. SB3's own read nothing of a step but its `dones`."""
    if type(callback) is ConvertCallback:
        return callback.callback is not None
    if not type(callback).__module__.startswith(_LIBRARIES):
        return True
    within = callback.callbacks if isinstance(callback, CallbackList) else vars(callback).values()
    return any(
        may_read_steps(each) for each in within if isinstance(each, BaseCallback) and each is not callback.parent
    )


def outcome_of(results: Sequence[Results], step: int) -> Outcome:
    """What came of one step in all the games."""
    fields = zip(*(each.outcomes for each in results), strict=True)
    return Outcome(*(np.concatenate([part[step] for part in parts]) for parts in fields))


def step_locals(env: OneSeatVecEnv, collectors: Sequence[Collector], step: int, device: torch.device) -> dict[str, Any]:
    """MaskablePPO's locals for the step just played, which was one decision of each game in order."""
    parts = [each.rollout.part(step * each.games, (step + 1) * each.games) for each in collectors]
    now = Rollout(*map(np.concatenate, zip(*parts, strict=True)))
    _, dones, cut_offs = outcome_of([each.results for each in collectors], step)
    return {
        "obs_tensor": torch.tensor(now.observations, device=device),
        "action_masks": now.masks != 0,
        "actions": now.actions,
        "values": torch.tensor(now.values[:, :1], device=device),
        "log_probs": torch.tensor(now.log_probs, device=device),
        "new_obs": env.observations(),
        "infos": env.infos(dones, cut_offs),
    }
