"""Networks as users write them, sound and not."""

import sys

import pytest
import torch
from torch import nn

from freaks_agents.networks import export

_GRAPHS = {}


@pytest.fixture(autouse=True)
def traced_once(monkeypatch):
    """Tracing takes seconds, so tests share the graph of each form of network. Every export is still checked."""
    trace = export.trace

    def remembered(module, observations):
        if (key := (type(module), repr(module), observations.shape)) not in _GRAPHS:
            _GRAPHS[key] = trace(module, observations)
        return _GRAPHS[key]

    monkeypatch.setattr(export, "trace", remembered)


class Plain(nn.Module):
    def __init__(self, game, width=8):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(game.layout.size, width), nn.ReLU())
        self.logits, self.values = nn.Linear(width, game.num_actions), nn.Linear(width, game.num_players)

    def forward(self, observations):
        hidden = self.trunk(observations)
        return self.logits(hidden), self.values(hidden)


class Rich(Plain):
    """Has all that makes a resume or an export hard."""

    def __init__(self, game, width=8):
        super().__init__(game, width)
        self.trunk = nn.Sequential(nn.LazyLinear(width), nn.BatchNorm1d(width), nn.Dropout(0.3), nn.ReLU())
        self.unused = nn.Linear(2, 2)
        self.register_buffer("huge", torch.tensor(-1e9))
        self.register_buffer("random_constant", torch.rand(width), persistent=False)

    def forward(self, observations):
        hidden = self.trunk(observations.view(len(observations), -1)).clamp(min=self.huge) + self.random_constant
        return self.logits(hidden), self.values(hidden)


def spoilt(change):
    class Spoilt(Plain):
        def forward(self, observations):
            return change(self, observations, *super().forward(observations))

    return Spoilt


class Unbuildable(Plain):
    def __init__(self, game):
        raise KeyError("board")


FAULTS = {
    "should give logits as float32 of shape": spoilt(lambda net, x, logits, values: (logits[:, 1:], values)),
    "should give values as float32 of shape": spoilt(lambda net, x, logits, values: (logits, values[:, 0])),
    "it gave float64": spoilt(lambda net, x, logits, values: (logits, values.double())),
    "should return the pair": spoilt(lambda net, x, logits, values: logits),
    "None for its logits": spoilt(lambda net, x, logits, values: (None, values)),
    "values that are not finite": spoilt(lambda net, x, logits, values: (logits, values * torch.nan)),
    "gradients that are not finite": spoilt(lambda net, x, logits, values: (logits, (values * 0).sqrt())),
    "no gradient": spoilt(lambda net, x, logits, values: (logits.detach(), values)),
    "cannot be built: KeyError: 'board'": Unbuildable,
    "failed on observations of shape .*ZeroDivisionError": spoilt(lambda *_: 1 / 0),
    "failed on .*ValueError: in training": spoilt(lambda net, x, *outputs: _raise() if net.training else outputs),
    "SystemExit": spoilt(lambda *_: sys.exit()),
    "in place": spoilt(lambda net, x, *outputs: (x.add_(1), outputs)[1]),
    "at each call": spoilt(lambda net, x, logits, values: (nn.functional.dropout(logits), values)),
    "depend on the others": spoilt(lambda net, x, logits, values: (logits, values - values.mean(0))),
    "cannot be exported to ONNX": spoilt(lambda net, x, logits, values: (logits if x.sum() > -1 else -logits, values)),
    "subclass of torch.nn.Module": dict,
}


def _raise():
    raise ValueError("in training\nand a second line")
