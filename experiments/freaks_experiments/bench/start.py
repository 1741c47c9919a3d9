"""The wait from starting Python to the end of a first step, each time in a new process."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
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


def _time(program: str, argument: str, settings: dict[str, str]) -> tuple[int, float]:
    began = perf_counter()
    subprocess.run([sys.executable, "-c", program, argument], env=os.environ | settings, check=True)
    return 1, perf_counter() - began


def our_starts(game: AnyGame, cache: Path) -> Iterator[Contender]:
    """A start that empties the compile cache in this scratch folder first, and a start that finds it filled."""
    settings = {"NUMBA_CACHE_DIR": str(cache), "NUMBA_CACHE_LOCATOR_CLASSES": ""}
    later = partial(_time, _OURS, json.dumps(game.spec()), settings)

    def first() -> tuple[int, float]:
        shutil.rmtree(cache, ignore_errors=True)
        return later()

    for interface, advance in ((COLD, first), (WARM, later)):
        yield Contender(OURS, game.name, interface, game.layout.size, game.num_actions, advance)


def peer_starts() -> Iterator[Contender]:
    """pgx compiles at every start. Backgammon is its nearest game to ours in size."""
    if find_spec("pgx"):
        yield Contender("pgx", "backgammon", COLD, 34, 156, partial(_time, _PGX, "backgammon", {}))
