"""What players see, and what they must not."""

import numpy as np
import pytest

from freaks_env import make_batch
from freaks_env.games.creature_features.state import DECISIONS
from tests.checker import assert_same_sight
from tests.games.creature_features.positions import (
    AT_AGENCY,
    AT_DEAD_OR_ALIVE,
    AT_DRACULA,
    AT_GOLEM,
    AT_START,
    CASTLE,
    DRACULA,
    GAME,
    GOLEM,
    WEREWOLF,
    due,
    first,
    land,
    offer,
    pack_data,
    pick,
    position,
    second,
    seen,
    star_pile,
)
from tests.playing import play, same_position

NONE_NEEDED = [first(7), first(8), first(9)]
ONE_NEEDED = [first(7), first(8), first(GOLEM)]
ALL_NEEDED = [first(GOLEM), second(GOLEM), first(CASTLE)]


def drawn(stars):
    env = position([GOLEM, CASTLE], [WEREWOLF], stars=stars)
    land(env, AT_AGENCY)
    return env


def test_a_draw_shows_nothing_to_the_others_not_even_by_who_is_asked_what():
    envs = [drawn(stars) for stars in (NONE_NEEDED, ONE_NEEDED, ALL_NEEDED)]
    picks = [f"pick drawn star {place}" for place in (1, 2, 0)]
    for names in (picks, ["decline"] * 3, ["return stars"] * 3):
        for env, name in zip(envs, names, strict=True):
            play(env, name, dice=[3, 4] if name in picks else None)
        for env in envs[1:]:
            assert due(env) == due(envs[0])
            assert_same_sight(env, envs[0], "player_1")
            assert env.transcript("player_1") == envs[0].transcript("player_1")
            assert same_position(*(each.determinize("player_1", seed=3).position for each in (env, envs[0])))


def test_only_the_drawers_picture_shows_the_draw():
    one, other = drawn(ONE_NEEDED), drawn(ALL_NEEDED)
    assert one.picture("player_1") == other.picture("player_1")
    assert one.picture("player_0") != other.picture("player_0")


def test_nobody_sees_the_top_of_a_fresh_pile():
    one, other = position([GOLEM], stars=ONE_NEEDED), position([GOLEM], stars=ALL_NEEDED, card="Loudest Scream")
    assert_same_sight(one, other, "player_0")


def test_determinize_keeps_returned_stars_for_the_drawer_and_sold_ones_for_all():
    env = position([GOLEM], [second(DRACULA)], stars=NONE_NEEDED)
    land(env, AT_AGENCY)
    play(env, "return stars", "sell")
    drawers, rivals = ([star_pile(env.determinize(agent, seed)) for seed in range(5)] for agent in env.agents)
    assert {tuple(pile[-4:]) for pile in drawers} == {(*NONE_NEEDED, second(DRACULA))}
    assert {pile[-1] for pile in rivals} == {second(DRACULA)}
    assert len({tuple(pile[-4:]) for pile in rivals}) == len({tuple(pile) for pile in drawers}) == 5


def test_a_player_follows_known_stars_through_a_rivals_draw():
    env = position([GOLEM], [CASTLE, *range(22, 48)], stars=[first(GOLEM), first(1), first(2)])
    land(env, AT_AGENCY)
    play(env, "return stars")
    assert seen(env, 0)["next_stars"].tolist() == [[0, 0, 0]] * 3 + [[1, 1, 0], [1, 0, 0], [1, 0, 0]]
    assert not seen(env, 1)["next_stars"].any()
    land(env, AT_AGENCY)
    play(env, "return stars")
    land(env, AT_START)
    land(env, AT_AGENCY)
    assert env.determinize("player_0", seed=0).position.drawn[:3].tolist() == [first(GOLEM), first(1), first(2)]


def test_determinize_keeps_event_cards_that_have_been_seen():
    env = position(card="Midnight shows sell out")
    land(env, AT_DEAD_OR_ALIVE)
    piles = [env.determinize("player_1", seed).position.piles[0, :16].tolist() for seed in range(5)]
    assert {pile[-1] for pile in piles} == {5}
    assert len(set(map(tuple, piles))) == 5


def test_a_twin_gives_a_rival_who_rolled_three_times_three_needed_stars():
    env = drawn(ALL_NEEDED)
    play(env, "pick drawn star 1", "buy", "pick drawn star 0", "decline", "pick drawn star 2")
    for seed in range(5):
        twin = env.determinize("player_1", seed)
        twin.batch.check_invariants()
        assert {star % 16 for star in twin.position.drawn[:3]} <= {GOLEM, CASTLE}
        assert (twin.position.drawn[1], twin.position.picked in (0, 2)) == (second(GOLEM), True)


def test_a_partner_sees_what_an_offer_gives_and_takes_for_each_side():
    env = position([GOLEM, first(GOLEM), CASTLE], [second(GOLEM)])
    offer(env, [second(GOLEM), CASTLE], "send paying $200,000")
    own, proposers = [0.25, 0.1, 0.2, 0.35, 0.05, 0, 0, 0.94], [0.1, 0.25, -0.2, -0.35, 0.25, 1, 0, 0.86]
    np.testing.assert_allclose(seen(env, 1)["offer"], [own, proposers], atol=1e-6)
    np.testing.assert_allclose(seen(env, 0)["offer"], [proposers, own], atol=1e-6)
    np.testing.assert_allclose(seen(env, 1)["acceptance"], [[0.35, 0.05, 0.25, -1]], atol=1e-6)


SOON = 5 * (5 / 36 + 10 / 1296)  # from Start to the Golem, six spaces on, with two dice or with four


def test_a_seller_sees_which_fees_a_rival_is_about_to_pay():
    env = position([GOLEM, DRACULA], [])
    play(env, "sell")
    np.testing.assert_allclose(seen(env, 0)["cards"][[GOLEM, DRACULA], 4], [-0.08 * SOON, 0], atol=1e-6)
    assert seen(env, 0)["prospects"][3] == pytest.approx(0.08 * 5 / 36)


def test_a_short_buyer_sees_what_each_sale_covers_forgoes_and_hands_a_rival():
    env = position([GOLEM, first(CASTLE)], [first(GOLEM)], cash=[80, 100])
    land(env, AT_DRACULA)
    play(env, "sell")
    rows = seen(env, 0)["cards"][[GOLEM, first(CASTLE)]]
    np.testing.assert_allclose(rows[:, [2, 5, 6]], [[0.3, -0.3, 0.2], [0, -0.19, 0.1]], atol=1e-6)


def test_a_traveller_sees_what_the_known_stars_of_the_next_draws_are_worth():
    env = position([GOLEM], [CASTLE], stars=[first(GOLEM), first(CASTLE), second(GOLEM), first(7), second(CASTLE)])
    env.position.stars_seen_by[:5] = [0b01, 0b11, 0b10, 0b01, 0b01]
    land(env, AT_GOLEM)
    np.testing.assert_allclose(seen(env, 0)["trip"][0, :4], [0.22, 0.14, 0, 0.14], atol=1e-6)
    assert seen(env, 0)["next_stars"][:3].tolist() == [[1, 1, 0], [1, 0, 1], [0, 0, 0]]
    assert not seen(env, 1)["trip"].any()


def test_everyone_sees_what_stars_could_still_add_and_which_lie_idle():
    env = position([GOLEM, CASTLE, first(DRACULA)], [second(GOLEM), first(CASTLE), second(CASTLE)])
    np.testing.assert_allclose(seen(env, 0)["players"][:, 9:], [[(30 - 8) / 500, 0, 1 / 8], [0, 3 / 8, 0]], atol=1e-6)


def test_stars_that_would_lower_a_fee_show_as_nothing_to_come():
    data = pack_data()
    data["films"][GOLEM]["fees"] = [900_000, 500_000, 100_000]
    assert seen(position([GOLEM], [], content=data), 0)["players"][0, 9] == 0


def test_a_proposer_sees_what_each_card_and_sum_would_change():
    env = position([GOLEM, first(GOLEM)], [second(GOLEM)])
    play(env, "offer to seat +1")
    rows = seen(env, 0)["cards"][[second(GOLEM), GOLEM]]
    taken, given = [0.1, 0.3, 0, 1, 0.3 * SOON, 0.3, 0], [-0.4, -0.3, 0.3, 0, -0.3 * SOON, -0.3, 0]
    np.testing.assert_allclose(rows, [taken, given], atol=1e-6)
    play(env, pick(second(GOLEM)))
    np.testing.assert_allclose(seen(env, 0)["terms"][11:14, 0], [0.15, 0.1, 0.05], atol=1e-6)


def test_a_bidder_sees_what_the_lot_is_worth():
    env = position([], [first(GOLEM)], [second(GOLEM)])
    land(env, AT_GOLEM)
    play(env, "decline")
    np.testing.assert_allclose(seen(env, 1)["lot"], [[0.4, 0.3, 0, 0.3, 0, 0.3 * SOON, 0.3, 0.2]], atol=1e-6)
    np.testing.assert_allclose(seen(env, 1)["bids"][0], [0.2, 0.5], atol=1e-6)


def test_a_game_that_the_wealth_target_ends_at_any_step_can_be_shown_drawn_and_observed():
    pack, ended_in = {**pack_data(), "start_pay": 100_000}, {}
    batch = make_batch(GAME, 512, seed=0, wealth_target=4_600_000, free_selling=False, offers_per_turn=0, content=pack)
    batch.reset()
    for _ in range(30):
        for row in np.flatnonzero(batch.step(batch.random_actions()).terminated):
            ended_in.setdefault(batch.game.phase_name(batch.final_states[row]), batch.final_states[[row]][0])
            assert not batch.observe(0, [row], final=True, kind="raw")[0, :DECISIONS].any()
    assert {"land", "carry_on"} <= set(ended_in)
    for state in ended_in.values():
        assert batch.game.show(state, 1).startswith("Game over")
        assert batch.game.draw(state, 1).size == batch.game.draw(batch.states[0], None).size
