"""How much time the trainer adds to that of a user's network's own passes, forward and backward.

python -m tools.network_overhead [WIDTH [GAME ...]]

The network has two hidden layers and reads the raw observation. The settings are the default ones, on one thread, and
the clock is the processor's. Only the second of two stages is timed, and its evaluation and saving are left out.
"""

import sys
from collections.abc import Callable
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn

from freaks_env import list_games
from freaks_env.core import AnyGame
from freaks_experiments.training import load_config, train

_ROLLOUTS_A_STAGE = 3


class Net(nn.Module):
    def __init__(self, game: AnyGame, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(game.layout.size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.policy, self.value = nn.Linear(width, game.num_actions), nn.Linear(width, game.num_players)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(observations)
        return self.policy(hidden), self.value(hidden)


def overhead(game: str, width: int) -> float:
    """The time outside the passes, as a part of the time in them."""
    passes, marks = [0.0], []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            began, result = process_time(), function(*arguments, **keywords)
            passes[0] += process_time() - began
            return result

        return call

    config = load_config(game=game, network=Net, network_arguments={"width": width}, options={"observation": "raw"})
    steps = 2 * _ROLLOUTS_A_STAGE * config.num_envs * config.rollout_steps
    config = config.changed({"steps": steps, "checkpoints": 2, "threads": 1, "eval_games": 2})
    with (
        TemporaryDirectory() as folder,
        patch.object(Net, "forward", timed(Net.forward)),
        patch.object(torch.autograd, "backward", timed(torch.autograd.backward)),
        patch("freaks_experiments.training.run.network_digest", lambda _: {}),
    ):
        train(config, folder, progress=lambda *_: marks.append((process_time(), passes[0])))
    (began, before), (ended, after) = marks[_ROLLOUTS_A_STAGE], marks[-1]
    return (ended - began) / (after - before) - 1


if __name__ == "__main__":
    for name in sys.argv[2:] or list_games():
        print(f"{name}: {overhead(name, int(sys.argv[1]) if sys.argv[1:] else 256):.0%}")
