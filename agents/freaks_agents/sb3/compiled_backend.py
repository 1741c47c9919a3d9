"""Runs `LeanPPO`'s network on the CPU without torch, in threads that release the GIL.

The torch policy and its optimiser stay the truth. They are read as a rollout or an update begins, and written back
as an update ends.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import Barrier, BrokenBarrierError

import numpy as np
import torch

from freaks_agents.learning.collector import Decide
from freaks_agents.learning.rollout import Minibatch, Objective, Rollout
from freaks_agents.learning.threads import run_together
from freaks_agents.networks.architecture import Weights, weight_shapes
from freaks_agents.networks.compiled import Packing
from freaks_agents.networks.strips import aligned_zeros
from freaks_agents.sb3 import compiled_head
from freaks_agents.sb3.policy import LeanPolicy
from freaks_env.core import Doubles, Floats

_MOMENTS = ("exp_avg", "exp_avg_sq")
_SAMPLES_A_PIECE = 256  # with fewer, waking a thread costs more than it saves
MAX_PIECES = 8  # each thread sums all their gradients


def can_compile(policy: LeanPolicy) -> bool:
    """Whether this is a float32 policy on the CPU, with its network and optimiser as `LeanPolicy` made them."""
    optimiser, parameters = policy.optimizer, dict(policy.named_parameters())
    group, *others = optimiser.param_groups
    made = weight_shapes(policy.encoder, policy.hidden_sizes, policy.critic_seats)
    return (
        type(policy) is LeanPolicy
        and not policy.blueprint
        and not policy.in_bfloat16
        and all(type(layer) is torch.nn.Linear for layer in policy.layers)
        and {name: each.shape for name, each in parameters.items()} == made
        and all(each.is_cpu and each.dtype == torch.float32 and each.requires_grad for each in parameters.values())
        and type(optimiser) is torch.optim.Adam
        and not others
        and not any(group[option] for option in ("weight_decay", "amsgrad", "maximize"))
        and set(group["params"]) == set(parameters.values())
        and not any(map(_is_hooked, (optimiser, policy.module, *policy.modules(), *parameters.values())))
    )


def _is_hooked(part: object) -> bool:
    """Whether torch would call a user's code for this module, parameter or optimiser."""
    hooks = [value for name, value in vars(part).items() if name.endswith("_hooks") or name == "forward"]
    return any(hooks) or any(getattr(part, name, None) for name in ("_backward_hooks", "_post_accumulate_grad_hooks"))


class CompiledBackend:
    """Samples actions and takes gradient steps for a policy, on up to as many threads as torch has."""

    def __init__(self, policy: LeanPolicy) -> None:
        self._policy = policy
        self._packing = Packing(policy.encoder, policy.hidden_sizes, policy.critic_seats)

    def deciders(self, count: int, weights: Weights | None = None) -> list[Decide]:
        """The network as it stands, or with these weights, for so many collectors, which may work at once."""
        network = self._packing.network(weights or self._policy.weights())

        def decide(work: compiled_head.Workspace, now: Rollout, draws: Floats) -> None:
            compiled_head.decide(network, work, now, draws, np.arange(len(draws), dtype=np.int64))

        actions = self._policy.encoder.num_actions
        return [partial(decide, compiled_head.new_workspace(network, actions)) for _ in range(count)]

    def update(
        self, samples: Rollout, batches: Sequence[Minibatch], objective: Objective, max_grad_norm: float
    ) -> Doubles:
        """Takes a gradient step on each minibatch, and returns the means of the `LOGGED` terms.

        A minibatch is cut into pieces by its size alone, so their sum is the same on any number of threads. Each thread
        differentiates its pieces, and then steps a copy of the network of its own. So the threads meet once a
        minibatch, and their weights stay in their own caches.
        """
        pieces = max(1, min(len(batches[0].rows) // _SAMPLES_A_PIECE, MAX_PIECES))
        threads = min(torch.get_num_threads(), pieces)
        (group,), size = self._policy.optimizer.param_groups, self._packing.size
        steps, moments = self._read_optimiser()
        settings = [float(each) for each in (group["lr"], *group["betas"], group["eps"], max_grad_norm)]
        # One set is read as the other is written.
        gradients = aligned_zeros(2 * pieces * size).reshape(2, pieces, size)
        records, barrier = np.zeros((pieces, 16)), Barrier(threads)  # wide, so that no cache line is shared
        first = self._packing.network(self._policy.weights())
        copies = aligned_zeros(threads * 4 * size).reshape(threads, 4, size)
        copies[:, :3] = first.parameters, *map(self._packing.pack, moments)

        def learn(thread: int) -> Iterator[None]:
            parameters, mean, square, total = copies[thread]
            network = first._replace(parameters=parameters)
            work = compiled_head.new_workspace(network, self._policy.encoder.num_actions)
            with _meeting_at(barrier):
                for number, (rows, advantages) in enumerate(batches):
                    shared, weight = gradients[number % 2], 1 / len(rows)
                    for piece in range(pieces * thread // threads, pieces * (thread + 1) // threads):
                        share = slice(len(rows) * piece // pieces, len(rows) * (piece + 1) // pieces)
                        own, results = Minibatch(rows[share], advantages[share]), (shared[piece], records[piece])
                        compiled_head.differentiate(network, work, objective, samples, own, weight, *results)
                    barrier.wait()
                    step = compiled_head.AdamStep(*settings, steps + number + 1)  # type: ignore[call-arg]
                    compiled_head.step_adam(step, shared, total, parameters, mean, square)
            yield

        run_together([learn(thread) for thread in range(threads)], threads)
        weights, *moments = map(self._packing.unpack, copies[0, :3])
        self._policy.load_weights(weights)
        self._write_optimiser(steps + len(batches), moments)
        means: Doubles = records.sum(axis=0)[: len(compiled_head.LOGGED)] / len(batches)
        return means

    def _read_optimiser(self) -> tuple[float, list[dict[str, Floats]]]:
        states = {name: self._policy.optimizer.state.get(each, {}) for name, each in self._policy.named_parameters()}
        steps = max(float(state.get("step", 0)) for state in states.values())
        return steps, [{name: np.asarray(state.get(key, 0)) for name, state in states.items()} for key in _MOMENTS]

    def _write_optimiser(self, steps: float, moments: list[dict[str, Floats]]) -> None:
        for name, parameter in self._policy.named_parameters():
            tensors = {key: torch.from_numpy(moment[name]) for key, moment in zip(_MOMENTS, moments, strict=True)}
            self._policy.optimizer.state[parameter] = {"step": torch.tensor(steps), **tensors}


@contextmanager
def _meeting_at(barrier: Barrier) -> Iterator[None]:
    """A thread that fails releases the others, and is left to raise the cause."""
    try:
        with suppress(BrokenBarrierError):
            yield
    except BaseException:
        barrier.abort()
        raise
