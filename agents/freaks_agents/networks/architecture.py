"""The shape of the policy and value network, which its compiled and its torch versions share.

A ReLU trunk feeds one linear head. The head's outputs are, in order:

1. a logit for each action;
2. a weight for each feature of each observation part that describes actions. An action's logit gains its features
   times those weights, so what is learnt about one move holds for all;
3. the critic's values, which are read from the end: the last is the decider's, the one before it is the next seat's,
   and so on round the table. A critic may have the decider's value alone.

Of a part that describes actions, the trunk reads only each feature's highest value. That tells it what the best choice
offers, at a fraction of the cost.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from freaks_env.core import Floats, Layout, Longs

# "layers.N.weight" of shape (outputs, inputs) and "layers.N.bias", from the first layer of the trunk to the head.
Weights = Mapping[str, Floats]


class Shape(Protocol):
    """What settles a network's inputs and outputs: a loaded game, or a `freaks_agents.views.View` of one."""

    @property
    def layout(self) -> Layout:
        """The parts of what it reads."""

    @property
    def num_actions(self) -> int:
        """The number of its logits."""

    @property
    def num_players(self) -> int:
        """The most seats that its critic can judge."""


class ActionFeatures(NamedTuple):
    """An observation part that has a row of features for each of some actions.

    Attributes:
        features: Where the part lies in the observation.
        shape: Its number of actions, and of features for each.
        actions: The actions that it describes.
        weights: Where its features' weights lie in the head's output.
    """

    features: slice
    shape: tuple[int, ...]
    actions: slice
    weights: slice


def action_features(game: Shape) -> list[ActionFeatures]:
    """The parts of the game's observation that describe actions."""
    found, at = [], game.num_actions
    for part in game.layout.values():
        if part.first_action is not None:
            rows, width = part.shape[0], part.size // part.shape[0]
            actions = slice(part.first_action, part.first_action + rows)
            found.append(ActionFeatures(part.slice, (rows, width), actions, slice(at, at + width)))
            at += width
    return found


def input_plan(game: Shape) -> Longs:
    """The observation as a run of matrices, each given by its rows and width. The trunk reads each column's highest."""
    plan: list[list[int]] = []
    for part in game.layout.values():
        rows = 1 if part.first_action is None else part.shape[0]
        if plan and plan[-1][0] == rows == 1:
            plan[-1][1] += part.size
        else:
            plan.append([rows, part.size // rows])
    return np.array(plan, np.int64).reshape(-1, 2)


def layer_sizes(game: Shape, hidden_sizes: Sequence[int], critic_seats: int = 1) -> list[int]:
    """The number of inputs, of units in each hidden layer, and of outputs, for a critic of this many seats."""
    outputs = game.num_actions + sum(part.shape[1] for part in action_features(game)) + critic_seats
    return [int(input_plan(game)[:, 1].sum()), *hidden_sizes, outputs]


def weight_shapes(game: Shape, hidden_sizes: Sequence[int], critic_seats: int = 1) -> dict[str, tuple[int, ...]]:
    """The name and shape of each array of `Weights`."""
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (inputs, outputs) in enumerate(pairwise(layer_sizes(game, hidden_sizes, critic_seats))):
        shapes |= {f"layers.{layer}.weight": (outputs, inputs), f"layers.{layer}.bias": (outputs,)}
    return shapes


def sizes_of(game: Shape, weights: Weights) -> tuple[list[int], int] | None:
    """The hidden sizes and the critic's seats of these weights, or None if they are not a network for this game."""
    hidden_sizes = [np.size(weights.get(f"layers.{layer}.bias", ())) for layer in range(len(weights) // 2 - 1)]
    shapes = {name: np.shape(array) for name, array in weights.items()}
    for critic_seats in (1, game.num_players):
        if shapes == weight_shapes(game, hidden_sizes, critic_seats):
            return hidden_sizes, critic_seats
    return None


def with_critic_for_all_seats(game: Shape, weights: Weights) -> Weights:
    """The same network, with a critic of the decider alone widened: the other seats share the opposite of its value."""
    sizes, others, widened = sizes_of(game, weights), game.num_players - 1, dict(weights)
    if sizes is not None and sizes[1] == 1:
        for name in (f"layers.{len(sizes[0])}.weight", f"layers.{len(sizes[0])}.bias"):
            policy, own = weights[name][:-1], weights[name][-1:]
            widened[name] = np.concatenate([policy, *[-own / others] * others, own])
    return widened
