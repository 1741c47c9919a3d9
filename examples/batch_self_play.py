"""Self-play PPO over the batch interface, in one file. Needs torch.

The next observation is often another player's, so the usual one-player returns would be wrong. Here the critic values
every seat at once, advantages are worked out for every seat, and the actor learns from the mover's.
"""

import argparse

import torch
from torch import nn
from torch.distributions import Categorical

import freaks_env
from freaks_experiments.evaluation import evaluate

GAMES, ROLLOUT, MINIBATCH, EPOCHS = 256, 32, 1024, 2
GAMMA, LAMBDA, CLIP, ENTROPY = 0.997, 0.95, 0.2, 0.02


class Network(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.sizes = [game.num_actions, game.num_players]
        hidden = [nn.Linear(game.layout.size, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()]
        self.layers = nn.Sequential(*hidden, nn.Linear(128, sum(self.sizes)))

    def forward(self, observation, mask):
        """The policy, and a value for each seat, starting with the mover's as observations do."""
        logits, values = self.layers(torch.as_tensor(observation)).split(self.sizes, dim=1)
        return Categorical(logits=logits.masked_fill(torch.as_tensor(mask) == 0, -1e9)), values


def rotated(values, by):
    """Each row, starting from its own index in `by`."""
    seats = values.shape[1]
    return values.gather(1, (torch.arange(seats) + by[:, None]) % seats)


@torch.no_grad()
def collect(network, batch):
    """A rollout as (observations, masks, actions, log probabilities, advantages, returns)."""
    played = []
    for _ in range(ROLLOUT):
        observation, mask, mover = map(torch.tensor, batch.latest[:3])
        policy, values = network(observation, mask)
        action = policy.sample()
        step = batch.step(action.numpy())  # a finished game restarts in the same step
        goes_on = torch.tensor(~step.terminated)[:, None]
        sample = (observation, mask, action, policy.log_prob(action))
        played.append((sample, mover, rotated(values, -mover), torch.tensor(step.rewards), goes_on))

    later = rotated(network(step.observation, step.action_mask)[1], -torch.tensor(step.current_player))
    advantages, samples = 0, []
    for sample, mover, values, rewards, goes_on in reversed(played):  # all by absolute seat
        advantages = rewards + GAMMA * goes_on * (later + LAMBDA * advantages) - values
        samples.append((*sample, rotated(advantages, mover)[:, 0], rotated(advantages + values, mover)))
        later = values
    return [torch.cat(column) for column in zip(*samples, strict=True)]


def loss(network, observation, mask, action, old_log_probability, advantage, returns):
    policy, values = network(observation, mask)
    ratio = (policy.log_prob(action) - old_log_probability).exp()
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    return (values - returns).square().mean() - gain.mean() - ENTROPY * policy.entropy().mean()


def main(game: str, steps: int) -> float:
    torch.manual_seed(0)
    batch = freaks_env.make_batch(game, num_envs=GAMES, seed=0, reward_mode="shaped")
    batch.reset()
    network = Network(batch.game)
    optimiser = torch.optim.Adam(network.parameters(), lr=2e-3)
    for _ in range(0, steps, GAMES * ROLLOUT):
        rollout = collect(network, batch)
        for _ in range(EPOCHS):
            for rows in torch.randperm(GAMES * ROLLOUT).split(MINIBATCH):
                optimiser.zero_grad()
                loss(network, *(column[rows] for column in rollout)).backward()
                optimiser.step()
    return evaluate(game, lambda *seen: network(*seen)[0].mode.numpy(), "random").score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--steps", type=int, default=200_000)
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
