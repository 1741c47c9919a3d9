"""No command deletes anything before it is safe to, nor what it was told to read, nor what is not its own."""

import inspect
import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

from freaks_experiments.cli import _COMMANDS, main
from tests import toy
from tests.experiments.measuring import TINY_TRAINING

TINY = " ".join(f"--set={key}={value}" for key, value in (TINY_TRAINING | {"checkpoints": 1, "steps": 256}).items())
BROKEN = "tests.experiments.measuring:broken"
PLAYER = """
import freaks_agents
def act(observations, masks):
    return freaks_agents.make("./exploit/runs/1-boast-v0", "boast") and masks.argmax(axis=1)
"""
# How each command fills a folder of its own name.
MAKES = {
    "train": f"train boast {TINY} --out train",
    "sweep": f"sweep boast --seeds 2 --games 2 {TINY} --out sweep",
    "exploit": f"exploit boast random --games 2 {TINY} --out exploit",
    "tournament": "tournament boast random heuristic --games 2 --out tournament",
    "exam": "exam diaper_bird random --puzzles 2 --games 2 --out exam",
}
IN_SWEEP, IN_EXPLOIT = "sweep/runs/setting-1/seed-0", "exploit/runs/1-boast-v0"
RUN_SPELLINGS = ["./train", "train/last", "train/best/agent.json", "~/train", "./link", "sweep/../train"]
# Each of these must fail with --overwrite, and change nothing.
REFUSED = {
    "train": [
        *(f"{MAKES['train']} --opponent {path}" for path in [*RUN_SPELLINGS, "expert:2@./train", BROKEN]),
        f"{MAKES['train']} --init ./link",
        f"{MAKES['train']} --set teacher=./train --set imitation_steps=9",
        f"{MAKES['train']} --set teacher={BROKEN} --set imitation_steps=9",
        f"{MAKES['train']} --set eval_opponents=./train",
        f"{MAKES['train']} --set eval_opponents={BROKEN}",
        f"{MAKES['train']} --set learning_rate=1e30".replace("float32", "bfloat16"),
        f"train boast {TINY} --opponent ./train --out link",
        "train --config train/config.toml --out train",
    ],
    "sweep": [
        *(f"{MAKES['sweep']} --set {key}={IN_SWEEP}" for key in ("opponents", "eval_opponents", "init")),
        f"{MAKES['sweep']} --vary opponents=random,{IN_SWEEP}",
        f"{MAKES['sweep']} --set device=abacus",
        f"sweep --config {IN_SWEEP}/config.toml --out sweep",
    ],
    "exploit": [
        *(MAKES["exploit"].replace("random", each) for each in (IN_EXPLOIT, f"expert:2@{IN_EXPLOIT}", BROKEN)),
        MAKES["exploit"].replace("random", "borrower:act"),
        f"{MAKES['exploit']} --set init=~/{IN_EXPLOIT}",
        f"{MAKES['exploit']} --set device=abacus",
    ],
    "tournament": [
        f"{MAKES['tournament']} nobody",
        *(f"{MAKES['tournament']} --save-baselines {path}" for path in ("tournament/games.sqlite", "pack.toml/x")),
        f"{MAKES['tournament']} ./train --save-baselines link/best/agent.json",
        f"{MAKES['tournament']} borrower:act --save-baselines borrower.py",
        f"{MAKES['tournament']} --option content=pack.toml --save-baselines ~/pack.toml",
        "tournament --config cup.toml --out tournament --save-baselines cup.toml",
        "tournament boast random heuristic --out new --save-baselines new/tournament.json",
    ],
    "exam": [MAKES["exam"].replace("random", each) for each in ("nobody", BROKEN)],
    "replay": [
        "replay tournament 0 --save tournament/games.sqlite",
        "replay tournament 0 --gif ~/tournament/tournament.json",
        "replay tournament 99 --save pack.toml",
    ],
    "play": [
        "play boast --opponent ./train --save link/best/weights.safetensors",
        "play boast --opponent borrower:act --save borrower.py",
        "play boast --option content=pack.toml --save pack.toml",
        "play boast --opponent nobody --save pack.toml",
    ],
    "content": ["content nothing --out pack.toml", "content boast --check pack.toml --out pack.toml"],
}


def everything():
    files = (path for path in Path().rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path: path.read_bytes() for path in files if path.name != ".lock"}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, toy.registered():
        patch.chdir(folder := tmp_path_factory.mktemp("done"))
        for line in (*MAKES.values(), "content boast --out pack.toml"):
            with pytest.raises(SystemExit, match="0"):
                main(line.split())
    (folder / "cup.toml").write_text('agents = ["random", "heuristic"]\n[[contests]]\ngame = "boast"')
    (folder / "borrower.py").write_text(PLAYER)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(done, freaks, tmp_path, monkeypatch):
    shutil.copytree(done, tmp_path, dirs_exist_ok=True)
    Path("link").symlink_to("train")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "borrower", None)
    del sys.modules["borrower"]


def test_every_command_that_overwrites_is_tried():
    commands = {name: import_module(f"freaks_experiments.cli.{name}").command for name in sum(_COMMANDS.values(), ())}
    assert {name for name, each in commands.items() if "overwrite" in inspect.signature(each).parameters} == {*REFUSED}


@pytest.mark.parametrize(
    "line", [line for lines in REFUSED.values() for line in lines], ids=lambda line: line.replace(TINY, "")
)
def test_a_command_that_must_fail_says_why_in_one_line_and_changes_nothing(freaks, line):
    before = everything()
    status, _, error = freaks(f"{line} --overwrite")
    assert (status, error.count("freaks: error:"), "Traceback" in error) == (1, 1, False)
    causes = (
        "would replace",
        "broken",
        "diverged",
        "abacus",
        "nobody",
        "needs that name",
        "is a file",
        "from 0 to",
        "nothing",
    )
    assert any(cause in error for cause in causes)
    assert everything() == before


@pytest.mark.parametrize("kind", MAKES)
def test_only_its_own_files_are_replaced_and_those_of_a_killed_writer_cleared(freaks, kind):
    deepest = max((path for path in Path(kind).rglob("*") if path.is_file()), key=lambda path: len(path.parts))
    (notes := deepest.with_name("notes.txt")).write_text("precious")
    assert freaks(f"{MAKES[kind]} --overwrite").status == (notes.parent != Path(kind))
    assert notes.read_text() == "precious"
    notes.rename(notes.with_name(".report.md.0123abcd.partial"))
    assert (
        freaks(f"{MAKES[kind]} --overwrite --seed 1" if kind != "sweep" else f"{MAKES[kind]} --overwrite").status == 0
    )
    assert [path for path in Path(kind).rglob(".*") if path.name != ".lock"] == []


@pytest.mark.parametrize("damage", [3, [3]])
@pytest.mark.parametrize(
    ("kind", "file", "key"),
    [
        ("exam", "exam.json", "sections"),
        ("exam", "parts.json", "sections"),
        ("sweep", "sweep.json", "settings"),
        ("sweep", "sweep.json", "digests"),
        ("exploit", "exploit.json", "runs"),
        ("exploit", "exploit.json", "digests"),
        ("exploit", "exploit.json", "exploiters"),
        ("tournament", "tournament.json", "contests"),
    ],
)
def test_a_damaged_plan_is_refused_in_one_line(freaks, kind, file, key, damage):
    (path := Path(kind, file)).write_text(json.dumps(json.loads(Path(kind, file).read_text()) | {key: damage}))
    status, _, error = freaks(MAKES[kind])
    assert (status, error.count("\n"), path.exists()) == (1, 1, True)


@pytest.mark.parametrize("text", ["", "{", "{}"])
@pytest.mark.parametrize("kind", MAKES)
def test_another_tools_folder_is_never_taken_for_ours(freaks, kind, text):
    Path(kind, f"{kind.replace('train', 'run')}.json").write_text(text)
    before = everything()
    assert freaks(f"{MAKES[kind]} --overwrite").status == 1
    assert everything() == before
