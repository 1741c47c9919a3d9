"""A client of the HTTP API, and a real server for it to talk to."""

import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx2

Json = Any
API = "/api/v1"


class Client:
    """Sends requests through `http`, and checks each status. Views have no picture unless a `layout` is given."""

    def __init__(self, http: httpx2.Client) -> None:
        self.http = http

    def get(self, path: str, **query: Json) -> Json:
        return self._answer(self.http.get(API + path, params=_given(query)))

    def post(self, path: str, body: Json, **query: Json) -> Json:
        return self._answer(self.http.post(API + path, json=body, params=_given(query)))

    def start(self, game: str, *players: str, seed: int | None = 1, **options: Json) -> Json:
        """A new game, once the agents have played up to a person's first decision."""
        view = self.post("/tables", {"game": game, "players": players, "seed": seed, "options": options})
        return self._after_agents(view) if "human" in players else view

    def view(self, view: Json, **query: Json) -> Json:
        return self.get(f"/tables/{view['id']}", **query)

    def change(self, view: Json, verb: str, layout: str | None = "none", **body: Json) -> Json:
        body = {"revision": view["revision"], "seat": view["seat"], **body}
        return self.post(f"/tables/{view['id']}/{verb}", body, layout=layout)

    def play(self, view: Json, index: int = 0, **body: Json) -> Json:
        """Plays the choice at this place in the view's list."""
        view = self.change(view, "actions", actions=[view["choices"][index]["action"]], **body)
        return self._after_agents(view) if body.get("advance", True) else view

    def _after_agents(self, view: Json) -> Json:
        while view["status"] == "agent":  # one request lets them think for only so long
            view = self.change(view, "advance")
        return view

    def finish(self, view: Json) -> Json:
        while view["status"] != "over":
            view = self.play(view) if view["choices"] else self.change(view, "advance")
        return view

    @staticmethod
    def _answer(response: httpx2.Response) -> Json:
        if response.is_error:
            raise RefusedError(response)
        return response.json()


class RefusedError(Exception):
    """Reads as "409 stale: the game has changed ..."."""

    def __init__(self, response: httpx2.Response) -> None:
        super().__init__("{status} {code}: {detail}".format(status=response.status_code, **response.json()))


def _given(query: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in {"layout": "none", **query}.items() if value is not None}


@contextmanager
def running_server(saves: str | Path, *flags: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Yields a `freaks serve` process on a free port of loopback, and its address. It is killed afterwards."""
    command = [sys.executable, "-m", "freaks_experiments", "serve", "--no-browser", "--port=0", f"--saves={saves}"]
    hearing_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a background job would ignore
    with subprocess.Popen(
        [*command, *flags], stdout=subprocess.PIPE, text=True, cwd=Path(saves).parent, preexec_fn=hearing_ctrl_c
    ) as process:
        try:
            assert process.stdout is not None
            yield process, re.findall(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


def connect(address: str) -> Client:
    return Client(httpx2.Client(base_url=address, timeout=600, trust_env=False))
