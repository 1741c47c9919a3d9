"""What a view tells: all that a choice does, every result, the cause of a refusal, and who is who."""

import json
import re
import shutil

import numpy as np
import pytest

import freaks_env
from freaks_agents.built_ins import shipped_folder
from freaks_env.games.creature_features import actions as business
from freaks_env.wording import Wording
from freaks_experiments.play import LiveGame
from freaks_experiments.play.offers import offers
from freaks_experiments.play.web import views
from freaks_experiments.replays import Replay, legal_actions
from freaks_experiments.tournament import TournamentConfig, run_tournament
from tools import chat_server
from tools.client import API, RefusedError

BEGINNINGS = r"pick .* \(\d[A-Z]\)|swap the middle|rob |sell a card|make an offer|claim "


def timeline_of(api, view):
    return api.http.app.state.server.tables.get(view["id"]).timeline


def at_position(api, position, **fields):
    return api.post("/tables", {"position": position, "players": ["human"] * len(position["players"]), **fields})


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("creepy_freaks", {"team_size": 12, "teams": "mirror", "placement": "random"}),
        ("diaper_bird", {}),
        ("creature_features", {}),
        ("horrorclix", {"challenges": "titles"}),
    ],
)
def test_a_step_either_leaves_the_choice_open_or_says_all_that_it_plays(game, options):
    live, rng, told = (
        LiveGame(Replay(game=game, options=options, seed=1, players=["human"] * 2, actions=())),
        np.random.default_rng(0),
        0,
    )
    while not live.is_over and live.timeline.steps < 150:
        for offer in offers(live.env, Wording()):
            if re.match(BEGINNINGS, offer.label):
                live.play(offer.action)
                assert live.can_go_back or offer.forced, offer
                told += bool(offer.forced)
                live.timeline.rewind(live.timeline.steps - 1)
        live.play(int(rng.choice(legal_actions(live.env))))
    assert told


def test_a_picked_figure_can_be_swapped_for_another_from_the_view_alone(api):
    view = api.play(api.start("creepy_freaks", "human", "random", placement="random"), 1)
    assert (view["last_step"], [each["action"] for each in view["instead"]]) == (70, [69, 70, 71, 72])


def test_an_offer_is_previewed_whole_and_refused_in_a_players_words(api):
    players = [{"cash": 100_000, "cards": ["Dracula"]}, {}]
    view = at_position(api, {"game": "creature_features", "players": players})

    def outlook(view, *steps):
        return api.get(f"/tables/{view['id']}/preview", seat=0, action=[business.OFFER, *steps])

    no_cash = business.SEND + business.NO_CASH
    assert outlook(view, no_cash)["refusal"] == "An offer needs a card or some cash."
    assert outlook(view, no_cash + 3)["refusal"] == "You have only $100,000."
    assert outlook(view, no_cash + 1)["preview"].startswith(
        "You give $50,000. Player 1 gives nothing. That leaves you $50,000."
    )
    with pytest.raises(RefusedError, match=r"422 illegal_action: An offer needs a card or some cash\.$"):
        api.change(view, "actions", actions=[business.OFFER, no_cash])
    debt = {"amount": 200_000, "creditor": "player_1"}
    view = at_position(api, {"game": "creature_features", "players": players, "debt": debt})
    title = view["forms"][0]["groups"][0]["items"][0]["action"]
    assert "debt of $200,000. This one leaves $100,000" in outlook(view, title, no_cash)["refusal"]


@pytest.mark.parametrize("chance", ["sampled", "explicit"])
def test_every_challenge_is_recapped_once_with_its_last_dart_or_its_word(api, chance):
    view = api.post("/tables", {"game": "horrorclix", "players": ["human", "random"], "seed": 1, "chance": chance})
    timeline, rng, shown = timeline_of(api, view), np.random.default_rng(0), set()
    while len(shown) < 3:
        before = timeline.steps
        timeline.play(int(timeline.env.batch.random_actions()[0]))
        if recap := timeline.moments[-1].recap:
            action = timeline.env.actions[-1]
            timeline.rewind(before)
            timeline.play(action)
            seen = api.view(view, layout=rng.choice(["wide", "narrow"]))
            drawn = " ".join(re.findall(r">([^<]+)</text>", seen["recap"]["svg"]))
            assert seen["recap"]["text"] in [line["text"] for line in seen["log"]]
            assert seen["recap"]["text"] in drawn
            if word := re.search(r"the word was (\w+)", recap.words):
                picked = [event for event in timeline.env.events if event.kind == "word_picked"][-1]
                assert (word[1].lower(), " ".join(word[1]) in drawn) == (timeline.game.words[picked["word"]], True)
            if "point" in recap.words:
                totals = {event.player: event["total"] for event in timeline.env.events if event.kind == "dart"}
                assert sorted(map(int, re.findall(r" (\d+)", recap.words))) == sorted(totals.values())
            shown.add(re.search("word|point|title", recap.words)[0])
    results = sum(event.kind == "result" for event in timeline.env.events)
    assert sum(bool(moment.recap) for moment in timeline.moments) == results
    assert sum(" the challenge against " in line for line in timeline.replay().transcript(0)) == results


def test_agents_stop_at_a_recap_if_asked(api):
    view = api.start("horrorclix", "human", "random", challenges="darts")
    while view["recap"] is None:
        view = (
            api.play(view, -1, advance=False) if view["choices"] else api.change(view, "advance", stops_at_recap=True)
        )
    assert sum(bool(moment.recap) for moment in timeline_of(api, view).moments) == 1


def test_an_undo_for_the_last_to_move_takes_back_that_move_alone(api):
    view = api.play(api.play(api.start("creepy_freaks", "human", "human")))
    view = api.play(api.play(api.view(view, seat=1)))
    assert api.view(view, seat=0)["undo_seat"] == 1
    view = api.change(view, "undo")
    assert (view["steps"], view["undo_seat"]) == (2, 0)


def test_people_who_share_a_screen_go_by_name_if_asked(api):
    view, alone = api.start("creepy_freaks", "human", "human"), api.start("creepy_freaks", "human", "random")
    assert [api.view(each, you="alone")["prompt"][:17] for each in (view, alone)] == [
        "Turn 1: Player 0 ",
        "Turn 1, your move",
    ]


def test_a_hint_is_no_offer_that_is_dropped_or_a_gift():
    options, hinted = {"num_players": 3, "deal_titles": True}, 0
    live = LiveGame(Replay(game="creature_features", options=options, seed=2, players=["heuristic"] * 3, actions=()))
    while hinted < 12:
        if live.env.game.forms(live.env.position):
            hinted, steps = hinted + 1, live.hint()[1]
            assert business.CANCEL not in steps
            preview = offers(live.timeline.before_last_of(steps), Wording(), steps[-1:])[0].preview
            assert not re.match(r"[^.]*\. Player \d gives nothing", preview)
        live.play_agent()


def test_the_rules_follow_a_tables_options(api):
    view = api.start("horrorclix", "human", "random", magic_card=False)
    asked = api.post("/rules", {"game": "horrorclix", "options": {"magic_card": False}})
    assert api.get(f"/tables/{view['id']}/rules") == asked != api.post("/rules", {"game": "horrorclix"})


def test_a_brief_view_lacks_only_the_text_and_the_position(api):
    view = api.view(api.start("creepy_freaks", "human", "random"))
    assert api.view(view, brief=True) == view | {"text": "", "position": None} != view


def test_a_long_log_says_how_much_it_leaves_out(api, monkeypatch):
    monkeypatch.setattr(views, "MAX_LOG_LINES", 3)
    view = api.start("creepy_freaks", "human", "random")
    assert (len(view["log"]), view["log_omitted"], api.view(view, log_from=0)["log_omitted"]) == (3, 5, 0)


def test_what_cannot_be_read_is_listed_with_the_cause(serve, saves, tmp_path):
    run_tournament(
        TournamentConfig(agents=["random", "heuristic"], games=2, contests=[{"game": "boast"}]), tmp_path / "cup"
    )
    for folder in (saves, tmp_path / "games"):
        Replay(game="boast", seed=1, actions=(99,)).write(folder / "wrong.json")
        (folder / "cut.json").write_text("{")
    api = serve(watch=[tmp_path / "cup", tmp_path / "games"])
    cup, games = api.get("/collections")
    shutil.rmtree(tmp_path / "cup")
    faults = [(each["collection"], each["detail"].partition(":")[0]) for each in api.get("/unreadable")]
    files = [(where, name) for where in (None, games["id"]) for name in ("cut.json", "wrong.json")]
    assert (faults, games["games"]) == ([*files[:2], (cup["id"], "cup"), *files[2:]], 0)
    with pytest.raises(RefusedError, match="cup: this tournament has been removed"):
        api.get(f"/collections/{cup['id']}")


def test_a_game_says_where_it_is_kept_why_it_is_only_watched_and_is_resumed_from_a_file(serve, saves, bots):
    view = serve(agents=["table_bots:Sure"]).start("creepy_freaks", "human", "Sure")
    file, without, api = saves / f"{view['id']}.json", serve(), serve(agents=["table_bots:Sure"])
    assert file.name in view["origin"]
    assert "'Sure', which was not named with --agent" in without.view(view)["why_only_watched"]
    refused, posted = (each.http.post(f"{API}/replays", content=file.read_bytes()).json() for each in (without, api))
    with pytest.raises(RefusedError, match=r"409 not_now: .* not named with --agent"):
        without.post(f"/tables/{refused['id']}/resume", {})
    resumed = api.post(f"/tables/{posted['id']}/resume", {})
    assert (resumed["choices"], resumed["viewers"], len(list(saves.glob("*.json")))) == (view["choices"], [0], 2)


def test_agents_keep_their_tournaments_names_and_each_seat_is_judged_by_its_own(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for run in ("old", "new"):
        shutil.copytree(shipped_folder(freaks_env.load_game("diaper_bird")), f"runs/{run}/best")
    for cup, root in (("near", "runs"), ("far", tmp_path / "runs")):
        agents = [f"{root}/old/best", f"{root}/new/best"]
        run_tournament(TournamentConfig(agents=agents, games=2, contests=[{"game": "diaper_bird"}]), cup)
    api = serve(agents=["old=runs/old/best", "new=runs/new/best"], watch=["near", "far"])
    near, far = api.get("/collections")
    assert (near["agents"], far["agents"]) == (["runs/old/best", "runs/new/best"], ["old", "new"])
    assert serve(watch=["far"]).get("/collections")[0]["agents"] == ["old/best", "new/best"]
    for game in api.get(f"/collections/{near['id']}")["games"]:
        seen = [api.view(game, seat=seat) for seat in (0, 1)]
        assert [f"runs/{each['judge']}/best" for each in seen] == game["players"]
        assert seen[0]["origin"] == f"Game {game['name']} of the tournament near"


def test_a_finished_game_is_reviewed(api):
    view = api.finish(api.start("creepy_freaks", "human", "heuristic", max_turns=12))
    found = api.get(f"/tables/{view['id']}/review", seat=0)
    worst, losses = found["seats"][0]["worst"], [each["loss"] for each in found["decisions"] if each["seat"] == 0]
    assert [each["loss"] for each in worst] == sorted(losses, reverse=True)[: len(worst)] != []
    assert api.view(view, seat=0, step=worst[0]["step"])["played_label"] in worst[0]["text"]
    assert sum(each["luck"][0] for each in found["draws"]) == pytest.approx(found["seats"][0]["luck"], abs=1e-3)
    assert "player_" not in json.dumps(found)


def test_a_models_reasoning_is_shown_only_to_those_who_may_know_its_seat(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with chat_server.serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.address)
        api = serve(agents=["chat-model:small"])
        view = api.play(api.play(api.start("creepy_freaks", "human", "small", max_turns=1)))
        assert api.view(view, step=2)["reasoning"] is None
        view = api.finish(view)
    written = [api.view(view, seat=seat, step=2)["reasoning"] for seat in (None, 1, 0)]
    assert (written[0] == written[1], "Let me see.\nFinal answer" in written[0], written[2]) == (True, True, None)
