"""All that follows the network's last layer, compiled for the CPU.

Few actions are legal at a time. Torch must work through every action with dozens of small operations, where
these loops visit only the legal ones. Other devices use `LeanPPO`'s torch version, and a test holds the two equal.
"""

import math
from typing import NamedTuple

import numpy as np

from freaks_agents.networks.architecture import action_features
from freaks_env.core import (
    CACHE_LINE,
    AnyGame,
    Bytes,
    Doubles,
    Floats,
    Kernel,
    Longs,
    inline_rule,
    prepare_to_write,
    rule,
)

_SAMPLES_AHEAD = 2


class Workspace(NamedTuple):
    parts: Longs  # a row for each part that describes actions: its features, width, actions, end and weights
    actions: Longs  # the legal ones of the sample at hand
    log_probs: Doubles
    chances: Doubles


class Objective(NamedTuple):
    clip_range: float
    value_weight: float
    entropy_weight: float
    exploration_weight: float
    imitating: bool


def workspace_for(game: AnyGame) -> Workspace:
    parts = [
        (part.features.start, part.shape[1], part.actions.start, part.actions.stop, part.weights.start)
        for part in action_features(game)
    ]
    count = game.num_actions
    return Workspace(np.array(parts, np.int64).reshape(-1, 5), np.zeros(count, np.int64), *np.zeros((2, count)))


@inline_rule
def _features_of(parts: Longs, part: int, action: int) -> tuple[int, int, int]:
    """Where an action's features and their weights begin, and how many this part has for it."""
    width = parts[part, 1] if parts[part, 2] <= action < parts[part, 3] else 0
    return parts[part, 0] + (action - parts[part, 2]) * width, parts[part, 4], width


@rule
def _softmax(work: Workspace, head: Floats, observation: Floats, mask: Bytes) -> int:
    """Fills the workspace for one sample, and returns its number of legal actions."""
    count, highest, total = 0, -math.inf, 0.0
    for action in range(len(mask)):
        work.actions[count] = action
        count += int(mask[action] != 0)
    for index in range(count):
        logit = float(np.float64(head[work.actions[index]]))
        for part in range(len(work.parts)):
            features, weights, width = _features_of(work.parts, part, work.actions[index])
            for offset in range(width):
                logit += observation[features + offset] * head[weights + offset]
        work.log_probs[index], highest = logit, max(highest, logit)
    for index in range(count):
        work.chances[index] = math.exp(work.log_probs[index] - highest)
        total += work.chances[index]
    shift = highest + math.log(total)
    for index in range(count):
        work.log_probs[index] -= shift
        work.chances[index] /= total
    return count


def _sample(
    work: Workspace, heads: Floats, observations: Floats, masks: Bytes, draws: Floats, actions: Longs, log_probs: Floats
) -> None:
    for row in range(len(heads)):
        count, index = _softmax(work, heads[row], observations[row], masks[row]), 0
        left = draws[row] - work.chances[0]
        while left >= 0 and index + 1 < count:
            index += 1
            left -= work.chances[index]
        actions[row], log_probs[row] = work.actions[index], work.log_probs[index]


@inline_rule
def _fetch(work: Workspace, observation: Floats, mask: Bytes) -> None:
    """A minibatch's samples lie far apart in memory, so each is sent for before it is needed."""
    for action in range(0, len(mask), CACHE_LINE):
        prepare_to_write(mask, action)
    for part in range(len(work.parts)):
        first, size = work.parts[part, 0], work.parts[part, 1] * (work.parts[part, 3] - work.parts[part, 2])
        for feature in range(first, first + size, CACHE_LINE // 4):
            prepare_to_write(observation, feature)


def _differentiate(
    work: Workspace,
    objective: Objective,
    heads: Floats,
    observations: Floats,
    masks: Bytes,
    samples: Longs,  # for each row of the other arrays, its row in those two
    targets: Longs,
    old_log_probs: Floats,
    advantages: Floats,
    returns: Floats,
    gradients: Floats,
    record: Floats,
) -> None:
    """Adds the loss's gradient by the heads to `gradients`, and the means that are logged to `record`."""
    share = 1 / len(heads)
    for row in range(len(heads)):
        if row + _SAMPLES_AHEAD < len(heads):
            _fetch(work, observations[samples[row + _SAMPLES_AHEAD]], masks[samples[row + _SAMPLES_AHEAD]])
        observation = observations[samples[row]]
        count, entropy, log_prob = _softmax(work, heads[row], observation, masks[samples[row]]), 0.0, 0.0
        for index in range(count):
            entropy -= work.chances[index] * work.log_probs[index]
            log_prob += work.log_probs[index] * (work.actions[index] == targets[row])
        loss, slope, log_ratio = -log_prob, -1.0, 0.0  # `slope` is the loss's by the target's log-probability
        if not objective.imitating:
            log_ratio = log_prob - old_log_probs[row]
            ratio = math.exp(log_ratio)
            clipped = min(max(ratio, 1 - objective.clip_range), 1 + objective.clip_range)
            loss = -min(advantages[row] * ratio, advantages[row] * clipped)
            slope = loss if advantages[row] * ratio <= advantages[row] * clipped else 0.0
        for index in range(count):
            action, chance = work.actions[index], work.chances[index]
            spreading = objective.entropy_weight * chance * (work.log_probs[index] + entropy)
            spreading += objective.exploration_weight * (chance - 1 / count)
            gradient = share * (slope * ((action == targets[row]) - chance) + spreading)
            gradients[row, action] += gradient
            for part in range(len(work.parts)):
                features, weights, width = _features_of(work.parts, part, action)
                for offset in range(width):
                    gradients[row, weights + offset] += gradient * observation[features + offset]
        error = heads[row, -1] - returns[row]
        gradients[row, -1] += share * objective.value_weight * 2 * error
        for column, value in enumerate((loss, 1.0 * error * error, entropy, math.expm1(log_ratio) - log_ratio)):
            record[column] += share * value


sample, differentiate = Kernel(_sample), Kernel(_differentiate)
