"""Apps that keep their own game: positions in views and requests, and pages from other origins."""

import json
from pathlib import Path

import pytest

import freaks_env
from freaks_env.positions import position_schema
from freaks_experiments.play.web import create_app
from freaks_experiments.replays import Replay
from tests.conftest import GAMES
from tests.playing import started
from tests.server.routes import request_for, routes
from tools.client import API, RefusedError

BIRD = {"game": "diaper_bird", "players": [{"columns": [["red top"]]}, {}], "drawing": {"hand": ["red bottom"]}}
PAGE = "http://localhost:5173"


@pytest.mark.parametrize("game", GAMES)
def test_a_seats_position_is_all_that_an_agent_needs(api, game):
    env = started(game, seed=2, num_players=4, max_turns=40)
    for step in range(90):
        if step % 6 == 0 and env.choices():
            position = env.export_position(env.agent_selection)
            move = api.post("/move", {"agent": "heuristic", "position": position})
            assert [each["action"] for each in move["choices"]] == list(env.choices())
            assert (move["seat"], move["position"]) == (env.seat_of(env.agent_selection), position)
        if env.choices():
            env.step(int(env.batch.random_actions()[0]))
    assert api.get(f"/games/{game}/position-schema") == position_schema(freaks_env.load_game(game))


def test_a_table_starts_from_a_position_and_its_views_hold_one(serve, saves):
    api = serve()
    view = api.post("/tables", {"position": BIRD, "players": ["human", "random"]})
    assert view["position"]["drawing"] == BIRD["drawing"]
    view = api.play(view)
    replay = Replay.read(saves / f"{view['id']}.json")
    assert (replay.position, view["position"]) == (BIRD, replay.export_position(seat=0))
    assert serve().view(view)["position"] == view["position"]
    assert api.start("boast", "human", "random")["position"] is None


def test_a_forced_move_is_answered_and_not_played_past(api):
    move = api.post("/move", {"agent": "heuristic", "position": {"game": "diaper_bird", "players": [{}, {}]}})
    assert (move["seat"], len(move["choices"]), move["action"]) == (0, 1, 15)


def test_a_refusal_names_the_field(api):
    full = {"columns": [["middle"]] * 5}
    for body, cause in [
        ({}, "either a position"),
        ({"position": BIRD, "replay": {}}, "either a position"),
        ({"position": "puzzle.json"}, "position: Input should be a valid dict"),
        ({"position": {"players": [{}, {}]}}, "position, game: is missing"),
        ({"position": BIRD | {"drawing": {"hand": ["red tip"]}}}, "position: drawing, hand: unknown card 'red tip'"),
        ({"position": BIRD | {"options": {"count_extras": 3}}}, "count_extras"),
        ({"position": BIRD | {"players": [{}] * 100_000}}, "position: holds more than|num_players"),
        ({"position": BIRD | {"players": [full, {}], "drawing": {"hand": ["middle"]}}}, "no move to make"),
        (
            {"position": BIRD | {"drawing": None, "result": {"shares": [1, 0], "cut_off": True}}},
            "result: the game is over",
        ),
    ]:
        with pytest.raises(RefusedError, match=f"422 invalid: .*({cause})"):
            api.post("/move", {"agent": "random", **body})


@pytest.mark.parametrize("name", ["positions", "content", " Positions", "position"])
def test_no_route_reads_a_file_that_a_request_names(api, tmp_path, monkeypatch, name):
    path, opened, open_file = tmp_path / "private.json", [], Path.open
    path.write_text(json.dumps(BIRD))
    monkeypatch.setattr(Path, "open", lambda self, *a, **k: opened.append(self) or open_file(self, *a, **k))
    view = api.start("creepy_freaks", "human", "random")
    namings = [{name: str(path)}, {"options": {name: str(path)}}]
    namings += [{"position": BIRD | naming} for naming in namings]
    for route in (route for method, route in routes() if method == "POST" and not route.endswith("resume")):
        request = request_for("POST", route, view)
        body = request["json"] | ({"game": "diaper_bird"} if "game" in request["json"] else {})
        bodies = [body | naming for naming in namings]
        if route == "/move":
            bodies += [body | {"replay": body["replay"] | naming} for naming in namings]
            bodies += [{"agent": "random", "position": BIRD} | naming for naming in namings]
        assert {api.http.request(**{**request, "json": each}).status_code for each in bodies} == {422}, route
    assert opened
    assert path not in opened


def test_only_a_named_origin_is_admitted_on_every_route(serve):
    closed, api = serve(), serve(origins=["HTTP://localhost:5173/", "https://example.test:443"])
    view = api.start("creepy_freaks", "human", "random")
    for method, path in [*routes(), ("GET", "/nothing")]:
        request = request_for(method, path, view)
        preflight = {"method": "OPTIONS", "url": request["url"]}
        for http, origin in [(closed.http, PAGE), (api.http, "http://localhost:5174"), (api.http, "null")]:
            for answer in (http.request(**each, headers={"origin": origin}) for each in (preflight, request)):
                assert (answer.status_code, answer.headers.get("access-control-allow-origin")) == (403, None)
        asked = api.http.request(**preflight, headers={"origin": "https://example.test"})
        assert (asked.status_code, method in asked.headers["access-control-allow-methods"]) == (204, True)
        assert api.http.request(**request, headers={"origin": PAGE}).headers["access-control-allow-origin"] == PAGE


def test_an_admitted_page_needs_the_token_itself(serve):
    http, page = serve(token="sesame", origins=[PAGE]).http, {"origin": PAGE}
    http.get("/?token=sesame", follow_redirects=False)  # which leaves the cookie
    assert "authorization" in http.options(f"{API}/tables", headers=page).headers["access-control-allow-headers"]
    refused = http.get(f"{API}/tables", headers=page)
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, PAGE)
    assert http.get(f"{API}/tables", headers=page | {"authorization": "Bearer sesame"}).status_code == 200


@pytest.mark.parametrize("origin", ["*", "null", "", "localhost:5173", "http://*.test", "http://a/b", "http://a:b"])
def test_an_origin_is_one_site(saves, origin):
    with pytest.raises(freaks_env.OptionError, match="scheme, host and port"):
        create_app(saves, origins=[origin])
