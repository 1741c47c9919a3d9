"""Plays the game that the argument names in OpenSpiel, in a window, over HTTP and on a Ray cluster."""

import json
import os
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pyspiel

import freaks_env.open_spiel
from freaks_experiments.workers.loopback_ray import loopback_cluster

FREAKS = [sys.executable, "-m", "freaks_experiments"]
(name,) = sys.argv[1:]


def fetch(address, body=None):
    """The answer to a GET, or to a POST if there is a body, whatever its status."""
    request = Request(address, body and json.dumps(body).encode(), {"content-type": "application/json"})
    try:
        return build_opener(ProxyHandler({})).open(request, timeout=300).read()
    except HTTPError as refusal:
        return refusal.read()


pyspiel.random_sim_test(pyspiel.load_game(f"freaks_{name}", {"max_turns": 10}), 1, serialize=True, verbose=False)

os.environ["SDL_VIDEODRIVER"] = "dummy"
env = freaks_env.make(name, render_mode="human")
env.reset(seed=0)
env.close()

with subprocess.Popen([*FREAKS, "serve", "--no-browser", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        page = server.stdout.readline().split()[-1]
        tables = f"{page}api/v1/tables"
        assert b"</html>" in fetch(page)
        assert "/api/v1/tables" in json.loads(fetch(f"{page}api/v1/openapi.json"))["paths"]
        assert "players" in json.loads(fetch(tables, {"game": name}))["detail"]
        view = json.loads(fetch(tables, {"game": name, "players": ["human", "random"], "seed": 0}))
        view = json.loads(fetch(f"{tables}/{view['id']}/advance", {"revision": view["revision"]}))
        move = {"revision": view["revision"], "actions": [view["choices"][0]["action"]]}
        assert json.loads(fetch(f"{tables}/{view['id']}/actions", move))["steps"] > view["steps"]
    finally:
        server.terminate()

with loopback_cluster(cpus=1) as address:
    tournament = ["tournament", name, "ppo", "random", "--games", "20", "--out", "on-ray", "--ray", address]
    subprocess.run([*FREAKS, *tournament], check=True, stdout=subprocess.DEVNULL)
