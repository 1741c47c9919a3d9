import re
from functools import cache

import numpy as np
import pytest

import freaks_env
from freaks_env.errors import ContentError, OptionError
from freaks_env.games.horrorclix.content import initial_of
from freaks_env.games.horrorclix.state import DIE_LETTERS
from tests.games.horrorclix.positions import DIAL, PACK
from tools.mixed_player import MixedPlayer

TITLES = [f"{letter}{number} film" for letter in DIE_LETTERS for number in range(10)]


def load(**changes):
    return freaks_env.load_game("horrorclix", content={**PACK, **changes})


def test_the_default_lists_are_as_the_docs_say():
    game = freaks_env.load_game("horrorclix")
    assert (len(game.words), {len(word) for word in game.words}) == (1012, {3, 4})
    assert sum(map(len, game.film_titles)) == len(game.pack.titles) == 277
    assert "model-written" in game.pack.credit
    assert [level.spread for level in game.pack.dart_levels] == [20, 26.9, 40]
    assert [level.recall for level in game.pack.film_levels] == [0.2, 0.35, 0.5]


def chance_to_win_a_duel(first, second):
    """For `first`, which strikes first, when two dials attack in turn until one dies."""

    @cache
    def both_ways(mine, theirs):
        """The chance when it is about to strike, and when it is about to be struck."""
        if mine >= len(first) or theirs >= len(second):
            return (float(mine < len(first)),) * 2
        own, other = first[mine], second[theirs]
        hit, hurt = (
            sum(6 - abs(total - 7) for total in range(3, 12) if total + one.attack >= two.defence) / 36
            for one, two in ((own, other), (other, own))
        )
        doubles = both_ways(mine, theirs + own.damage + 1)[1] + both_ways(mine + 1, theirs)[1]
        striking = hit * both_ways(mine, theirs + own.damage)[1] + doubles / 36
        doubles = both_ways(mine + other.damage + 1, theirs)[0] + both_ways(mine, theirs + 1)[0]
        struck = hurt * both_ways(mine + other.damage, theirs)[0] + doubles / 36
        miss, escape = 34 / 36 - hit, 34 / 36 - hurt
        striking = (striking + miss * struck) / (1 - miss * escape)
        return striking, struck + escape * striking

    return both_ways(0, 0)[0]


def test_no_default_monster_is_best_or_worst_against_all():
    dials = [monster.dial for monster in freaks_env.load_game("horrorclix").pack.monsters]
    first_strike = np.array([[chance_to_win_a_duel(one, other) for other in dials] for one in dials])
    duels = (first_strike + 1 - first_strike.T) / 2
    assert len(dials) >= 8
    assert (duels.min(axis=1) < 0.48).all()
    assert (duels.max(axis=1) > 0.55).all()


def test_no_default_monster_kills_its_own_kind_with_one_hit():
    """Such monsters feed each other cards, and whoever picks any other at their table is left out."""
    for monster in freaks_env.load_game("horrorclix").pack.monsters:
        assert max(click.damage for click in monster.dial) < len(monster.dial)


@pytest.mark.parametrize(
    ("title", "letter"),
    [("The Fly", "F"), ("a Tale", "T"), ("An Omen", "O"), ("Them!", "T"), ("Annabelle", "A"), ("'Élan", "E")],
)
def test_titles_are_filed_without_articles_accents_or_punctuation(title, letter):
    assert initial_of(title) == letter


def test_a_pack_without_lists_gets_the_defaults():
    game, default = load(words=None), freaks_env.load_game("horrorclix")
    assert (game.words, game.film_titles) == (default.words, default.film_titles)
    assert (game.layout.outline(), game.action_names) == (default.layout.outline(), default.action_names)


def test_an_untidy_pack_reads_as_the_tidy_one():
    dial = [{"Attack": "10", "defence": 17, "DAMAGE": 2}, *DIAL[1:]]
    untidy = load(
        monsters=[{"Name": " Plain\u00a0", "dial": dial}, *PACK["monsters"][1:]],
        words=[f" {word.upper()}" for word in PACK["words"]],
        contests=[{**PACK["contests"][0], "skill": "Darts "}, PACK["contests"][1]],
    )
    assert untidy.pack == load().pack


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"monsters": [{"name": "X", "dial": [[9, 16]]}]}, "monsters #1 (X), dial #1: a click is [attack, defence"),
        ({"monsters": [{"name": "X", "dial": [[9, 16, -1]]}]}, "dial #1, damage"),
        ({"monsters": [{"name": "X", "dial": [[9, 16, 1]] * 13}]}, "at most 12"),
        ({"monsters": [{"name": f"M{n}", "dial": DIAL} for n in range(17)]}, "at most 16"),
        ({"monsters": [{"name": "X", "dial": DIAL}] * 2}, "the monster 'X' is given twice"),
        ({"words": ["cat", "Cat"]}, "the word 'cat' is given twice"),
        ({"words": ["cat", "naïve"]}, "words #2: 'naïve' is not 2 to 8 letters"),
        ({"words": ["cat", "\x1b[2J"]}, "words #2: '\\x1b[2J' is not"),
        ({"monsters": [{"name": "\x1b[2J", "dial": DIAL}]}, "printable characters"),
        ({"titles": [*TITLES, "\x1b[2J"]}, "printable characters"),
        ({"words": ["cat"]}, "at least 2"),
        ({"titles": TITLES[:-1]}, "9 start with W"),
        ({"titles": [*TITLES, "a0 FILM"]}, "is given twice"),
        ({"dart_levels": [{"name": "random", "spread": 9}], "contests": []}, "cannot be named 'random'"),
        ({"film_levels": [{"name": "fan", "recall": 35}]}, "film_levels #1 (fan), recall"),
        ({"contests": [{"name": "Darts", "skill": "darts", "odds": [[1, 1]] * 2}]}, "'Darts' is given twice"),
        ({"contests": [{"name": "tag", "skill": "films", "odds": [[0.5]]}]}, "'tag' need 2 rows of 2"),
    ],
)
def test_a_bad_pack_is_refused_with_the_cause(changes, message):
    with pytest.raises(ContentError, match=re.escape(message)):
        load(**changes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"challenges": []}, "at least one"),
        ({"challenges": "dart"}, "did you mean 'darts'"),
        ({"challenges": "darts,Darts"}, "given twice"),
        ({"dart_skill": "buff"}, "choose from random, sharp, steady, wild"),
        ({"dart_skill": 26.9}, "name of a level"),
        ({"film_knowledge": ["fan"] * 3}, "3 levels for 2 players"),
        ({"num_players": 7}, "num_players"),
    ],
)
def test_a_bad_option_is_refused_with_the_cause(options, message):
    with pytest.raises(OptionError, match=message):
        freaks_env.load_game("horrorclix", **options)


def test_a_pack_at_every_capacity_plays_within_the_observations_bounds():
    rng = np.random.default_rng(0)
    words = sorted({"".join(rng.choice(list("abcdez"), rng.integers(2, 9))) for _ in range(4000)})[:2048]
    game = load(
        monsters=[{"name": f"M{n}", "dial": [[30, 40 * (n % 2), 12 - n % 13]] * 12} for n in range(16)],
        dart_levels=[{"name": f"D{spread}", "spread": spread} for spread in (1, 2, 50, 100, 200)],
        film_levels=[{"name": f"F{recall}", "recall": recall} for recall in (0.01, 0.02, 0.5, 0.98, 0.99)],
        contests=[{"name": f"C{n}", "skill": "films", "odds": [[n % 2] * 5] * 5} for n in range(5)],
        words=words,
        titles=[f"{letter}{number}" for letter in DIE_LETTERS for number in range(100)],
    )
    options = {"challenges": game.pack.challenge_names, "num_players": 6, "reward_mode": "shaped"}
    batch = freaks_env.make_batch(game, 16, seed=0, record_events=True, **options)
    player, (low, high) = MixedPlayer(batch, randomness=0.6), batch.observation_layout.bounds()
    lowest, highest = batch.game.layout_of("state").bounds()
    batch.reset()
    assert len(game.words) == 2048
    for _ in range(300):
        step = batch.step(player.act(batch))
        batch.check_invariants()
        assert ((low <= step.observation) & (step.observation <= high)).all()
        assert ((lowest <= batch.state()) & (batch.state() <= highest)).all()
        assert np.isfinite(step.rewards).all()
