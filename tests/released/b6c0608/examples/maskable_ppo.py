"""Stock MaskablePPO from sb3-contrib, in one seat against the random player. Needs the `train` extra."""

import argparse
from functools import partial

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import SubprocVecEnv

from freaks_agents.sb3 import OneSeatVecEnv
from freaks_experiments.evaluation import evaluate


def main(game: str, steps: int, processes: int) -> float:
    options = {"opponent": "random", "reward_mode": "shaped"}
    if processes:
        env = SubprocVecEnv([partial(gymnasium.make, f"freaks_agents:freaks/{game}-v0", **options)] * processes)
    else:
        env = OneSeatVecEnv(game, num_envs=128, **options)  # the same, natively batched and much faster
    rollout = {"n_steps": min(steps, 4096) // env.num_envs, "batch_size": 512, "n_epochs": 4}
    model = MaskablePPO("MlpPolicy", env, learning_rate=1e-3, ent_coef=0.02, seed=0, **rollout)
    model.learn(steps)
    env.close()

    def act(observations, action_masks):
        return model.predict(observations, action_masks=action_masks, deterministic=True)[0]

    return evaluate(game, act, "random").score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--processes", type=int, default=0, help="use SubprocVecEnv, with this many")
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
