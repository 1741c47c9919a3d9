"""Tianshou's DQN, in one seat against the random player. Run it with: make example-tianshou

Tianshou's DQN honours a mask that comes inside the observation. Its PPO does not.
"""

import argparse

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from freaks_experiments.evaluation import evaluate

GAMES = 16


class ForTianshou(gymnasium.Wrapper):
    """Observes {"obs", "mask"}, the form in which Tianshou looks for a mask."""

    def __init__(self, env):
        super().__init__(env)
        masks = spaces.MultiBinary(int(env.action_space.n))
        self.observation_space = spaces.Dict(obs=env.observation_space, mask=masks)

    def reset(self, **arguments):
        observation, info = self.env.reset(**arguments)
        return {"obs": observation, "mask": info["action_mask"]}, {}

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return {"obs": observation, "mask": info["action_mask"]}, reward, terminated, truncated, {}


def main(game: str, steps: int) -> float:
    def make_env():
        return ForTianshou(gymnasium.make(f"freaks_agents:freaks/{game}-v0", opponent="random", reward_mode="shaped"))

    np.random.seed(0)
    torch.manual_seed(0)
    envs, example = DummyVectorEnv([make_env] * GAMES), make_env()
    envs.seed(0)
    sizes = {"state_shape": example.observation_space["obs"].shape, "action_shape": example.action_space.n}
    network = Net(hidden_sizes=[128, 128], **sizes)
    policy = DiscreteQLearningPolicy(model=network, action_space=example.action_space, eps_training=0.15)
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=5e-4), n_step_return_horizon=3, target_update_freq=100)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(dqn, envs, VectorReplayBuffer(20_000, GAMES), exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=16 * GAMES,
            update_step_num_gradient_steps_per_sample=1 / 16,
            batch_size=128,
            show_progress=False,
            verbose=False,
        )
    )

    def act(observations, action_masks):
        return policy(Batch(obs={"obs": observations, "mask": action_masks}, info={})).act

    return evaluate(game, act, "random").score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--steps", type=int, default=40_000)
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
