"""What is particular to each game's targets, previews and forms. `SharedChecks` has what holds of all."""

import copy
import re

import pytest

from freaks_env.wording import Wording
from tests.playing import started
from tools.mixed_player import MixedPlayer

ON_THE_PICTURE = {
    "creepy_freaks": "pick|place|move|stay",
    "diaper_bird": "place|make|swap|start|take|steal|rob",
    "creature_features": "pick (drawn|title|first|second)",
    "horrorclix": "pick|claim|challenge|aim|guess|attack",
}


def decisions(game, most, **options):
    env = started(game, seed=2, **{"num_players": 4, **options})
    player = MixedPlayer(env)
    for _ in env.agent_iter(most):
        if env.choices():
            yield env
        env.step(player.act(env))


def after(env, *actions):
    env = copy.deepcopy(env)
    for action in actions:
        env.step(action)
    return env


@pytest.mark.parametrize("game", ON_THE_PICTURE)
def test_each_choice_with_a_place_in_the_picture_has_a_target_that_names_it(game):
    checked = 0
    for env in decisions(game, 130):
        targets = env.game.scene(env.position, Wording()).targets
        for action, words in env.choices().items():
            if re.match(ON_THE_PICTURE[game], env.action_name(action)):
                labels = [target.label for target in targets if action in target.actions]
                said = set(re.findall(r"\w+", Wording()(words).lower())) | {"the", "deck", "in"}
                assert any(set(re.findall(r"\w+", label.lower())) <= said for label in labels), (words, labels)
                checked += 1
    assert checked > 30


def test_a_scare_does_what_its_preview_said():
    checked = 0
    for env in decisions("creepy_freaks", 120):
        for action in env.choices():
            preview = env.game.preview_action(env.position, action)
            for seat, member, left in re.findall(r"(\d)([A-D]) (?:runs away|drops from \d+ clicks to (\d+))", preview):
                scares = [event for event in after(env, action).events[len(env.events) :] if event.kind == "scare"]
                outcomes = {event["figure"]: event["clicks_left"] for event in scares}
                assert outcomes[4 * int(seat) + "ABCD".index(member)] == int(left or 0)
                checked += 1
    assert checked > 20


def test_a_card_wins_diaper_bird_just_when_its_preview_says_so():
    said = 0
    for env in decisions("diaper_bird", 1000, num_players=2):
        for action in env.choices() if env.game.phase_name(env.position) == "place" else ():
            wins = "wins" in env.game.preview_action(env.position, action)
            assert wins == (not after(env, action).choices())
            said += wins
    assert said


def test_a_film_for_sale_is_shown_with_its_fees():
    env = next(env for env in decisions("creature_features", 200) if env.game.phase_name(env.position) == "buy_title")
    film, preview = env.game.pack.films[env.position.lot], env.game.preview_action(env.position, 4)
    assert env.action_name(4) == "buy"
    assert all(f"${fee:,}" in preview for fee in film.fees)
    assert all(f"${fee // 1000}k" in env.game.svg(env.position, None) for fee in film.fees if fee < 1e6)


def test_an_offers_form_holds_just_the_steps_that_the_rules_allow():
    checked = 0
    for env in decisions("creature_features", 40, deal_titles=True):
        forms = env.game.forms(env.position)
        assert set(forms) == {action for action in env.choices() if env.action_name(action).startswith("offer")}
        for opening, form in forms.items():
            first, *others = [item.action for group in form.groups for item in group.items]
            steps = {*others, *(item.action for item in form.ending.items), env.game.action_names.index("cancel offer")}
            assert set(after(env, opening, first).choices()) == steps
            assert form.default_ending in steps
            checked += 1
    assert checked > 5


@pytest.mark.parametrize(
    ("game", "phases"),
    [
        ("creepy_freaks", {"place", "move", "copy"}),
        ("diaper_bird", {"swap", "steal"}),
        ("creature_features", {"sell", "build_offer"}),
        ("horrorclix", {"challenge"}),
    ],
)
def test_each_kind_of_unfinished_choice_can_be_taken_back(game, phases):
    found, before = set(), None
    for env in decisions(game, 600):
        if before is not None and env.game.continues_choice(before, env.position):
            found.add(env.game.phase_name(env.position))
        before = env.batch.states.copy()[0]
    assert found == phases
