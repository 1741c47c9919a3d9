"""Our PPO beside stock MaskablePPO, on the same environment and with the same settings."""

from time import perf_counter
from typing import Any

from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_env.core import AnyGame
from freaks_experiments.bench.contenders import OURS
from freaks_experiments.bench.timing import Contender
from freaks_experiments.training import load_config
from freaks_experiments.training.learner import build_learner, shared_settings

STOCK = "sb3-contrib"


def stock_and_lean(game: AnyGame, num_envs: int, opponent: str, seed: int) -> dict[str, Any]:
    """Both learners with the settings of `freaks train`, at a constant learning rate and entropy bonus."""
    from sb3_contrib import MaskablePPO

    config = load_config(game=game.name, num_envs=num_envs)
    envs = [OneSeatVecEnv(game, config.num_envs, opponent) for _ in range(2)]
    sizes = {"net_arch": list(config.hidden_sizes)}
    stock = MaskablePPO("MlpPolicy", envs[0], policy_kwargs=sizes, seed=seed, device="cpu", **shared_settings(config))
    lean: LeanPPO = build_learner(config, envs[1], seed)
    return {STOCK: stock, OURS: lean}


def learners(game: AnyGame, num_envs: int) -> list[Contender]:
    def contender(suite: str, model: Any) -> Contender:
        def advance() -> tuple[int, float]:
            steps, began = model.n_steps * model.n_envs, perf_counter()
            model.learn(steps, reset_num_timesteps=False)
            return steps, perf_counter() - began

        return Contender(suite, game.name, "training", game.layout.size, game.num_actions, advance)

    return [contender(suite, model) for suite, model in stock_and_lean(game, num_envs, "random", seed=0).items()]
