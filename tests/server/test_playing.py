"""Playing over HTTP, and losing nothing."""

import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import freaks_agents
import freaks_env
from freaks_env.wording import Wording
from freaks_experiments.play import LiveGame, SaveFile
from freaks_experiments.play.web import table, tables
from freaks_experiments.replays import Replay
from tests.conftest import GAMES
from tools.client import API, RefusedError, connect, running_server


def saved(saves, view):
    return Replay.read(saves / f"{view['id']}.json")


def position(view):
    return {field: value for field, value in view.items() if field != "revision"}


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_at_the_fullest_table(api, saves, game):
    (info,) = [each for each in api.get("/games") if each["name"] == game]
    assert "max_turns" in info["options"]["properties"]
    view = api.start(game, "human", *["random"] * (max(info["player_counts"]) - 1), max_turns=6)
    assert api.view(view, layout="narrow")["svg"].startswith("<svg")
    view = api.finish(view)
    env, log = saved(saves, view).play_out(), api.view(view, seat=0, log_from=0)["log"]
    assert view["result"] == env.position.shares[: env.game.num_players].tolist()
    assert [line["text"] for line in log if line["is_event"]] == [*map(Wording(0), env.transcript("player_0"))]
    assert log[-1]["text"] == f"{view['prompt']}." == Wording(0)(f"{env.game.prompt(env.position, 0)}.")
    assert "player_" not in json.dumps(view | {"position": None})
    assert Replay.from_json(json.dumps(api.get(f"/tables/{view['id']}/replay"))) == saved(saves, view)


def test_only_agents_that_fit_are_offered(api):
    def offered(game, **options):
        agents = api.post("/agents", {"game": game, "options": options})
        assert sum(each["is_default"] for each in agents) == 1
        return {each["name"] for each in agents}

    assert {"ppo", "heuristic", "search", "random"} <= offered("creepy_freaks")
    assert {"ppo", "expert"} & offered("boast") == set()


def test_a_named_agent_may_pass_the_limits_of_a_request(serve):
    api = serve(agents=["deep=search:6000", "odd=easy"])
    view = api.post("/tables", {"game": "boast", "players": ["deep", "odd", "human"], "options": {"num_players": 3}})
    assert [player["agent"] for player in view["players"]] == ["deep", "odd", "human"]
    assert api.get("/tables")[0]["status"] == view["status"] == "agent"


def test_a_step_is_taken_back_and_a_choice_undone(api, saves):
    first = api.start("creepy_freaks", "human", "random")
    assert (first["can_go_back"], first["can_undo"]) == (False, False)
    picked = api.play(first)
    assert position(api.change(picked, "back")) == position(first)
    placed = api.play(api.play(api.view(first)))
    assert (placed["steps"], placed["can_go_back"], placed["can_undo"]) == (4, False, True)
    with pytest.raises(RefusedError, match="409 not_now: no choice of several steps"):
        api.change(placed, "back")
    undone = api.change(placed, "undo")
    assert (position(undone), saved(saves, first).actions) == (position(first), ())
    assert position(api.play(api.play(undone))) == position(placed)


def test_a_trade_is_played_whole_or_not_at_all(api, saves):
    view = api.start("creature_features", "human", "human", deal_titles=True)
    view = api.view(view, seat=view["decider"])
    (form,) = view["forms"]
    cards = [group["items"][0]["action"] for group in form["groups"]]
    for steps, cause in [
        ([form["opening"], *cards, cards[0], form["default_ending"]], "step 4 of 5: action .* is not among"),
        ([form["opening"], *cards, form["default_ending"], 11], "step 5 of 5: the choice is complete"),
    ]:
        with pytest.raises(RefusedError, match=f"422 illegal_action: {cause}"):
            api.change(view, "actions", actions=steps)
        assert (api.view(view, seat=view["seat"]), saved(saves, view).actions) == (view, ())
    sent = api.change(view, "actions", actions=[form["opening"], *cards, form["default_ending"]])
    assert (sent["steps"], sent["decider"], sent["choices"]) == (4, 1 - view["seat"], [])
    assert api.change(sent, "undo")["steps"] == 0


def test_people_who_share_a_screen_act_only_in_turn(api):
    view = api.start("creepy_freaks", "human", "human")
    with pytest.raises(RefusedError, match="409 not_now: seat 0 must decide"):
        api.play(view, seat=1)
    with pytest.raises(RefusedError, match="422 invalid: seat should be one that a person holds"):
        api.play(view, seat=None)


def test_agents_play_a_step_at_a_time_if_asked_or_if_they_are_slow(api, monkeypatch):
    view = api.play(api.play(api.start("creepy_freaks", "human", "random")), advance=False)
    assert (view["status"], view["steps"], view["choices"]) == ("agent", 2, [])
    assert api.change(view, "advance", steps=1)["steps"] == 3
    monkeypatch.setattr(table, "ADVANCE_SECONDS", -1)
    assert api.change(api.start("creepy_freaks", "random", "random"), "advance")["steps"] == 1


def test_a_hint_is_the_experts_and_the_chances_are_the_networks(api, saves):
    view = api.play(api.start("creepy_freaks", "human", "random", placement="random"))
    env = saved(saves, view).play_out()
    network = freaks_agents.make("ppo", env)
    hint = api.get(f"/tables/{view['id']}/hint")
    assert (hint["agent"], hint["action"]) == ("expert", freaks_agents.make("expert", env, len(env.actions)).act(env))
    assert api.get(f"/tables/{view['id']}/hint", judge="ppo")["action"] == network.act(env)
    assert view["chances"] == pytest.approx(network.value(env), abs=1e-4)
    assert LiveGame(saved(saves, view)).chances(0) == pytest.approx(network.value(env))


def test_any_agent_with_a_value_judges_and_advises_and_its_fault_spoils_no_game(serve, bots, saves):
    api = serve(agents=["table_bots:Sure", "expert@table_bots:Sure"])
    view = api.play(api.start("creepy_freaks", "human", "Sure"))
    table, live = f"/tables/{view['id']}", LiveGame(saved(saves, view))
    assert (view["judges"], view["chances"], live.chances(0)) == (["Sure", "ppo"], [0.75, 0.25], [0.75, 0.25])
    hint = api.get(f"{table}/hint", judge="Sure")
    assert (hint["agent"], hint["action"]) == ("Sure", max(live.env.choices()))
    assert api.get(table, step=0)["likeliest"] == []
    bots.Sure.is_broken = True
    assert (api.get(table)["chances"], api.get(f"{table}/chances")["chances"]) == (None, [])


def test_a_hint_gives_the_whole_choice_and_plays_none_of_it(api):
    view = api.start("creepy_freaks", "human", "random")
    hint = api.get(f"/tables/{view['id']}/hint")
    picked = api.change(view, "actions", actions=[hint["action"]])
    second = api.get(f"/tables/{view['id']}/hint")
    assert (picked["steps"], second["then"]) == (1, [])
    assert [(each["action"], each["label"]) for each in hint["then"]] == [(second["action"], second["label"])]


def test_a_bot_with_memory_forgets_what_was_undone(serve, saves, bots):
    api = serve(agents=["table_bots:Counting"])
    view = api.start("boast", "human", "Counting")
    view = api.finish(api.change(api.play(api.play(view, -1), -1), "undo"))
    events = saved(saves, view).play_out().events
    assert bots.results == [[event for event in events if event.is_visible_to(1)]]


def test_a_double_click_plays_once(api, saves):
    view = api.start("creepy_freaks", "human", "human")
    body = {"revision": view["revision"], "seat": 0, "actions": [view["choices"][0]["action"]]}
    with ThreadPoolExecutor(8) as clicks:
        answers = list(clicks.map(lambda _: api.http.post(f"{API}/tables/{view['id']}/actions", json=body), range(8)))
    assert sorted(each.status_code for each in answers) == [200, *[409] * 7]
    assert len(saved(saves, view).actions) == 1


def test_a_stale_tab_is_refused_even_where_the_position_has_come_back(api):
    stale = api.start("creepy_freaks", "human", "random")
    api.change(api.play(stale), "back")
    with pytest.raises(RefusedError, match="409 stale"):
        api.play(stale)


def test_a_game_survives_a_killed_server(serve, saves):
    with running_server(saves) as (_, address):
        client = connect(address)
        before = client.play(client.start("creepy_freaks", "human", "random"))
        last = client.play(before)
    api = serve()
    assert [(each["id"], each["status"]) for each in api.get("/tables")] == [(last["id"], "person")]
    assert position(api.view(last)) == position(last)
    with pytest.raises(RefusedError, match="409 stale"):
        api.play(before)
    unbroken = api.play(api.play(api.start("creepy_freaks", "human", "random")))
    assert api.play(api.play(api.view(last)))["log"] == api.play(api.play(unbroken))["log"]


def test_ctrl_c_stops_the_server_though_an_agent_hangs(saves, bots, capfd):
    with running_server(saves, "--agent=table_bots:hanging") as (process, address), ThreadPoolExecutor() as tab:
        client = connect(address)
        view = client.play(client.start("creepy_freaks", "human", "hanging"))
        tab.submit(client.play, view)
        try:
            assert "thinking\n" in iter(process.stdout.readline, "")
            process.send_signal(signal.SIGINT)
            assert process.wait(300) == 0
        finally:
            process.kill()
    assert "Traceback" not in capfd.readouterr().err
    assert len(saved(saves, view).actions) == 2


def test_the_terminal_and_the_page_take_turns_at_one_file(api, saves):
    view = api.start("creepy_freaks", "human", "random")
    path = saves / f"{view['id']}.json"
    live = LiveGame(Replay.read(path))
    live.play(view["choices"][1]["action"])
    SaveFile.taking_up(path).write(live.replay())
    with pytest.raises(RefusedError, match="409 stale"):
        api.play(view)
    assert api.play(api.view(view))["steps"] == 4
    assert [each.name for each in saves.iterdir()] == [path.name]


def test_a_damaged_save_spoils_only_itself(api, saves):
    view = api.start("boast", "human", "random")
    (saves / "cut.json").write_text('{"format": "freaks-rep')
    (saves / "folder.json").mkdir()
    assert [each["id"] for each in api.get("/tables")] == [view["id"]]
    with pytest.raises(RefusedError, match=r"422 invalid: cut\.json: is damaged"):
        api.get("/tables/cut")


def test_open_games_are_limited_and_a_closed_one_is_kept(api, serve, saves, monkeypatch):
    monkeypatch.setattr(tables, "MAX_OPEN_TABLES", 1)
    api.finish(api.start("boast", "human", "random"))
    view = api.play(api.start("boast", "human", "random"))
    with pytest.raises(RefusedError, match="429 too_many"):
        api.start("boast", "human", "random")
    replay = saved(saves, view)
    assert api.http.delete(f"{API}/tables/{view['id']}").status_code == 204
    assert saved(saves / "closed", view) == replay
    with pytest.raises(RefusedError, match="404 not_found"):
        api.view(view)
    api.start("boast", "human", "random")
    with pytest.raises(RefusedError, match="429 too_many"):
        serve().start("boast", "human", "random")


def test_a_game_stops_at_the_limit_of_actions(api, monkeypatch):
    monkeypatch.setattr(table, "MAX_STEPS", 3)
    view = api.play(api.start("creepy_freaks", "human", "random"))
    with pytest.raises(RefusedError, match="limit of 3 actions"):
        api.play(view)
    assert api.view(view)["steps"] == 3


def test_a_slow_agent_holds_up_only_its_own_table(serve, saves, bots):
    api = serve(agents=["table_bots:slow"])
    views = [api.start("boast", "human", "slow") for _ in range(41)]  # more than the usual 40 threads
    with ThreadPoolExecutor(len(views)) as tabs:
        try:
            replies = tabs.map(api.play, views)
            assert all(bots.is_thinking.acquire(timeout=600) for _ in views)
            waiting = api.view(views[0])
            assert (waiting["status"], len(saved(saves, waiting).actions)) == ("agent", 1)
            with pytest.raises(RefusedError, match="409 busy"):
                api.change(waiting, "advance")
            assert api.finish(api.start("boast", "human", "random"))["result"]
        finally:
            bots.may_answer.set()
        assert all(each["steps"] > 1 for each in replies)


@pytest.mark.parametrize("name", ["raising", "exiting", "illegal"])
def test_a_failing_agent_loses_no_move_and_gives_nothing_away(serve, saves, bots, caplog, name):
    api = serve(agents=[f"table_bots:{name}"])
    view = api.play(api.start("creepy_freaks", "human", name))
    with pytest.raises(
        RefusedError, match=f"502 agent_failed: the agent '{name}' failed; the server's output says why$"
    ):
        api.play(view)
    assert f"table_bots:{name}" in caplog.text
    assert len(saved(saves, view).actions) == 2
    assert api.change(api.view(view), "undo")["steps"] == 0


def test_an_agent_is_asked_for_its_move_in_a_posted_replay(api, saves):
    replay = Replay(game="creepy_freaks", seed=7, actions=(69, 51))
    env = replay.play_out()
    for document in (json.loads(replay.to_json()), {"game": "creepy_freaks", "seed": 7, "actions": [69, 51]}):
        move = api.post("/move", {"agent": "ppo-v0", "replay": document})
        assert (move["seat"], move["action"]) == (1, freaks_agents.make("ppo-v0", env).act(env))
        assert [each["action"] for each in move["choices"]] == list(env.choices())
    assert not saves.exists()


def test_a_pack_is_sent_as_data(api):
    pack = freaks_env.load_game("creepy_freaks").pack.model_dump_json().replace("Flashlight Fran", "<b>Lou</b>")
    body = {"game": "creepy_freaks", "players": ["human", "random"], "content": json.loads(pack)}
    view = api.post("/tables", body, layout="wide")
    assert "<b>Lou</b>" in view["log"][0]["text"]
    assert "<b>" not in view["svg"]


def test_a_saves_folder_of_a_released_server_opens_and_plays_on(serve, saves):
    stored = Path(__file__).parents[1] / "released" / "d989f72" / "files"
    shutil.copytree(stored / "saves", saves)
    api = serve()
    for name, was in json.loads((stored / "expected.json").read_text())["saves"].items():
        view = api.get(f"/tables/{name}", seat=was["seat"])
        found = {
            "status": view["status"],
            "choices": [each["action"] for each in view["choices"]],
            "log": sum(line["is_event"] for line in view["log"]),
        }
        assert found | {"seat": view["seat"]} == was
        assert not view["choices"] or api.play(view)["revision"] != view["revision"]
