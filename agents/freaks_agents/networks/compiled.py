"""The network compiled for the CPU. Trained agents play with it, and `LeanPPO` learns with it.

About three quarters of the inputs are 0, half of the hidden units are off, and few actions are legal. A matrix library
must work through them all, where these loops visit only the rest.

Compiled code checks no bounds: callers check the shapes of what they pass.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from freaks_agents.networks.architecture import Shape, Weights, action_features, input_plan, layer_sizes
from freaks_agents.networks.strips import (
    STRIP,
    aligned_zeros,
    bits_above,
    dot,
    load_strip,
    multiply_add,
    store_strip,
    where_positive,
)
from freaks_env.core import Bytes, Floats, Kernel, Longs, inline_rule, lowest_bit, rule, without_lowest_bit

BLOCK = 32  # samples that pass through a square of weights while it is in the fastest cache
_VECTOR_WIDTH = 16  # from here on, a row of features is worth a vector instruction
_LOWEST_LOGIT = float(np.finfo(np.float32).min)


class Network(NamedTuple):
    """A network as compiled code reads it. Every layer is padded with zeros to whole strips.

    Attributes:
        parameters: For each layer of the trunk and each strip of its outputs: a strip of biases, then one of weights
            for each input. Then the head's biases, and a row of weights for each output, since few are ever needed.
        layers: A row for each: where its parameters begin, and then among a sample's activations, where its inputs
            begin, and where its outputs begin and end.
        plan: See `input_plan`.
        parts: A row for each part that describes actions: its start in the observation, its width, its first action,
            the end of its actions, and the start of its weights among the activations.
        first_logit: Where action 0's logit is among the activations.
        own_value: Where the decider's value is. The value of the seat `k` places on is `k` before it.
    """

    parameters: Floats
    layers: Longs
    plan: Longs
    parts: Longs
    first_logit: int
    own_value: int


class Packing:
    """Converts between `Weights` and the one flat vector of a `Network`, for networks of one shape.

    Attributes:
        size: The length of that vector.
    """

    def __init__(self, game: Shape, hidden_sizes: Sequence[int], critic_seats: int) -> None:
        sizes = layer_sizes(game, hidden_sizes, critic_seats)
        starts = np.cumsum([0, *(math.ceil(size / STRIP) * STRIP for size in sizes)]).tolist()
        self._positions: dict[str, Longs] = {}
        self.size, layers = 0, []
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            source, target, end = starts[layer : layer + 3]
            layers.append((self.size, source, target, end))
            if layer < len(hidden_sizes):
                strip, lane = np.divmod(np.arange(outputs), STRIP)
                biases = strip * (1 + target - source) * STRIP + lane
                weights = biases[:, None] + STRIP * np.arange(1, 1 + inputs)
            else:
                biases = np.arange(outputs)
                weights = end - target + biases[:, None] * (target - source) + np.arange(inputs)
            self._positions |= {
                f"layers.{layer}.weight": self.size + weights,
                f"layers.{layer}.bias": self.size + biases,
            }
            self.size += (1 + target - source) * (end - target)
        head = starts[-2]
        parts = [
            (part.features.start, part.shape[1], part.actions.start, part.actions.stop, head + part.weights.start)
            for part in action_features(game)
        ]
        self._shape = np.array(layers, np.int64), input_plan(game), np.array(parts, np.int64).reshape(-1, 5)
        self._outputs = head, head + sizes[-1] - 1

    def network(self, weights: Weights) -> Network:
        """A network with a copy of these weights."""
        return Network(self.pack(weights), *self._shape, *self._outputs)

    def pack(self, weights: Weights) -> Floats:
        """Arrays of the weights' names and shapes, as a new flat vector."""
        packed = aligned_zeros(self.size)
        for name, positions in self._positions.items():
            packed[positions] = weights[name]
        return packed

    def unpack(self, packed: Floats) -> dict[str, Floats]:
        """The inverse of `pack`."""
        return {name: packed.take(positions) for name, positions in self._positions.items()}


def new_activations(network: Network, samples: int = BLOCK) -> Floats:
    """Room for a block of samples, each with a row of its inputs and of every layer's outputs."""
    width = int(network.layers[-1, 3])
    return aligned_zeros(samples * width).reshape(samples, width)


@inline_rule
def fill_inputs(plan: Longs, observation: Floats, inputs: Floats) -> None:
    """Writes what the trunk reads of one observation."""
    read = written = 0
    for matrix in range(len(plan)):
        rows, width = plan[matrix, 0], plan[matrix, 1]
        if rows == 1:
            for column in range(width):
                inputs[np.uint64(written + column)] = observation[np.uint64(read + column)]
        elif width >= _VECTOR_WIDTH:
            for column in range(width):
                inputs[np.uint64(written + column)] = observation[np.uint64(read + column)]
            for row in range(1, rows):
                for column in range(width):
                    value, at = observation[np.uint64(read + row * width + column)], np.uint64(written + column)
                    inputs[at] = value if value > inputs[at] else inputs[at]
        else:
            for column in range(width):
                highest = observation[np.uint64(read + column)]
                for row in range(1, rows):
                    value = observation[np.uint64(read + row * width + column)]
                    highest = value if value > highest else highest
                inputs[np.uint64(written + column)] = highest
        read, written = read + rows * width, written + width


@inline_rule
def _active(values: Floats, first: int, layer: int) -> int:
    """The bits of a strip of a layer's inputs that count. Leaving out a hidden unit below 0 is the ReLU."""
    return bits_above(load_strip(values, first), 0.0 if layer else -math.inf)


@rule
def forward(network: Network, observations: Floats, rows: Longs, activations: Floats) -> None:
    """Runs the trunk, into a row of `activations` for each of these rows of `observations`."""
    parameters, layers = network.parameters, network.layers
    for sample in range(len(rows)):
        fill_inputs(network.plan, observations[rows[sample]], activations[sample])
    for layer in range(len(layers) - 1):
        at, source, target = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        for output in range(target, layers[layer, 3], STRIP):
            for sample in range(len(rows)):
                store_strip(activations[sample], output, load_strip(parameters, at))
            at += STRIP
            for first in range(source, target, STRIP):
                for sample in range(len(rows)):
                    values = activations[sample]
                    total, active = load_strip(values, output), _active(values, first, layer)
                    while active:
                        unit, active = lowest_bit(active), without_lowest_bit(active)
                        weights = load_strip(parameters, at + unit * STRIP)
                        total = multiply_add(total, values[np.uint64(first + unit)], weights)
                    store_strip(values, output, total)
                at += STRIP * STRIP
    for sample in range(len(rows)):
        values = activations[sample]
        for first in range(layers[-1, 1], layers[-1, 2], STRIP):
            hidden = load_strip(values, first)
            store_strip(values, first, where_positive(hidden, hidden))


@inline_rule
def _row_of(network: Network, output: int) -> tuple[int, int]:
    """Where the bias and the weights of one of the head's outputs are, given its place among the activations."""
    at, source, target, end = network.layers[-1, 0], network.layers[-1, 1], network.layers[-1, 2], network.layers[-1, 3]
    return at + output - target, at + end - target + (output - target) * (target - source)


@inline_rule
def head_output(network: Network, values: Floats, output: int) -> float:
    """Works out one of the head's outputs, and stores it among the sample's `values`."""
    bias, row = _row_of(network, output)
    total, source = network.parameters[np.uint64(bias)], network.layers[-1, 1]
    for first in range(source, network.layers[-1, 2], STRIP):
        total += np.float32(dot(load_strip(network.parameters, row + first - source), load_strip(values, first)))
    values[np.uint64(output)] = total
    return float(total)


@inline_rule
def _backward_head(network: Network, values: Floats, errors: Floats, gradient: Floats) -> None:
    source, target = network.layers[-1, 1], network.layers[-1, 2]
    for first in range(source, target, STRIP):
        hidden, total = load_strip(values, first), load_strip(errors, first)
        for outputs in range(target, network.layers[-1, 3], STRIP):
            active = bits_above(load_strip(errors, outputs), -math.inf)
            while active:
                output, active = outputs + lowest_bit(active), without_lowest_bit(active)
                (bias, row), delta = _row_of(network, output), errors[np.uint64(output)]
                at = row + first - source
                store_strip(gradient, at, multiply_add(load_strip(gradient, at), delta, hidden))
                total = multiply_add(total, delta, load_strip(network.parameters, at))
                if first == source:
                    gradient[np.uint64(bias)] += delta
        store_strip(errors, first, where_positive(hidden, total))


@rule
def backward(network: Network, samples: int, activations: Floats, deltas: Floats, gradient: Floats) -> None:
    """Backpropagates a block, and adds to `gradient`, which is laid out as the parameters are.

    `deltas` is laid out as the activations are. It holds the loss's gradient by the head's outputs, and otherwise 0.
    """
    parameters, layers = network.parameters, network.layers
    for sample in range(samples):
        _backward_head(network, activations[sample], deltas[sample], gradient)
    for layer in range(len(layers) - 2, -1, -1):
        at, source, target = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        for output in range(target, layers[layer, 3], STRIP):
            for sample in range(samples):
                delta = load_strip(deltas[sample], output)
                store_strip(gradient, at, multiply_add(load_strip(gradient, at), 1.0, delta))
            at += STRIP
            for first in range(source, target, STRIP):
                for sample in range(samples):
                    values, errors = activations[sample], deltas[sample]
                    delta, active = load_strip(errors, output), _active(values, first, layer)
                    while active:
                        unit, active = lowest_bit(active), without_lowest_bit(active)
                        row, index = at + unit * STRIP, np.uint64(first + unit)
                        store_strip(gradient, row, multiply_add(load_strip(gradient, row), values[index], delta))
                        if layer:
                            errors[index] += dot(load_strip(parameters, row), delta)
                at += STRIP * STRIP


@inline_rule
def features_of(parts: Longs, part: int, action: int) -> tuple[int, int, int]:
    """Where an action's features and their weights begin, and how many this part has for it."""
    width = parts[part, 1] if parts[part, 2] <= action < parts[part, 3] else 0
    return parts[part, 0] + (action - parts[part, 2]) * width, parts[part, 4], width


@rule
def score_legal_actions(network: Network, values: Floats, observation: Floats, mask: Bytes, legal: Longs) -> int:
    """Lists the legal actions in `legal`, works out their logits among the sample's `values`, and counts them."""
    count, parts = 0, network.parts
    for action in range(len(mask)):
        legal[np.uint64(count)] = action
        count += int(mask[action] != 0)
    for index in range(count):
        head_output(network, values, network.first_logit + legal[index])
    first = 0
    for part in range(len(parts)):
        first = first if part and parts[part, 2] >= parts[part - 1, 2] else 0
        while first < count and legal[first] < parts[part, 2]:
            first += 1
        for index in range(first, count):
            features, weights, width = features_of(parts, part, legal[index])
            if not width:
                break
            if index == first:
                for output in range(weights, weights + width):
                    head_output(network, values, output)
            gain = np.float32(0)
            for offset in range(width):
                gain += observation[np.uint64(features + offset)] * values[np.uint64(weights + offset)]
            values[np.uint64(network.first_logit + legal[index])] += gain
    return count


def _evaluate(
    network: Network,
    activations: Floats,
    legal: Longs,
    observations: Floats,
    masks: Bytes,
    rows: Longs,
    logits: Floats,
    values: Floats,
) -> None:
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        forward(network, observations, block, activations)
        for sample in range(len(block)):
            outputs, row, scores = activations[sample], block[sample], logits[start + sample]
            for action in range(len(scores)):
                scores[action] = -math.inf
            for index in range(score_legal_actions(network, outputs, observations[row], masks[row], legal)):
                scores[legal[index]] = max(outputs[network.first_logit + legal[index]], _LOWEST_LOGIT)
            for places in range(values.shape[1]):
                values[start + sample, places] = head_output(network, outputs, network.own_value - places)


_evaluate_rows = Kernel(_evaluate)


def evaluate(network: Network, observations: Floats, masks: Bytes, rows: Longs, seats: int) -> tuple[Floats, Floats]:
    """The logits of these rows, with -inf for illegal actions, and the values of `seats` seats from the decider on."""
    logits, values = np.empty((len(rows), masks.shape[1]), np.float32), np.empty((len(rows), seats), np.float32)
    scratch = new_activations(network, min(len(rows), BLOCK)), np.empty(masks.shape[1], np.int64)
    _evaluate_rows(network, *scratch, observations, masks, rows, logits, values)
    return logits, values
