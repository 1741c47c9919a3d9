"""PPO's sampling, loss and optimiser step, compiled: over `networks.compiled`, or over any network's outputs.

`torch_backend` says the same with autograd, and a test holds the two equal.
"""

import math
from typing import NamedTuple

import numpy as np

from freaks_agents.learning.rollout import Minibatch, Objective, Rollout
from freaks_agents.networks.compiled import (
    BLOCK,
    Network,
    backward,
    features_of,
    forward,
    head_output,
    new_activations,
    score_legal_actions,
)
from freaks_agents.networks.strips import STRIP, dot, load_strip, multiply_add, store_strip
from freaks_env.core import Bytes, Doubles, Floats, Kernel, Longs, inline_rule, rule

LOGGED = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl", "clip_fraction", "loss")
_VALUE_LOSS, _LOSS = LOGGED.index("value_loss"), LOGGED.index("loss")


class Choices(NamedTuple):
    """The legal actions of the sample at hand, with each one's log-probability and probability."""

    legal: Longs
    log_probs: Floats
    chances: Floats


class Workspace(NamedTuple):
    """One thread's scratch memory: for a block of samples, and for the sample at hand."""

    activations: Floats
    deltas: Floats
    choices: Choices


class AdamStep(NamedTuple):
    """The numbers of one step of Adam. `steps` counts this one."""

    learning_rate: float
    beta1: float
    beta2: float
    epsilon: float
    max_norm: float
    steps: float


def new_workspace(network: Network, num_actions: int) -> Workspace:
    """Scratch memory for networks of this shape."""
    return Workspace(new_activations(network), new_activations(network), new_choices(num_actions))


def new_choices(num_actions: int) -> Choices:
    """Room for the legal actions of any sample."""
    return Choices(np.zeros(num_actions, np.int64), *np.zeros((2, num_actions), np.float32))


@inline_rule
def _normalise(choices: Choices, count: int) -> None:
    """Turns the logits that stand in `log_probs` into log-probabilities, and fills `chances`."""
    highest, total = np.float32(-math.inf), np.float32(0)
    for index in range(count):
        highest = max(highest, choices.log_probs[index])
    for index in range(count):
        choices.chances[index] = math.exp(choices.log_probs[index] - highest)
        total += choices.chances[index]
    log_total = np.float32(math.log(total)) if count else total
    for index in range(count):
        choices.log_probs[index] = choices.log_probs[index] - highest - log_total
        choices.chances[index] /= total


@rule
def _softmax(network: Network, choices: Choices, outputs: Floats, observation: Floats, mask: Bytes) -> int:
    """Fills `choices` for one sample of our MLP, and returns its number of legal actions."""
    count = score_legal_actions(network, outputs, observation, mask, choices.legal)
    for index in range(count):
        choices.log_probs[index] = outputs[np.uint64(network.first_logit + choices.legal[index])]
    _normalise(choices, count)
    return count


@inline_rule
def _softmax_of_logits(choices: Choices, logits: Floats, mask: Bytes) -> int:
    """Likewise, for any network's logits."""
    count = 0
    for action in range(len(mask)):
        choices.legal[np.uint64(count)], choices.log_probs[np.uint64(count)] = action, logits[action]
        count += int(mask[action] != 0)
    _normalise(choices, count)
    return count


@inline_rule
def _sample(choices: Choices, count: int, draw: float, now: Rollout, row: int) -> None:
    index, left = 0, draw - choices.chances[0]
    while left >= 0 and index + 1 < count:
        index += 1
        left -= choices.chances[index]
    now.actions[row], now.log_probs[row] = choices.legal[index], choices.log_probs[index]


@Kernel
def decide(network: Network, work: Workspace, now: Rollout, draws: Floats, rows: Longs) -> None:
    """Completes these rows of a rollout, which have their observations and masks, with sampled actions and values."""
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        forward(network, now.observations, block, work.activations)
        for sample in range(len(block)):
            row, outputs = block[sample], work.activations[sample]
            count = _softmax(network, work.choices, outputs, now.observations[row], now.masks[row])
            _sample(work.choices, count, draws[row], now, row)
            for places in range(min(now.values.shape[1], now.players[row])):
                now.values[row, places] = head_output(network, outputs, network.own_value - places)


@Kernel
def sample_actions(choices: Choices, logits: Floats, now: Rollout, draws: Floats) -> None:
    """Gives each row of a rollout an action that is sampled from its logits, and that action's log-probability."""
    for row in range(len(draws)):
        _sample(choices, _softmax_of_logits(choices, logits[row], now.masks[row]), draws[row], now, row)


@inline_rule
def _differentiate_policy(
    choices: Choices,
    count: int,
    objective: Objective,
    samples: Rollout,
    row: int,
    advantage: float,
    weight: float,
    record: Doubles,
) -> None:
    """Puts the gradient by each legal action's logit in place of its chance, and adds these terms to `record`."""
    played, target = samples.actions[row], samples.targets[row]
    entropy, breadth, log_prob, target_log_prob = 0.0, 0.0, 0.0, 0.0
    for index in range(count):
        breadth += choices.log_probs[index]
        entropy -= choices.chances[index] * choices.log_probs[index]
        log_prob = choices.log_probs[index] if choices.legal[index] == played else log_prob
        target_log_prob = choices.log_probs[index] if choices.legal[index] == target else target_log_prob
    loss, slope, log_ratio, ratio = 0.0, 0.0, 0.0, 1.0  # `slope` is the loss's by the played action's log-probability
    if not objective.imitating:
        log_ratio = log_prob - samples.log_probs[row]
        ratio = math.exp(log_ratio)
        clipped = min(max(ratio, 1 - objective.clip_range), 1 + objective.clip_range)
        loss = -min(advantage * ratio, advantage * clipped)
        slope = loss if advantage * ratio <= advantage * clipped else 0.0
    copying = 1.0 if objective.imitating else objective.teacher_weight
    loss -= copying * target_log_prob
    for index in range(count):
        action, chance = choices.legal[index], choices.chances[index]
        spreading = objective.entropy_weight * chance * (choices.log_probs[index] + entropy)
        spreading += objective.exploration_weight * (chance - 1 / count)
        pull = slope * ((action == played) - chance) - copying * ((action == target) - chance)
        choices.chances[index] = weight * (pull + spreading)
    bonus = objective.entropy_weight * entropy + objective.exploration_weight * breadth / max(count, 1)
    is_clipped = abs(ratio - 1) > objective.clip_range
    for column, term in enumerate((loss, 0.0, entropy, ratio - 1 - log_ratio, 1.0 * is_clipped, loss - bonus)):
        record[column] += weight * term


@inline_rule
def _differentiate_value(error: float, seats: int, objective: Objective, weight: float, record: Doubles) -> float:
    """The gradient by one of a sample's values, whose terms it adds to `record`."""
    record[_VALUE_LOSS] += weight * error * error / seats
    record[_LOSS] += weight * objective.value_weight * error * error / seats
    return weight * objective.value_weight * 2 * error / seats


@Kernel
def differentiate_outputs(
    choices: Choices,
    objective: Objective,
    samples: Rollout,
    batch: Minibatch,
    logits: Floats,
    values: Floats,
    record: Doubles,
) -> None:
    """Overwrites a minibatch's outputs with the gradient of its mean loss, and adds the `LOGGED` terms to `record`."""
    weight = 1 / len(batch.rows)
    for sample in range(len(batch.rows)):
        row, advantage = batch.rows[sample], float(batch.advantages[sample])
        count = _softmax_of_logits(choices, logits[sample], samples.masks[row])
        _differentiate_policy(choices, count, objective, samples, row, advantage, weight, record)
        for action in range(logits.shape[1]):
            logits[sample, action] = 0
        for index in range(count):
            logits[sample, choices.legal[index]] = choices.chances[index]
        for places in range(values.shape[1]):
            error = values[sample, places] - samples.returns[row, places]
            values[sample, places] = _differentiate_value(error, values.shape[1], objective, weight, record)


@rule
def _differentiate_loss(
    network: Network,
    work: Workspace,
    objective: Objective,
    samples: Rollout,
    row: int,
    sample: int,
    advantage: float,
    weight: float,
    record: Doubles,
) -> None:
    """Writes one sample's gradient by the head's outputs into its deltas, and adds its terms to `record`."""
    outputs, deltas, observation = work.activations[sample], work.deltas[sample], samples.observations[row]
    count = _softmax(network, work.choices, outputs, observation, samples.masks[row])
    _differentiate_policy(work.choices, count, objective, samples, row, advantage, weight, record)
    for column in range(network.layers[0, 2], len(deltas)):
        deltas[np.uint64(column)] = 0
    for index in range(count):
        action, delta = work.choices.legal[index], work.choices.chances[index]
        deltas[np.uint64(network.first_logit + action)] = delta
        for part in range(len(network.parts)):
            features, weights, width = features_of(network.parts, part, action)
            for offset in range(width):
                deltas[np.uint64(weights + offset)] += delta * observation[np.uint64(features + offset)]
    seats = min(samples.returns.shape[1], samples.players[row])
    for places in range(seats):
        error = head_output(network, outputs, network.own_value - places) - samples.returns[row, places]
        deltas[network.own_value - places] = _differentiate_value(error, seats, objective, weight, record)


@Kernel
def differentiate(
    network: Network,
    work: Workspace,
    objective: Objective,
    samples: Rollout,
    batch: Minibatch,
    weight: float,
    gradient: Floats,
    record: Doubles,
) -> None:
    """Writes the gradient of these samples' losses, each times `weight`, and adds the `LOGGED` terms to `record`."""
    for index in range(len(gradient)):
        gradient[index] = 0
    for start in range(0, len(batch.rows), BLOCK):
        block = batch.rows[start : start + BLOCK]
        forward(network, samples.observations, block, work.activations)
        for sample in range(len(block)):
            advantage = float(batch.advantages[start + sample])
            _differentiate_loss(network, work, objective, samples, block[sample], sample, advantage, weight, record)
        backward(network, len(block), work.activations, work.deltas, gradient)


@Kernel
def step_adam(
    step: AdamStep, gradients: Floats, total: Floats, parameters: Floats, mean: Floats, square: Floats
) -> None:
    """Sums the threads' `gradients` into `total`, clips its norm, and takes a step, all as torch would."""
    squared_norm = 0.0
    for at in range(0, len(total), STRIP):
        strip = load_strip(gradients[0], at)
        for thread in range(1, len(gradients)):
            strip = multiply_add(strip, 1.0, load_strip(gradients[thread], at))
        store_strip(total, at, strip)
        squared_norm += dot(strip, strip)
    clipping = np.float32(min(1.0, step.max_norm / (math.sqrt(squared_norm) + 1e-6)))
    rate = np.float32(step.learning_rate / (1 - step.beta1**step.steps))
    correction, epsilon = np.float32((1 - step.beta2**step.steps) ** -0.5), np.float32(step.epsilon)
    mean_rate, square_rate = np.float32(1 - step.beta1), np.float32(1 - step.beta2)
    for index in range(len(total)):
        gradient = clipping * total[index]
        new_mean = mean[index] + mean_rate * (gradient - mean[index])
        new_square = square[index] + square_rate * (gradient * gradient - square[index])
        mean[index], square[index] = new_mean, new_square
        parameters[index] -= rate * new_mean / (np.sqrt(new_square) * correction + epsilon)
