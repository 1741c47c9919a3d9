"""What settles a network's shape; and the shape of our MLP, which its compiled and its torch versions share.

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
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from freaks_env.core import Floats, Layout, Longs

MLP_NAME = "mlp"

# A module's `state_dict`. Our MLP has "layers.N.weight" of shape (outputs, inputs) and "layers.N.bias", the head last.
Weights = Mapping[str, Floats]


class Shape(Protocol):
    """What settles a network's inputs and outputs: a loaded game, or an `Encoder` of one."""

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


class Architecture(NamedTuple):
    """All that, with a game, settles a network's shape.

    Attributes:
        network: Its encoder: "table" for the observation as it is, or "shared" for the one that serves every table.
        hidden_sizes: The layers of our MLP's trunk. Any other network has none.
        critic_seats: The seats that its critic judges: 1 for the decider alone, or else all that its encoder has.
        name: "mlp", or the `module:Class` of another network. It is only a label: nothing imports it.
        arguments: What that class was given, beside the game.
    """

    network: Literal["table", "shared"]
    hidden_sizes: tuple[int, ...]
    critic_seats: int = 1
    name: str = MLP_NAME
    arguments: Mapping[str, Any] = {}

    def fits(self, game: Shape, weights: Weights) -> bool:
        """Whether these are the weights of such an MLP."""
        wanted = weight_shapes(game, self.hidden_sizes, self.critic_seats)
        return self.critic_seats in (1, game.num_players) and wanted == {k: np.shape(v) for k, v in weights.items()}


def with_critic_for_all_seats(game: Shape, weights: Weights, head: int) -> Weights:
    """Widens a critic of the decider alone, in the layer `head`: the other seats share the opposite of its value."""
    others, widened = game.num_players - 1, dict(weights)
    for name in (f"layers.{head}.weight", f"layers.{head}.bias"):
        policy, own = weights[name][:-1], weights[name][-1:]
        widened[name] = np.concatenate([policy, *[-own / others] * others, own])
    return widened
