"""Every refusal is in view, no address is a dead end, and a phone shows what a decision needs."""

from playwright.sync_api import expect

from freaks_experiments.replays import Replay
from tests.browser.conftest import SIDEWAYS
from tests.browser.tab import BUTTONS, IS_IN_VIEW


def test_a_bad_option_is_shown_beside_its_field_though_the_options_are_folded(phone):
    phone.visit("#/new/creepy_freaks")
    phone.click("summary")
    for field, typed, words in [
        ("#seed", "1.5", "The seed should be a whole number"),
        ("#option-max_turns", "1o", "Max turns should be a whole number, not '1o'"),
        ("#option-teams", "Fran, Lou; Fran, Lou", "Every team needs team size 4 figures"),
    ]:
        phone.page.fill(field, typed)
        phone.page.locator(field).blur()
        phone.expect_message(f"{field} + .problem", words)
        phone.page.evaluate("document.querySelector('details').open = false")
        phone.press_on(phone.button("Start the game"))
        expect(phone.page.locator(field)).to_be_focused()
        phone.expect_message(f"{field} + .problem", words)
        phone.page.fill(field, "")
        assert phone.text(".problem") == ""
    assert "Flashlight Fran (a leader)" in phone.text("#about-teams")
    assert not phone.overflows()
    phone.visit("#/")
    phone.expect_refusal(422)


def test_an_address_that_has_lost_its_step_its_judge_or_its_game_leads_on(tab):
    tab.sit_down("creepy_freaks")
    tab.visit(f"#/watch/{tab.id}?step=9&judge=gone&seat=1")
    tab.expect_message("#notice p", 'no step 9.* seat 1 .* no network "gone"')
    assert tab.settle()["step"] == 0
    for address, words in [
        ("#/collection/gone", "no collection"),
        ("#/table/%E0", "nothing at this address"),
        ("#/watch/posted-0123", "open its file again"),
    ]:
        tab.visit(address)
        tab.expect_message(".sheet p", words)
    tab.expect_refusal(404)
    save = Replay(game="creepy_freaks", seed=1, players=("human", "random"), actions=(69,)).to_json()
    tab.page.set_input_files("[type=file]", {"name": "a.json", "mimeType": "application/json", "buffer": save.encode()})
    tab.button("Carry on").click()
    assert [tab.settle()[key] for key in ("status", "step")] == ["person", 1]
    assert tab.text(".origin").endswith(".json in the folder of saved games")


def test_a_phone_points_to_the_choices_that_it_cannot_show_and_covers_none_that_is_tapped(phone):
    robbing = {"columns": [["red top"]]}, *[{"columns": [["middle"]]}] * 5
    position = {"players": robbing, "drawing": {"hand": ["red bottom"]}}
    phone.sit_down("diaper_bird", ["human"] + ["random"] * 5, position=position)
    phone.press_on(phone.page.locator(BUTTONS, has_text="Attach the red bottom"))
    phone.expect_message(".cue button", r"\d more below")
    phone.press_target(4)
    assert phone.page.locator(".selected .halo").evaluate(IS_IN_VIEW)
    phone.expect_message(f"{BUTTONS}.primary", "Rob Player 5")
    assert (phone.view()["steps"], phone.overflows()) == (1, False)


def test_a_phone_on_its_side_shows_the_whole_board_in_large_print_with_the_controls(phone, tournament):
    phone.page.set_viewport_size(SIDEWAYS)
    phone.sit_down("creepy_freaks")
    phone.expect_message(".prompt", "your move")
    assert all(part.evaluate(IS_IN_VIEW) for part in phone.page.locator(".live .halo, .tools").all())  # the team
    phone.sit_down("creepy_freaks", placement="random")
    phone.expect_message(".prompt", "having rolled")
    assert phone.page.evaluate(
        """[...document.querySelectorAll("[data-key]")].map((figure) => figure.getBoundingClientRect())
            .every(({top, bottom}) => top >= 0 && bottom <= innerHeight)"""
    )
    assert phone.page.locator(".picture svg").evaluate("(svg) => svg.getScreenCTM().a") > 0.8
    phone.visit("#/")
    text = Replay.from_tournament(tournament, 0).to_json()
    phone.page.set_input_files("[type=file]", {"name": "a.json", "mimeType": "text/json", "buffer": text.encode()})
    expect(phone.page.get_by_text("Save the replay")).to_be_visible()
