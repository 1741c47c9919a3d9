"""A user's network, for check-install to train, export and play."""

from torch import nn


class Net(nn.Module):
    """Has buffers and dropout, and takes the `len` of its batch."""

    def __init__(self, game):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(game.layout.size, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1))
        self.policy, self.value = nn.Linear(16, game.num_actions), nn.Linear(16, game.num_players)

    def forward(self, observations):
        """The logits and the values."""
        hidden = self.trunk(observations.view(len(observations), -1))
        return self.policy(hidden), self.value(hidden)
