"""The browser page, used in real Chromium as a person would use it. Every test also fails on a console error."""

import json
import random
import re
import tomllib
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import expect

from freaks_experiments.play.web.table import ServedTable
from freaks_experiments.replays import Replay, is_over
from tests import toy
from tests.browser.tab import BUTTONS

expect.set_options(timeout=120_000)

MARKUP = "<img src=x onerror=f()>"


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


def test_a_whole_game_against_an_agent_ends_with_its_result_its_review_and_its_replay(tab):
    tab.sit_down("creepy_freaks", ["human", "heuristic"], placement="random", max_turns=8)
    assert play_to_the_end(tab) > 0
    tab.expect_message(".prompt", "Game over: .* with the most figures")
    tab.expect_message(".news p:last-child", re.escape(tab.text(".log li >> nth=-2")))  # the move that ended it
    tab.expect_message(".review p", "The dice and cards were .* you")
    with tab.page.expect_download() as saved:
        tab.click("text=Save the replay")
    env = Replay.read(saved.value.path()).play_out()
    assert is_over(env)
    shares = tab.page.locator(".players .figure").all_inner_texts()
    assert [int(share[:-1]) for share in shares] == pytest.approx(100 * env.position.shares[:2], abs=0.51)
    mine, theirs = env.position.shares[:2]
    assert (
        tab.text(".verdict")
        == {1: "You win!", 0: "You and Player 1 share the win", -1: "Player 1 wins"}[np.sign(mine - theirs)]
    )
    assert "You " in tab.text(".log")
    assert "player_" not in tab.page.text_content("main")


def test_three_quick_darts_are_three_and_the_last_of_all_is_shown(tab):
    tab.sit_down("horrorclix", challenges=["darts"])
    tab.skip_to("aim at")
    bed = tab.page.get_by_role("button", name="aim at treble 19")
    for darts in (3, 6, 9):
        bed.click(click_count=3)
        expect(tab.page.locator(".log li", has_text="You aim at treble 19")).to_have_count(darts)
        tab.settle()
    tab.expect_message(".prompt", r"the challenge against .*: \d+ points to \d+")
    assert tab.page.text_content(".picture").count("0 darts left") == 2
    tab.button("Continue").click()
    assert not tab.settle()["is_recap"]


def test_letters_that_are_typed_are_guesses_and_the_word_is_shown(tab):
    tab.sit_down("horrorclix", challenges=["hangman"])
    tab.skip_to("guess")
    tab.page.get_by_role("button", name="guess Q").click()
    state = tab.settle()
    assert press(tab, "q", "Enter") == state
    tab.expect_message(".hint-line", "Q has been guessed")
    for letter in "trujxzvkwbyfgpmhdcl":
        step, state = state["step"], press(tab, letter, "Enter")
        assert (state["step"] > step, f"You guess {letter.upper()}" in tab.text(".log")) == (True, True)
        if state["is_recap"]:
            break
    tab.expect_message(".prompt", "the word was [A-Z]+")
    assert press(tab, "u", "r")["step"] == state["step"]
    assert tab.page.locator("dialog").count() == 0


def test_a_game_with_no_targets_is_played_from_its_buttons(tab):
    with toy.registered():
        tab.sit_down("boast")
        assert play_to_the_end(tab) == 0
        tab.await_answers()  # its review needs the game too


def test_a_game_is_set_up_from_the_lobby_and_found_there_again(tab):
    tab.visit("#/")
    tab.click("text=Creepy Freaks >> nth=0")
    tab.click(".counts >> text=4")
    tab.page.get_by_label("Player 3").select_option("heuristic")
    tab.click("text=Options")
    tab.page.get_by_label("Team size").fill("5")
    tab.page.keyboard.press("Tab")
    tab.expect_message("#option-team_size + .problem", "With four players team size is 4 or 6, not 5")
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
    tab.page.keyboard.press("t")
    expect(tab.page.get_by_role("dialog")).to_contain_text("3F")
    tab.page.keyboard.press("Escape")

    tab.click(".brand")
    saved = tab.page.locator(".rows li", has_text=re.compile("person v 2 × .* v heuristic"))
    expect(saved).to_have_count(1)
    saved.get_by_role("button").click()
    tab.button("Give it up").dblclick()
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
    tab.page.reload()
    tab.settle()
    tab.page.mouse.click(*first)
    expect(tab.page.locator(".prompt")).to_contain_text("0A")
    tab.page.mouse.click(*first)  # which puts it down
    expect(tab.page.locator(".stage")).to_have_attribute("data-step", "0")
    tab.settle()

    tab.button("Hint").click()
    for _ in ("the figure", "its square"):
        tab.click(".hinted >> nth=0")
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
    for count in (1, 2):  # the answer comes between the two, and the second would put the figure down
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
    tab.expect_message("#notice p", "nothing was played")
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
    tab.lose_next_request("/actions")
    tab.press_target(0)
    tab.expect_message("#notice p", "does not answer")
    tab.press_target(0)
    assert tab.settle()["step"] == 1
    assert tab.text("#notice") == ""


def test_a_trade_is_put_together_in_one_panel_and_sent_whole(tab):
    tab.sit_down("creature_features", ["human", "heuristic", "heuristic"], seed=3, deal_titles=True)
    tab.skip_to("make an offer")
    step, form = tab.settle()["step"], tab.view()["forms"][1]
    tab.click(f"{BUTTONS}[aria-haspopup]")
    tab.button("Send").click()
    tab.expect_message("dialog .problem", "An offer needs a card or some cash")
    tab.expect_refusal(422)
    mine, theirs = (group["items"][0] for group in form["groups"])
    tab.page.check(f"dialog input[value='{mine['action']}']")
    tab.page.get_by_label("Which").select_option(str(form["opening"]))
    tab.page.check(f"dialog input[value='{theirs['action']}']")
    tab.page.locator("dialog footer select").select_option(str(form["ending"]["items"][-1]["action"]))
    tab.expect_message("dialog .summary", rf"You give {mine['label']}, \$[\d,]+. Player 2 gives {theirs['label']}")
    assert tab.view()["steps"] == step
    tab.button("Send").click()
    expect(tab.page.locator("dialog")).to_have_count(0)
    assert tab.settle()["step"] == step + 5  # the partner, two cards, the cash and the answer
    news = " ".join(tab.page.locator(".log .new").all_inner_texts())
    assert all(words in news for words in (mine["label"], theirs["label"], "Player 2 accepts"))


def test_a_lost_tournament_game_is_watched_both_ways_from_any_seat(tab):
    tab.visit("#/")
    tab.click(".rows >> text=cup")
    tab.page.get_by_label("Show").select_option("random")
    tab.page.wait_for_url("**loser=random")
    tab.expect_message(".sheet h2", r"random lost \d of 4 games")
    assert f" {tab.page.locator('.rows a').count()} of" in tab.text(".sheet h2")
    tab.click(".rows a >> nth=0")
    state = tab.settle()
    tab.id = re.search(r"watch/([^?]+)", tab.page.url)[1]
    view = tab.view(seat=state["seat"])
    assert (state["step"], view["players"][view["seat"]]["agent"]) == (0, "random")
    expect(tab.page.locator(".chart polyline")).to_have_count(2)
    assert press(tab, "End")["step"] == view["steps"]
    assert press(tab, "ArrowLeft", "ArrowLeft")["step"] == view["steps"] - 2
    assert press(tab, "Home", "ArrowRight")["step"] == 1

    tab.click(".verdicts button >> nth=0")
    step = tab.settle()["step"]
    tab.expect_message(".step-review p", "This cost .* Better: ")
    tab.lose_next_request("/chances")
    tab.page.get_by_label("Seen by").focus()
    tab.page.get_by_label("Seen by").select_option("")
    expect(tab.page.locator(".chart polyline")).to_have_count(0)
    tab.button("Try again").click()
    expect(tab.page.locator(".chart polyline")).to_have_count(2)
    tab.page.get_by_label("Seen by").focus()
    assert [press(tab, "ArrowRight")[key] for key in ("seat", "step")] == ["", step + 2]
    for _ in range(2):
        tab.button("A step back").click()
    tab.settle()
    assert tab.page.evaluate("document.activeElement === document.body")  # so that Space plays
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


def test_names_from_a_pack_and_a_replay_stay_text(tab, tournament, monkeypatch):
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
    written = f"{MARKUP}\nFinal answer: 1"
    monkeypatch.setattr(ServedTable, "reasoning_at", lambda table, step: written)
    press(tab, "ArrowRight")
    assert tab.text(".reasoning") == written
    assert tab.page.locator("main img").count() == 0
