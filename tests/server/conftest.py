import sys
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from freaks_experiments.play.web import create_app
from tests import toy
from tools.client import Client

BOTS = """
import sys
import threading

import freaks_agents

is_thinking, may_answer, results = threading.Semaphore(0), threading.Event(), []

def slow(observations, masks):
    is_thinking.release()
    may_answer.wait(600)
    return masks.argmax(axis=1)

def hanging(observations, masks):
    print("thinking", flush=True)
    threading.Event().wait()

def raising(observations, masks):
    raise RuntimeError("my die shows 6")

def exiting(observations, masks):
    sys.exit()

class Unfit(freaks_agents.Agent):
    def __init__(self, game):
        raise RuntimeError("my die shows 6")

    def choose(self, batch, rows): ...

def illegal(observations, masks):
    return masks.argmin(axis=1)

class Sure(freaks_agents.Agent):
    is_broken = False

    def choose(self, batch, rows):
        return batch.num_actions - 1 - batch.latest.action_mask[rows, ::-1].argmax(axis=1)

    def value(self, batch, rows):
        if Sure.is_broken:
            raise RuntimeError("my die shows 6")
        return [[0.75, 0.25]] * len(rows)

class Counting(freaks_agents.Bot):
    def begin(self):
        self.events = []

    def choose(self, decision):
        self.events += decision.events
        return list(decision.choices)[len(self.events) % len(decision.choices)]

    def end(self, result):
        results.append(self.events + result.events)
"""


@pytest.fixture
def saves(tmp_path):
    return tmp_path / "saves"


@pytest.fixture
def serve(saves):
    """`serve(**arguments)` gives a client of a new application, with Boast among the games."""
    with ExitStack() as stack:
        stack.enter_context(toy.registered())

        def start(address="http://127.0.0.1:8765", **arguments):
            return Client(stack.enter_context(TestClient(create_app(**{"saves": saves, **arguments}), address)))

        yield start


@pytest.fixture
def api(serve):
    return serve()


@pytest.fixture
def bots(tmp_path, monkeypatch):
    """The module `table_bots`."""
    (tmp_path / "table_bots.py").write_text(BOTS)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("table_bots")
    sys.modules.pop("table_bots").may_answer.set()
