"""Stored games are reused only for an agent that is known to be the same."""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from freaks_agents import Bot
from freaks_env import FreaksError, load_game
from freaks_experiments.identity import agent_digest
from freaks_experiments.tournament import run_tournament
from freaks_experiments.training import load_config, train
from tests.experiments.measuring import TINY_TRAINING, tournament
from tests.experiments.test_overwriting import MAKES

FILES = {
    "mybot/__init__.py": "from mybot.policy import act",
    "mybot/policy.py": """
import os
import numpy as np
def act(observations, masks):
    from . import late
    with open("calls.txt", "a") as log:
        log.write(os.environ.get("MOOD", ""))
    for name in os.listdir("prompts"):
        open(os.path.join("prompts", name)).close()
    return (masks * np.load("weights.npy")).argmax(axis=1)
""",
    "mybot/late.py": "",
    "prompts/first.txt": "",
}
CHANGES = {
    "a helper": lambda patch: Path("mybot/policy.py").write_text(FILES["mybot/policy.py"] + "# changed"),
    "a late import": lambda patch: Path("mybot/late.py").write_text("x = 1"),
    "weights": lambda patch: np.save("weights.npy", 2),
    "a file that it finds": lambda patch: Path("prompts/first.txt").write_text("be bold"),
    "a variable": lambda patch: patch.setenv("MOOD", "grim"),
}
USES = {
    "train": [
        f"{MAKES['train']} --resume {role}"
        for role in ("--opponent mybot:act", "--set teacher=mybot:act --set teacher_weight=1")
    ],
    "sweep": [f"{MAKES['sweep']} --set eval_opponents=mybot:act"],
    "exploit": [MAKES["exploit"].replace("random", "mybot:act")],
    "exam": [MAKES["exam"].replace("random", "mybot:act")],
    "tournament": [f"{MAKES['tournament']} mybot:act"],
}
# A script, and a file that it may use. Each holds a 0 in place of the % at first, and then a 1.
SCRIPTS = {
    "a name in parts": ('D = Path("data")\ndef value(): return (D / "w.txt").read_text()', "data/w.txt"),
    "a computed name": ('def value(): return Path(f"w{1 + 1}.txt").read_text()', "w2.txt"),
    "a log": ('def value():\n with open("log", "a") as log: log.write("x")\n return Path("w").read_text()', "w"),
    "a warm cache": ('@functools.cache\ndef value(): return Path("w" + str(1)).read_text()\nvalue()', "w1"),
    "a thread": ("def value(): return ThreadPoolExecutor().submit(lambda: Path(str(1)).read_text()).result()", "1"),
    "an open file": ('FILE = Path("w" + str(1)).open()\ndef value(): return FILE.read()', "w1"),
    "a late import": ("def value(): from helper.inner import late", "helper/inner/late.py"),
    "a loaded module": ('import helper\ndef value(): importlib.import_module("helper")', "helper.py"),
    "a new path": ('def value():\n sys.path.append(os.path.abspath("lib"))\n import helper', "lib/helper.py"),
    "an argument": ('sys.argv[1:] = ["%"]\ndef value(): return sys.argv[1]', None),
    "a thread's value": ("OWN = threading.local()\nOWN.value = %\ndef value(): return OWN.value", None),
    "a library's value": ("functools.MINE = %\ndef value(): return functools.MINE", None),
    "a NumPy generator": ("RNG = np.random.default_rng(%)\ndef value(): return RNG.random()", None),
    "a Python generator": ("RNG = random.Random(%)\ndef value(): return RNG.random()", None),
}
AROUND_A_SCRIPT = """
import functools, importlib, os, random, sys, threading, numpy as np
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
{}
def act(observations, masks):
    value()
    return masks.argmax(axis=1)
"""
CELL = """
import dataclasses, functools, re, torch
from freaks_agents import Bot
from freaks_experiments.identity import agent_digest

torch.manual_seed(0)
NET, WORDS = torch.nn.Linear(2, 2), {"roll", "boast", "doubt", "believe"}

@dataclasses.dataclass
class Mood:
    level: int = 1

@functools.cache
def score(text):
    return text in WORDS or re.compile("a").match(text)

class Mine(Bot):
    mood = Mood()

    def choose(self, decision):
        return max(decision.choices, key=lambda each: score(decision.choices[each]) and NET is not None)

print(agent_digest(Mine, None), agent_digest(Mine(), None))
"""


class Client:
    def __init__(self, model, holds):
        self.model, self.holds = model, holds


class Talker(Bot):
    def __init__(self, client):
        self.client = client

    def choose(self, decision):
        return next(iter(decision.choices))


@pytest.fixture
def mybot(freaks, monkeypatch, tmp_path):
    Path("mybot").mkdir()
    Path("prompts").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    np.save("weights.npy", 1)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in [name for name in sys.modules if name.startswith("mybot")]:
        del sys.modules[name]


def require_changes_are_refused(freaks, line, message):
    for change in CHANGES.values():
        with pytest.MonkeyPatch.context() as patch:
            change(patch)
            status, _, error = freaks(line)
        assert (status, message in error) == (1, True)
        for name, text in FILES.items():
            Path(name).write_text(text)
        np.save("weights.npy", 1)


@pytest.mark.parametrize(
    "line", [line for kind in MAKES for line in USES[kind]], ids=lambda line: line[:9] + line[-20:]
)
def test_a_rerun_refuses_a_changed_agent_and_says_when_it_plays_nothing(freaks, mybot, line):
    first, again = freaks(line.replace("--resume", "")), freaks(line)
    assert (first.status, "no new game" in first.err) == (0, False)
    assert (again.status, "no new game" in again.err) == (0, True)
    require_changes_are_refused(freaks, line, "has changed" if line.startswith("train") else "digest")


@pytest.mark.parametrize("case", SCRIPTS)
def test_a_script_resumes_until_anything_that_its_agent_uses_changes(freaks, monkeypatch, tmp_path, case):
    def run(number):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(str(number))
        if "FILE" in script:
            script["FILE"].close()
        exec(compile(AROUND_A_SCRIPT.format(code.replace("%", str(number))), case, "exec"), script)
        run_tournament(tournament("random", script["act"], games=2), "cup")

    (code, file), script = SCRIPTS[case], {"__name__": "__main__"}
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "argv", ["script"])
    monkeypatch.setattr("functools.MINE", None, raising=False)
    try:
        run(0)
        run(0)
        with pytest.raises(FreaksError, match="digest"):
            run(1)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "helper"]:
            del sys.modules[name]
        if "FILE" in script:
            script["FILE"].close()


def test_code_that_looks_names_up_by_text_cannot_be_identified(caplog):
    assert agent_digest(lambda *seen: globals()["act"](*seen), None).startswith("unknown")
    assert "a call of globals()" in caplog.text


def test_a_fixed_rating_belongs_to_the_agent_that_earned_it(freaks, mybot):
    assert freaks(f"{USES['tournament'][0]} --jobs 0 --save-baselines ladder.toml").status == 0
    line = "tournament --config ladder.toml new=random --out rated --overwrite --jobs 0"
    assert freaks(line).status == 0
    require_changes_are_refused(freaks, line, "may have changed since it earned its rating")


@pytest.mark.parametrize("kind", ["tournament", "train"])
def test_an_object_is_told_by_what_it_holds_or_else_by_its_resume_key(freaks, kind, caplog):
    def run(folder, model, holds, key=None):
        agent = Talker(Client(model, holds))
        agent.client.resume_key = key
        if kind == "tournament":
            return run_tournament(tournament("random", agent, games=2), folder)
        return train(load_config(game="boast", opponents={agent: 1}, **TINY_TRAINING), folder, resume=True)

    for _ in range(2):
        run("lock", "small", threading.Lock())
    with pytest.raises(FreaksError, match=r"digest|has changed"):
        run("lock", "large", threading.Lock())
    with socket.socket() as closed_book:
        run("socket", "small", closed_book)
        assert "cannot be identified, as it holds a socket" in caplog.text
        for _ in range(2):
            run("key", "small", closed_book, "small")
        for folder, key in (("socket", None), ("key", "large")):
            with pytest.raises(FreaksError, match=r"digest|has changed"):
                run(folder, "small", closed_book, key)


def test_a_cells_class_is_the_same_after_a_restart_until_anything_that_it_uses_changes(capsys):
    def digests(cell):
        exec(cell, {"__name__": "__main__"})
        return capsys.readouterr().out.split()

    restarted = subprocess.run(
        [sys.executable, "-c", "\n\n" + CELL], env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True, text=True
    )
    assert restarted.stdout.split() == (first := digests(CELL))
    for old, new in (
        ("seed(0)", "seed(1)"),
        ('"roll"', '"pass"'),
        ("= 1", "= 2"),
        ('("a")', '("b")'),
        ("max(", "min("),
    ):
        assert not set(digests(CELL.replace(old, new))) & set(first)


def test_the_digest_of_an_earlier_release_stands_while_its_file_does(mybot):
    game, earlier = load_game("boast"), "c4cda779a6a2f5be"
    assert agent_digest("mybot:act", game, earlier) == earlier
    Path("mybot/__init__.py").write_text("from mybot.policy import act  # changed")
    assert agent_digest("mybot:act", game, earlier) != earlier
