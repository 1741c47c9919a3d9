"""What is timed. Every step yields an observation and a mask; picking the random action is never counted."""

import random
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from time import perf_counter
from typing import Any

import numpy as np
import pettingzoo

import freaks_env
from freaks_env.core import AnyGame
from freaks_experiments.bench.timing import Contender

OURS = "freaks-env"
AEC, LIMIT = "AEC", "fill limit"
_SETTLING_STEPS = 300  # so that a batch holds games at every stage, not only openings


def batch_label(threads: int) -> str:
    return f"batch, {threads} thread{'s' * (threads > 1)}"


def our_batch(game: AnyGame, num_envs: int, threads: int, interface: str | None = None) -> Contender:
    batch = freaks_env.make_batch(game, num_envs, seed=0, threads=threads, copy=False)
    batch.reset()
    for _ in range(_SETTLING_STEPS):
        batch.step(batch.random_actions())

    def advance() -> tuple[int, float]:
        actions, began = batch.random_actions(), perf_counter()
        batch.step(actions)
        return num_envs, perf_counter() - began

    return Contender(OURS, game.name, interface or batch_label(threads), game.layout.size, game.num_actions, advance)


def fill_limit(game: AnyGame, num_envs: int) -> Contender:
    """One thread writing zeros over a batch's outputs, and doing nothing else."""
    outputs = [array.view(np.uint8) for array in freaks_env.make_batch(game, num_envs).reset()]

    def advance() -> tuple[int, float]:
        began = perf_counter()
        for array in outputs:
            array.fill(0)
        return num_envs, perf_counter() - began

    return Contender(OURS, game.name, LIMIT, game.layout.size, game.num_actions, advance)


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


def pgx_batch(game: str, num_envs: int) -> Contender:
    """Jitted and vmapped on the CPU with all its cores. Restarting finished games is not counted."""
    import jax
    import pgx

    jax.config.update("jax_platforms", "cpu")
    env, rng = pgx.make(game), np.random.default_rng(0)
    keys = jax.random.split(jax.random.PRNGKey(0), num_envs)
    start, step = jax.jit(jax.vmap(env.init))(keys), jax.jit(jax.vmap(env.step))
    state = start

    @jax.jit  # type: ignore[untyped-decorator]
    def prepare(state: Any, seed: int) -> Any:
        ended = state.terminated | state.truncated
        state = jax.tree.map(lambda new, old: jax.vmap(jax.numpy.where)(ended, new, old), start, state)
        keys = jax.random.split(jax.random.PRNGKey(seed), num_envs + 1)
        return state, jax.random.categorical(keys[0], jax.numpy.log(state.legal_action_mask)), keys[1:]

    def advance() -> tuple[int, float]:
        nonlocal state
        arguments, began = jax.block_until_ready(prepare(state, rng.integers(2**31))), perf_counter()
        state = jax.block_until_ready(step(*arguments))
        return num_envs, perf_counter() - began

    return Contender("pgx", game, "batch", start.observation[0].size, env.num_actions, advance)


def open_spiel_loop(name: str) -> Contender:
    """One whole game from Python. Dice take time, and are not counted as decisions."""
    import pyspiel

    game, chooser = pyspiel.load_game(name), random.Random(0)

    def advance() -> tuple[int, float]:
        decisions, choosing, began = 0, 0.0, perf_counter()
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                decisions += 1
            asked = perf_counter()
            action = chooser.choice(state.legal_actions())
            choosing += perf_counter() - asked
            state.apply_action(action)
        return decisions, perf_counter() - began - choosing

    return Contender(
        "OpenSpiel", name, "Python loop", game.observation_tensor_size(), game.num_distinct_actions(), advance
    )


def installed_peers(num_envs: int) -> Iterator[Contender]:
    if find_spec("pygame"):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            env = pettingzoo.make("aec", "classic/connect_four-v3")
        yield aec_loop("PettingZoo", "connect_four", env)
    for game in ("connect_four", "backgammon"):
        if find_spec("pgx"):
            yield pgx_batch(game, num_envs)
        if find_spec("pyspiel"):
            yield open_spiel_loop(game)
