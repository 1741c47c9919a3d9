"""Entering rolls and cards in the page, and the example that keeps a board of its own."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from freaks_experiments.play.web import create_app
from tests.browser.conftest import new_tab, serving
from tests.server.routes import ROOT

# In place of the example's own luck, so that the test plays the same game each time.
FIXED_LUCK = "{ let state = 7; Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647; }"
CLICK_TO_THE_END = """() => new Promise((done) => {
    const click = () => {
        const buttons = document.querySelectorAll("#choices button");
        const { textContent } = document.getElementById("prompt");
        if (/!$|^Stopped/.test(textContent)) return done(textContent);
        buttons[Math.floor(Math.random() * buttons.length)]?.click();
        setTimeout(click, 5);
    };
    click();
})"""


def test_a_real_die_is_entered_by_key_and_undone(tab):
    tab.visit("#/new/creepy_freaks")
    tab.page.select_option("#chance", "explicit")
    tab.page.select_option("#seat-0", "random")
    tab.button("Start the game").click()
    tab.expect_message(".problem", "need a person at this screen")
    tab.page.select_option("#seat-0", "human")
    tab.page.get_by_text("Options", exact=True).click()
    tab.page.fill("#seed", "1")
    tab.button("Start the game").click()
    tab.settle()
    tab.id = tab.page.url.rpartition("/")[2]
    tab.skip_to("let the computer draw")
    assert (tab.text(".prompt").endswith("What do you roll?"), tab.settle()["lit"]) == (True, 0)
    tab.page.keyboard.press("3")
    expect(tab.page.locator(".prompt")).to_contain_text("having rolled 3")
    tab.page.keyboard.press("u")
    tab.button("4").click()
    expect(tab.page.locator(".prompt")).to_contain_text("having rolled 4")


@pytest.mark.parametrize(
    ("title", "listed", "typed", "card"),
    [("HorrorClix", 40, "7 h", "7 of hearts"), ("Diaper Bird", 11, "purple t", "purple top")],
)
def test_a_card_is_typed_and_none_of_its_letters_is_a_shortcut(tab, title, listed, typed, card):
    tab.sit_down(title.lower().replace(" ", "_"), chance="explicit")
    tab.settle()
    view = tab.view(layout="none")
    while view["prompt"] != "Which card do you draw?":
        move = {"revision": view["revision"], "actions": [view["choices"][-1]["action"]]}
        view = tab.page.request.post(f"/api/v1/tables/{tab.id}/actions?layout=none", data=move).json()
    tab.visit(f"#/table/{tab.id}")
    expect(tab.page.locator(".outcome")).to_have_count(listed)
    tab.page.keyboard.type(typed)
    expect(tab.page.locator(".outcome")).to_have_text([f"The {card}"])
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator(".log")).to_contain_text(card)


@contextmanager
def serving_the_example():
    handler = partial(SimpleHTTPRequestHandler, directory=ROOT / "examples" / "own_board")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_example_plays_on_its_own_board_only_where_it_is_admitted(browser, site, tmp_path):
    with serving_the_example() as origin, serving(create_app(tmp_path, origins=[origin])) as admitting:
        tab = new_tab(browser, origin)
        tab.page.add_init_script(FIXED_LUCK)
        tab.page.goto(f"/?server={admitting}&agent=heuristic")
        assert re.fullmatch("You win!|The agent wins!", tab.page.evaluate(CLICK_TO_THE_END))
        assert (tab.errors, tab.requested.count(f"{admitting}/api/v1/move") > 10) == ([], True)
        assert "steal the" in tab.text("#log")
        tab.page.goto(f"/?server={site}&agent=heuristic")
        assert f"--allow-origin {origin}" in tab.page.evaluate(CLICK_TO_THE_END)
        tab.page.context.close()
