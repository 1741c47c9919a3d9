"""Runs `LeanPPO`'s network on the CPU without torch, in threads that release the GIL.

The torch policy and its optimiser stay the truth. They are read as a rollout or an update begins, and written back
as an update ends.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from threading import Barrier, BrokenBarrierError

import numpy as np
import torch

from freaks_agents.learning.rollout import Minibatch, Objective, Rollout
from freaks_agents.networks.architecture import weight_shapes
from freaks_agents.networks.compiled import Packing
from freaks_agents.networks.strips import aligned_zeros
from freaks_agents.sb3 import compiled_head
from freaks_agents.sb3.policy import LeanPolicy
from freaks_env.core import Doubles, Floats

_MOMENTS = ("exp_avg", "exp_avg_sq")
_SAMPLES_A_THREAD = 256  # with fewer, waking a thread costs more than it saves
_MAX_THREADS = 8  # each thread sums all the threads' gradients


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

    @contextmanager
    def deciding(self, games: int) -> Iterator[Callable[[Rollout, Floats], None]]:
        """Yields `decide(now, draws)`, which samples for up to `games` rows that have their observations and masks."""
        network, threads = self._packing.network(self._policy.weights()), _threads_for(games)
        workspaces = [compiled_head.new_workspace(network, self._policy.encoder.num_actions) for _ in range(threads)]

        def decide(now: Rollout, draws: Floats) -> None:
            shares = np.array_split(np.arange(len(draws), dtype=np.int64), _threads_for(len(draws)))
            calls = [(network, work, now, draws, rows) for work, rows in zip(workspaces, shares, strict=False)]
            _run_together(pool, [partial(compiled_head.decide.prepare(*call), *call) for call in calls])

        with ThreadPoolExecutor(threads) as pool:
            yield decide

    def update(
        self, samples: Rollout, batches: Sequence[Minibatch], objective: Objective, max_grad_norm: float
    ) -> Doubles:
        """Takes a gradient step on each minibatch, and returns the means of the `LOGGED` terms.

        Each thread differentiates its share of a minibatch, and then steps a copy of the network of its own. So the
        threads meet once a minibatch, and their weights stay in their own caches.
        """
        weights, threads = self._policy.weights(), _threads_for(len(batches[0].rows))
        (group,), size = self._policy.optimizer.param_groups, self._packing.size
        steps, moments = self._read_optimiser()
        settings = [float(each) for each in (group["lr"], *group["betas"], group["eps"], max_grad_norm)]
        # One set is read as the other is written.
        gradients = aligned_zeros(2 * threads * size).reshape(2, threads, size)
        records, barrier = np.zeros((threads, 16)), Barrier(threads)  # wide, so that no cache line is shared
        copies = [[self._packing.pack(each) for each in moments] for _ in range(threads)]
        networks = [self._packing.network(weights) for _ in range(threads)]

        def learn(thread: int) -> None:
            network, total = networks[thread], aligned_zeros(size)
            work = compiled_head.new_workspace(network, self._policy.encoder.num_actions)
            for number, (rows, advantages) in enumerate(batches):
                share = slice(len(rows) * thread // threads, len(rows) * (thread + 1) // threads)
                own, shared = Minibatch(rows[share], advantages[share]), gradients[number % 2]
                compiled_head.differentiate(
                    network, work, objective, samples, own, 1 / len(rows), shared[thread], records[thread]
                )
                barrier.wait()
                step = compiled_head.AdamStep(*settings, steps + number + 1)  # type: ignore[call-arg]
                compiled_head.step_adam(step, shared, total, network.parameters, *copies[thread])

        def learn_or_release_the_others(thread: int) -> None:
            try:
                with suppress(BrokenBarrierError):  # the thread that broke it raises the cause
                    learn(thread)
            except BaseException:
                barrier.abort()
                raise

        with ThreadPoolExecutor(threads) as pool:
            _run_together(pool, [partial(learn_or_release_the_others, thread) for thread in range(threads)])
        self._policy.load_weights(self._packing.unpack(networks[0].parameters))
        self._write_optimiser(steps + len(batches), [self._packing.unpack(each) for each in copies[0]])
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


def _threads_for(samples: int) -> int:
    return max(1, min(torch.get_num_threads(), samples // _SAMPLES_A_THREAD, _MAX_THREADS))


def _run_together(pool: ThreadPoolExecutor, jobs: Sequence[Callable[[], None]]) -> None:
    """Runs the first job in this thread, and the others in the pool's."""
    others = [pool.submit(job) for job in jobs[1:]]
    jobs[0]()
    for other in others:
        other.result()
