"""Whatever a script or a notebook defines works in workers as it does in its own process."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from freaks_experiments.files.scratch import scratch_folder
from tests import toy

EVERY_KIND = """
import functools, json, socket, threading, freaks_agents, freaks_env, mine, numpy
from freaks_agents.players.scripted import ScriptedAgent
from freaks_env.core import Kernel, nth_allowed, rule
from freaks_experiments.evaluation import evaluate
from freaks_experiments.sweep import load_sweep, run_sweep
from freaks_experiments.tournament import TournamentConfig, run_tournament
from freaks_experiments.workers.local import LocalWorkers

# Each worker would compile this game anew, since it has no file. One shows as much as two.
LocalWorkers.__init__ = lambda self, _, start=LocalWorkers.__init__: start(self, 1)

@rule
def first_of(legal):
    return nth_allowed(legal, 0)

@rule
def script(state, setup, table, legal):
    return first_of(legal)

@Kernel
def first_in_each(legal, rows, actions):
    for index in range(len(rows)):
        actions[index] = first_of(legal[rows[index]])

class WithKernel(freaks_agents.Agent):
    def choose(self, batch, rows):
        first_in_each(batch.legal, rows, actions := numpy.zeros(len(rows), numpy.int64))
        return actions

class Last(freaks_agents.Bot):
    def choose(self, decision):
        return max(decision.choices)

LOCK, OWN = threading.Lock(), threading.local()
OWN.depth = 2

@functools.lru_cache
def model(depth):
    return model(depth - 1) if depth else max

@functools.singledispatch
def listed(choices):
    raise TypeError

listed.register(dict, list)

class Everyday(freaks_agents.Bot):
    @functools.cached_property
    def pick(self):
        return model(OWN.depth)

    def choose(self, decision):
        with LOCK:
            return self.pick(listed(decision.choices))

def importing_late(observations, masks):
    import mine
    return mine.act(observations, masks)

mine.NUMBER = mine.Settings.number = mine.TABLE["number"] = mine.act.number = 1
mine.function = lambda: 1

import torch

class Net(torch.nn.Linear):
    def __init__(self, game):
        super().__init__(game.layout.size, game.num_actions + 2)

    def forward(self, observations):
        outputs = super().forward(observations)
        return outputs[:, 2:], outputs[:, :2]

freaks_env.register_game("boast-v0", "__main__:Boast")
game = freaks_env.load_game("boast")
agents = [WithKernel, "__main__:Last", {"name": "rule", "agent": ScriptedAgent(game, script)}]
agents.append({"name": "function", "agent": lambda observations, masks: masks.argmax(axis=1)})
agents += [Everyday, importing_late, "named=mine:act", "mine:reading", {"name": "object", "agent": mine.act}]
sweep = load_sweep(
    game="boast", steps=64, seeds=2, games=4, num_envs=8, rollout_steps=8, batch_size=64, network=Net, threads=1,
    checkpoints=1, eval_games=4, opponents={"mine:act": 1}, eval_opponents=["mine:act"],
)
found = []
for jobs in (2, 0):
    config = TournamentConfig(contests=[{"game": "boast"}], agents=agents, games=4)
    (contest,) = run_tournament(config, f"cup{jobs}", jobs=jobs).contests
    assert "prompt7.txt" in open(f"cup{jobs}/agent-files.json").read(), "what it opens in a worker is noted too"
    found.append({
        "forfeits": [str(each) for each in contest.forfeits],
        "games": open(f"cup{jobs}/games.csv").read(),
        "score": evaluate(game, Last, WithKernel, games=40, jobs=jobs).score,
        "sweep": [run.score for run in run_sweep(sweep, f"sweep{jobs}", jobs=jobs).scores[0].runs],
    })

# These cannot leave this process: one holds a socket, and the other's module would have none in a worker.
mine.LINE = line = socket.socket()
cached = {"game": "diaper_bird", "options": {"max_turns": 4}}
for number, agent in enumerate([lambda seen, masks: line and masks.argmax(axis=1), "mine:calling"]):
    config = TournamentConfig(contests=[cached], agents=["random", {"name": "me", "agent": agent}], games=4)
    for each, jobs in zip(found, ("auto", 0)):
        run_tournament(config, f"bound{number}{jobs}", jobs=jobs)
        each[f"bound{number}"] = open(f"bound{number}{jobs}/games.csv").read()
    try:
        evaluate(game, agent, "random", games=2, jobs=2)
    except freaks_agents.AgentError as error:
        assert "cannot be copied for workers" in str(error), error
    else:
        raise AssertionError("it was not refused")
print(json.dumps(found))
"""
MODULE = """
NUMBER, TABLE, LINE, NOTHING = 0, {"number": 0}, None, object()

class Settings:
    number = 0

def function():
    return 0

def act(observations, masks, extra=NOTHING):
    assert extra is NOTHING and NUMBER == TABLE["number"] == Settings.number == function() == act.number == 1
    return masks.argmax(axis=1)

def calling(observations, masks):
    return LINE and masks.argmax(axis=1)

def reading(observations, masks):
    open(f"prompt{3 + 4}.txt", "rb").close()
    return masks.argmax(axis=1)
"""


def test_games_rules_kernels_networks_and_agents_from_a_notebook_give_the_same_results_in_workers(tmp_path):
    """Code that is read from standard input has no file, as a notebook's has none."""
    shutil.copy((toy.FOLDER / "content.toml"), tmp_path)
    (tmp_path / "mine.py").write_text(MODULE)
    (tmp_path / "prompt7.txt").touch()
    code = (toy.FOLDER / "game.py").read_text(encoding="utf-8") + EVERY_KIND
    ran = subprocess.run([sys.executable, "-"], input=code, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    in_workers, here = json.loads(ran.stdout)
    assert (here["forfeits"], len(here["sweep"])) == ([], 2)
    assert in_workers == here


@pytest.mark.skipif(os.name != "posix", reason="needs kill -9")
def test_the_scratch_folder_of_a_killed_process_is_cleared_and_a_living_ones_is_not(tmp_path, monkeypatch):
    killed = "import os; from freaks_experiments.files.scratch import *\nwith scratch_folder(): os.kill(os.getpid(), 9)"
    ran = subprocess.run([sys.executable, "-c", killed], env=os.environ | {"TMPDIR": str(tmp_path)}, check=False)
    (left,) = tmp_path.iterdir()
    (tmp_path / "freaks-mine").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with scratch_folder() as living, scratch_folder():
        assert (ran.returncode, left.exists(), living.exists()) == (-signal.SIGKILL, False, True)
    assert [each.name for each in tmp_path.iterdir()] == ["freaks-mine"]
