"""The browser page, used in real Chromium as a person would use it. Every test also fails on a console error."""

import json
import random
import re
import tomllib
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import expect

from freaks_experiments.replays import Replay, is_over
from tests import toy
from tests.browser.tab import BUTTONS

expect.set_options(timeout=120_000)

MARKUP = "<img src=x onerror=f()>"

# By title, since a game's own name in a test's id would send it to that game's worker, with a browser of its own.
SHORT_GAMES = {
    "Creepy Freaks": ("creepy_freaks", {"max_turns": 4}),
    "Diaper Bird": ("diaper_bird", {"max_turns": 8}),
    "Creature Features": ("creature_features", {"deal_titles": True, "round_limit": 2}),
    "HorrorClix": ("horrorclix", {"max_turns": 12}),
}


def play_to_the_end(tab):
    """Plays at random by clicking, and returns how many of the choices were made on the picture."""
    rng, state, on_picture = random.Random(0), tab.settle(), 0
    while state["status"] != "over":
        on_picture += tab.play_one(state, rng)
        step, state = state["step"], tab.settle()
        assert state["step"] > step
    return on_picture


def press(tab, *keys):
    for key in keys:
        tab.page.keyboard.press(key)
    return tab.settle()


@pytest.mark.parametrize("title", SHORT_GAMES)
def test_a_whole_game_is_played_by_clicking(tab, title):
    game, options = SHORT_GAMES[title]
    tab.sit_down(game, **options)
    assert play_to_the_end(tab) > 0
    with tab.page.expect_download() as saved:
        tab.click("text=Save the replay")
    env = Replay.read(saved.value.path()).play_out()
    assert is_over(env)
    shares = tab.page.locator(".players .figure").all_inner_texts()
    assert [int(share[:-1]) for share in shares] == pytest.approx(100 * env.position.shares[:2], abs=0.51)
    mine, theirs = env.position.shares[:2]
    assert tab.text(".verdict") == {1: "You win!", 0: "You share the win", -1: "Player 1 wins"}[np.sign(mine - theirs)]
    assert "You " in tab.text(".log")
    assert "player_" not in tab.page.text_content("main")


def test_a_dart_is_aimed_on_the_board_and_a_letter_is_typed(tab):
    tab.sit_down("horrorclix", challenges=["darts", "hangman"])
    tab.skip_to("aim at")
    tab.page.get_by_role("button", name="aim at treble 19").click()
    tab.settle()
    assert "You aim at treble 19" in tab.text(".log")
    tab.skip_to("guess")
    tab.page.locator(".live").first.focus()
    press(tab, "u", "Enter")  # elsewhere, U would undo
    assert "You guess U" in tab.text(".log")


def test_a_game_with_no_targets_is_played_from_its_buttons(tab):
    with toy.registered():
        tab.sit_down("boast")
        assert play_to_the_end(tab) == 0


def test_a_game_is_set_up_from_the_lobby_and_found_there_again(tab):
    tab.visit("#/")
    tab.click("text=Creepy Freaks >> nth=0")
    tab.click(".counts >> text=4")
    tab.page.get_by_label("Player 3").select_option("heuristic")
    tab.click("text=Options")
    tab.page.get_by_label("Team size").fill("5")
    tab.page.keyboard.press("Tab")
    expect(tab.page.locator(".problem")).to_contain_text("4 or 6")
    tab.expect_refusal(422)
    tab.page.get_by_label("Team size").fill("6")
    tab.page.get_by_label("Placement").select_option("random")
    tab.button("Start the game").dblclick()
    assert tab.settle()["step"] == 0
    assert tab.page.locator(".picture [data-key]").count() == 24
    assert tab.page.locator(".players small").all_inner_texts()[::3] == ["person", "heuristic"]
    tab.button("Rules").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("scare")
    tab.page.keyboard.press("Escape")

    tab.click(".brand")
    saved = tab.page.locator(".rows li", has_text=re.compile("person v 2 × .* v heuristic"))
    expect(saved).to_have_count(1)
    saved.get_by_role("button").click()
    tab.button("Give it up").click()
    expect(saved).to_have_count(0)


def test_a_move_is_previewed_switched_taken_back_hinted_and_undone(tab):
    tab.page.emulate_media(reduced_motion="no-preference")
    tab.sit_down("creepy_freaks", placement="random")
    tab.settle()
    first, second = tab.point_of(0), tab.point_of(1)
    tab.page.mouse.move(*first)
    assert tab.text(".caption").lower().startswith(tab.view()["choices"][0]["label"].lower())
    tab.page.mouse.click(*first)
    assert tab.settle()["step"] == 1
    assert "0A" in tab.text(".prompt")
    tab.page.mouse.click(*second)
    expect(tab.page.locator(".prompt")).to_contain_text("0B")
    tab.button("Back").click()
    assert tab.settle()["step"] == 0

    tab.button("Hint").click()
    for _ in ("the figure", "its square"):
        tab.click(".live.hinted >> nth=0")
        state = tab.settle()
    assert state["step"] > 2
    assert re.fullmatch(r"\d+%", tab.text(".players .figure >> nth=0"))
    tab.button("Undo").click()
    assert tab.settle()["step"] == 0


def test_a_game_is_played_by_keyboard(tab):
    tab.sit_down("creepy_freaks", max_turns=2)
    tab.settle()
    while not tab.page.locator(".live:focus").count():
        tab.page.keyboard.press("Tab")
    assert press(tab, "Enter")["step"] == 1
    assert press(tab, "Escape")["step"] == 0
    press(tab, "Enter")
    state = press(tab, "ArrowRight", "ArrowRight", "Enter")
    assert "c1" in tab.text(".log")
    while state["status"] != "over":
        step, state = state["step"], press(tab, "Enter")
        assert state["step"] > step
    assert tab.text(":focus") == "Play again"


def test_a_double_click_a_stale_tab_and_a_reload_neither_repeat_nor_lose_a_move(tab):
    tab.sit_down("creepy_freaks", placement="random")
    tab.settle()
    figure = tab.point_of(0)
    for count in (1, 2):  # the answer comes between the two, and lights the same square for staying there
        tab.page.mouse.move(*figure)
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        assert tab.settle()["step"] == 1
    before = tab.page.inner_html(".prompt"), tab.text(".log")
    tab.page.reload()
    assert tab.settle()["step"] == 1
    assert (tab.page.inner_html(".prompt"), tab.text(".log")) == before

    tab.page.request.post(f"/api/v1/tables/{tab.id}/back", data={"revision": tab.view()["revision"]})  # another tab
    tab.press_target(0)
    assert tab.settle()["step"] == tab.view()["steps"] == 0
    assert "nothing was played" in tab.text("#notice")
    tab.expect_refusal(409)


def test_agents_move_a_step_at_a_time_until_they_are_skipped(open_tab):
    tab = open_tab(pace="slow")
    tab.page.clock.install()
    tab.page.clock.pause_at(4e9)
    tab.sit_down("creepy_freaks", ["random", "random", "random", "human"])
    stage = tab.page.locator(".stage")
    expect(stage).to_have_attribute("data-step", "0")
    tab.page.clock.fast_forward(10_000)
    expect(stage).to_have_attribute("data-step", "1")
    tab.page.keyboard.press("s")
    expect(stage).to_have_attribute("data-status", "person")
    assert tab.view()["steps"] == 6


def test_the_page_says_when_the_server_is_gone_and_goes_on_when_it_is_back(tab):
    tab.sit_down("creepy_freaks")
    tab.settle()
    tab.page.route("**/actions*", lambda route: route.abort(), times=1)
    tab.press_target(0)
    expect(tab.page.locator("#notice")).to_contain_text("does not answer")
    assert "ERR_FAILED" in tab.errors.pop()
    tab.press_target(0)
    assert tab.settle()["step"] == 1
    assert tab.text("#notice") == ""


def test_a_trade_is_put_together_in_one_panel_and_sent_whole(tab):
    tab.sit_down("creature_features", ["human", "heuristic", "heuristic"], seed=3, deal_titles=True)
    tab.skip_to("make an offer")
    step, form = tab.settle()["step"], tab.view()["forms"][1]
    tab.click(f"{BUTTONS}[aria-haspopup]")
    tab.page.get_by_label("Which").select_option(str(form["opening"]))
    tab.button("Send").click()
    expect(tab.page.locator("dialog .problem")).to_be_visible()  # an empty offer
    tab.expect_refusal(422)
    mine, theirs = (group["items"][0] for group in form["groups"])
    for card in (mine, theirs):
        tab.page.check(f"dialog input[value='{card['action']}']")
    tab.page.locator("dialog footer select").select_option(str(form["ending"]["items"][-1]["action"]))
    assert tab.view()["steps"] == step
    tab.button("Send").click()
    expect(tab.page.locator("dialog")).to_have_count(0)
    assert tab.settle()["step"] == step + 5  # the partner, two cards, the cash and the answer
    news = " ".join(tab.page.locator(".log .new").all_inner_texts())
    assert all(words in news for words in (mine["label"], theirs["label"], "Player 2 accepts"))


def test_people_who_share_the_screen_see_nothing_of_each_other_until_it_is_passed(tab):
    tab.sit_down("horrorclix", ["human", "human"])
    first = tab.view()["decider"]
    tab.button(f"I am Player {first}").click()
    assert tab.settle()["seat"] == str(first)
    tab.press_target(0)
    tab.button(f"Pass to Player {1 - first}").click()
    tab.page.keyboard.press("t")
    assert tab.page.locator(".picture, .log, dialog").count() == 0
    tab.button(f"I am Player {1 - first}").click()
    state = tab.settle()
    assert (state["seat"], state["lit"] > 0) == (str(1 - first), True)


def test_on_a_phone_a_first_tap_previews_and_nothing_overflows(open_tab):
    tab = open_tab(phone=True)
    tab.visit("#/new/horrorclix")
    tab.click("text=Options")
    assert not tab.overflows()
    tab.sit_down("diaper_bird", ["human"] + ["random"] * 5)
    state = tab.settle()
    while not state["lit"]:
        tab.click(f"{BUTTONS} >> nth=0")
        state = tab.settle()
    assert not tab.overflows()
    assert tab.page.locator(".picture svg").evaluate("(svg) => svg.viewBox.baseVal.width") <= 400
    tab.press_target(0)
    expect(tab.page.locator(f"{BUTTONS}.primary >> nth=0")).to_be_in_viewport()
    assert tab.view()["steps"] == state["step"]
    tab.click(f"{BUTTONS}.primary >> nth=0")
    assert tab.settle()["step"] > state["step"]


def test_a_lost_tournament_game_is_watched_both_ways_from_any_seat(tab):
    tab.visit("#/")
    tab.click(".rows >> text=cup")
    tab.page.get_by_label("Show").select_option("random")
    tab.page.wait_for_url("**loser=random")
    tab.click(".rows a >> nth=0")
    state = tab.settle()
    tab.id = re.search(r"watch/([^?]+)", tab.page.url)[1]
    view = tab.view(seat=state["seat"])
    assert (state["step"], view["players"][view["seat"]]["agent"]) == (0, "random")
    expect(tab.page.locator(".chart polyline")).to_have_count(2)
    assert press(tab, "End")["step"] == view["steps"]
    assert press(tab, "ArrowLeft", "ArrowLeft")["step"] == view["steps"] - 2
    assert press(tab, "Home", "ArrowRight")["step"] == 1

    fall = tab.page.locator(".falls button").first
    step = int(fall.inner_text().split()[-1])
    fall.click()
    assert tab.settle()["step"] == step
    tab.page.get_by_label("Seen by").select_option("")
    assert tab.settle()["seat"] == ""
    tab.page.reload()
    assert tab.settle()["step"] == step
    view = tab.view(step=step)
    assert tab.page.locator(".likeliest li").count() == len(view["likeliest"]) > 1
    assert view["played_label"].lower() in tab.text(".likeliest li:has(em)").lower()


def test_agents_are_watched_as_they_play_each_other(tab):
    tab.sit_down("diaper_bird", ["heuristic", "random"], max_turns=4)
    expect(tab.page.locator(".watching")).to_have_attribute("data-status", "over")
    expect(tab.button("Play")).to_be_visible()
    assert tab.settle()["step"] == tab.view()["steps"] > 0
    assert press(tab, "ArrowLeft")["step"] == tab.view()["steps"] - 1


def test_names_from_a_pack_and_a_replay_stay_text(tab, tournament):
    pack = tomllib.loads((files("freaks_env.games.horrorclix") / "content.toml").read_text(encoding="utf-8"))
    pack["monsters"][0]["name"] = MARKUP
    tab.sit_down("horrorclix", content=pack)
    tab.settle()
    tab.press_target(0)
    tab.settle()
    assert MARKUP in tab.text(".log")
    assert tab.page.locator("main img").count() == 0

    replay = json.loads(Replay.from_tournament(tournament, 0).to_json()) | {"players": [MARKUP, "b"]}
    tab.click(".brand")
    for text in ("{", json.dumps(replay)):
        file = {"name": "game.json", "mimeType": "application/json", "buffer": text.encode()}
        tab.page.set_input_files("[type=file]", file)
        expect(tab.page.locator("#notice p" if text == "{" else ".players")).to_be_visible()
    tab.expect_refusal(422)
    assert MARKUP in tab.page.text_content(".players")
    assert tab.page.locator("main img").count() == 0
