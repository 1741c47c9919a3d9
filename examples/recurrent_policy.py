"""A recurrent policy with masks: trained by PPO in one seat, then evaluated as an agent with memory. Needs torch."""

import argparse

import gymnasium
import torch
from torch import nn
from torch.distributions import Categorical

from freaks_agents import Agent
from freaks_experiments.evaluation import evaluate

GAMES, ROLLOUT, GAMES_PER_MINIBATCH, EPOCHS, WIDTH = 256, 16, 64, 2, 64
GAMMA, LAMBDA, CLIP, ENTROPY = 0.997, 0.9, 0.2, 0.02


class Network(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(game.layout.size, WIDTH), nn.ReLU())
        self.cell = nn.GRUCell(WIDTH, WIDTH)
        self.actor, self.critic = nn.Linear(2 * WIDTH, game.num_actions), nn.Linear(2 * WIDTH, 1)

    def forward(self, observation, mask, memory):
        """The policy, the value and the new memory, after one more decision of the same seat."""
        present = self.encoder(observation)
        memory = self.cell(present, memory)
        features = torch.cat([present, memory], dim=1)
        logits = self.actor(features).masked_fill(mask == 0, -1e9)
        return Categorical(logits=logits), self.critic(features)[:, 0], memory


class RecurrentAgent(Agent):
    """Keeps a memory for each game and seat, since it may hold several seats of one game."""

    def __init__(self, game, network):
        super().__init__(game)
        self.network, self.memories = network, {}

    def begin_games(self, game_ids, seats):
        self.memories.update(dict.fromkeys(zip(game_ids, seats, strict=True), torch.zeros(WIDTH)))

    @torch.no_grad()
    def choose(self, batch, rows):
        keys = list(zip(batch.game_ids[rows], batch.latest.current_player[rows], strict=True))
        seen = map(torch.tensor, (batch.latest.observation[rows], batch.latest.action_mask[rows]))
        policy, _, memory = self.network(*seen, torch.stack([self.memories[key] for key in keys]))
        self.memories.update(zip(keys, memory, strict=True))
        return policy.mode.numpy()

    def end_games(self, game_ids, seats, shares):
        for key in zip(game_ids, seats, strict=True):
            del self.memories[key]


@torch.no_grad()
def rollouts(network, envs):
    """Yields the memory as each rollout began, and its samples as tensors of shape (ROLLOUT, GAMES, ...)."""
    observation, info = envs.reset(seed=0)
    memory = torch.zeros(GAMES, WIDTH)
    while True:
        first_memory, played = memory, []
        for _ in range(ROLLOUT):
            seen = torch.tensor(observation), torch.tensor(info["action_mask"])
            policy, value, memory = network(*seen, memory)
            action = policy.sample()
            observation, reward, terminated, _, info = envs.step(action.numpy())
            goes_on = torch.tensor(~terminated)
            memory = memory * goes_on[:, None]
            played.append((*seen, goes_on, action, policy.log_prob(action), value, torch.tensor(reward)))

        later = network(torch.tensor(observation), torch.tensor(info["action_mask"]), memory)[1]
        advantage, samples = 0, []
        for *sample, value, reward in reversed(played):
            advantage = reward + GAMMA * sample[2] * (later + LAMBDA * advantage) - value
            samples.insert(0, (*sample, advantage, advantage + value))
            later = value
        yield first_memory, [torch.stack(column) for column in zip(*samples, strict=True)]


def loss(network, memory, observations, masks, goes_on, actions, old_log_probabilities, advantages, returns):
    """Unrolls the network over whole sequences, so that the gradient reaches back through the memory."""
    advantages, total = (advantages - advantages.mean()) / (advantages.std() + 1e-8), 0
    for t in range(ROLLOUT):
        policy, value, memory = network(observations[t], masks[t], memory)
        memory = memory * goes_on[t, :, None]
        ratio = (policy.log_prob(actions[t]) - old_log_probabilities[t]).exp()
        gain = torch.min(ratio * advantages[t], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[t])
        total += ((value - returns[t]).square() - gain - ENTROPY * policy.entropy()).mean()
    return total / ROLLOUT


def main(game: str, steps: int) -> float:
    torch.manual_seed(0)
    envs = gymnasium.make_vec(f"freaks/{game}-v0", GAMES, autoreset_mode="SameStep", reward_mode="shaped")
    network = Network(envs.game)
    optimiser = torch.optim.Adam(network.parameters(), lr=2e-3)
    for _, (memory, samples) in zip(range(0, steps, GAMES * ROLLOUT), rollouts(network, envs), strict=False):
        for _ in range(EPOCHS):
            for games in torch.randperm(GAMES).split(GAMES_PER_MINIBATCH):
                optimiser.zero_grad()
                loss(network, memory[games], *(column[:, games] for column in samples)).backward()
                optimiser.step()
    return evaluate(envs.game, RecurrentAgent(envs.game, network), "random").score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--steps", type=int, default=100_000)
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
