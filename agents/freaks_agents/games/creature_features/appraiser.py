"""Creature Features: the appraiser settles every matter of money, by the shares of the win that each choice leaves.

It buys, bids, sells and trades. Where to move the token is left to the policy.
"""

import math

from freaks_agents.games.creature_features.books import appraise, open_books, undo_trial
from freaks_agents.games.creature_features.deals import (
    Talks,
    appeal,
    draft_offer,
    open_talks,
    price_offer,
    try_deal,
)
from freaks_agents.games.creature_features.payments import buy_card, sell_card, settle_debt
from freaks_agents.networks.appraiser import Offers
from freaks_env.core import (
    Doubles,
    Floats,
    Kernel,
    Legal,
    Longs,
    Records,
    inline_rule,
    is_allowed,
    lowest_bit,
    next_player,
    only,
    players_left,
    rule,
    seat_after,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import (
    ACCEPT,
    BID,
    BID_COUNT,
    BUY,
    CANCEL,
    CARD,
    CONCEDE,
    DECLINE,
    DRAWN,
    OFFER,
    PASS,
    RAISES,
    REFUSE,
    RETURN_STARS,
    ROLL,
    SELL,
    SEND,
)
from freaks_env.games.creature_features.agency import needed_places, places_to_price
from freaks_env.games.creature_features.auction import least_bid
from freaks_env.games.creature_features.holdings import byte_at, next_among
from freaks_env.games.creature_features.state import LOAN_FEE, NONE, PRICE_PER_PIP, Phase, Setup, State
from freaks_env.games.creature_features.trade import underlying_phase

_BRISK = 2  # its raise, once a bid is near the Bank's price
_TIE = 1e-4  # in log-odds: with nothing to choose, it keeps its money
_SALE_FOR_A_BID = 0.01  # in log-odds: it may be outbid, having sold
_PLANNED = 0.2  # in log-odds: how far a step of an offer is put ahead of dropping it
_CHEAP, _DEAR = 4, 10  # price rolls at which a star is appraised; its gain at others is read from a line through them


class Desk(Talks):
    """The books, with the best choice so far."""

    best: float  # its log-odds of winning, for the decider


@inline_rule
def _log_odds(share: float) -> float:
    return math.log((share + 1e-12) / (1 - share + 1e-12))


@rule
def _enter(desk: Desk, state: State, worths: Floats, shares: Doubles, action: int, bonus: float) -> None:
    """Enters the position last appraised as what an action leads to."""
    worth = _log_odds(desk.shares[state.decider]) + bonus
    worths[action] = max(float(worths[action]), worth)
    if worth > desk.best:
        desk.best = worth
        for seat in range(len(shares)):
            shares[seat] = desk.shares[seat]


@rule
def _try_purchase(desk: Desk, state: State, setup: Setup, buyer: int, card: int, price: int) -> None:
    """Appraises the position after a purchase; or with a buyer of `NONE`, as it stands."""
    undo_trial(desk, state)
    if buyer != NONE:
        buy_card(desk, setup, buyer, card, price)
    appraise(desk, state, setup)


# The Bank


@inline_rule
def _weigh_purchase(desk: Desk, state: State, setup: Setup, legal: Legal, worths: Floats, shares: Doubles) -> None:
    """A title that is declined goes to a rival: at half its cost, to a sole bidder."""
    card, rival, price = state.lot, next_player(state, setup, state.decider), state.price
    if state.phase == Phase.BUY_STAR:
        card, rival = byte_at(state.drawn, state.picked), NONE
    _try_purchase(desk, state, setup, rival, card, (price + 1) // 2 if players_left(state, setup) == 2 else price)
    _enter(desk, state, worths, shares, DECLINE, _TIE)
    if is_allowed(legal, BUY) or is_allowed(legal, SELL):
        _try_purchase(desk, state, setup, state.decider, card, price)
        _enter(desk, state, worths, shares, BUY if is_allowed(legal, BUY) else SELL, 0.0)


@inline_rule
def _weigh_bid(desk: Desk, state: State, setup: Setup, legal: Legal, worths: Floats, shares: Doubles) -> None:
    """Compares winning at the next bid with letting a rival win. Raises are large while the Bank's price is far off."""
    others, rival = state.bidders & ~only(state.decider), state.leader
    if rival == NONE and others:
        rival = next_among(others, state.decider)
    _try_purchase(desk, state, setup, rival, state.lot, state.price)
    _enter(desk, state, worths, shares, PASS, _TIE)
    step, room = 0 if state.leader == NONE else 1, max(setup.bank_price[state.lot] - state.price, _BRISK)
    while 0 < step < BID_COUNT - 1 and RAISES[step + 1] <= room and is_allowed(legal, BID + step + 1):
        step += 1
    if is_allowed(legal, BID + step) or is_allowed(legal, SELL):
        _try_purchase(desk, state, setup, state.decider, state.lot, state.price + RAISES[step])
        action = BID + step if is_allowed(legal, BID + step) else SELL
        _enter(desk, state, worths, shares, action, -_SALE_FOR_A_BID if action == SELL else 0.0)


@inline_rule
def _weigh_loan(desk: Desk, state: State, setup: Setup, legal: Legal, worths: Floats, shares: Doubles) -> None:
    _try_purchase(desk, state, setup, NONE, 0, 0)
    _enter(desk, state, worths, shares, RETURN_STARS, _TIE)
    for place in range(state.drawn_count if is_allowed(legal, DRAWN) or is_allowed(legal, SELL) else 0):
        _try_purchase(desk, state, setup, state.decider, byte_at(state.drawn, place), LOAN_FEE)
        _enter(desk, state, worths, shares, DRAWN + place if is_allowed(legal, DRAWN) else SELL, 0.0)


@inline_rule
def _weigh_picks(desk: Desk, state: State, setup: Setup, worths: Floats, shares: Doubles) -> None:
    """Rolling for a price is free, so it always rolls, for the star with the highest expected gain first."""
    seat, places = state.decider, places_to_price(state)
    _try_purchase(desk, state, setup, NONE, 0, 0)
    _enter(desk, state, worths, shares, RETURN_STARS, -_PLANNED)
    now, total = desk.shares[seat], 0.0
    while places:
        place, places = lowest_bit(places), without_lowest_bit(places)
        _try_purchase(desk, state, setup, seat, byte_at(state.drawn, place), _CHEAP * PRICE_PER_PIP)
        if_cheap = desk.shares[seat] - now
        _try_purchase(desk, state, setup, seat, byte_at(state.drawn, place), _DEAR * PRICE_PER_PIP)
        slope, gain = (desk.shares[seat] - now - if_cheap) / (_DEAR - _CHEAP), 0.0
        for pips in range(2, 13):
            gain += (6 - abs(pips - 7)) / 36 * max(0.0, if_cheap + slope * (pips - _CHEAP))
        worths[DRAWN + place] = _log_odds(min(now + gain, 1.0))
        total = total + gain if needed_places(state) else max(total, gain)
    for other in range(len(shares)):
        shares[other] *= 1 - min(total / (1 - now + 1e-12), 1.0)
    shares[seat] = min(now + total, 1.0)


@inline_rule
def _weigh_sales(desk: Desk, state: State, setup: Setup, worths: Floats, shares: Doubles) -> None:
    """Tries selling each card, and then going on with the payment that the sale is for."""
    seat, purpose, cards = state.decider, state.interrupted, state.held[state.decider]
    while cards:
        card, cards = lowest_bit(cards), without_lowest_bit(cards)
        for place in range(state.drawn_count if purpose == Phase.BORROW_STAR else 1):
            undo_trial(desk, state)
            sell_card(desk, setup, seat, card)
            if purpose == Phase.DEBT:
                settle_debt(desk, state, setup, seat)
            elif purpose == Phase.BUY_TITLE or purpose == Phase.AUCTION:
                buy_card(desk, setup, seat, state.lot, least_bid(state) if purpose == Phase.AUCTION else state.price)
            elif purpose != Phase.TURN:
                star = byte_at(state.drawn, place if purpose == Phase.BORROW_STAR else state.picked)
                buy_card(desk, setup, seat, star, state.price)
            appraise(desk, state, setup)
            _enter(desk, state, worths, shares, CARD + card, 0.0)


# The other players


@inline_rule
def _is_on_paper(state: State, setup: Setup, offers_made: int) -> bool:
    """It cannot know how a partner judges, so it takes turns: a price that is fair on paper, then by the appraiser.

    Between two, no deal suits both by one appraiser. Among more, a debtor has no turn to spare.
    """
    if players_left(state, setup) == 2:
        return offers_made == 0
    return (state.rounds + offers_made) % 2 == 0 and underlying_phase(state) != Phase.DEBT


@inline_rule
def _weigh_partners(desk: Desk, state: State, setup: Setup, legal: Legal, offers: int, worths: Floats) -> None:
    offers_made = setup.offers_per_turn - state.offers_left
    on_paper = _is_on_paper(state, setup, offers_made)
    if offers_made > 1 or (offers == Offers.TO_COPIES.value if on_paper else players_left(state, setup) == 2):
        return  # a further offer would repeat an earlier one
    for seats in range(1, setup.num_players):
        if is_allowed(legal, OFFER + seats - 1):
            desk.partner = seat_after(setup, state.decider, seats)
            cards = draft_offer(desk, state, setup, on_paper)
            term, gain = price_offer(desk, state, setup, cards, on_paper) if cards else (NONE, 0.0)
            if term != NONE:
                worths[OFFER + seats - 1] = _log_odds(min(desk.without_deal[state.decider] + gain, 1.0))


@inline_rule
def _weigh_offer(desk: Desk, state: State, setup: Setup, worths: Floats) -> None:
    """Drafts again the offer that it opened for. One that was begun otherwise is priced as it stands."""
    desk.partner, on_paper = state.partner, _is_on_paper(state, setup, setup.offers_per_turn - state.offers_left - 1)
    cards = draft_offer(desk, state, setup, on_paper)
    cards = state.offered if state.offered & ~cards else cards
    term = price_offer(desk, state, setup, cards, on_paper)[0] if cards else NONE
    if term != NONE:
        worths[SEND + term if cards == state.offered else CARD + lowest_bit(cards & ~state.offered)] = (
            desk.best + _PLANNED
        )


@inline_rule
def _weigh_answer(desk: Desk, state: State, setup: Setup, worths: Floats, shares: Doubles) -> None:
    desk.partner, share = state.partner, desk.without_deal[state.partner]
    try_deal(desk, state, setup, state.offered, state.offered_cash)
    gain = appeal(desk, state, setup, state.offered, state.offered_cash)
    worth = _log_odds(max(0.0, min(share + gain, 1.0))) + (_TIE if gain > 0 else -_TIE)
    _enter(desk, state, worths, shares, ACCEPT, worth - _log_odds(desk.shares[state.partner]))


@rule
def _weigh(desk: Desk, state: State, setup: Setup, legal: Legal, offers: int, worths: Floats, shares: Doubles) -> None:
    phase, desk.best = state.phase, -math.inf
    open_books(desk, state, setup, state.decider)
    if phase == Phase.TURN or phase == Phase.DEBT or phase >= Phase.BUILD_OFFER:
        open_talks(desk, state, setup, state.proposer if phase >= Phase.BUILD_OFFER else state.decider)
        for no_deal in (ROLL, REFUSE, CANCEL, CONCEDE, SELL):
            if is_allowed(legal, no_deal):
                _enter(desk, state, worths, shares, no_deal, 0.0)
                break
        if phase == Phase.ANSWER_OFFER:
            _weigh_answer(desk, state, setup, worths, shares)
        elif offers and phase == Phase.BUILD_OFFER:
            _weigh_offer(desk, state, setup, worths)
        elif offers:
            _weigh_partners(desk, state, setup, legal, offers, worths)
    elif phase == Phase.BUY_TITLE or phase == Phase.BUY_STAR:
        _weigh_purchase(desk, state, setup, legal, worths, shares)
    elif phase == Phase.AUCTION:
        _weigh_bid(desk, state, setup, legal, worths, shares)
    elif phase == Phase.PICK_STAR:
        _weigh_picks(desk, state, setup, worths, shares)
    elif phase == Phase.BORROW_STAR:
        _weigh_loan(desk, state, setup, legal, worths, shares)
    elif phase == Phase.SELL:
        _weigh_sales(desk, state, setup, worths, shares)
    else:
        appraise(desk, state, setup)
        for seat in range(len(shares)):
            shares[seat] = desk.shares[seat]


@Kernel
def weigh_choices(
    desks: Records,
    states: Records,
    setups: Records,
    legal: Records,
    rows: Longs,
    offers: int,
    worths: Floats,
    shares: Doubles,
) -> None:
    """See `Appraisal.weigh_choices`."""
    for index in range(len(rows)):
        row = rows[index]
        _weigh(desks[0], states[row], setups[0], legal[row], offers, worths[index], shares[index])
