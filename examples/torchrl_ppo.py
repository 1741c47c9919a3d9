"""TorchRL's PPO, in one seat against the random player. Run it with: make example-torchrl"""

import argparse
import math

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import check_env_specs
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from freaks_agents.torchrl import OneSeatTorchEnv
from freaks_experiments.evaluation import evaluate

GAMES, ROLLOUT, MINIBATCH, EPOCHS = 256, 32, 1024, 4


def main(game: str, steps: int) -> float:
    torch.manual_seed(0)
    env = OneSeatTorchEnv(game, num_envs=GAMES, opponent="random", seed=0, reward_mode="shaped")
    check_env_specs(env)
    network = MLP(env.game.layout.size, env.game.num_actions, num_cells=[128, 128])
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(env.game.layout.size, 1, num_cells=[128, 128]), ["observation"])
    estimate_advantages = GAE(gamma=0.997, lmbda=0.9, value_network=critic, average_gae=True)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02)
    optimiser = torch.optim.Adam(ppo.parameters(), lr=1e-3)

    frames = GAMES * ROLLOUT
    sizes = {"frames_per_batch": frames, "total_frames": frames * math.ceil(steps / frames)}
    for rollout in Collector(env, actor, auto_register_policy_transforms=False, **sizes):
        with torch.no_grad():
            samples = estimate_advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(frames).split(MINIBATCH):
                losses = ppo(samples[rows])
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                optimiser.step()

    def act(observations, action_masks):
        return MaskedCategorical(network(torch.tensor(observations)), mask=torch.tensor(action_masks != 0)).mode.numpy()

    return evaluate(game, act, "random").score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--steps", type=int, default=50_000)
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
