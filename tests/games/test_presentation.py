"""What is particular to each game's targets, endings and forms. `SharedChecks` has what holds of all."""

import copy
import re

import pytest

import freaks_env
from freaks_env.wording import Wording
from tests.conftest import GAMES
from tests.playing import started
from tools.mixed_player import MixedPlayer

ON_THE_PICTURE = {
    "creepy_freaks": "pick|place|move",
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
        ("diaper_bird", {"swap", "rob", "steal"}),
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


ENDINGS = [
    ("creepy_freaks", {}, "with the only team left"),
    ("creepy_freaks", {"num_players": 4}, r"with the most figures \(\d\) once a team is out"),
    ("creepy_freaks", {"num_players": 4, "knockout_wins": True}, "by putting a team out"),
    ("diaper_bird", {}, "with (3 Shmeirdos|5 Big Weirdos)"),
    ("creature_features", {"deal_titles": True}, "as the last player who can pay"),
    ("creature_features", {"round_limit": 3}, r"with the greatest wealth \(\$[\d,]+\) after 3 rounds"),
    ("creature_features", {"wealth_target": 4_600_000}, r"once the target of \$4,600,000 is reached"),
    ("horrorclix", {}, "with the magic card, the .* of "),
    ("horrorclix", {"magic_card": False}, r"with the most cards \(\d+ of 40\) once the centre is empty"),
    *((game, {"num_players": 4, "max_turns": 16}, r"with the (most|greatest) .* limit of 16 turns") for game in GAMES),
    *((game, {"on_illegal": "forfeit"}, "after an illegal move by player_") for game in GAMES),
]


@pytest.mark.parametrize(("game", "options", "reason"), ENDINGS)
def test_an_ending_names_its_winners_and_the_reason_and_crowns_only_them(game, options, reason):
    env = started(game, seed=3, **options)
    player = MixedPlayer(env, randomness=0.05)
    while env.choices():
        env.step(-1 if "on_illegal" in options else player.act(env))
    shares, prompt = env.position.shares, env.game.prompt(env.position, None)
    verdict = re.match(r"Game over: (.*?) (wins|share the win), ", prompt)
    best = [f"player_{seat}" for seat, share in enumerate(shares) if share == shares.max()]
    assert (re.findall(r"player_\d", verdict[1]), bool(re.search(reason, prompt))) == (best, True), prompt
    assert prompt in " ".join(env.view().split())
    for narrow in (False, True):
        svg = env.game.svg(env.position, None, narrow)
        assert Wording()(prompt) in " ".join(re.findall(r">([^<]+)</text>", svg))
        assert len(re.findall(r'<rect [^>]*fill="#262133" stroke="#ffd24a"', svg)) == len(best)


def test_a_card_in_the_second_of_two_like_columns_is_not_offered_as_the_first():
    players = [{"columns": [["red top"], ["red top"], ["middle"]]}, {}]
    env = freaks_env.make("diaper_bird", positions={"players": players, "drawing": {"hand": ["green bottom"]}})
    env.reset(seed=0)
    lit = [
        target for target in env.game.scene(env.position, Wording()).targets if set(target.actions) & set(env.choices())
    ]
    assert [target.label for target in lit] == ["column 1", "column 3", "column 4"]


@pytest.mark.parametrize("name", ["creature_features", "horrorclix"])
def test_a_screen_numbers_the_reader_and_leaves_other_names_alone(name):
    env = freaks_env.make(name).unwrapped
    env.reset(seed=0)
    for _ in range(2):  # HorrorClix lists the players once they have monsters
        env.step(next(iter(env.choices())))
    screen = str(env.game.screen(env.position, Wording(0, names=["Me", "Young"])))
    assert "You (0)" in screen
    assert "You (1)" not in screen
    assert "Young" in screen
