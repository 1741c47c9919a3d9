"""Work that is timed in any copy of the package. It uses only what release 0.2.0 has too.

Run as a script, it reads a task's name and arguments as a line of JSON, and does a slice of that task. It answers with
the decisions made and the seconds that count, or with null if this copy lacks the agent.
"""

import json
import sys
from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Any

import freaks_agents
import freaks_env

Advance = Callable[[], tuple[int, float]]

_SETTLING_STEPS = 100  # so that the games are past their openings
_FEWEST_DECISIONS = 32  # a planner thinks at a turn's first decision, and hardly at the others
_SLICE_SECONDS = 0.02


def acting(spec: dict[str, Any], name: str, num_envs: int) -> Advance:
    """An agent's `act`, for all the games of a batch. Stepping them is not timed."""
    batch = freaks_env.make_batch(**spec, num_envs=num_envs, seed=0, copy=False)
    agent, opener = (freaks_agents.make(each, batch.game) for each in (name, "heuristic"))
    batch.reset()
    for _ in range(_SETTLING_STEPS):
        batch.step(opener.act(batch))

    def advance() -> tuple[int, float]:
        decisions, took = 0, 0.0
        while decisions < _FEWEST_DECISIONS:
            began = perf_counter()
            actions = agent.act(batch)
            decisions, took = decisions + num_envs, took + perf_counter() - began
            batch.step(actions)
        return decisions, took

    return advance


def updating(model: Any, threads: int) -> Advance:
    """One rollout of a Stable-Baselines3 learner, and its update."""
    from freaks_experiments.training.learner import limited_threads

    def advance() -> tuple[int, float]:
        with limited_threads(threads):
            steps, began = model.n_steps * model.n_envs, perf_counter()
            model.learn(steps, reset_num_timesteps=False)
            return steps, perf_counter() - began

    return advance


def learning(spec: dict[str, Any], num_envs: int, opponent: str, threads: int) -> Advance:
    """`updating`, for our own PPO."""
    from freaks_experiments.bench.training import lean_learner

    return updating(lean_learner(freaks_env.load_game(**spec), num_envs, opponent, seed=0), threads)


@cache
def _task(line: str) -> Advance:
    name, *arguments = json.loads(line)
    advance: Advance = globals()[name](*arguments)
    return advance


def _slice(line: str) -> list[float] | None:
    try:
        advance = _task(line)
    except freaks_agents.AgentError:
        return None
    done, end = [advance()], perf_counter() + _SLICE_SECONDS
    while perf_counter() < end:
        done.append(advance())
    return [sum(each) for each in zip(*done, strict=True)]


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(_slice(request)), flush=True)
