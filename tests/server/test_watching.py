"""Watching agents, replays and tournaments."""

import shutil

import pytest

import freaks_agents
import freaks_env
from freaks_agents.built_ins import shipped_folder
from freaks_env.wording import Wording
from freaks_experiments.play import Timeline
from freaks_experiments.play.web import judging
from freaks_experiments.replays import Replay
from freaks_experiments.tournament import TournamentConfig, run_tournament
from tests.playing import same_position
from tools.client import API, RefusedError


@pytest.fixture
def replay(api, saves):
    """A finished game of Creepy Freaks between agents."""
    view = api.finish(api.start("creepy_freaks", "heuristic", "random"))
    return Replay.read(saves / f"{view['id']}.json")


def post(api, data):
    return api.http.post(f"{API}/replays", content=data).json()


def test_a_timeline_gives_every_position_again(replay):
    timeline = Timeline(replay)
    assert timeline.steps > 40
    timeline.rewind(32)
    for action in replay.actions[32:]:
        timeline.play(action)
    for step, env in enumerate(replay.positions()):
        assert same_position(timeline.at(step).position, env.position)
        assert timeline.at(step).events == env.events


def test_any_step_shows_the_networks_choices_and_value(api, replay):
    view = post(api, replay.to_json().encode("utf-16"))
    curve, network = api.get(f"/tables/{view['id']}/chances"), freaks_agents.make("ppo", "creepy_freaks")
    assert (curve["steps"], curve["chances"][-1]) == (list(range(view["steps"] + 1)), view["result"])
    for step in (35, 34, 0, 20):
        env, seen = Timeline(replay).at(step), api.view(view, step=step)
        assert seen["text"] == Wording()(env.view())
        assert seen["chances"] == curve["chances"][step] == pytest.approx(network.value(env), abs=1e-4)
        assert seen["likeliest"][0]["probability"] == pytest.approx(network.policy(env).max(), abs=1e-4)
        assert seen["played"] == replay.actions[step]
        assert seen["played"] in [each["action"] for each in seen["likeliest"]]
        assert len(seen["log"]) == len(env.events)
        news = api.view(view, step=step, log_from=step)["log"]
        assert news == [line for line in seen["log"] if line["step"] == step]
    with pytest.raises(RefusedError, match="422 invalid: this game has steps 0 to"):
        api.view(view, step=view["steps"] + 1)


def test_a_long_games_curve_is_thinned(api, replay, monkeypatch):
    path = f"/tables/{post(api, replay.to_json())['id']}/chances"
    whole = api.get(path)["chances"]
    monkeypatch.setattr(judging, "MAX_CURVE_POINTS", 5)
    curve = api.get(path)
    assert (len(curve["steps"]), curve["steps"][-1]) == (5, len(replay.actions))
    assert curve["chances"] == [whole[step] for step in curve["steps"]]


def test_a_posted_replay_is_only_watched_and_its_names_stay_text(api, replay, bots):
    names = ("human", "table_bots:slow\x1b[2J\ud800")
    view = post(api, replay.model_copy(update={"players": names, "actions": replay.actions[:4]}).to_json())
    assert (view["status"], view["viewers"], view["choices"]) == ("recording", [None, 0, 1], [])
    assert view["players"][1]["agent"] == r"slow\x1b[2J\ud800"
    with pytest.raises(RefusedError, match="409 not_now: this game can only be watched"):
        api.change(view, "actions", seat=0, actions=[69])


def test_a_researcher_finds_the_games_that_their_agent_lost(serve, tmp_path, bots):
    run, folder = tmp_path / "run", tmp_path / "results" / "cup"
    shutil.copytree(shipped_folder(freaks_env.load_game("creepy_freaks")), run)
    agents = [f"mine={run}", "heuristic", "sulk=table_bots:raising"]
    run_tournament(TournamentConfig(agents=agents, games=6, contests=[{"game": "creepy_freaks"}]), folder)
    api = serve(agents=[f"mine={run}"], watch=[folder.parent])
    (cup,) = api.get("/collections")
    assert (cup["name"], cup["games"], cup["agents"]) == ("cup", 18, ["mine", "heuristic", "sulk"])
    first = api.get(f"/collections/{cup['id']}", limit=11)
    games = first["games"] + api.get(f"/collections/{cup['id']}", start=first["next"])["games"]
    assert [each["name"] for each in games] == [str(number) for number in range(18)]
    lost = api.get(f"/collections/{cup['id']}", loser="mine")["games"]
    assert lost == [each for each in games if dict(zip(each["players"], each["result"], strict=True)).get("mine") == 0]
    view = api.view(games[0], seat=1)
    assert (view["judges"], view["result"], view["steps"]) == (["mine", "ppo"], games[0]["result"], games[0]["steps"])
    assert str(tmp_path) not in str([cup, games, view])
    forfeited = api.view(games[-1])
    assert forfeited["forfeit"] == "sulk forfeited; the server's output says why"
    assert api.view(forfeited, step=forfeited["steps"] - 1)["played_label"] == "no legal action"
    served = Replay.from_json(api.http.get(f"{API}/tables/{forfeited['id']}/replay").text)
    assert served == Replay.from_tournament(folder, 17).model_copy(update={"forfeit": forfeited["forfeit"]})
    with pytest.raises(RefusedError, match="404"):
        api.get(f"/tables/{cup['id']}-18")


def test_a_folder_of_replays_is_listed_without_its_other_files(serve, replay, tmp_path):
    replay.write(tmp_path / "games" / "first.json")
    (tmp_path / "games" / "notes.json").write_text("{}")
    (listed,) = serve(watch=[tmp_path / "games"]).get("/collections")
    api = serve(watch=[tmp_path / "games"])  # ids outlast a server
    (game,) = api.get(f"/collections/{listed['id']}")["games"]
    assert (listed["games"], game["name"], game["players"]) == (1, "first.json", ["heuristic", "random"])
    assert api.view(game)["result"] == game["result"]
