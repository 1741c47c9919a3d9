"""A person goes on while the server works. Its answer is about what they pressed, and never about what came after."""

from playwright.sync_api import expect

from freaks_experiments.replays import Replay
from tests.browser.tab import BUTTONS

TURNS = "#option-max_turns"


def open_options(tab):
    tab.visit("#/new/creepy_freaks")
    tab.click("summary")


def test_an_option_is_not_refused_for_what_it_no_longer_holds(tab):
    open_options(tab)
    with tab.answers_held("v1/"):
        tab.page.fill(TURNS, "1o")
        tab.page.locator(TURNS).blur()
        tab.page.fill(TURNS, "10")
    assert tab.page.locator(".problem:visible, [aria-invalid]").count() == 0
    tab.expect_refusal(422)


def test_the_form_cannot_change_between_start_and_its_answer(tab):
    open_options(tab)
    tab.page.fill(TURNS, "1o")
    tab.page.locator(TURNS).blur()
    tab.expect_message(".problem", "whole number")
    with tab.answers_held("/tables"):
        tab.button("Start the game").click()
        assert tab.page.locator("form :is(input, select, button):enabled").count() == 0
    expect(tab.page.locator(TURNS)).to_be_focused()
    assert tab.page.locator("form :disabled").count() == 0
    tab.expect_refusal(422)


def test_no_game_starts_against_an_agent_that_took_a_seat_unseen(tab):
    open_options(tab)
    tab.page.select_option("#seat-1", "td")
    with tab.answers_held("/agents"):
        tab.page.fill("#option-team_size", "6")
        tab.button("Start the game").click()
    expect(tab.page.locator(".problem, .stage")).to_contain_text(["Player 1 is no longer td"])
    tab.expect_message(".problem", f"but {tab.page.input_value('#seat-1')}")


def open_a_trade(tab):
    tab.sit_down("creature_features", ["human", "heuristic", "heuristic"], seed=3, deal_titles=True)
    tab.skip_to("make an offer")
    tab.click(f"{BUTTONS}[aria-haspopup]")
    expect(tab.page.locator("dialog .summary .muted")).to_be_visible()
    return tab.page.locator("dialog [type=checkbox]")


def test_a_trade_is_sent_as_it_stood_at_the_press(tab):
    cards = open_a_trade(tab)
    with tab.answers_held("/preview"):
        cards.first.check()
        with tab.page.expect_request("**/actions*") as sent:
            tab.button("Send").click()
            cards.last.check()
            late = int(cards.last.get_attribute("value"))
            tab.page.evaluate("release()")
    assert late not in sent.value.post_data_json["actions"]
    expect(tab.page.locator("dialog")).to_have_count(0)
    tab.settle()


def test_a_trade_is_not_refused_for_what_it_no_longer_holds(tab):
    cards = open_a_trade(tab)
    with tab.answers_held("/actions"):
        tab.button("Send").click()
        cards.first.check()
        tab.expect_message("dialog .summary", "You give")
    assert (tab.text("dialog .problem"), "You give" in tab.text("dialog .summary")) == ("", True)
    tab.expect_refusal(422)


def test_a_hint_that_comes_after_the_move_is_dropped_though_it_failed(tab):
    tab.sit_down("creepy_freaks")
    tab.settle()
    tab.page.evaluate("""() => {
        const real = fetch;
        window.fetch = (address, request) => real(address.replace("/hint?", "/hint?judge=gone&"), request);
    }""")
    with tab.answers_held("/hint"):
        tab.button("Hint").click()
        tab.press_target(0)
        assert tab.settle()["step"] == 1
    assert tab.text("#notice") == ""
    tab.expect_refusal(422)
    tab.page.reload()


def test_a_screen_that_was_left_neither_speaks_nor_leads_anywhere(tab):
    def leave():
        tab.visit("#/new/diaper_bird")
        expect(tab.button("Start the game")).to_be_visible()

    def open_a_file(**replay):
        text = Replay(game="creepy_freaks", seed=1, actions=(69,), **replay).to_json()
        tab.visit("#/")
        tab.page.set_input_files("[type=file]", {"name": "a.json", "mimeType": "text/json", "buffer": text.encode()})

    def has_stayed():
        return tab.page.evaluate("location.hash") == "#/new/diaper_bird" and tab.text("#notice") == ""

    tab.sit_down("creepy_freaks")
    tab.settle()
    move = {"revision": tab.view()["revision"], "actions": [tab.view()["choices"][0]["action"]]}
    tab.page.request.post(f"/api/v1/tables/{tab.id}/actions", data=move)  # another tab
    with tab.answers_held("/actions"):
        tab.press_target(0)
        leave()
    assert has_stayed()
    tab.expect_refusal(409)

    for players in (("random", "random"), ("human", "random")):
        with tab.answers_held("/replays"):
            open_a_file(players=players)
            leave()
        assert has_stayed()

    open_a_file(players=players)
    with tab.answers_held("/resume"):
        tab.button("Carry on").click()
        leave()
    assert has_stayed()
