"""Compiled code tests no bounds, so the games are compiled with the tests in, soaked and fuzzed."""

import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from tests.checker import SharedChecks
from tests.conftest import GAMES

# One process does all the games, since each would spend seconds on loading the compiler.
SCRIPT = """
import json, sys
from tests.position_checks import fuzz
from tools.soak import soak

for game, variants in json.load(sys.stdin).items():
    print(game, flush=True)
    for options in variants:
        assert soak(game, 100, 0.3, {"reward_mode": "shaped", **options})[0] == 100, options
    assert fuzz(game, 500, num_players=4)
"""


def variants_of(game):
    found = vars(import_module(f"tests.games.{game}.test_shared")).values()
    classes = [each for each in found if isinstance(each, type) and SharedChecks in each.__mro__[1:]]
    variants = [variant for each in classes for variant in each.variants]
    fullest = max(variants, key=lambda each: each.get("num_players", 2))
    return [*variants, {**fullest, "chance": "explicit", "max_turns": 80}]


def test_no_rule_reads_or_writes_out_of_bounds():
    ran = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        input=json.dumps({game: variants_of(game) for game in GAMES}, default=os.fspath),
        cwd=Path(__file__).parents[1],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_DISABLE_JIT": "0"},
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, ran.stdout.split()) == (0, GAMES), ran.stderr
