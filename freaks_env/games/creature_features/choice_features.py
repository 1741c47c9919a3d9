"""The default observation's account of the pending purchase, debt or offer, and of what each choice would bring."""

import numpy as np

from freaks_env.core import (
    Floats,
    count_bits,
    inline_rule,
    lowest_bit,
    only,
    put,
    rule,
    seats_between,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import (
    BID_COUNT,
    RAISES,
    TERM_COUNT,
    TERMS,
)
from freaks_env.games.creature_features.agency import all_places, places_to_price
from freaks_env.games.creature_features.auction import least_bid
from freaks_env.games.creature_features.holdings import (
    all_held,
    bank_value,
    byte_at,
    completed,
    film_of,
    means,
    printed_fee,
    printed_fees,
    stars_for,
)
from freaks_env.games.creature_features.state import (
    AWARD_FEE,
    BANK,
    FIRST_AWARD,
    NONE,
    PRICE_PER_PIP,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import cards_to_add, underlying_phase

LIMIT = 4.0
CASH_SCALE = 1 / 500
ROLE_WIDTH, SIDE_WIDTH, WORTH_WIDTH, CARD_WIDTH = 5, 8, 7, 7
_PRICE = 1 / 100
_SOON = 5.0  # brings the landings in two rolls near 1


@inline_rule
def _bounded(value: float) -> float:
    return max(-LIMIT, min(value, LIMIT))


@inline_rule
def scaled(units: float) -> float:
    """A sum in millions of dollars, clipped to the observation's bounds."""
    return _bounded(units * _PRICE)


@inline_rule
def mark_role(setup: Setup, seat: int, other: int, role: int, out: Floats) -> None:
    """Sets one column of another player's row in the `roles` part."""
    put(out, setup.at.roles + seats_between(setup, seat, other) * ROLE_WIDTH + role, 1)


@inline_rule
def among_rivals(state: State, setup: Setup, seat: int, landings: Floats, film: int) -> float:
    """Adds up a table of landings on a film, from where each rival stands."""
    total = 0.0
    for other in range(setup.num_players):
        if other != seat and not state.is_out[other]:
            total += float(landings[np.uint64(state.space[other]), np.uint64(film)])
    return total


@inline_rule
def _fees_soon(state: State, setup: Setup, seat: int, card: int, fee_change: int) -> float:
    return scaled(fee_change * _SOON * among_rivals(state, setup, seat, setup.visits, film_of(card)))


@inline_rule
def observe_choices(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the parts that depend on the phase."""
    is_offer = state.phase >= Phase.BUILD_OFFER
    if is_offer:
        _observe_offer(state, setup, seat, out)
    elif state.phase == Phase.SELL and seat == state.decider:
        _observe_sales(state, setup, seat, out)
    elif Phase.DOUBLES.value <= state.phase <= Phase.LOAN_TRIP.value and seat == state.decider:
        _observe_trip(state, setup, seat, out)
    phase = underlying_phase(state)
    if phase != Phase.TURN:
        _observe_payment(state, setup, seat, phase, state.proposer if is_offer else state.decider, out)


@inline_rule
def _fee_change(setup: Setup, cards: int, card: int) -> int:
    """What gaining or losing one title or star does to the fees of whoever holds these cards."""
    return printed_fee(setup, cards ^ only(card), film_of(card)) - printed_fee(setup, cards, film_of(card))


@inline_rule
def _set_change(cards: int, changed: int) -> int:
    return count_bits(completed(cards ^ changed)) - count_bits(completed(cards))


@inline_rule
def _most_for_a_rival(state: State, setup: Setup, seat: int, card: int) -> int:
    most = 0
    for other in range(setup.num_players):
        most = max(most, 0 if other == seat else _fee_change(setup, state.held[other], card))
    return most


@inline_rule
def _unheld_others(state: State, card: int) -> int:
    """The other cards of this one's film that nobody holds."""
    title = only(film_of(card))
    return (title | stars_for(title)) & ~only(card) & ~all_held(state)


@inline_rule
def _fees_in_prospect(state: State, setup: Setup, cards: int, card: int) -> float:
    return scaled(_fee_change(setup, cards | _unheld_others(state, card), card))


@rule
def _observe_worth(state: State, setup: Setup, seat: int, card: int, at: int, out: Floats) -> None:
    """Writes what gaining this card would be worth to the seat."""
    fees_added = _fee_change(setup, state.held[seat], card)
    put(out, at, scaled(setup.bank_price[card]))
    put(out, at + 1, scaled(fees_added))
    put(out, at + 2, _set_change(state.held[seat], only(card)))
    put(out, at + 3, scaled(_most_for_a_rival(state, setup, seat, card)))
    put(out, at + 4, count_bits(_unheld_others(state, card)) * 0.5)
    put(out, at + 5, _fees_soon(state, setup, seat, card, fees_added))
    put(out, at + 6, _fees_in_prospect(state, setup, state.held[seat], card))


@rule
def _observe_trip(state: State, setup: Setup, seat: int, out: Floats) -> None:
    for draw in range(2):
        own = rivals = 0
        for index in range(draw * setup.draw_size, min((draw + 1) * setup.draw_size, state.star_count)):
            if byte_at(state.stars_seen_by, index) >> seat & 1:
                own += _fee_change(setup, state.held[seat], byte_at(state.stars, index))
                rivals += _most_for_a_rival(state, setup, seat, byte_at(state.stars, index))
        put(out, setup.at.trip + 2 * draw, scaled(own))
        put(out, setup.at.trip + 2 * draw + 1, scaled(rivals))
    put(out, setup.at.trip + 4, out[setup.at.prospects + 1] - out[setup.at.prospects])


@inline_rule
def _sum_due(state: State, phase: int) -> int:
    if phase == Phase.AUCTION:
        return least_bid(state)
    return 0 if phase == Phase.TURN else 7 * PRICE_PER_PIP if phase == Phase.PICK_STAR else state.price


@inline_rule
def _observe_payment(state: State, setup: Setup, seat: int, phase: int, payer: int, out: Floats) -> None:
    """The purchase, auction, draw or debt in hand, even while a sale or an offer interrupts it."""
    price, lot, places = _sum_due(state, phase), NONE, 0
    if phase == Phase.BUY_TITLE:
        lot = state.lot
    elif phase == Phase.AUCTION:
        lot = state.lot
        _observe_auction(state, setup, seat, out)
    elif phase == Phase.BUY_STAR:
        lot = byte_at(state.drawn, state.picked) if seat == payer else NONE
    elif phase == Phase.PICK_STAR:
        places = places_to_price(state)
    elif phase == Phase.BORROW_STAR:
        places = all_places(state)
    elif phase != Phase.DEBT:
        return
    elif state.creditor != BANK:
        mark_role(setup, seat, state.creditor, 4, out)
    put(out, setup.at.due, scaled(price))
    put(out, setup.at.due + 1, scaled(state.cash[payer] - price))
    put(out, setup.at.due + 2, scaled(means(state, setup, payer) - price))
    if lot != NONE:
        _observe_worth(state, setup, seat, lot, setup.at.lot, out)
        put(out, setup.at.lot + WORTH_WIDTH, scaled(setup.bank_price[lot] - price))
    while places and seat == payer:
        place = lowest_bit(places)
        _observe_worth(state, setup, seat, byte_at(state.drawn, place), setup.at.drawn + place * WORTH_WIDTH, out)
        places = without_lowest_bit(places)


@inline_rule
def _observe_auction(state: State, setup: Setup, seat: int, out: Floats) -> None:
    for other in range(setup.num_players):
        if state.bidders >> other & 1:
            mark_role(setup, seat, other, 2, out)
    if state.leader != NONE:
        mark_role(setup, seat, state.leader, 3, out)
    fees_added = _fee_change(setup, state.held[seat], state.lot)
    for step in range(BID_COUNT):
        margin = setup.bank_price[state.lot] - state.price - RAISES[step]
        put(out, setup.at.bids + 2 * step, scaled(margin))
        put(out, setup.at.bids + 2 * step + 1, scaled(margin + fees_added))


@inline_rule
def _observe_sales(state: State, setup: Setup, seat: int, out: Floats) -> None:
    held = cards = state.held[seat]
    shortfall = max(0, _sum_due(state, state.interrupted) - state.cash[seat])
    while cards:
        card = lowest_bit(cards)
        at = setup.at.cards + card * CARD_WIDTH
        put(out, at, scaled(-setup.bank_price[card]))
        put(out, at + 6, scaled(min(setup.bank_price[card], shortfall)))
        if card < FIRST_AWARD:
            fee_change = _fee_change(setup, held, card)
            put(out, at + 1, scaled(fee_change))
            put(out, at + 2, scaled(_most_for_a_rival(state, setup, seat, card)))
            put(out, at + 3, _set_change(held, only(card)))
            put(out, at + 4, _fees_soon(state, setup, seat, card, fee_change))
            put(out, at + 5, _fees_in_prospect(state, setup, held, card))
        elif state.award_film[card - FIRST_AWARD] != NONE:
            put(out, at + 1, scaled(-AWARD_FEE))
        cards = without_lowest_bit(cards)


@inline_rule
def _observe_offer(state: State, setup: Setup, seat: int, out: Floats) -> None:
    first, second = (state.partner, state.proposer) if seat == state.partner else (state.proposer, state.partner)
    cash = state.offered_cash if seat == state.partner else -state.offered_cash
    net, fees, sets = _observe_side(state, setup, first, cash, setup.at.offer, out)
    _, other_fees, other_sets = _observe_side(state, setup, second, -cash, setup.at.offer + SIDE_WIDTH, out)
    mark_role(setup, seat, first, 2, out)
    mark_role(setup, seat, second, 2, out)
    if seat != state.decider:
        return
    if state.phase == Phase.ANSWER_OFFER:
        put(out, setup.at.acceptance, scaled(net))
        put(out, setup.at.acceptance + 1, scaled(fees))
        put(out, setup.at.acceptance + 2, scaled(other_fees))
        put(out, setup.at.acceptance + 3, _bounded(float(sets - other_sets)))
        return
    for index in range(TERM_COUNT):
        put(out, setup.at.terms + index, scaled(net - TERMS[index]))
    own, other, cards = state.held[first] ^ state.offered, state.held[second] ^ state.offered, cards_to_add(state)
    while cards:
        card = lowest_bit(cards)
        at = setup.at.cards + card * CARD_WIDTH
        put(out, at, scaled(setup.bank_price[card] * (1 - 2 * (own >> card & 1))))
        fee_change = _fee_change(setup, own, card)
        put(out, at + 1, scaled(fee_change))
        put(out, at + 2, scaled(_fee_change(setup, other, card)))
        put(out, at + 3, _set_change(own, only(card)) - _set_change(other, only(card)))
        put(out, at + 4, _fees_soon(state, setup, seat, card, fee_change))
        put(out, at + 5, _fees_in_prospect(state, setup, own, card))
        cards = without_lowest_bit(cards)


@inline_rule
def _observe_side(state: State, setup: Setup, side: int, cash: int, at: int, out: Floats) -> tuple[int, int, int]:
    """Also returns the side's changes in Bank value, in printed fees and in complete productions."""
    before, after = state.held[side], state.held[side] ^ state.offered
    taken, given = bank_value(setup, after & ~before), bank_value(setup, before & ~after)
    fees = printed_fees(setup, after) - printed_fees(setup, before)
    made, broken = count_bits(completed(after) & ~completed(before)), count_bits(completed(before) & ~completed(after))
    put(out, at, scaled(taken))
    put(out, at + 1, scaled(given))
    put(out, at + 2, scaled(cash))
    put(out, at + 3, scaled(taken - given + cash))
    put(out, at + 4, scaled(fees))
    put(out, at + 5, min(float(made), LIMIT))
    put(out, at + 6, min(float(broken), LIMIT))
    put(out, at + 7, min((state.cash[side] + cash) * CASH_SCALE, LIMIT))
    return taken - given + cash, fees, made - broken
