"""What the server refuses, and how it says so."""

import json
import re
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import freaks_env
from freaks_agents.built_ins import shipped_folder
from freaks_experiments.cli import main
from freaks_experiments.play.web import create_app, limits
from freaks_experiments.play.web.refusals import STATUSES
from freaks_experiments.replays import Replay
from tests.server.routes import ROOT
from tools.client import API, RefusedError

TABLE = {"game": "boast", "players": ["human", "random"]}
REPLAY = {"game": "boast", "seed": 1, "actions": []}
PACK = str(ROOT / "examples" / "boast" / "content.toml")


def test_only_this_machines_own_pages_are_answered(api):
    def status(**headers):
        return api.http.get(f"{API}/tables", headers=headers).status_code

    for host in ("localhost:8765", "LOCALHOST", "127.0.0.1:9000", "[::1]:8765"):
        assert status(host=host) == status(host=host, origin=f"http://{host}") == 200
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com", "a@localhost", "192.0.2.1", "[", ""):
        assert status(host=host) == 403
    for origin in ("http://example.com", "null", "http://127.0.0.1:9000", "http://127.0.0.1:8765.example.com"):
        assert status(origin=origin) == 403
    assert api.http.post(f"{API}/tables", json=TABLE, headers={"origin": "http://example.com"}).status_code == 403
    assert api.get("/tables") == []
    assert "default-src 'self'" in api.http.get(f"{API}/tables").headers["content-security-policy"]


def test_any_other_address_needs_the_token(serve, saves):
    with pytest.raises(freaks_env.OptionError, match="needs a token"):
        create_app(saves, host="0.0.0.0")
    http = serve(host="0.0.0.0", token="sesame").http  # in this process: nothing listens
    for path in ("/", "/?token=wrong", "/?token=é", "/static/index.html", f"{API}/tables", f"{API}/openapi.json"):
        assert http.get(path).status_code == 401
    bearer = {"authorization": "Bearer sesame"}
    assert http.get(f"{API}/tables", headers=bearer | {"host": "192.0.2.1:8765"}).status_code == 200
    assert http.get(f"{API}/tables", headers=bearer | {"host": "example.com"}).status_code == 403
    assert http.get("/?token=sesame", follow_redirects=False).headers["location"] == "/"
    assert http.get(f"{API}/tables").status_code == 200


def test_no_request_names_a_module_or_a_path(api, saves, tmp_path, monkeypatch):
    (tmp_path / "never_imported.py").write_text("def act(observations, masks): ...")
    monkeypatch.syspath_prepend(tmp_path)
    for agent in (
        "never_imported:act",
        str(shipped_folder(freaks_env.load_game("creepy_freaks")))[-99:],
        ".",
        "expert@./run",
        "opener",
    ):
        for path, body in [
            ("/tables", TABLE | {"players": ["human", agent]}),
            ("/move", {"agent": agent, "replay": REPLAY}),
        ]:
            with pytest.raises(RefusedError, match=r"422 invalid: the agent .* was not named with --agent"):
                api.post(path, body)
    for pack in ({"content": PACK}, {"options": {"content": PACK}}, {"options": {" Content": PACK}}):
        for path, body in [("/tables", TABLE | pack), ("/move", {"agent": "random", "replay": REPLAY | pack})]:
            with pytest.raises(RefusedError, match=r"422 invalid: .*ontent"):
                api.post(path, body)
    seating_code = Replay(**REPLAY, players=("never_imported:act", "human"))
    seating_code.write(saves / "planted.json")
    seating_code.write(tmp_path / "outside.json")
    with pytest.raises(RefusedError, match="can only be watched: it seats 'act', which was not named with --agent"):
        api.change(api.get("/tables/planted"), "actions", actions=[1])
    for id in ("..%2Foutside", "..%5Coutside", "*", "%00"):
        with pytest.raises(RefusedError, match="404"):
            api.get(f"/tables/{id}")
    assert api.http.get("/static/..%2Fapp.py").status_code == 404
    assert "never_imported" not in sys.modules


def test_bad_requests_get_the_cause_and_change_nothing(api):
    view = api.start("boast", "human", "random")
    actions, change = f"/tables/{view['id']}/actions", {"revision": view["revision"]}
    for path, body, cause in [
        ("/tables", TABLE | {"game": "bost"}, "did you mean 'boast'"),
        ("/tables", TABLE | {"game": "\ud800"}, "game"),
        ("/tables", TABLE | {"players": ["human"]}, "players: List should have at least 2"),
        ("/tables", TABLE | {"players": ["human", "ppo"]}, "no shipped ppo agent fits"),
        ("/tables", TABLE | {"players": ["human", "search:5001"]}, "from 0 to 5,000"),
        ("/tables", TABLE | {"players": ["human", "ppo:nan"]}, "from 0 to 5,000"),
        ("/tables", TABLE | {"options": {"num_players": 3}}, "2 names for 3 seats"),
        ("/tables", TABLE | {"options": {"max_turn\ud800": 3}}, "options"),
        ("/tables", TABLE | {"options": {"max_turns": 10**400}}, "max_turns"),
        ("/tables", TABLE | {"seed": -1}, "seed: Input should be greater"),
        ("/tables", TABLE | {"colour": "red"}, "colour: Extra inputs"),
        ("/tables?judge=ppo", TABLE, "no network that fits"),
        (actions, {"actions": [1]}, "revision: Field required"),
        (actions, change | {"actions": [True]}, "actions.0: Input should be a valid integer"),
        (actions, change | {"actions": ["x"] * 100_000}, "actions.0: Input should be a valid integer$"),
        (actions, change | {"actions": [200]}, r"action 200 \(unknown\) is not among the choices"),
        (actions, change | {"actions": [1], "seat": 1}, "one that a person holds"),
        (f"{actions}?judge=ppo", change | {"actions": [1]}, "no network that fits"),
        (f"{actions}?layout=tall", change | {"actions": [1]}, "layout: Input should be 'wide'"),
        ("/move", {"agent": "random", "replay": REPLAY | {"actions": [9]}}, "actions #1: action 9"),
        ("/move", {"agent": "random", "replay": REPLAY | {"actions": [1] * 50_001}}, "up to 50,000 actions"),
        ("/move", {"agent": "random", "replay": REPLAY | {"format": "freaks-replay", "format_version": 9}}, "upgrade"),
        ("/replays", TABLE, "is not a freaks-env replay file"),
    ]:
        answer = api.http.post(API + path, content=json.dumps(body))
        assert (answer.status_code, bool(re.search(cause, answer.json()["detail"]))) == (422, True), answer.text
    for body in (b"", b"{", b"\xff\xfe\xfd", b"[" * 100_000, b"1" * 10_000, b"[]"):
        for path in ("/tables", "/replays"):
            assert api.http.post(API + path, content=body).json()["code"] == "invalid"
    assert api.http.post(f"{API}/replays", content=b" " * (limits.MAX_BODY_BYTES + 1)).status_code == 413
    assert api.http.put(f"{API}/tables").json()["code"] == "wrong_method"
    assert (api.view(view), len(api.get("/tables"))) == (view, 1)


def test_posted_replays_that_agents_work_on_are_limited(serve, bots):
    api, question = serve(agents=["table_bots:slow"]), {"agent": "slow", "replay": REPLAY}
    with ThreadPoolExecutor(limits.MAX_QUESTIONS) as programs:
        moves = programs.map(lambda _: api.post("/move", question), range(limits.MAX_QUESTIONS))
        assert all(bots.is_thinking.acquire(timeout=600) for _ in range(limits.MAX_QUESTIONS))
        with pytest.raises(RefusedError, match="429 too_many"):
            api.post("/move", question)
        bots.may_answer.set()
        assert list(moves) == [api.post("/move", question)] * limits.MAX_QUESTIONS


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--port {taken}", "is in use"),
        ("--port 70000", "port is a whole number"),
        ("--agent ./missing", "missing"),
        ("--agent no_such_module:act", "cannot import"),
        ("--agent human=random", "the name 'human' is taken"),
        ("--agent a=random --agent a=search", "the name 'a' is taken"),
        ("--watch missing", "no such file or folder"),
        ("--watch notes.json", "is not a freaks-env replay file"),
        ("--saves notes.json", "is a file"),
    ],
)
def test_the_command_stops_with_the_cause(tmp_path, monkeypatch, capsys, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="1"):
        main(f"serve --no-browser --port {{taken}} {flags}".format(taken=taken.getsockname()[1]).split())
    assert cause in capsys.readouterr().err


def test_without_the_web_extra_the_command_says_what_to_install(monkeypatch, capsys):
    for name in [name for name in sys.modules if name.startswith("freaks_experiments.play.web")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(SystemExit, match="1"):
        main(["serve", "--no-browser"])
    assert "pip install '.[web]'" in capsys.readouterr().err


def test_the_manual_has_every_route_code_and_limit(api):
    page = (ROOT / "docs" / "http-api.md").read_text(encoding="utf-8")
    for path, methods in api.get("/openapi.json")["paths"].items():
        for method in methods:
            assert f"`{method.upper()} {path.removeprefix(API)}`" in page
    assert all(f"| {status} | `{code}` |" in page for code, status in STATUSES.items())
    stated = page.partition("## Limits")[2]
    assert all(f"| {value:,.0f}" in stated for name, value in vars(limits).items() if name.isupper())
