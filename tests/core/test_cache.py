"""Numba's disk cache, tried in new processes on a copy of the toy game."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from freaks_env.core.compiler import fingerprint
from tests import toy
from tests.toy.game import Boast

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

# Prints the first game's coins as `observe` sees them. That kernel compiles in a moment, and the stepping one does not.
OBSERVE = """
import json, numpy, freaks_env
from numba.core import event
from freaks_env._engine.kernels import observing_kernel
from freaks_env.core.records import new_records
from boast.game import Boast
game = Boast()
{meanwhile}
states, out, first = new_records(game.state_type, 1), numpy.zeros((1, game.layout.size), "f4"), numpy.zeros(1, "i8")
states["coins"] = 6
with event.install_recorder("numba:compile") as compilations:
    kernels_for(game.name, game.rules).observe(states, game.setups, first, first, out)
print(json.dumps([float(out[0, 0]), "compiled" if compilations.buffer else "cached"]))
"""
EDIT = """
import pathlib
path = pathlib.Path("boast/game.py")
path.write_text(path.read_text().replace("] / setup.coins)", "] / setup.coins / 2)"))
"""


def launch(folder, meanwhile="", **settings):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache"), "NUMBA_BOUNDSCHECK": "0", **settings}
    command = [sys.executable, "-B", "-c", OBSERVE.format(meanwhile=meanwhile)]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)


def outcome(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return json.loads(output)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(Path(toy.__file__).parent, tmp_path / "boast", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def test_processes_that_compile_at_once_leave_a_cache_that_works(folder):
    assert [outcome(each)[0] for each in [launch(folder), launch(folder)]] == [0.5, 0.5]
    assert outcome(launch(folder)) == [0.5, "cached"]


def test_edited_rules_never_run_stale_even_if_the_edit_came_while_they_were_loaded(folder):
    assert outcome(launch(folder, meanwhile=EDIT)) == [0.5, "compiled"]
    assert outcome(launch(folder)) == [0.25, "compiled"]


def test_a_damaged_cache_is_compiled_again(folder):
    outcome(launch(folder))
    for path in folder.glob("cache/**/*.nb?"):
        path.write_bytes(b"")
    assert outcome(launch(folder)) == [0.5, "compiled"]


def test_with_no_writable_folder_a_game_still_compiles(folder):
    (folder / "cache").write_text("a file, so that not even root can make a folder of this name")
    only_that_folder = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    assert outcome(launch(folder, **only_that_folder)) == [0.5, "compiled"]
    assert not list(folder.glob("**/*.nbi"))


def test_the_fingerprint_follows_the_rules_chosen_and_the_bounds_check(monkeypatch):
    prints = {fingerprint(Boast.rules), fingerprint(Boast.rules[1:])}
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert len({*prints, fingerprint(Boast.rules)}) == 3
