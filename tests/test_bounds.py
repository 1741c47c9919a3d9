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
    fullest = max(variants_of(game), key=lambda each: each.get("num_players", 2))
    variants = [*variants_of(game), {**fullest, "chance": "explicit", "max_turns": 80}]
    options = [json.dumps({"reward_mode": "shaped", **each}, default=os.fspath) for each in variants]
    soaked = with_bounds_checked("tools.soak", game, GAMES_PER_VARIANT * len(variants), 0.3, *options)
    assert soaked.count(f": {GAMES_PER_VARIANT} games") == len(variants)
    assert "were played" in with_bounds_checked("tests.position_checks", game, 500, '{"num_players": 4}')


def with_bounds_checked(module, *arguments):
    settings = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_DISABLE_JIT": "0"}
    command = [sys.executable, "-m", module, *map(str, arguments)]
    ran = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout
