"""The odds of every shuffle, deal and roll, and of the secrets that `determinize` draws afresh."""

from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest

from freaks_env import make_batch
from freaks_env.games.creature_features.actions import DRAWN, ROLL
from freaks_env.games.creature_features.state import FIRST_AWARD, FIRST_STAR
from tests.games.creature_features.positions import (
    AT_AGENCY,
    AT_DEAD_OR_ALIVE,
    CASTLE,
    GAME,
    GOLEM,
    first,
    land,
    position,
    second,
)
from tests.games.odds import assert_even, assert_odds, assert_shuffled
from tests.playing import play

GAMES = 6000
STARS = range(FIRST_STAR, FIRST_AWARD)
DICE = list(product(range(1, 7), repeat=2))


def opened(**options):
    batch = make_batch(GAME, GAMES, seed=0, **options)
    batch.reset()
    return batch


def copies(env, **options):
    """Many games in this position, each with dice of its own."""
    batch = opened(**options)
    batch.states[:] = env.position
    batch.play_on()
    return batch


def sampled(env, seat):
    return copies(env).determinize(seat, seed=0).states


def test_all_three_piles_are_shuffled_each_by_itself():
    states = opened().states
    assert_shuffled(states["stars"], STARS)
    for pile in range(2):
        assert_shuffled(states["piles"][:, pile, :16], range(16))
    assert_even(states["piles"][:, :, 0], product(range(16), repeat=2))


@pytest.mark.parametrize("players", [2, 5])
def test_any_player_may_go_first(players):
    assert_even(opened(num_players=players).states["first_player"], range(players))


def test_speed_game_1_deals_each_player_any_titles():
    for hands in opened(num_players=4, deal_titles=True).states["held"].T[:4]:
        assert_even(hands, [sum(1 << title for title in hand) for hand in combinations(range(16), 3)])


@pytest.mark.parametrize(("space", "action", "kind"), [(None, ROLL, "roll"), (AT_AGENCY, DRAWN, "price_roll")])
def test_a_move_and_a_price_each_take_two_fair_dice(space, action, kind):
    env = position([GOLEM], stars=[first(GOLEM)])
    if space:
        land(env, space)
    batch = copies(env, record_events=True)
    batch.step(np.full(GAMES, action))
    rolls = [next(event for event in events if event.kind == kind) for events in batch.events]
    assert_even([(roll["first"], roll["second"]) for roll in rolls], DICE)


def test_determinize_shuffles_the_cards_that_the_player_has_not_seen():
    returned = [first(7), first(8), first(9)]
    env = position([GOLEM], stars=returned, card="Midnight shows sell out")
    land(env, AT_AGENCY)
    play(env, "return stars")
    land(env, AT_DEAD_OR_ALIVE)
    drawers, rivals = sampled(env, 0), sampled(env, 1)
    assert_shuffled(drawers["stars"][:, :29], set(STARS) - set(returned))
    assert_shuffled(rivals["stars"], STARS)
    assert_shuffled(rivals["piles"][:, 0, :15], set(range(16)) - {5})
    assert_shuffled(rivals["piles"][:, 1, :16], range(16))


@pytest.mark.parametrize("rolls", range(3))
def test_determinize_deals_a_rival_any_draw_that_allows_their_rolls_and_any_of_those_rolls(rolls):
    needed, others = [first(GOLEM), second(GOLEM), first(CASTLE)], [first(7), first(8)]
    env = position([GOLEM, CASTLE], set(STARS) - {*needed, *others}, stars=needed)
    land(env, AT_AGENCY)
    play(env, *["pick drawn star 0", "decline", "pick drawn star 1"][: max(0, 2 * rolls - 1)])
    weights = Counter()
    for draw in permutations([*needed, *others], 3):
        orders = list(permutations([place for place in range(3) if draw[place] in needed], rolls))
        for order in orders:
            weights[(*draw, sum(1 << place for place in order), order[-1] if order else -1)] += 1 / len(orders)
    states = sampled(env, 1)
    assert_odds(np.column_stack([states["drawn"][:, :3], states["priced"], states["picked"]]), weights)
