"""The wait from starting Python to the end of a first step, each time in a new process."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from time import perf_counter

from freaks_env.core import AnyGame
from freaks_experiments.bench.contenders import OURS
from freaks_experiments.bench.timing import Contender

COLD, WARM = "first start", "later start"

_OURS = """
import json, sys, freaks_env
env = freaks_env.make(**json.loads(sys.argv[1]))
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
"""
_PGX = """
import sys, jax, pgx
jax.config.update("jax_platforms", "cpu")
env, keys = pgx.make(sys.argv[1]), jax.random.split(jax.random.PRNGKey(0), 1)
state = jax.jit(jax.vmap(env.init))(keys)
jax.block_until_ready(jax.jit(jax.vmap(env.step))(state, state.legal_action_mask.argmax(1), keys))
"""


def _time(program: str, argument: str, is_cold: bool) -> tuple[int, float]:
    with tempfile.TemporaryDirectory(prefix="freaks-") as empty:
        settings = {"NUMBA_CACHE_DIR": empty, "NUMBA_CACHE_LOCATOR_CLASSES": ""} if is_cold else {}
        began = perf_counter()
        subprocess.run([sys.executable, "-c", program, argument], env=os.environ | settings, check=True)
        return 1, perf_counter() - began


def our_starts(game: AnyGame) -> Iterator[Contender]:
    """With an empty compile cache, and with a warm one."""
    for interface in (COLD, WARM):
        advance = partial(_time, _OURS, json.dumps(game.spec()), interface == COLD)
        yield Contender(OURS, game.name, interface, game.layout.size, game.num_actions, advance)


def peer_starts() -> Iterator[Contender]:
    """pgx compiles at every start. Backgammon is its nearest game to ours in size."""
    if find_spec("pgx"):
        yield Contender("pgx", "backgammon", COLD, 34, 156, partial(_time, _PGX, "backgammon", False))
