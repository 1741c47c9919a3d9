"""What holds for the command as a whole."""

import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import get_type_hints

import pytest
import typer

import freaks_env
from freaks_env.printing import STAND_INS
from freaks_experiments import cli
from freaks_experiments.cli.common import settings_asked, user_path
from freaks_experiments.cli.guards import guarded
from freaks_experiments.cli.interrupts import reliable_ctrl_c
from tests.experiments.measuring import TINY_TRAINING

NOISY = """
import os, sys
print("importing")
def act(observations, masks):
    print("thinking"), print("hard", file=sys.__stdout__), os.write(1, b"in C")
    return masks.argmax(axis=1)
"""


def write_module(name, source, monkeypatch):
    Path(f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(sys.modules, name, None)  # so that the test's import is undone too
    del sys.modules[name]


@pytest.mark.parametrize(
    "line", ["evaluate boast quitter:act random", "tournament boast quitter:act random --out t", "play boast"]
)
def test_an_agent_that_exits_on_import_is_an_error(freaks, monkeypatch, line):
    write_module("quitter", "import sys\nsys.exit()", monkeypatch)
    ran = freaks(line + " --opponent quitter:act" * line.startswith("play"))
    assert (ran.status, "exit" in ran.err.lower()) == (1, True)


def test_no_command_ends_in_silence_whoever_calls_exit():
    with pytest.raises(freaks_env.FreaksError, match=r"test_command.py, line \d+, called sys.exit\(0\)"):
        guarded(lambda: sys.exit(0))()


@pytest.mark.parametrize("line", ["evaluate boast noisy:act random", "tournament boast noisy:act random --out t"])
def test_with_json_all_that_an_agent_prints_goes_to_standard_error(line, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_module("noisy", NOISY, monkeypatch)
    with pytest.raises(SystemExit, match="0"):
        cli.main([*line.replace("boast", "diaper_bird").split(), "--games", "2", "--option", "max_turns=2", "--json"])
    out, err = capfd.readouterr()
    assert json.loads(out)["format"].startswith("freaks-")
    assert all(word in err for word in ("importing", "thinking", "in C"))


def test_every_path_argument_may_start_at_home(tmp_path, monkeypatch):
    for command in cli.build_app().registered_commands:
        for name, hint in get_type_hints(command.callback, include_extras=True).items():
            if "pathlib.Path" in repr(getattr(hint, "__origin__", hint)):
                assert hint.__metadata__[0].parser is user_path, f"{name} of {command.name}"
    monkeypatch.setenv("HOME", str(tmp_path))
    assert user_path("~/cup") == tmp_path / "cup"
    assert user_path("./~/cup") == Path.cwd() / "~" / "cup"
    with pytest.raises(typer.BadParameter, match="no user or folder ~nobody9"):
        user_path("~nobody9/run")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"train boast --steps {'9' * 400}", "steps is out of range: it has 400 digits"),
        (f"evaluate boast random random --seed=-{'9' * 400}", "seed is out of range"),
        (f"evaluate boast random random --games {'9' * 5000}", "--games"),
        ("bench boast --seconds nan", "--seconds"),
        (f"describe boast --option max_turns={'9' * 400}", "max_turns"),
        (f"describe boast --option max_turns={'9' * 5000}", "max_turns"),
        ("describe boast --option max_turns=1e999", "max_turns"),
        (f"describe boast --option max_turns={'[' * 100_000}", "nested"),
        (f'describe boast --option content={{"game":{"[" * 900}{"]" * 900}}}', "nested"),
        ("describe boast --option content=[1]", "path of a pack"),
        ("describe boast --option content=~nobody9/pack", "cannot be read"),
        ("describe boast --option self=1", "unknown name 'self'"),
        ("content boast --check pack --option self=1", "pack"),
        ("describe boast --option \x1b[2J\udc80=1", r"\x1b[2J\udc80"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_an_odd_argument_gets_one_short_line(freaks, line, cause):
    ran = freaks(line)
    assert ran.status in (1, 2)
    assert (cause in ran.err, ran.err.count("\n"), len(ran.err) < 1000) == (True, 1, True)


def test_a_flag_adds_to_the_options_that_were_set_and_replaces_any_other_setting():
    asked = settings_asked(['options={"a": 1, "b": 1}', "seed=1", "steps=1"], options={"b": 2}, seed=0, steps=None)
    assert asked == {"options": {"a": 1, "b": 2}, "seed": 0, "steps": 1}


def test_the_command_that_a_training_suggests_scores_the_game_that_it_learnt(freaks):
    tiny = " ".join(f"--set={key}={value}" for key, value in TINY_TRAINING.items())
    suggested = freaks(f"train boast {tiny} --option num_players=3 --option coins=2").out.rpartition("freaks ")[2]
    options = json.loads(freaks(f"{suggested} --games 3 --json").out)["options"]
    assert (options["num_players"], options["coins"]) == (3, 2)


def test_output_is_readable_in_a_windows_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    env = freaks_env.make("creepy_freaks", render_mode="ansi")
    env.reset(seed=0)
    print(env.render())
    assert ("NE " in env.render(), "↗" in env.view()) == (True, True)
    with pytest.raises(SystemExit, match="0"):
        cli.main(["list"])
    print("↑↙ Ōni é 鬼 \udc80", flush=True)
    assert sys.stdout.buffer.getvalue().decode("cp1252").splitlines()[-1] == r"N SW  Oni é \u9b3c \udc80"
    assert "0.4–0.6 …".encode("ascii", STAND_INS) == b"0.4-0.6 ..."


def test_the_command_takes_care_of_ctrl_c_before_it_imports_anything_heavy():
    program = "import sys, freaks_experiments.cli.interrupts; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "typer", "freaks_env"} & set(loaded)


class Finalized:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)


def dropped_by_python():
    Finalized()
    time.sleep(0.5)


def disguised_by_an_import():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None


@pytest.mark.parametrize("press", [dropped_by_python, disguised_by_an_import])
def test_ctrl_c_is_never_lost_or_disguised(press, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), reliable_ctrl_c():
            press()
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    "line",
    [
        "train boast --opponent random=1 --opponent heuristic --opponent random=5",
        "train boast --set seed=1 --set seed=2",
        "sweep boast --vary entropy=0,1 --vary entropy=2,3 --out twice",
        "describe boast --option max_turns=5 --option max_turns=6",
    ],
)
def test_a_key_that_is_given_twice_is_refused(freaks, line):
    status, _, error = freaks(line)
    assert (status, "is given twice" in error) == (1, True)
