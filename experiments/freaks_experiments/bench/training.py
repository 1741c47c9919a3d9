"""Our PPO beside stock MaskablePPO, with the same network sizes, epochs, minibatches and threads."""

from time import perf_counter
from typing import Any

from freaks_agents.envs.one_seat import LEARNER
from freaks_agents.sb3 import OneSeatVecEnv
from freaks_env.core import AnyGame
from freaks_experiments.bench.contenders import OURS
from freaks_experiments.bench.timing import Contender
from freaks_experiments.training import load_config
from freaks_experiments.training.learner import build_ppo, limited_threads, shared_settings

STOCK = "sb3-contrib"
AGAINST_RANDOM, ALL_SEATS, IN_BFLOAT16 = "one seat against random", "every seat", "one seat against random, bfloat16"
_SETTINGS: dict[str, Any] = {"hidden_sizes": (128, 128), "epochs": 2, "learning_rate": 1e-3, "value_weight": 1.0}


def stock_learner(game: AnyGame, num_envs: int, opponent: str, seed: int) -> Any:
    """MaskablePPO with two hidden layers of 128 and two epochs, and otherwise the settings of `freaks train`."""
    from sb3_contrib import MaskablePPO

    config = load_config(game=game.name, num_envs=num_envs, **_SETTINGS)
    env = OneSeatVecEnv(game, num_envs, opponent)
    sizes = {"net_arch": list(config.hidden_sizes)}
    return MaskablePPO("MlpPolicy", env, policy_kwargs=sizes, seed=seed, device="cpu", **shared_settings(config))


def lean_learner(game: AnyGame, num_envs: int, opponent: str, seed: int, precision: str = "float32") -> Any:
    """`LeanPPO` with those same settings."""
    config = load_config(game=game.name, num_envs=num_envs, precision=precision, **_SETTINGS)
    return build_ppo(config, OneSeatVecEnv(game, num_envs, opponent), seed)


def training_label(task: str, threads: int) -> str:
    """A contender's `interface`: what it plays, and on how many threads."""
    return f"{task}, {threads} thread{'s' * (threads > 1)}"


def learners(game: AnyGame, num_envs: int, threads: int = 1) -> list[Contender]:
    """Each learner on one thread and on `threads`. A turn is one rollout and its update."""

    def contender(suite: str, task: str, model: Any, count: int) -> Contender:
        def advance() -> tuple[int, float]:
            with limited_threads(count):
                steps, began = model.n_steps * model.n_envs, perf_counter()
                model.learn(steps, reset_num_timesteps=False)
                return steps, perf_counter() - began

        return Contender(suite, game.name, training_label(task, count), game.layout.size, game.num_actions, advance)

    models = {
        (STOCK, AGAINST_RANDOM): stock_learner(game, num_envs, "random", seed=0),
        (OURS, AGAINST_RANDOM): lean_learner(game, num_envs, "random", seed=0),
        (OURS, ALL_SEATS): lean_learner(game, num_envs, LEARNER, seed=0),
        (OURS, IN_BFLOAT16): lean_learner(game, num_envs, "random", seed=0, precision="bfloat16"),
    }
    return [contender(*entry, model, count) for entry, model in models.items() for count in sorted({1, threads})]


def add_ratios(rows: list[dict[str, Any]]) -> None:
    """Gives each of one game's rows its `ratios`: to stock MaskablePPO on as many threads, and to itself on one."""
    rates = {(row["suite"], row["interface"]): row["steps_per_second"] for row in rows}
    for row in rows:
        task, _, count = row["interface"].rpartition(", ")
        references = {STOCK: (STOCK, f"{AGAINST_RANDOM}, {count}"), "1 thread": (row["suite"], training_label(task, 1))}
        others = {name: key for name, key in references.items() if key != (row["suite"], row["interface"])}
        row["ratios"] = {name: row["steps_per_second"] / rates[key] for name, key in others.items()}
