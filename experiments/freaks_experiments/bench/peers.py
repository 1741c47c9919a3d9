"""Other suites' games, timed as ours are: every step yields an observation and a mask, and choosing is not counted."""

import random
import warnings
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from time import perf_counter
from typing import Any

import numpy as np

from freaks_experiments.bench.contenders import aec_loop, batch_label
from freaks_experiments.bench.timing import Contender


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


def envpool_batch(num_envs: int, threads: int) -> Contender:
    """Connect Four in C++, with both players' observations. A step that only restarts a game is no decision."""
    env = import_module("envpool").make_gymnasium("ConnectFour-v1", num_envs=num_envs, num_threads=threads, seed=0)
    rng, (observation, info), restarting = np.random.default_rng(0), env.reset(), 0

    def advance() -> tuple[int, float]:
        nonlocal info, restarting
        mask, decisions = info["legal_action_mask"], num_envs - restarting
        actions, began = (rng.random(mask.shape) + mask).argmax(axis=1).astype(np.int32), perf_counter()
        _, _, terminated, truncated, info = env.step(actions)
        took, restarting = perf_counter() - began, int((terminated | truncated).sum())
        return decisions, took

    return Contender(
        "EnvPool", "connect_four", batch_label(threads), observation[0].size, env.action_space.n.item(), advance
    )


def pettingzoo_loop() -> Iterator[Contender]:
    """PettingZoo's own Connect Four, if it can run: it needs pygame."""
    if find_spec("pygame"):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            env = import_module("pettingzoo.classic.connect_four.connect_four").env()
        yield aec_loop("PettingZoo", "connect_four", env)


def installed_peers(num_envs: int, threads: int) -> Iterator[Contender]:
    """Every peer whose library is installed."""
    yield from pettingzoo_loop()
    if find_spec("envpool"):
        yield envpool_batch(num_envs, threads)
    for game in ("connect_four", "backgammon"):
        if find_spec("pgx"):
            yield pgx_batch(game, num_envs)
        if find_spec("pyspiel"):
            yield open_spiel_loop(game)
