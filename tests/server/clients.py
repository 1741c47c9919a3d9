"""A client of the HTTP API, and a real server for it to talk to."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx2

from freaks_experiments.play.web.routes import router

ROOT = Path(__file__).parents[2]
API = "/api/v1"


class Client:
    """Sends requests through `http`, and checks each status. Views have no picture unless a `layout` is given."""

    def __init__(self, http):
        self.http = http

    def get(self, path, **query):
        return self._answer(self.http.get(API + path, params=_given(query)))

    def post(self, path, body, **query):
        return self._answer(self.http.post(API + path, json=body, params=_given(query)))

    def start(self, game, *players, seed=1, **options):
        """A new game, once the agents have played up to a person's first decision."""
        view = self.post("/tables", {"game": game, "players": players, "seed": seed, "options": options})
        return self._after_agents(view) if "human" in players else view

    def view(self, view, **query):
        return self.get(f"/tables/{view['id']}", **query)

    def change(self, view, verb, layout="none", **body):
        body = {"revision": view["revision"], "seat": view["seat"], **body}
        return self.post(f"/tables/{view['id']}/{verb}", body, layout=layout)

    def play(self, view, index=0, **body):
        """Plays the choice at this place in the view's list."""
        view = self.change(view, "actions", actions=[view["choices"][index]["action"]], **body)
        return self._after_agents(view) if body.get("advance", True) else view

    def _after_agents(self, view):
        while view["status"] == "agent":  # one request lets them think for only so long
            view = self.change(view, "advance")
        return view

    def finish(self, view):
        while view["status"] != "over":
            view = self.play(view) if view["choices"] else self.change(view, "advance")
        return view

    @staticmethod
    def _answer(response):
        if response.is_error:
            raise RefusedError(response)
        return response.json()


def routes():
    """Every route of the API, as its method and its path."""
    return [(method, route.path.removeprefix(API)) for route in router.routes for method in route.methods]


def request_for(method, path, view, agent="random"):
    """The arguments of `http.request` for a sound request to any route, about a table of Creepy Freaks."""
    change, game = {"revision": view["revision"], "seat": view["seat"]}, {"game": "creepy_freaks"}
    replay = {"format": "freaks-replay", "format_version": 2, **game, "seed": 1, "actions": [69]}
    bodies = {
        "/agents": {**game, "options": {"team_size": 4}},
        "/tables": {**game, "players": ["human", agent], "seed": 1},
        "/tables/{id}/actions": {**change, "actions": [each["action"] for each in view["choices"][:1]] or [0]},
        "/tables/{id}/advance": {**change, "steps": 9},
        "/tables/{id}/back": change,
        "/tables/{id}/undo": change,
        "/replays": replay,
        "/move": {"agent": agent, "replay": replay, "seed": 1},
    }
    url = API + path.format(id=view["id"], name=view["game"])
    return {"method": method, "url": url, "json": bodies[path] if method == "POST" else None}


class RefusedError(Exception):
    """Reads as "409 stale: the game has changed ..."."""

    def __init__(self, response):
        super().__init__("{status} {code}: {detail}".format(status=response.status_code, **response.json()))


def _given(query):
    return {name: value for name, value in {"layout": "none", **query}.items() if value is not None}


@contextmanager
def running_server(saves, *flags):
    """Yields a `freaks serve` process on a free port of loopback, and its address. It is killed afterwards."""
    command = [sys.executable, "-m", "freaks_experiments", "serve", "--no-browser", "--port=0", f"--saves={saves}"]
    hearing_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a background job would ignore
    with subprocess.Popen(
        [*command, *flags], stdout=subprocess.PIPE, text=True, cwd=Path(saves).parent, preexec_fn=hearing_ctrl_c
    ) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


def connect(address):
    return Client(httpx2.Client(base_url=address, timeout=600, trust_env=False))
