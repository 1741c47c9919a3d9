"""RLlib's PPO, with one policy playing every seat against itself. Run it with: make example-rllib"""

import argparse

import torch

from freaks_experiments.evaluation import evaluate
from freaks_experiments.workers.loopback_ray import loopback_cluster

ROLLOUT = 2048


def main(game: str, steps: int) -> float:
    # Ray reads its network settings on import, so these wait until the cluster is up.
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec

    from freaks_agents.rllib import AllSeatsEnv, MaskedModule

    algorithm = (
        PPOConfig()
        .environment(AllSeatsEnv, env_config={"game": game, "reward_mode": "shaped"})
        .environment(disable_env_checking=True)  # the check plays an action without looking at the mask
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule), model_config={"fcnet_hiddens": [128, 128]})
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)  # 0 plays in this process
        .training(train_batch_size_per_learner=ROLLOUT, minibatch_size=256, num_epochs=4)
        .training(lr=1e-3, gamma=0.997, lambda_=0.9, entropy_coeff=0.02)
        .debugging(seed=0)
        .build_algo()
    )
    for _ in range(0, steps, ROLLOUT):
        algorithm.train()
    module = algorithm.get_module("shared")

    def act(observations, action_masks):
        seen = {"observation": torch.tensor(observations), "action_mask": torch.tensor(action_masks)}
        return module.forward_inference({"obs": seen})["action_dist_inputs"].argmax(dim=1).numpy()

    score = evaluate(game, act, "random").score
    algorithm.stop()
    return score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--steps", type=int, default=20_000)
    arguments = parser.parse_args()
    with loopback_cluster(cpus=2):  # with a cluster of your own, call ray.init(address=...) instead
        print(f"score against random: {main(**vars(arguments)):.3f}")
