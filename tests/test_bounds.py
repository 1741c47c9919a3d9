"""Compiled code tests no bounds, so each game is compiled once with the tests in, and soaked."""

import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.checker import SharedChecks

ROOT = Path(__file__).parents[1]
GAMES = sorted(path.parent.name for path in ROOT.glob("tests/games/*/test_shared.py"))
GAMES_PER_VARIANT = 100


def variants_of(game):
    found = vars(import_module(f"tests.games.{game}.test_shared")).values()
    classes = [each for each in found if isinstance(each, type) and SharedChecks in each.__mro__[1:]]
    return [variant for each in classes for variant in each.variants]


@pytest.mark.parametrize("game", GAMES)
def test_no_rule_reads_or_writes_out_of_bounds(game):
    variants = [json.dumps({"reward_mode": "shaped", **each}, default=os.fspath) for each in variants_of(game)]
    assert variants
    soak = subprocess.run(
        [sys.executable, "-m", "tools.soak", game, str(GAMES_PER_VARIANT * len(variants)), "0.3", *variants],
        cwd=ROOT,
        env={**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_DISABLE_JIT": "0"},
        capture_output=True,
        text=True,
    )
    assert soak.returncode == 0, soak.stderr
    assert soak.stdout.count(f": {GAMES_PER_VARIANT} games") == len(variants)
