"""Selling, trading, debts and bankruptcy."""

import pytest

from tests.games.creature_features.positions import (
    AT_DEAD_OR_ALIVE,
    AT_DRACULA,
    AT_GOLEM,
    BEST_DIRECTOR,
    BEST_FILM,
    CASTLE,
    DRACULA,
    GAME,
    GOLEM,
    WEREWOLF,
    cash,
    complete,
    due,
    first,
    hand,
    kinds,
    land,
    legal_picks,
    offer,
    pack_data,
    pick,
    position,
    second,
    shares,
    star_pile,
    values,
)
from tests.playing import legal_names, play, started
from tools.mixed_player import MixedPlayer

# Selling to the Bank


@pytest.mark.parametrize(("card", "price"), [(GOLEM, 40), (first(GOLEM), 10), (BEST_FILM, 20)])
def test_the_bank_pays_full_cost_for_a_title_100_000_for_a_star_and_200_000_for_an_award(card, price):
    env = position([GOLEM, first(GOLEM), BEST_FILM])
    play(env, "sell", pick(card))
    assert (cash(env), card in hand(env, 0), due(env)) == ([450 + price, 450], False, (0, "turn"))


def test_sold_stars_and_awards_go_under_their_piles():
    env = position([*complete(GOLEM), BEST_DIRECTOR], awards_on=[-1, GOLEM])
    play(env, "sell", pick(BEST_DIRECTOR), "sell", pick(first(GOLEM)))
    assert (star_pile(env)[-1], env.position.piles[1, 15]) == (first(GOLEM), 1)


def test_a_sold_title_can_be_bought_again_and_its_stars_stay_in_hand():
    env = position(complete(GOLEM))
    play(env, "sell", pick(GOLEM))
    land(env, AT_GOLEM)
    play(env, "buy")
    assert hand(env, 0) == set(complete(GOLEM))


@pytest.mark.parametrize(
    ("own_cash", "names"), [(100, {"buy", "decline"}), (99, {"sell", "decline"}), (60, {"sell", "decline"})]
)
def test_without_free_selling_a_player_sells_only_when_short(own_cash, names):
    env = position([GOLEM], cash=[own_cash], free_selling=False)
    assert "sell" not in legal_names(env)
    land(env, AT_DRACULA)
    assert legal_names(env) == names


def test_a_bidder_who_is_short_may_sell_out_of_turn():
    env = position([], [GOLEM], cash=[450, 10])
    land(env, AT_DRACULA)
    play(env, "decline", "sell", "open bidding")
    assert (cash(env), hand(env, 1)) == ([450, 0], {DRACULA})


# Trading


@pytest.mark.parametrize(
    ("terms", "paid"), [("send paying $600,000", 60), ("send asking $50,000", -5), ("send without cash", 0)]
)
def test_a_trade_moves_several_titles_and_stars_and_cash_either_way(terms, paid):
    env = position([GOLEM, first(CASTLE), WEREWOLF], [], [CASTLE, DRACULA, second(GOLEM)])
    offer(env, [first(CASTLE), WEREWOLF, DRACULA, second(GOLEM)], terms, seats=2)
    assert (due(env), legal_names(env)) == ((2, "answer_offer"), {"accept", "refuse"})
    play(env, "accept")
    assert (hand(env, 0), hand(env, 2)) == ({GOLEM, DRACULA, second(GOLEM)}, {CASTLE, first(CASTLE), WEREWOLF})
    assert (cash(env), due(env)) == ([450 - paid, 450, 450 + paid], (0, "turn"))


def test_a_refused_offer_is_public_and_changes_nothing():
    env = position([GOLEM], [CASTLE], [])
    events = offer(env, [GOLEM], "send asking $400,000") + play(env, "refuse")
    assert all(event.is_visible_to(2) for event in events)
    assert (cash(env), hand(env, 0), legal_names(env)) == ([450] * 3, {GOLEM}, {"roll", "sell"})


def test_an_offer_holds_only_the_two_sides_titles_and_stars_each_once():
    env = position([GOLEM, BEST_FILM], [first(GOLEM), BEST_DIRECTOR], [CASTLE])
    play(env, "offer to seat +1")
    assert legal_picks(env) == {pick(GOLEM), pick(first(GOLEM))}
    play(env, pick(GOLEM))
    assert legal_picks(env) == {pick(first(GOLEM))}


def test_an_offer_is_not_empty_and_its_cash_is_within_the_payers():
    env = position(cash=[10, 9])
    play(env, "offer to seat +1")
    assert legal_names(env) == {"cancel offer", "send paying $50,000", "send paying $100,000", "send asking $50,000"}


@pytest.mark.parametrize("offers", [0, 1, 3])
def test_cancelling_spends_one_of_the_turns_offers(offers):
    env = position([GOLEM], offers_per_turn=offers)
    play(env, *["offer to seat +1", "cancel offer"] * offers)
    assert legal_names(env) == {"roll", "sell"}


# Debts and bankruptcy


def in_debt(cards, own_cash, *others, doubles=False, **settings):
    """Seat 0 owes seat 1 a fee of 60."""
    env = position(cards, complete(GOLEM), *others, cash=[own_cash], **settings)
    land(env, AT_GOLEM, doubles)
    return env


def test_a_debt_that_cash_covers_is_paid_at_once():
    env = in_debt([CASTLE], 60)
    assert (cash(env), due(env)) == ([0, 510], (1, "turn"))


def test_a_debtor_sells_until_they_can_pay_and_cannot_concede():
    env = in_debt([CASTLE, WEREWOLF, first(CASTLE)], 0)
    assert legal_names(env) == {"sell", "offer to seat +1"}
    play(env, "sell", pick(CASTLE), "sell", pick(WEREWOLF))
    assert (cash(env), hand(env, 0), due(env)) == ([10, 510], {first(CASTLE)}, (1, "turn"))


def test_one_who_could_not_pay_by_selling_may_only_offer_or_concede():
    assert legal_names(in_debt([CASTLE], 34)) == {"concede", "offer to seat +1"}


def test_a_debtor_gets_offers_afresh_and_can_trade_their_way_out():
    env = position([CASTLE], complete(GOLEM), cash=[0])
    play(env, "offer to seat +1", "cancel offer")
    land(env, AT_GOLEM)
    offer(env, [CASTLE], "send asking $600,000")
    play(env, "accept")
    assert (cash(env), due(env)) == ([0, 450], (1, "turn"))


def test_a_debtors_trade_must_leave_the_debt_payable():
    env = in_debt([CASTLE, WEREWOLF], 5)
    play(env, "offer to seat +1", pick(CASTLE))
    assert "send asking $100,000" in legal_names(env)
    assert not {"send asking $50,000", "send without cash", "send paying $50,000"} & legal_names(env)


def test_the_last_player_left_wins_at_once():
    env = in_debt([CASTLE], 3)
    assert "auction" not in kinds(play(env, "concede"))
    assert (env.terminations["player_1"], shares(env)) == (True, [0, 1])


def test_a_bankrupts_cards_go_to_the_bank_and_the_creditor_gets_all_the_cash():
    env = in_debt([CASTLE, first(WEREWOLF), BEST_FILM], 3, [])
    play(env, "concede")
    assert (cash(env), env.position.is_out[0], env.position.piles[1, 15]) == ([0, 450 + 3 + 25 + 10 + 20, 450], 1, 0)


def test_the_bank_auctions_titles_then_stars_from_half_price_and_the_bankrupts_turn_is_over():
    env = in_debt([CASTLE, first(WEREWOLF), second(CASTLE)], 3, [], doubles=True)
    events = play(env, "concede", "pass", "open bidding", "pass", "pass", "open bidding", "pass")
    assert values(events, "auction", "card") == [CASTLE, first(WEREWOLF), second(CASTLE)]
    assert values(events, "auction", "opening") == [13, 5, 5]
    assert (hand(env, 2), star_pile(env)[-1], second(CASTLE) in hand(env, 1)) == ({CASTLE}, first(WEREWOLF), True)
    assert (due(env), legal_names(env)) == ((1, "turn"), {"roll", "sell", "offer to seat +1"})


def test_each_player_settles_in_seat_order_with_a_debtors_rights_out_of_turn():
    env = position([], [CASTLE], [], [], cash=[450, 0, 2], card="You rent out your swamp")
    land(env, AT_DEAD_OR_ALIVE, doubles=True)
    assert due(env) == (1, "debt")
    play(env, "sell")
    assert due(env) == (2, "debt")
    play(env, "concede")
    assert (cash(env), due(env)) == ([462, 20, 0, 445], (0, "doubles"))


def test_an_auction_out_of_turn_starts_left_of_the_bankrupt_before_the_next_payment():
    data = pack_data()
    data["dead_or_alive"] = [{"name": "Levy", "effect": "collect", "amount": 500_000, "each_player": True}]
    env = position([], [CASTLE], [], cash=[450, 0], content=data)
    land(env, AT_DEAD_OR_ALIVE)
    play(env, "concede")
    assert (due(env), cash(env)) == ((2, "auction"), [475, 0, 450])
    play(env, "pass", "open bidding")
    assert cash(env) == [475 - 13 + 50, 0, 400]


def test_a_bankrupt_pays_nobody_further():
    env = position([], [], [], [], cash=[7], card="Your bats get loose on every lot")
    land(env, AT_DEAD_OR_ALIVE)
    play(env, "concede")
    assert cash(env) == [0, 455, 452, 450]


@pytest.mark.parametrize("players", [2, 5])
def test_all_money_moves_by_a_logged_payment(players):
    env = started(GAME, num_players=players, max_turns=150, content={**pack_data(), "start_pay": 10_000})
    player, ledger, read = MixedPlayer(env, randomness=0.1), [450] * players + [0], 0
    for _ in env.agent_iter():
        env.step(player.act(env))
        for event in env.events[read:]:
            if event.kind == "pay":
                ledger[event["payer"]] -= event["amount"]
                ledger[event["payee"]] += event["amount"]
        assert ledger[:-1] == cash(env)
        read = len(env.events)


@pytest.mark.parametrize(
    ("field", "value", "fault"),
    [("cash", 451, "without a payment"), ("held", 1 << first(GOLEM), "two places"), ("pile_count", 15, "is lost")],
)
def test_the_invariants_notice_stray_money_and_cards(field, value, fault):
    env = position()
    env.position[field][0] = value
    with pytest.raises(AssertionError, match=fault):
        env.batch.check_invariants()
