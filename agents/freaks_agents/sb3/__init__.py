"""Stable-Baselines3: a natively batched `VecEnv`, and a lean MaskablePPO. Needs the `train` extra."""

from freaks_env import MissingExtraError

try:
    import sb3_contrib  # noqa: F401
except ImportError:
    raise MissingExtraError("training", "train") from None

from freaks_agents.sb3.ppo import LeanPPO
from freaks_agents.sb3.vec_env import OneSeatVecEnv

__all__ = ["LeanPPO", "OneSeatVecEnv"]
