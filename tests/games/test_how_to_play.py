"""The rules in words follow every option, and the hints can be left out."""

import re
from typing import get_args

import numpy as np
import pytest

import freaks_env
from freaks_env.choices import list_choices, without_hints
from freaks_env.core.game import UNLIKE_RULES

GAMES = freaks_env.list_games()
# For an option that is no flag, number or one of some words.
OTHER_VALUES = {
    "teams": ["mirror", "random"],
    "wealth_target": [9_000_000],
    "round_limit": [45],
    "offers_per_turn": [0, 3],
    "challenges": [["darts"], ["titles", "hangman"], ["ring toss"], ["charades"]],
    "dart_skill": [["wild"], ["wild", "sharp"]],
    "film_knowledge": [["fan"]],
}
ONLY_WITH = {"knockout_wins": {"num_players": 4}}


def other_values(name, field):
    if isinstance(field.default, bool):
        return [not field.default]
    if name not in OTHER_VALUES and isinstance(field.default, int):
        return [field.default + 2]
    return OTHER_VALUES.get(name) or [each for each in get_args(field.annotation) if each != field.default]


@pytest.mark.parametrize("name", GAMES)
def test_every_option_of_the_rules_changes_their_words(name):
    fields = type(freaks_env.load_game(name).options).model_fields
    for option in fields.keys() - set(UNLIKE_RULES):
        table = ONLY_WITH.get(option, {})
        values = [fields[option].default, *other_values(option, fields[option])]
        texts = {freaks_env.load_game(name, **table, **{option: value}).how_to_play for value in values}
        assert len(texts) == len(values) > 1, option
    assert re.search(r"After 77 turns.* cut off and", freaks_env.load_game(name, max_turns=77).how_to_play)


def test_horrorclix_speaks_only_of_what_is_in_play():
    rules = freaks_env.load_game("horrorclix", magic_card=False, challenges=["titles"]).how_to_play.lower()
    assert ["magic" in rules, "hangman" in rules, "bull" in rules, "titles" in rules] == [False, False, False, True]


def test_creature_features_gives_its_packs_sums_and_explains_its_signs():
    pack = freaks_env.load_game("creature_features").pack.model_dump(mode="json")
    pack["films"][0]["fees"], pack["start_pay"] = [10_000, 20_000, 30_000], 120_000
    rules = freaks_env.load_game("creature_features", content=pack).how_to_play
    told = ["$10,000 / $20,000 / $30,000", "Start pays $120,000", "$50,000 times two dice", "$100,000 for a star"]
    assert [words for words in [*told, "a * for", "a + for", "A ? in"] if words not in rules] == []


@pytest.mark.parametrize("name", GAMES)
def test_without_hints_no_odds_are_left_and_the_choices_still_differ(name):
    batch = freaks_env.make_batch(name, 4, seed=0, observation="none")
    game, step, stripped = batch.game, batch.reset(), 0
    for _ in range(60):
        for state, mask in zip(batch.states, step.action_mask, strict=True):
            texts = [game.show(state, int(state.decider)), *list_choices(game, state, mask).values()]
            plain = [without_hints(game, each) for each in texts]
            stripped += plain != texts
            assert not re.search(
                r"%|averages|possible|scaring|or more hits|Bank prices|making a [BSD]", " ".join(plain)
            )
            assert len(set(plain)) == 1 + np.count_nonzero(mask)
            assert plain[0].splitlines()[-1].strip()
        step = batch.step(batch.random_actions())
    assert stripped
