"""Setting up, moving, fees, auctions and the endings."""

import pytest

import freaks_env
from tests.games.creature_features.positions import (
    AT_AGENCY,
    AT_CASTLE,
    AT_DEAD_OR_ALIVE,
    AT_DRACULA,
    AT_GOLEM,
    AT_START,
    AT_WEREWOLF,
    BEST_DIRECTOR,
    BEST_FILM,
    CASTLE,
    DRACULA,
    GAME,
    GOLEM,
    NEXT_AGENCY,
    WEREWOLF,
    cash,
    complete,
    due,
    first,
    hand,
    kinds,
    land,
    pack_data,
    position,
    second,
    shares,
    star_pile,
    values,
)
from tests.playing import legal_names, play, started

# Setting up


@pytest.mark.parametrize("players", range(2, 7))
def test_everyone_starts_on_start_with_4_500_000_and_no_cards(players):
    env = started(GAME, num_players=players)
    assert cash(env) == [450] * players
    assert not env.position.space.any()
    assert not env.position.held.any()


def test_the_box_holds_16_titles_32_stars_and_two_piles_of_16_with_four_major_awards():
    env = started(GAME)
    assert (len(env.game.pack.films), len(star_pile(env)), len(env.game.pack.awards)) == (16, 32, 4)
    assert env.position.pile_count.tolist() == [16, 16]


def test_the_first_player_and_the_piles_are_random():
    envs = [started(GAME, seed, num_players=3) for seed in range(12)]
    assert {due(env)[0] for env in envs} == {0, 1, 2}
    assert len({tuple(star_pile(env)) for env in envs}) == len({env.position.piles.tobytes() for env in envs}) == 12


# Moving


def test_a_player_moves_by_two_dice_then_the_next_on_the_left_plays_and_tokens_share_a_space():
    env = position([], [], [])
    play(env, "roll", dice=[3, 4])
    assert due(env) == (1, "turn")
    play(env, "roll", dice=[6, 1])
    assert (due(env), env.position.space[:3].tolist()) == ((2, "turn"), [7, 7, 0])


@pytest.mark.parametrize(
    ("space", "start_pay", "paid"), [(0, 0, 0), (0, 200_000, 20), (2, 200_000, 20), (7, 200_000, 0)]
)
def test_a_forward_move_onto_or_past_start_pays_the_packs_sum(space, start_pay, paid):
    env = position(card="Locked in the crypt", content={**pack_data(), "start_pay": start_pay})
    land(env, space)
    assert cash(env) == [450 + paid, 450]


def test_a_trip_past_start_pays_but_a_backward_move_does_not():
    env = position([DRACULA], card="Chased by villagers", content={**pack_data(), "start_pay": 200_000})
    land(env, 2)
    assert (env.position.space[0], cash(env)[0]) == (AT_DRACULA, 470)
    play(env, "go to agency")
    assert (env.position.space[0], cash(env)[0]) == (AT_AGENCY, 490)


def test_doubles_give_the_nearest_agency_after_the_space_is_resolved():
    env = position()
    land(env, AT_GOLEM, doubles=True)
    play(env, "buy")
    assert (due(env), legal_names(env)) == ((0, "doubles"), {"roll", "go to agency"})
    play(env, "go to agency")
    assert (due(env), env.position.space[0]) == ((0, "pick_star"), NEXT_AGENCY)
    play(env, "return stars")
    assert due(env) == (1, "turn")


def test_a_second_doubles_is_moved_and_resolved_and_ends_the_turn():
    env = position([], [WEREWOLF])
    land(env, AT_AGENCY, doubles=True)
    play(env, "roll", dice=[2, 2])
    assert (due(env), cash(env)) == ((1, "turn"), [441, 459])


def test_nearest_is_ahead_and_never_the_current_space():
    env = position()
    land(env, AT_AGENCY, doubles=True)
    assert kinds(play(env, "go to agency")) == ["move", "turn"]
    assert env.position.space[0] == NEXT_AGENCY


# Productions


def test_a_production_is_bought_from_the_bank_at_its_cost():
    env = position()
    land(env, AT_GOLEM)
    assert legal_names(env) == {"buy", "decline"}
    play(env, "buy")
    assert (cash(env), hand(env, 0)) == ([410, 450], {GOLEM})


@pytest.mark.parametrize(
    ("cards", "fee"),
    [([], 8), ([first(GOLEM)], 30), ([second(GOLEM)], 30), ([first(CASTLE)], 8), (complete(GOLEM), 60)],
)
def test_the_fee_is_always_paid_by_the_stars_on_the_production(cards, fee):
    env = position([], {GOLEM, *cards})
    land(env, AT_GOLEM)
    assert (cash(env), due(env)) == ([450 - fee, 450 + fee], (1, "turn"))


@pytest.mark.parametrize(("space", "fee"), [(AT_GOLEM, 60 + 30), (AT_CASTLE, 38)])
def test_each_major_award_adds_150_000_on_its_own_film(space, fee):
    env = position([], [*complete(GOLEM), *complete(CASTLE), BEST_FILM, BEST_DIRECTOR], awards_on=[GOLEM, GOLEM])
    land(env, space)
    assert cash(env)[0] == 450 - fee


# Auctions


def declined(*hands, **settings):
    env = position(*hands, **settings)
    land(env, AT_WEREWOLF)
    play(env, "decline")
    return env


def test_bidding_starts_left_of_the_decliner_at_half_the_cost_rounded_up():
    env = declined([], [], [])
    assert (due(env), legal_names(env)) == ((1, "auction"), {"open bidding", "pass"})
    assert values(play(env, "open bidding"), "bid", "amount") == [23]


def test_the_highest_bidder_buys_and_neither_decliner_leader_nor_passer_is_asked():
    env = declined([], [], [], [])
    events = play(env, "open bidding", "pass", "raise $50,000", "raise $10,000", "raise $250,000", "pass")
    assert [event.player for event in events if event.kind in ("bid", "pass")] == [1, 2, 3, 1, 3, 1]
    assert (cash(env), hand(env, 3), due(env)) == ([450, 450, 450, 396], {WEREWOLF}, (1, "turn"))


def test_bids_never_exceed_cash():
    env = declined([], [], [CASTLE], cash=[450, 450, 25])
    play(env, "open bidding")
    assert legal_names(env) == {"pass", "raise $10,000", "raise $20,000"}


def test_an_unaffordable_production_is_auctioned():
    env = position(cash=[44])
    assert kinds(land(env, AT_WEREWOLF))[-2:] == ["decline", "auction"]


def test_with_no_bid_the_bank_keeps_it():
    env = declined([], [], [])
    assert "unsold" in kinds(play(env, "pass", "pass"))
    assert (cash(env), env.position.held.any()) == ([450] * 3, False)


def test_a_sole_bidder_can_pay_half_and_resell_at_full_cost():
    env = declined()
    play(env, "open bidding", "sell")
    assert cash(env) == [450, 472]


# Speed games and endings


@pytest.mark.parametrize(("players", "each"), [(2, 3), (3, 3), (4, 3), (5, 2), (6, 2)])
def test_speed_game_1_deals_titles_free(players, each):
    env = started(GAME, num_players=players, deal_titles=True)
    hands = [hand(env, seat) for seat in range(players)]
    assert [len(cards) for cards in hands] == [each] * players
    assert len(set().union(*hands) & set(range(16))) == each * players
    assert cash(env) == [450] * players


def test_speed_game_1_draws_four_stars_and_sells_the_other_titles_as_usual():
    env = position([CASTLE], deal_titles=True)
    assert values(land(env, AT_AGENCY), "draw_stars", "count") == [4]
    play(env, "return stars")
    land(env, AT_GOLEM)
    assert due(env) == (1, "buy_title")


@pytest.mark.parametrize(("short_by", "is_over"), [(0, True), (1, False)])
def test_speed_game_2_counts_wealth_by_the_chart_and_ends_even_out_of_turn(short_by, is_over):
    cards = [*complete(GOLEM), first(CASTLE), BEST_FILM]
    own_cash = 900 - (40 + 3 * 20 + 30) - 75 - short_by
    env = position([], cards, cash=[450, own_cash], awards_on=[GOLEM], wealth_target=9_000_000)
    land(env, AT_GOLEM)
    assert (env.terminations["player_0"], shares(env)) == (is_over, [0, is_over])


def test_speed_game_2_is_checked_between_a_cards_payments():
    env = position([], [], [], cash=[450, 895], card="Your bats get loose on every lot", wealth_target=9_000_000)
    land(env, AT_DEAD_OR_ALIVE)
    assert (cash(env), shares(env)) == ([445, 900, 450], [0, 1, 0])


def test_speed_game_2_goes_to_the_richest_at_or_over_the_target():
    env = position(wealth_target=9_000_000)
    env.position.cash[:2], env.position.bank = (900, 901), -1801
    land(env, AT_START)
    assert shares(env) == [0, 1]


@pytest.mark.parametrize(("deal", "most"), [(False, 4_500_000), (True, 7_350_000)])
def test_a_target_that_starting_wealth_could_meet_is_refused(deal, most):
    with pytest.raises(freaks_env.OptionError, match=f"above \\${most:,}"):
        started(GAME, deal_titles=deal, wealth_target=most)
    assert (
        started(GAME, deal_titles=deal, wealth_target=f"${most + 1:,}").game.setup.wealth_target == most // 10_000 + 1
    )


def test_speed_game_3_is_a_true_ending_for_the_wealthiest_and_missed_turns_count():
    env = position([], [first(GOLEM)], cash=[450, 431], round_limit=1, max_turns=2)
    env.position.turns_to_miss[1] = 1
    land(env, AT_START)
    assert (env.terminations["player_0"], env.truncations["player_0"], shares(env)) == (True, False, [0, 1])


def test_rounds_go_on_counting_when_the_first_player_is_out():
    env = position([], [GOLEM], [], cash=[1], round_limit=1)
    land(env, AT_GOLEM)
    play(env, "concede")
    for _ in range(2):
        assert not env.terminations["player_1"]
        land(env, AT_START)
    assert shares(env) == [0, 1, 0]


def test_max_turns_truncates_and_ties_share():
    env = position([GOLEM], [], [], cash=[410, 450, 449], max_turns=1)
    land(env, AT_START)
    assert (env.truncations["player_0"], shares(env)) == (True, [0.5, 0.5, 0])
