"""A network for the raw observation of any game. To make one of your own, copy this file.

The layout says which parts are rows of things, such as figures, and which of their columns are coordinates. All the
rows of a kind share their weights. Each then hears from every other, through a gate that is learnt for their two
owners and the offset between them: so "an enemy two squares to my left" is learnt once, and not for every square.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from freaks_env.core import AnyGame, Things

_READ_OUT = 8  # numbers that each row gives the policy


class Rows(nn.Module):
    """Reads the things of one kind, and gives a vector for each."""

    def __init__(self, things: Things, width: int, messages: bool) -> None:
        super().__init__()
        (self.count, columns), self.seats = things.indices.shape, things.seats
        # Places are numbered on a grid twice as wide as the board, so that a difference of two numbers is an offset.
        spans = 2 * things.steps + 1
        strides = np.cumprod(spans) // spans
        self.last_place = int(things.steps @ strides)
        places, offsets = self.last_place + 1, 2 * self.last_place + 1
        owners = np.arange(self.count) * self.seats // self.count
        self.indices = nn.Buffer(torch.tensor(things.indices).flatten(), persistent=False)
        self.steps = nn.Buffer(torch.tensor(things.steps).float(), persistent=False)
        self.strides = nn.Buffer(torch.tensor(strides).float(), persistent=False)
        self.first_place = nn.Buffer(torch.tensor(owners * places), persistent=False)
        pairs = owners[:, None] * self.seats + owners
        self.no_offset = nn.Buffer(torch.tensor(pairs * offsets + self.last_place), persistent=False)

        self.read, self.keep, self.think = nn.Linear(columns, width), nn.Linear(width, width), nn.Linear(width, width)
        nn.init.normal_(self.read.weight, std=0.3)
        self.place = nn.Parameter(0.02 * torch.randn(self.seats * places, width))
        self.send = nn.Linear(width, width) if messages else None
        if self.send:
            nn.init.normal_(self.send.weight, std=0.2)
            self.gate = nn.Parameter(0.02 * torch.randn(self.seats**2 * offsets, width))

    def forward(self, observations: Tensor, context: Tensor) -> Tensor:
        """Of shape (n, things, width). A row of zeros is a thing that is not there: it sends and gives nothing."""
        rows = _columns(observations, self.indices).view(-1, self.count, self.read.in_features)
        is_there = rows.abs().sum(2, keepdim=True).sign()
        places = torch.zeros_like(self.first_place)[None]  # without coordinates, one look-up serves the whole batch
        if self.last_place:
            places = ((rows * self.steps).round() * self.strides).sum(2).clamp(0, self.last_place).long()
        own = (self.read(rows) + embedding(self.first_place + places, self.place)).relu()
        heard = self.keep(own) + context[:, None]
        if self.send:
            offsets = self.no_offset + places[:, None, :] - places[:, :, None]
            # One sender at a time: a tensor of all the pairs would not stay in the processor's cache.
            for offset, sent in zip(offsets.unbind(2), (self.send(own) * is_there).unbind(1), strict=True):
                heard = heard.addcmul(embedding(offset, self.gate), sent[:, None])
        return torch.relu(self.think(heard.relu())) * is_there


def _columns(observations: Tensor, indices: Tensor) -> Tensor:
    return observations.gather(1, indices.expand(observations.shape[0], -1))


class Reference(nn.Module):
    """Observations in; the logits, and each seat's value from the observer on, out.

    Args:
        game: The game, with the run's kind of observation.
        width: Of every layer.
        messages: Whether things hear from each other. The cost grows with the square of their number.
        unread: Parts to ignore, among those that are not rows of things.
    """

    def __init__(self, game: AnyGame, width: int = 64, messages: bool = True, unread: Sequence[str] = ()) -> None:
        super().__init__()
        layout = game.layout
        others = [name for name, part in layout.items() if not part.rows_of]
        if unknown := set(unread) - set(others):
            raise ValueError(f"unread may name {', '.join(others)}; got {', '.join(sorted(unknown))}")
        rest = layout.indices(name for name in others if name not in unread)
        kinds = [Rows(things, width, messages) for things in layout.things().values()]
        self.rest, self.kinds = nn.Buffer(torch.tensor(rest), persistent=False), nn.ModuleList(kinds)
        self.context = nn.Linear(len(rest), width)
        self.gather = nn.Linear((1 + sum(kind.seats for kind in kinds)) * width, width)
        self.judge, self.values = nn.Linear(width, width), nn.Linear(width, game.num_players)
        self.read_out = nn.Linear(width, _READ_OUT)
        self.logits = nn.Linear(width + _READ_OUT * sum(kind.count for kind in kinds), game.num_actions)
        for head in (self.values, self.logits):  # at first all actions are alike, and the standings are taken as true
            nn.init.normal_(head.weight, std=0.01)
            nn.init.zeros_(head.bias)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Of shapes (n, num_actions) and (n, num_players)."""
        context = self.context(_columns(observations, self.rest))
        sums, read_outs = [context.relu()], []
        for kind in self.kinds:
            rows = kind(observations, context)
            by_seat = rows.unflatten(1, (kind.seats, -1))
            sums.append(by_seat.sum(2).flatten(1) * by_seat.shape[2] ** -0.5)
            read_outs.append(self.read_out(rows).flatten(1))  # an action may name a row, which a sum would forget
        summary = self.judge(self.gather(torch.cat(sums, 1)).relu()).relu()
        return self.logits(torch.cat([summary, *read_outs], 1)), self.values(summary)
