"""PPO's sampling, loss and optimiser step, compiled over `freaks_agents.networks.compiled`.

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
from freaks_env.core import Bytes, Doubles, Floats, Kernel, Longs, rule

LOGGED = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl", "clip_fraction", "loss")


class Workspace(NamedTuple):
    """One thread's scratch memory: for a block of samples, and for the legal actions of the sample at hand."""

    activations: Floats
    deltas: Floats
    legal: Longs
    log_probs: Floats
    chances: Floats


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
    legal, (log_probs, chances) = np.zeros(num_actions, np.int64), np.zeros((2, num_actions), np.float32)
    return Workspace(new_activations(network), new_activations(network), legal, log_probs, chances)


@rule
def _softmax(network: Network, work: Workspace, outputs: Floats, observation: Floats, mask: Bytes) -> int:
    """Fills the workspace for one sample, and returns its number of legal actions."""
    count = score_legal_actions(network, outputs, observation, mask, work.legal)
    highest, total = np.float32(-math.inf), np.float32(0)
    for index in range(count):
        work.log_probs[index] = outputs[np.uint64(network.first_logit + work.legal[index])]
        highest = max(highest, work.log_probs[index])
    for index in range(count):
        work.chances[index] = math.exp(work.log_probs[index] - highest)
        total += work.chances[index]
    log_total = np.float32(math.log(total)) if count else total
    for index in range(count):
        work.log_probs[index] = work.log_probs[index] - highest - log_total
        work.chances[index] /= total
    return count


@Kernel
def decide(network: Network, work: Workspace, now: Rollout, draws: Floats, rows: Longs) -> None:
    """Completes these rows of a rollout, which have their observations and masks, with sampled actions and values."""
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        forward(network, now.observations, block, work.activations)
        for sample in range(len(block)):
            row, outputs = block[sample], work.activations[sample]
            count, index = _softmax(network, work, outputs, now.observations[row], now.masks[row]), 0
            left = draws[row] - work.chances[0]
            while left >= 0 and index + 1 < count:
                index += 1
                left -= work.chances[index]
            now.actions[row], now.log_probs[row] = work.legal[index], work.log_probs[index]
            for places in range(min(now.values.shape[1], now.players[row])):
                now.values[row, places] = head_output(network, outputs, network.own_value - places)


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
    count, target = _softmax(network, work, outputs, observation, samples.masks[row]), samples.targets[row]
    played, entropy, breadth, log_prob, target_log_prob = samples.actions[row], 0.0, 0.0, 0.0, 0.0
    for index in range(count):
        breadth += work.log_probs[index]
        entropy -= work.chances[index] * work.log_probs[index]
        log_prob = work.log_probs[index] if work.legal[index] == played else log_prob
        target_log_prob = work.log_probs[index] if work.legal[index] == target else target_log_prob
    loss, slope, log_ratio, ratio = 0.0, 0.0, 0.0, 1.0  # `slope` is the loss's by the played action's log-probability
    if not objective.imitating:
        log_ratio = log_prob - samples.log_probs[row]
        ratio = math.exp(log_ratio)
        clipped = min(max(ratio, 1 - objective.clip_range), 1 + objective.clip_range)
        loss = -min(advantage * ratio, advantage * clipped)
        slope = loss if advantage * ratio <= advantage * clipped else 0.0
    copying = 1.0 if objective.imitating else objective.teacher_weight
    loss -= copying * target_log_prob
    for column in range(network.layers[0, 2], len(deltas)):
        deltas[np.uint64(column)] = 0
    for index in range(count):
        action, chance = work.legal[index], work.chances[index]
        spreading = objective.entropy_weight * chance * (work.log_probs[index] + entropy)
        spreading += objective.exploration_weight * (chance - 1 / count)
        pull = slope * ((action == played) - chance) - copying * ((action == target) - chance)
        delta = np.float32(weight * (pull + spreading))
        deltas[np.uint64(network.first_logit + action)] = delta
        for part in range(len(network.parts)):
            features, weights, width = features_of(network.parts, part, action)
            for offset in range(width):
                deltas[np.uint64(weights + offset)] += delta * observation[np.uint64(features + offset)]
    seats, value_loss = min(samples.returns.shape[1], samples.players[row]), 0.0
    for places in range(seats):
        error = head_output(network, outputs, network.own_value - places) - samples.returns[row, places]
        deltas[network.own_value - places] = weight * objective.value_weight * 2 * error / seats
        value_loss += error * error / seats
    bonus = objective.entropy_weight * entropy + objective.exploration_weight * breadth / max(count, 1)
    whole, is_clipped = loss + objective.value_weight * value_loss - bonus, abs(ratio - 1) > objective.clip_range
    for column, term in enumerate((loss, value_loss, entropy, ratio - 1 - log_ratio, 1.0 * is_clipped, whole)):
        record[column] += weight * term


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
