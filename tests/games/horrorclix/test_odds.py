"""The odds of every roll, draw and deal, and of every secret that `determinize` draws again."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy import stats

import freaks_env
from freaks_env.games.horrorclix.darts import AIM_POINTS, MILLIMETRE
from freaks_env.games.horrorclix.state import MAGIC_PILE
from tests.games.horrorclix.positions import PACK, bits, challenging, copies_of, dealing, land, step_all, table
from tests.games.odds import assert_even, assert_odds
from tests.playing import play

DIE = range(1, 7)
WORDS = range(len(PACK["words"]))


def pairs(first, second):
    return np.stack([first, second], axis=1)


def redrawn(env, seat):
    return copies_of(env).determinize(seat, seed=1).states


def assert_magic_pile_is_fair(piles):
    rows = np.arange(len(piles))
    assert_even(piles[:, -1], range(40))
    assert_even(pairs(rows % MAGIC_PILE, piles[rows, rows % MAGIC_PILE]), product(range(MAGIC_PILE), range(40)))


def test_the_first_player_the_skills_and_the_magic_pile():
    batch = freaks_env.make_batch("horrorclix", 12_000, seed=0, num_players=3, copy=False)
    batch.reset()
    states = batch.states
    dealt = np.column_stack([states["turn_player"], states["dart_level"][:, :3], states["film_level"][:, :3]])
    for three in combinations(range(7), 3):
        assert_even(dealt[:, three], product(range(3), repeat=3))
    assert_magic_pile_is_fair(states["magic_pile"])


def test_a_move_is_two_dice():
    assert_even(copies_of(table()).states["dice"], product(DIE, DIE))


def landed_on(space, **arguments):
    """Those of many games in which seat 0 rolled a seven, to this space."""
    states = copies_of(table(fields={"space": [(space - 7) % 40]}, **arguments)).states
    return states[states["space"][:, 0] == space]


def test_any_cards_of_the_centre_may_be_drawn():
    centre = (0, 7, 19, 20, 33, 39)
    hands = {1: set(range(40)) - set(centre)}
    assert_even(landed_on(11, hands=hands)["hand"][:, 0], [bits([card]) for card in centre])
    assert_even(landed_on(20, hands=hands)["hand"][:, 0], map(bits, combinations(centre, 3)))


def test_tax_takes_any_two_cards():
    hand = (0, 7, 19, 20, 39)
    assert_even(landed_on(4, hands={0: hand})["hand"][:, 0], map(bits, combinations(hand, 3)))


def test_the_two_words_dealt():
    batch = copies_of(challenging())
    step_all(batch, "challenge to hangman")
    assert_even(batch.states["dealt"], permutations(WORDS, 2))


def test_each_word_dealt_comes_from_anywhere_in_the_default_list():
    batch = copies_of(challenging(content=None))
    step_all(batch, "challenge to hangman")
    for dealt in batch.states["dealt"].T:
        assert_even(dealt, range(len(batch.game.words)))


def test_a_darts_error_is_gaussian_and_independent_on_each_axis():
    env = challenging(dart_skill="wild")
    play(env, "challenge to darts")
    batch = copies_of(env)
    step_all(batch, "aim at treble 1")
    errors = (batch.states["landed"][:, 0] - AIM_POINTS[1]) / (40 * MILLIMETRE)
    assert_even((8 * stats.norm.cdf(errors)).astype(int), product(range(8), repeat=2))


def events_after(env, action, kind):
    batch = copies_of(env, 2048, record_events=True)
    step_all(batch, action)
    return [[event for event in events if event.kind in kind] for events in batch.events]


def test_the_letter_die_and_each_title_written():
    env = challenging(film_knowledge=["casual", "buff"])
    games = events_after(env, "challenge to titles", ("letter", "title"))
    assert_even([events[0]["face"] for events in games], range(20))
    for seat, recall in enumerate((0.2, 0.5)):
        written = [{event["title"] for event in events[1:] if event.player == seat} for events in games]
        odds = {
            each: recall ** sum(each) * (1 - recall) ** (3 - sum(each)) for each in product((False, True), repeat=3)
        }
        assert_odds([(0 in titles, 1 in titles, 9 in titles) for titles in written], odds)


def test_a_packs_own_challenge():
    batch = copies_of(challenging(challenges="quoits", dart_skill=["sharp", "wild"]))
    step_all(batch, "challenge to contest 1")
    assert_odds(batch.states["owned"][:, 0] != 0, {True: 0.8, False: 0.2})


def test_an_attack_is_two_dice():
    games = events_after(land(10, fields={"space": [0, 10]}), "attack seat +1", ("attack",))
    assert_even([(attack["first"], attack["second"]) for (attack,) in games], product(DIE, DIE))


def test_determinize_deals_the_cards_that_a_player_cannot_place():
    env = challenging(num_players=3, hands={0: range(35), 1: [35, 36], 2: [37]})
    env.position.known_in_pile[0] = bits([39])
    states = redrawn(env, 0)
    deals = [(bits(cards[:2]), bits(cards[2:])) for cards in permutations(range(35, 39), 3)]
    assert_even(states["hand"][:, 1:3], deals)
    assert_magic_pile_is_fair(states["magic_pile"])


def test_determinize_draws_film_knowledge_by_bayes_rule():
    env = challenging(turns=2, num_players=3, fields={"space": [0, 4]})
    listed = len(env.game.film_titles[0])
    play(env, "challenge to titles", dice=[0, *[0.99] * listed, *[0.0] * 4, *[0.99] * (listed - 4)])
    likelihoods = stats.binom.pmf(4, listed, (0.2, 0.5))
    odds = {(seen, unseen): likelihoods[seen] for seen, unseen in product(range(2), repeat=2)}
    assert_odds(redrawn(env, 0)["film_level"][:, 1:3], odds)


@pytest.mark.parametrize("seat", [0, 2])
def test_determinize_deals_the_words_again_and_then_draws_any_that_fits(seat):
    env = challenging(num_players=3)
    play(env, "challenge to hangman", dice=dealing(env, "cat", "dog"))
    assert_even(redrawn(env, seat)["dealt"], permutations(WORDS, 2))
    play(env, "pick word 1", "guess T")
    assert_even(redrawn(env, seat)["word"], [PACK["words"].index(word) for word in ("cat", "cot", "cut")])
