"""People who share a screen: the page never holds, even for a frame, a view that is not for the person at it."""

import pytest
from playwright.sync_api import expect

# Notes, after every change to the page and before it is painted, whose views it holds and who last sat down.
WITNESS = """() => {
    window.frames_ = [];
    let sitter = null;
    addEventListener("click", ({target}) => {
        if (/^I am /.test(target.textContent)) sitter = target.textContent.slice(-1);
    }, true);
    const firstShownTo = new WeakMap();
    new MutationObserver(() => {
        if (document.querySelector(".curtain")) sitter = null;
        const seat = document.querySelector(".stage")?.dataset.seat;
        for (const part of document.querySelectorAll(".picture svg, .log li, .hint-line *, .choice, dialog")) {
            if (!firstShownTo.has(part)) firstShownTo.set(part, seat);
            window.frames_.push([sitter, firstShownTo.get(part)]);
        }
    }).observe(document.body, {childList: true, subtree: true});
}"""
# By title, for the reason that test_random_presses.py gives. The other two games have no secrets.
GAMES = {"Creature Features": ("creature_features", {"deal_titles": True}), "HorrorClix": ("horrorclix", {})}


def play_until(tab, is_there):
    """Plays first choices through the API. Returns the decider's view there."""
    view = tab.view(layout="none")
    while True:
        view = tab.view(layout="none", seat=view["decider"])
        if is_there(view):
            return view
        move = {"revision": view["revision"], "seat": view["seat"], "actions": [view["choices"][0]["action"]]}
        view = tab.page.request.post(f"/api/v1/tables/{tab.id}/actions?layout=none", data=move).json()


def sit(tab, seat):
    expect(tab.page.locator(".curtain")).to_be_visible()
    assert tab.page.locator(".stage, dialog, #links *").count() == 0
    tab.button(f"I am Player {seat}").click()
    assert tab.settle()["seat"] == str(seat)


@pytest.mark.parametrize("title", GAMES)
def test_no_frame_holds_another_persons_view(tab, title):
    page, (game, options) = tab.page, GAMES[title]
    tab.sit_down(game, ["human", "human"], **options)
    view = play_until(tab, lambda view: view["has_secrets"] and view["can_undo"])
    tab.visit(f"#/table/{tab.id}")
    page.emulate_media(reduced_motion="no-preference")
    first, second = view["seat"], 1 - view["seat"]
    sit(tab, first)
    tab.click("text=Look back")
    tab.click("text=Play on")
    expect(page.locator(".curtain")).to_be_visible()
    page.evaluate(WITNESS)
    sit(tab, first)
    tab.button("Hint").click()
    expect(page.locator(".hint-line strong")).to_be_visible()
    steps = play_until(tab, lambda view: view["seat"] == second)["steps"]
    page.evaluate("dispatchEvent(new Event('focus'))")
    tab.button(f"Pass to Player {second}").click()
    expect(page.locator(".curtain")).to_be_visible()
    for key in ("u", "h", "t", "s", "Escape", "Backspace"):
        page.keyboard.press(key)
    sit(tab, second)
    assert tab.view()["steps"] == steps

    page.go_back()  # to the first person's Look back
    expect(page.locator(".watching")).to_have_attribute("data-seat", str(second))
    page.go_forward()
    sit(tab, second)
    page.evaluate("""() => {
        for (const value of [true, false]) {
            Object.defineProperty(document, "hidden", {value, configurable: true});
            document.dispatchEvent(new Event("visibilitychange"));
        }
    }""")
    expect(page.locator(".curtain")).to_be_visible()
    tab.visit(f"#/watch/{tab.id}?seat={first}")
    sit(tab, first)
    assert {tuple(frame) for frame in page.evaluate("frames_")} == {("0", "0"), ("1", "1")}
    page.reload()
    sit(tab, first)


def test_the_first_secret_waits_behind_a_curtain(tab):
    tab.sit_down("creature_features", ["human", "human"], deal_titles=True)
    seat = tab.settle()["seat"]
    stage = tab.page.query_selector(".stage")
    tab.page.get_by_role("button", name="Roll").click()
    expect(tab.page.locator(".curtain")).to_be_visible()
    assert tab.view()["has_secrets"]
    assert stage.get_attribute("data-step") == "0"  # the last that it drew
    sit(tab, seat)
