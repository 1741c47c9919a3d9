"""Every route of the HTTP API, and a sound request for each."""

from pathlib import Path

from freaks_experiments.play.web.routes import router
from tools.client import API

ROOT = Path(__file__).parents[2]


def routes():
    """Every route of the API, as its method and its path."""
    return [(method, route.path.removeprefix(API)) for route in router.routes for method in route.methods]


def request_for(method, path, view, agent="random"):
    """The arguments of `http.request` for a sound request to any route, about a table of Creepy Freaks."""
    change, game = {"revision": view["revision"], "seat": view["seat"]}, {"game": "creepy_freaks"}
    replay = {"format": "freaks-replay", "format_version": 2, **game, "seed": 1, "actions": [69]}
    bodies = {
        "/agents": {**game, "options": {"team_size": 4}},
        "/rules": {**game, "options": {"team_size": 4}},
        "/tables/{id}/resume": {},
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
