"""Our PPO beside stock MaskablePPO, with the same network sizes, epochs, minibatches and threads."""

from typing import Any

from freaks_agents.envs.one_seat import LEARNER
from freaks_agents.sb3 import OneSeatVecEnv
from freaks_env.core import AnyGame
from freaks_experiments.bench.timing import OURS, counted
from freaks_experiments.training import load_config
from freaks_experiments.training.learner import build_env, build_ppo, shared_settings

STOCK = "sb3-contrib"
AGAINST_RANDOM, ALL_SEATS = "one seat against random", "every seat"
_SETTINGS: dict[str, Any] = {
    "hidden_sizes": (128, 128),
    "rollout_steps": 32,
    "epochs": 2,
    "learning_rate": 1e-3,
    "entropy": 0.01,
    "value_weight": 1.0,
}


def stock_learner(game: AnyGame, num_envs: int, opponent: str, seed: int) -> Any:
    """MaskablePPO with two hidden layers of 128 and two epochs, and the same settings in every game."""
    from sb3_contrib import MaskablePPO

    config = load_config(game=game.name, num_envs=num_envs, **_SETTINGS)
    env = OneSeatVecEnv(game, num_envs, opponent)
    sizes = {"net_arch": list(config.hidden_sizes)}
    return MaskablePPO("MlpPolicy", env, policy_kwargs=sizes, seed=seed, device="cpu", **shared_settings(config))


def lean_learner(game: AnyGame, num_envs: int, opponent: str, seed: int) -> Any:
    """`LeanPPO` with those same settings."""
    config = load_config(game=game.name, num_envs=num_envs, **_SETTINGS)
    return build_ppo(config, build_env(config, game, opponent), seed)


def training_label(task: str, threads: int) -> str:
    """A contender's `interface`: what it plays, and on how many threads."""
    return f"{task}, {counted(threads, 'thread')}"


def learners(game: AnyGame, num_envs: int) -> dict[tuple[str, str], Any]:
    """Each learner, by its suite and what it plays."""
    return {
        (STOCK, AGAINST_RANDOM): stock_learner(game, num_envs, "random", seed=0),
        (OURS, AGAINST_RANDOM): lean_learner(game, num_envs, "random", seed=0),
        (OURS, ALL_SEATS): lean_learner(game, num_envs, LEARNER, seed=0),
    }
