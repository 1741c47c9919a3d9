"""Every one-seat adapter behind one interface, for the tests that hold for them all."""

from importlib.util import find_spec

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv

from freaks_agents.sb3 import OneSeatVecEnv


def gymnasium_single(game, **settings):
    env = gymnasium.make(f"freaks/{game}-v0", **settings)

    def episodes(seed):
        _, info = env.reset(seed=seed)
        while True:
            observation, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
            yield observation[None], np.array([reward]), np.array([terminated]), np.array([truncated])
            if terminated or truncated:
                _, info = env.reset()

    return episodes


def gymnasium_vector(game, reset=lambda seed: {"seed": seed}, **settings):
    envs = gymnasium.make_vec(f"freaks/{game}-v0", 3, **settings)
    envs.reset()

    def episodes(seed):
        _, infos = envs.reset(**reset(seed))
        while True:
            *outputs, infos = envs.step(infos["action_mask"].argmax(axis=1))
            yield outputs

    return episodes


def gymnasium_seed_list(game, **settings):
    return gymnasium_vector(game, lambda seed: {"seed": [seed, seed + 1, seed + 2]}, **settings)


def gymnasium_reset_mask(game, **settings):
    return gymnasium_vector(game, lambda seed: {"seed": seed, "options": {"reset_mask": np.ones(3, bool)}}, **settings)


def _of_vec_env(env):
    def episodes(seed):
        env.seed(seed)
        env.reset()
        while True:
            observations, rewards, dones, infos = env.step(np.argmax(env.env_method("action_masks"), axis=1))
            is_bootstrapped = np.array([info["TimeLimit.truncated"] for info in infos])
            cut_off = [info.get("cut_off", done) for info, done in zip(infos, dones, strict=True)]
            yield observations, rewards, dones & ~is_bootstrapped, np.array(cut_off)

    return episodes


def sb3_batched(game, **settings):
    return _of_vec_env(OneSeatVecEnv(game, 3, **settings))


def sb3_own_wrapper(game, **settings):
    return _of_vec_env(DummyVecEnv([lambda: gymnasium.make(f"freaks/{game}-v0", **settings)]))


def torchrl(game, **settings):
    from freaks_agents.torchrl import OneSeatTorchEnv

    env = OneSeatTorchEnv(game, 3, **settings)

    def episodes(seed):
        env.set_seed(seed)
        now = env.reset()
        while True:
            step, now = env.step_and_maybe_reset(now.set("action", now["action_mask"].int().argmax(dim=1)))
            yield [
                step["next", key].squeeze(-1).numpy() for key in ("observation", "reward", "terminated", "truncated")
            ]

    return episodes


# Each takes a game's name and settings. It gives a function from a seed to the endless steps of a learner that plays
# its first legal action: (observations, rewards, terminated, truncated), with a row for each game.
ADAPTERS = [gymnasium_single, gymnasium_vector, gymnasium_seed_list, gymnasium_reset_mask, sb3_batched, sb3_own_wrapper]
ADAPTERS += [torchrl] if find_spec("torchrl") else []
