"""What `make` does before it runs anything, with stand-in interpreters that log their calls and install nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PINNED = "-m pip install --constraint constraints.txt --editable .[train]"

FAKE_PYTHON = """#!/bin/sh
if [ "$1" = -c ]; then echo {version}; exit; fi
echo "$*" >> calls
if [ "$2" = venv ]; then mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && touch "$3/bin/pip"; fi
[ ! -e offline ]
"""

pytestmark = pytest.mark.skipif(shutil.which("make") is None, reason="needs make")


@pytest.fixture
def make(tmp_path):
    """Runs make in a copy of the set-up files, and returns its error output and the interpreters' calls."""
    for name in ["Makefile", "examples/Makefile", "scripts/make-venv", "pyproject.toml", "constraints.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)

    def run(*arguments, version="3.11", target="install-train"):
        python, calls = tmp_path / f"python{version}", tmp_path / "calls"
        python.write_text(FAKE_PYTHON.format(version=version))
        python.chmod(0o755)
        calls.write_text("")
        command = ["make", target, f"PYTHON=./{python.name}", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env={"PATH": os.defpath}, capture_output=True, text=True)
        assert bool(done.returncode) == bool(done.stderr)
        return done.stderr, calls.read_text().splitlines()

    return run


@pytest.mark.parametrize("target", ["demo", "play", "test", "lint", "example-rllib"])
@pytest.mark.parametrize("version", ["2.7", "3.9", "3.10"])
def test_an_old_python_is_refused_before_anything_is_made(make, target, version):
    error, calls = make(version=version, target=target)
    assert f"is Python {version}, and freaks-env needs 3.11 or newer" in error
    assert calls == []


def test_a_missing_python_is_named(make):
    assert "Cannot run 'python-9'" in make("PYTHON=python-9")[0]


def test_installs_once_with_progress_and_again_when_the_requirements_change(make, tmp_path):
    assert make() == ("", ["-m venv .venv", PINNED])
    assert make() == ("", [])
    (tmp_path / "constraints.txt").write_text("torch==3\n")
    assert make() == ("", [PINNED])


def test_play_installs_the_web_extra_alone_and_serves(make, tmp_path):
    assert make(target="install-web")[1][-1].endswith("--editable .[web]")
    shutil.copy(tmp_path / ".venv/bin/python", tmp_path / ".venv/bin/freaks")
    assert make(target="play") == ("", ["serve"])


def test_a_failed_install_is_tried_again(make, tmp_path):
    make(target="install-dev")
    (tmp_path / "offline").touch()
    assert make()[0]
    (tmp_path / "offline").unlink()
    assert make() == ("", [PINNED])


def test_the_venv_of_another_python_is_neither_used_nor_removed(make, tmp_path):
    make(version="3.12")
    error, calls = make(version="3.13")
    assert ".venv holds Python 3.12, but './python3.13' is 3.13" in error
    assert calls == []
    assert make(version="3.12") == ("", [])
    (tmp_path / ".venv/bin/python").unlink()
    assert "holds no Python that runs" in make(version="3.12")[0]


def test_a_chosen_torch_replaces_the_pinned_one_and_is_kept(make):
    make()
    choice = "TORCH=torch>=2.9 --find-links wheels"
    removal, *installs = make(choice)[1]
    assert removal.startswith("-m pip uninstall")
    assert installs == ["-m pip install torch>=2.9 --find-links wheels", "-m pip install --editable .[train]"]
    assert make(choice)[1] == []
    assert make(target="install-dev")[1] == ["-m pip install --editable .[dev]"]


@pytest.mark.parametrize("name", ["rllib", "torchrl", "tianshou", "minari"])
def test_a_heavy_example_runs_its_script_in_its_own_venv(make, name):
    made, _, ran = make("ARGS=diaper_bird", target=f"example-{name}")[1]
    script, argument = ran.split()
    assert (made, argument) == (f"-m venv .venv-{name}", "diaper_bird")
    assert (ROOT / script).is_file()
