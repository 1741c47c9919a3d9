"""The PPO policy network in NumPy, so that trained agents play without torch.

A ReLU trunk feeds one linear head, whose outputs are a logit for each action, a weight for each feature of
each observation part that describes actions, and the value. An action's logit gains its features times those
weights, so what is learnt about one move holds for all. Of such a part, the trunk reads only each feature's
highest value: that tells it what the best choice offers, at a fraction of the cost.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from freaks_agents.base import Agent
from freaks_env import Batch, OptionError
from freaks_env.core import AnyGame, Floats, Kernel, Longs, inline_rule

Weights = Mapping[str, Floats]


class ActionFeatures(NamedTuple):
    """Where one part's features lie in the observation, and its actions and weights in the head's output."""

    features: slice
    shape: tuple[int, ...]
    actions: slice
    weights: slice


def action_features(game: AnyGame) -> list[ActionFeatures]:
    found, at = [], game.num_actions
    for part in game.layout.values():
        if part.first_action is not None:
            rows, width = part.shape[0], part.size // part.shape[0]
            actions = slice(part.first_action, part.first_action + rows)
            found.append(ActionFeatures(part.slice, (rows, width), actions, slice(at, at + width)))
            at += width
    return found


def input_plan(game: AnyGame) -> Longs:
    """The observation as a run of tables, by rows and width. The trunk reads the highest of each column."""
    plan: list[list[int]] = []
    for part in game.layout.values():
        rows = 1 if part.first_action is None else part.shape[0]
        if plan and plan[-1][0] == rows == 1:
            plan[-1][1] += part.size
        else:
            plan.append([rows, part.size // rows])
    return np.array(plan, np.int64)


@inline_rule
def _highest(values: Floats, first: int, rows: int, width: int) -> float:
    highest = values[np.uint64(first)]
    for row in range(1, rows):
        value = values[np.uint64(first + row * width)]
        highest = value if value > highest else highest
    return float(highest)


def _fill_inputs(plan: Longs, observations: Floats, inputs: Floats) -> None:
    for sample in range(len(observations)):
        observation, out, read, written = observations[sample], inputs[sample], 0, 0
        for table in range(len(plan)):
            rows, width = plan[table, 0], plan[table, 1]
            if rows == 1:
                for column in range(width):
                    out[np.uint64(written + column)] = observation[np.uint64(read + column)]
            else:
                for column in range(width):
                    out[written + column] = _highest(observation, read + column, rows, width)
            read, written = read + rows * width, written + width


fill_inputs = Kernel(_fill_inputs)


def layer_sizes(game: AnyGame, hidden_sizes: Sequence[int]) -> list[int]:
    outputs = game.num_actions + sum(part.shape[1] for part in action_features(game)) + 1
    return [int(input_plan(game)[:, 1].sum()), *hidden_sizes, outputs]


def weight_shapes(game: AnyGame, hidden_sizes: Sequence[int]) -> dict[str, tuple[int, ...]]:
    sizes, shapes = layer_sizes(game, hidden_sizes), dict[str, tuple[int, ...]]()
    for layer in range(len(sizes) - 1):
        shapes[f"layers.{layer}.weight"] = (sizes[layer + 1], sizes[layer])
        shapes[f"layers.{layer}.bias"] = (sizes[layer + 1],)
    return shapes


class PPOAgent(Agent):
    """Plays a trained network's best action. With `temperature` 1 it samples as in training; higher is easier."""

    def __init__(self, game: AnyGame, weights: Weights, seed: int | None = None, *, temperature: float = 0.0) -> None:
        super().__init__(game, seed)
        if isinstance(temperature, bool) or not isinstance(temperature, int | float) or not 0 <= temperature < math.inf:
            raise OptionError(f"temperature is a number from 0 up; got {temperature!r}")
        self.temperature = temperature
        self.weights = weights
        self._layers = [
            (np.ascontiguousarray(weights[f"layers.{layer}.weight"].T), weights[f"layers.{layer}.bias"])
            for layer in range(len(weights) // 2)
        ]
        self._action_features = action_features(game)
        self._plan = input_plan(game)

    def logits(self, observations: Floats) -> Floats:
        """The unmasked preference for each action, with a row for each observation."""
        observations = np.ascontiguousarray(observations, np.float32)
        if observations.shape[1:] != (self.game.layout.size,):
            raise OptionError(f"observations are rows of {self.game.layout.size} numbers; got {observations.shape}")
        values = np.empty((len(observations), len(self._layers[0][0])), np.float32)
        fill_inputs(self._plan, observations, values)
        for weight, bias in self._layers[:-1]:
            values = np.maximum(values @ weight + bias, 0)
        values = values @ self._layers[-1][0] + self._layers[-1][1]
        for part in self._action_features:
            features = observations[:, part.features].reshape(-1, *part.shape)
            values[:, part.actions] += np.einsum("gaf,gf->ga", features, values[:, part.weights])
        return values[:, : self.game.num_actions]

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        legal = batch.latest.action_mask[rows] != 0
        scores = np.full(legal.shape, -np.inf, np.float32)
        logits = self.logits(batch.latest.observation[rows])[legal]
        scores[legal] = logits + self.temperature * self.rng.gumbel(size=len(logits)) if self.temperature else logits
        actions: Longs = scores.argmax(axis=1)
        return actions
