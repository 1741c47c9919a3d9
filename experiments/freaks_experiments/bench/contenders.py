"""Our environments, as `freaks bench` times them. Picking a random action is never counted."""

import copy
import itertools
import random
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

import freaks_env
from freaks_agents import Bot, Decision
from freaks_env.core import AnyGame
from freaks_experiments.bench.timing import OURS, Contender, counted
from freaks_experiments.evaluation import evaluate

AEC, LIMIT, BOTS = "AEC", "fill limit", "Bots in evaluate"
_SETTLING_STEPS = 300  # so that a batch holds games at every stage, not only openings
_LONG_GAME = 1500  # decisions
_BOT_GAMES = 200


def batch_label(threads: int, observation: str = "features") -> str:
    """The `interface` of a batch's row."""
    return f"batch, {counted(threads, 'thread')}" + ("" if observation == "features" else f", {observation}")


def settled_batch(game: AnyGame, num_envs: int, threads: int) -> freaks_env.Batch:
    """A batch with `copy=False`, some way into random play."""
    batch = freaks_env.make_batch(game, num_envs, seed=0, threads=threads, copy=False)
    batch.reset()
    for _ in range(_SETTLING_STEPS):
        batch.step(batch.random_actions())
    return batch


def our_batch(game: AnyGame, num_envs: int, threads: int, interface: str | None = None) -> Contender:
    """One step of a batch with `copy=False`, restarts included."""
    batch = settled_batch(game, num_envs, threads)

    def advance() -> tuple[int, float]:
        actions, began = batch.random_actions(), perf_counter()
        batch.step(actions)
        return num_envs, perf_counter() - began

    return Contender.of(OURS, game, interface or batch_label(threads, game.options.observation), advance)


def fill_limit(game: AnyGame, num_envs: int) -> Contender:
    """One thread writing zeros over a batch's outputs, and doing nothing else."""
    outputs = [array.view(np.uint8) for array in freaks_env.make_batch(game, num_envs).reset()]

    def advance() -> tuple[int, float]:
        began = perf_counter()
        for array in outputs:
            array.fill(0)
        return num_envs, perf_counter() - began

    return Contender.of(OURS, game, LIMIT, advance)


def aec_loop(suite: str, game: str, env: Any) -> Contender:
    """One whole game by `reset`, `agent_iter`, `last` and `step`."""
    chooser = random.Random(0)
    env.reset(seed=0)
    sight = env.last()[0]

    def advance() -> tuple[int, float]:
        decisions, choosing, began = 0, 0.0, perf_counter()
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            action = None
            if not (terminated or truncated):
                asked = perf_counter()
                action = chooser.choice(observation["action_mask"].nonzero()[0].tolist())
                decisions, choosing = decisions + 1, choosing + perf_counter() - asked
            env.step(action)
        return decisions, perf_counter() - began - choosing

    return Contender(suite, game, AEC, sight["observation"].size, sight["action_mask"].size, advance)


def batch_copies(game: AnyGame, num_envs: int) -> list[Contender]:
    """`copy_games` between two batches on one thread: exact, and sampled from each decider's knowledge."""
    source, scratch, rows = (
        settled_batch(game, num_envs, 1),
        freaks_env.make_batch(game, num_envs),
        np.arange(num_envs),
    )

    def advance(is_sampled: bool) -> tuple[int, float]:
        source.step(source.random_actions())
        sampling = {"seen_by": source.latest.current_player, "seed": 0} if is_sampled else {}
        began = perf_counter()
        scratch.copy_games(source, rows, rows, **sampling)  # type: ignore[arg-type]
        return num_envs, perf_counter() - began

    return [
        Contender.of(OURS, game, "copy_games", partial(advance, False)),
        Contender.of(OURS, game, "copy_games, sampled", partial(advance, True)),
    ]


def aec_copies(game: AnyGame) -> list[Contender]:
    """Copying an AEC environment that has recorded the events of a long game."""
    env = freaks_env.make(game, record_events=True)
    env.reset(seed=0)
    while len(env.actions) < _LONG_GAME and env.last()[0]["action_mask"].any():
        env.step(env.batch.random_actions()[0])

    def advance(clone: Callable[[], object]) -> tuple[int, float]:
        began = perf_counter()
        clone()
        return 1, perf_counter() - began

    clones = {"AEC deepcopy": partial(copy.deepcopy, env), "AEC determinize": partial(env.determinize, "player_0", 0)}
    return [Contender.of(OURS, game, name, partial(advance, clone)) for name, clone in clones.items()]


def bot_evaluation(game: AnyGame) -> Contender:
    """A whole `evaluate` between two `Bot`s that pick at random from the mask. Their choosing counts too."""
    chooser, decisions = random.Random(0), itertools.count()

    class Trivial(Bot):
        def choose(self, decision: Decision) -> int:
            next(decisions)
            return int(chooser.choice(decision.action_mask.nonzero()[0]))

    def advance() -> tuple[int, float]:
        first, began = next(decisions), perf_counter()
        evaluate(game, Trivial, Trivial, games=_BOT_GAMES)
        return next(decisions) - first - 1, perf_counter() - began

    return Contender.of(OURS, game, BOTS, advance)
