"""Two people click at random through whole games. No secret is ever drawn, and each press does what it said."""

import random
import re

import pytest

from freaks_env.wording import Wording
from freaks_experiments.play.offers import offers
from tests.browser.conftest import PHONE, SIDEWAYS
from tests.browser.tab import IS_IN_VIEW, POINT_OF_TARGET

# By title, since a game's own name in a test's id would send it to that game's worker, with a browser of its own.
SHORT_GAMES = {
    "Creepy Freaks": ("creepy_freaks", {"placement": "random", "max_turns": 5}),
    "Diaper Bird": ("diaper_bird", {"max_turns": 12}),
    "Creature Features": ("creature_features", {"deal_titles": True, "round_limit": 2}),
    "HorrorClix": ("horrorclix", {"max_turns": 12, "challenges": ["hangman", "titles"]}),
}
PRESSABLE = ".live, .instead, .deciding button, .curtain button, .tools :enabled"
# Once the page is still: what it shows, and what can be pressed. Each is told by the words that a person would read.
LOOK = f"""async () => {{
    const isInView = {IS_IN_VIEW};
    const all = (selector) => [...document.querySelectorAll(selector)];
    while (!document.querySelector(".stage:not([aria-busy]), .curtain :enabled")) {{
        await new Promise((go) => setTimeout(go, 5));
    }}
    const isInSight = (node) => ((box) => box.top >= 0 && box.bottom <= innerHeight)(node.getBoundingClientRect());
    return {{
        seat: document.querySelector(".stage")?.dataset.seat ?? null,
        text: all("main text, main li, main p, main h2, main button").map((node) => node.textContent).join(" "),
        is_recap: all(".recap").length > 0,
        is_over: all(".ended").length > 0,
        is_prompt_in_view: all(".prompt").every(isInView),
        is_all_shown: all(".cue button, .overflowing").length > 0 || all(".live, .deciding button").every(isInSight),
        presses: all("{PRESSABLE}").map((node) => ({{
            kind: ["live", "instead", "choice"].find((kind) => node.classList.contains(kind)) ?? "other",
            said: node.getAttribute("aria-label") ?? node.firstChild.textContent,
            actions: (node.dataset.actions ?? "").split(" ").map(Number),
        }})),
    }};
}}"""
POINT = f"""(index) => ({POINT_OF_TARGET})(document.querySelectorAll("{PRESSABLE}")[index])"""
TURNING = 0.08  # how often a phone is turned on its side, or back
WEIGHTS = {"Hint": 0, "Skip": 0, "Undo": 0.25, "Back": 0.3, "Cancel": 0.2}


def weight(press, look):
    if press["said"].endswith("…"):  # the panel for a trade has a test of its own
        return 0
    alike = sum(each["kind"] == press["kind"] for each in look["presses"])
    return WEIGHTS.get(press["said"], 0.3 / alike if press["kind"] == "instead" else 3 / alike)


def check_secrets(look, timeline, sitter):
    if not timeline.has_secrets:
        return
    assert look["seat"] == sitter
    for event in timeline.env.events:
        if event.seen_by is not None and str(event.seen_by) != sitter:
            assert Wording()(timeline.game.describe_event(event)) not in look["text"]
    state = timeline.env.position
    if timeline.game.phase_name(state) == "guess" and str(state.defender) != sitter:
        assert f"word is {timeline.game.words[state.word].upper()}" not in look["text"]


def check_press(press, before, timeline):
    """`before` is the environment from before it, with the seat that began each choice so far."""
    (env, movers), actions = before, timeline.env.actions
    added, said = actions[len(env.actions) :], press["said"].lower()
    if press["said"] in ("Undo", "Back"):
        assert actions == env.actions[: len(actions)] != env.actions
        assert len(set(movers[len(actions) :])) == 1
    elif press["kind"] == "instead":
        assert actions[: len(env.actions) - 1] == env.actions[:-1]
        assert actions[len(env.actions) - 1 :] in ([], press["actions"])
        assert timeline.env.position.turns == env.position.turns
    elif press["kind"] == "choice" or added:
        (action,) = added
        assert offers(env, Wording(), [action])[0].in_full.lower() == said
        assert press["kind"] == "choice" or ", then" not in said or press["is_again"]
    else:
        assert actions == env.actions


@pytest.mark.parametrize("screen", ["tab", "phone"])
@pytest.mark.parametrize("title", SHORT_GAMES)
def test_two_people_press_at_random(request, app, title, screen):
    tab, (game, options), rng = request.getfixturevalue(screen), SHORT_GAMES[title], random.Random(screen)
    page, sitter, last = tab.page, None, None
    tab.sit_down(game, ["human", "human"], seed=5, **options)
    timeline = app.state.server.tables.get(tab.id).timeline
    look = page.evaluate(LOOK)
    while not look["is_over"]:
        if tab.is_phone and rng.random() < TURNING:
            page.set_viewport_size(PHONE["viewport"] if page.viewport_size == SIDEWAYS else SIDEWAYS)
            page.evaluate("new Promise(requestAnimationFrame)")
            look = page.evaluate(LOOK)
        check_secrets(look, timeline, sitter if look["seat"] else None)
        assert (look["is_prompt_in_view"], look["is_all_shown"]) == (True, True)
        (index,) = rng.choices(range(len(look["presses"])), [weight(each, look) for each in look["presses"]])
        press = look["presses"][index] | {"is_again": look["presses"][index] == last}
        before = timeline.at(timeline.steps), [moment.decider for moment in timeline.moments[:-1]]
        tab.press_at(page.evaluate(POINT, index))
        sitter, last = (
            said[1] if (said := re.match(r"I am Player (\d)", press["said"])) else sitter,
            look["presses"][index],
        )
        look = page.evaluate(LOOK)
        check_press(press, before, timeline)
    verdict = Wording()(timeline.game.prompt(timeline.env.position, None))
    tab.expect_message(".prompt", re.escape(verdict))
    assert (tab.text(".verdict") in verdict, tab.text(".log li >> nth=-1")) == (True, f"{verdict}.")
