"""Numba's disk cache, tried in new processes on a copy of the toy game."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import requires

import numba
import numpy as np
import pytest
from llvmlite import binding as llvm
from packaging.requirements import Requirement

import freaks_env
from freaks_env._engine import compile_cache
from freaks_env._engine.code_digest import code_digest
from freaks_env._engine.compile_cache import cache_for
from freaks_env.core import Kernel, rule
from freaks_experiments import cli
from tests import toy

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

# Prints the first game's coins as `observe` sees them, which compiles in a moment.
OBSERVE = """
import json, numpy
from freaks_env._engine.runner import observe
from freaks_env.core import new_records
from numba.core import event
from boast.game import Boast
game = Boast()
{meanwhile}
states, first = new_records(game.state_type, 1), numpy.zeros(1, "i8")
states["coins"] = 6
with event.install_recorder("numba:compile") as compilations:
    out = observe(game, "features", states, first, first)
print(json.dumps([float(out[0, 0]), "compiled" if compilations.buffer else "cached"]))
"""
EDIT = """
import pathlib
path = pathlib.Path("boast/game.py")
path.write_text(path.read_text().replace("] / setup.coins)", "] / setup.coins / 2)"))
"""


def launch(folder, meanwhile="", **settings):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache"), "NUMBA_BOUNDSCHECK": "0", **settings}
    environment["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator"
    command = [sys.executable, "-c", OBSERVE.format(meanwhile=meanwhile)]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)


def outcome(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return json.loads(output)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(toy.FOLDER, tmp_path / "boast", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def test_processes_that_compile_at_once_from_source_leave_a_cache_that_serves_the_pyc_too(folder):
    assert [outcome(each)[0] for each in [launch(folder), launch(folder)]] == [0.5, 0.5]
    assert outcome(launch(folder)) == [0.5, "cached"]


def test_edited_rules_never_run_stale_even_if_the_edit_came_while_they_were_loaded(folder):
    assert outcome(launch(folder, meanwhile=EDIT)) == [0.5, "compiled"]
    assert outcome(launch(folder)) == [0.25, "compiled"]


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda code: code[:4096] + bytes(512) + code[4608:]], ids=["cut", "sector"]
)
def test_a_damaged_cache_is_compiled_again_and_mended(folder, damage):
    outcome(launch(folder))
    for path in folder.glob("cache/**/*.nbc"):
        path.write_bytes(damage(path.read_bytes()))
    assert [outcome(launch(folder)) for _ in range(2)] == [[0.5, "compiled"], [0.5, "cached"]]


def test_another_processor_or_compiler_gets_files_of_its_own(folder):
    outcome(launch(folder))
    first = {path: path.read_bytes() for path in folder.glob("cache/**/*.nbc")}
    assert outcome(launch(folder, NUMBA_CPU_NAME="generic")) == [0.5, "compiled"]
    newer = "from freaks_env._engine import compile_cache; compile_cache._COMPILERS += ('newer',)"
    assert outcome(launch(folder, meanwhile=newer)) == [0.5, "compiled"]
    assert {path: path.read_bytes() for path in first} == first
    assert len(list(folder.glob("cache/**/*.nbc"))) == 3 * len(first)


def test_no_numba_after_the_one_that_is_tested_is_allowed():
    (needed,) = [each for each in map(Requirement, requires("freaks-env")) if each.name == "numba"]
    major, minor = numba.version_info[:2]
    assert f"{major}.{minor + 1}" not in needed.specifier


def test_with_no_writable_folder_a_game_still_compiles(folder):
    (folder / "cache").write_text("a file, so that not even root can make a folder of this name")
    assert outcome(launch(folder)) == [0.5, "compiled"]
    assert not list(folder.glob("**/*.nbc"))


def test_bounds_checking_is_not_served_from_an_unchecked_cache(folder):
    outcome(launch(folder))
    assert outcome(launch(folder, NUMBA_BOUNDSCHECK="1")) == [0.5, "compiled"]


RULES = """
import enum, numpy
from freaks_env.core import rule
elsewhere = __import__("types").ModuleType("elsewhere")
exec("from freaks_env.core import rule\\n@rule\\ndef far(x): return x + 1\\nLIMIT = 7", vars(elsewhere))
TABLE, UNUSED, Phase = numpy.array([1, 2]), 3, enum.IntEnum("Phase", {"BID": 4})
@rule
def near(x, scale=5): return x * scale + TABLE[0] + Phase.BID
def factory(bonus):
    @rule
    def top(x): return near(x) + elsewhere.far(x) + elsewhere.LIMIT + bonus
    return top
top = factory(6)
"""


def digest_of(source, file="rules.py"):
    names = {"__name__": "rules"}
    exec(compile(source, file, "exec"), names)
    return code_digest(names["top"])


@pytest.mark.parametrize("old", ["x + 1", "LIMIT = 7", "[1, 2]", "scale=5", ": 4", "factory(6", "x * scale"])
def test_the_digest_follows_every_rule_and_constant_in_use_wherever_it_lives(old):
    new = old[:-1] + "9]" if old.endswith("]") else old + ("0" if old[-1].isdigit() else " * x")
    assert digest_of(RULES.replace(old, new)) != digest_of(RULES)


def test_the_digest_ignores_where_the_code_lies_and_what_it_does_not_use():
    assert digest_of("# a comment\n" + RULES.replace("]), 3,", "]), 30,"), "/moved/rules.py") == digest_of(RULES)


def test_the_command_says_once_that_it_is_compiling(capsys, monkeypatch):
    def command(*_, **__):
        for _ in range(2):
            cache_for(outcome).load_overload((), numba.core.registry.cpu_target.target_context)

    monkeypatch.setattr(cli, "build_app", lambda loaded: command)
    with pytest.raises(SystemExit):
        cli.main(["list"])
    assert capsys.readouterr().err.count("happens once") == 1


@rule
def say(number):
    print("it is", number)


def test_a_rule_can_print_both_newly_compiled_and_cached(tmp_path, monkeypatch, capsys):
    def kernel(numbers):
        say(numbers[0])

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    for number in (1, 2):
        Kernel(kernel)(np.array([number]))
    assert capsys.readouterr().out == "it is 1\nit is 2\n"


def test_a_warm_start_loads_none_of_the_compiler_and_leaves_the_collector_as_it_was():
    program = """
import gc, sys
gc.set_threshold(900, 9, 9)
import freaks_env
env = freaks_env.make("diaper_bird")
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
assert (gc.isenabled(), gc.get_threshold()) == (True, (900, 9, 9))
print(*{"numba.np.arraymath", "scipy.linalg", "PIL", "psutil"} & set(sys.modules))
"""
    freaks_env.make("diaper_bird").reset()
    assert subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, check=True).stdout.strip() == b""


@pytest.mark.parametrize(("symbol", "is_lacking"), [("PyErr_Clear", False), ("only_the_whole_compiler_has", True)])
def test_cached_code_notes_the_symbols_that_it_needs(symbol, is_lacking):
    code = f"declare void @{symbol}()\ndefine void @entry() {{\n call void @{symbol}()\n ret void }}"
    assert numba.core.registry.cpu_target.target_context  # which gives LLVM this process's symbols
    assert compile_cache._lacks_symbols(compile_cache._outline(llvm.parse_assembly(code))) == is_lacking
