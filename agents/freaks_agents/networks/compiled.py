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
    SHORT,
    STRIP,
    aligned_empty,
    aligned_zeros,
    bits_above,
    dot,
    higher,
    load_short,
    load_strip,
    multiply_add,
    store_strip,
    where_positive,
)
from freaks_env.core import (
    Bytes,
    Floats,
    Kernel,
    Longs,
    inline_rule,
    lowest_bit,
    put_all,
    rule,
    without_lowest_bit,
)

BLOCK = 32  # samples that pass through a square of weights while it is in the fastest cache
_ZEROS = np.zeros(STRIP, np.float32)
_LOWEST_LOGIT = np.finfo(np.float32).min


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


def new_activations(network: Network) -> Floats:
    """Room for a block of samples, each with a row of its inputs and of every layer's outputs."""
    return aligned_zeros(BLOCK, int(network.layers[-1, 3]))


@inline_rule
def fill_inputs(plan: Longs, observation: Floats, inputs: Floats) -> None:
    """Writes what the trunk reads of one observation, and a few zeros after it."""
    read = written = 0
    for matrix in range(len(plan)):
        rows, width = plan[matrix, 0], plan[matrix, 1]
        if rows == 1:
            put_all(inputs, written, observation[read : read + width])
        else:
            for column in range(0, width, SHORT):
                highest = load_short(observation, read + column, width - column)
                for row in range(1, rows):
                    highest = higher(highest, load_short(observation, read + row * width + column, width - column))
                store_strip(inputs, written + column, highest)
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
        store_strip(activations[sample], layers[0, 2] - STRIP, load_strip(_ZEROS, 0))  # the padding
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


@inline_rule
def _head_outputs(network: Network, values: Floats, outputs: Longs | None, count: int, offset: int) -> None:
    """As `head_output`, for `count` outputs: those listed, or else the first, counted from `offset`."""
    parameters, source, target = network.parameters, network.layers[-1, 1], network.layers[-1, 2]
    biases, rows = _row_of(network, offset)
    for first in range(source, target, STRIP):
        hidden = load_strip(values, first)
        for index in range(count):
            output = index if outputs is None else outputs[index]
            at = np.uint64(offset + output)
            so_far = parameters[np.uint64(biases + output)] if first == source else values[at]
            row = rows + output * (target - source) + first - source
            values[at] = so_far + np.float32(dot(load_strip(parameters, row), hidden))


@inline_rule
def _list_legal_actions(mask: Bytes, legal: Longs) -> int:
    count = 0
    for first in range(0, len(mask), STRIP):
        bits = 0
        for action in range(min(len(mask) - first, STRIP)):
            bits |= np.int64(mask[np.uint64(first + action)] != 0) << action  # type: ignore[assignment]
        while bits:
            legal[np.uint64(count)], count, bits = first + lowest_bit(bits), count + 1, without_lowest_bit(bits)
    return count


@inline_rule
def _add_gains(values: Floats, observation: Floats, actions: Longs, first_logit: int, part: Longs) -> None:
    """Adds to the logits of some actions their features in one part, times the weights that the head gave those."""
    width, start = part[1], part[0] - part[2] * part[1]
    for column in range(0, width, SHORT):
        weights = load_short(values, part[4] + column, width - column)
        for action in actions:
            features = load_short(observation, start + action * width + column, width - column)
            values[np.uint64(first_logit + action)] += np.float32(dot(features, weights))


@rule
def score_legal_actions(network: Network, values: Floats, observation: Floats, mask: Bytes, legal: Longs) -> int:
    """Lists the legal actions in `legal`, works out their logits among the sample's `values`, and counts them."""
    count, parts = _list_legal_actions(mask, legal), network.parts
    _head_outputs(network, values, legal, count, network.first_logit)
    first = 0
    for part in range(len(parts)):
        first = first if part and parts[part, 2] >= parts[part - 1, 2] else 0
        while first < count and legal[np.uint64(first)] < parts[part, 2]:
            first += 1
        last = first
        while last < count and legal[np.uint64(last)] < parts[part, 3]:
            last += 1
        if last > first:
            _head_outputs(network, values, None, parts[part, 1], parts[part, 4])
            _add_gains(values, observation, legal[first:last], network.first_logit, parts[part])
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
                logit = outputs[np.uint64(network.first_logit + legal[index])]
                scores[np.uint64(legal[index])] = _LOWEST_LOGIT if logit < _LOWEST_LOGIT else logit
            _head_outputs(network, outputs, None, values.shape[1], network.own_value + 1 - values.shape[1])
            for places in range(values.shape[1]):
                values[start + sample, places] = outputs[np.uint64(network.own_value - places)]


_evaluate_rows = Kernel(_evaluate)


def evaluate(network: Network, observations: Floats, masks: Bytes, rows: Longs, seats: int) -> tuple[Floats, Floats]:
    """The logits of these rows, with -inf for illegal actions, and the values of `seats` seats from the decider on."""
    logits, values = np.empty((len(rows), masks.shape[1]), np.float32), np.empty((len(rows), seats), np.float32)
    scratch = aligned_empty(BLOCK, network.layers.item(-1)), np.empty(masks.shape[1], np.int64)
    _evaluate_rows(network, *scratch, observations, masks, rows, logits, values)
    return logits, values
