"""Selling to the Bank, and offers between players."""

from freaks_env.core import (
    Legal,
    Table,
    allow,
    allow_each,
    allow_if,
    announce,
    inline_rule,
    lowest_bit,
    only,
    rule,
    seat_after,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import CANCEL, CARD, NO_CASH, OFFER, SELL, SEND, TERM_COUNT, TERMS
from freaks_env.games.creature_features.holdings import bank_value, holder_of, means, pay, place_awards, put_back
from freaks_env.games.creature_features.state import BANK, FOR_SALE, FOR_TRADE, TRADABLE, Happening, Phase, Setup, State


@inline_rule
def underlying_phase(state: State) -> int:
    """The decision that a sale or an offer has interrupted, or else the current one."""
    return state.interrupted if state.phase >= Phase.SELL else state.phase


# Selling to the Bank


@inline_rule
def allow_selling_for(state: State, setup: Setup, legal: Legal, price: int) -> None:
    """A player who is short of cash may sell, if selling could raise enough."""
    allow_if(legal, SELL, state.cash[state.decider] < price <= means(state, setup, state.decider))


@inline_rule
def begin_sale(state: State) -> None:
    """Interrupts the decision in hand, to pick a card."""
    state.interrupted, state.phase = state.phase, Phase.SELL


@inline_rule
def sell(state: State, setup: Setup, table: Table, card: int) -> None:
    """Sells one card to the Bank, and goes back to the interrupted decision."""
    surrender(state, setup, table, state.decider, card)
    put_back(state, setup, card)
    place_awards(state, setup, table, state.decider)
    state.phase = state.interrupted


@rule
def surrender(state: State, setup: Setup, table: Table, seat: int, card: int) -> None:
    """Gives a card to the Bank at the Bank's price."""
    announce(table, Happening.SELL, seat, card, setup.bank_price[card])
    state.held[seat] &= ~only(card)
    pay(state, table, BANK, seat, setup.bank_price[card], FOR_SALE)


# Offers


@inline_rule
def list_partners(state: State, setup: Setup, legal: Legal) -> None:
    """With an offer left, allows one to each other player who is still in."""
    if state.offers_left:
        for seats in range(1, setup.num_players):
            allow_if(legal, OFFER + seats - 1, state.is_out[seat_after(setup, state.decider, seats)] == 0)


@inline_rule
def begin_offer(state: State, setup: Setup, table: Table, seats: int) -> None:
    """Spends an offer on the player so many seats on."""
    state.proposer, state.partner = state.decider, seat_after(setup, state.decider, seats)
    state.offers_left -= 1
    state.interrupted, state.phase = state.phase, Phase.BUILD_OFFER
    announce(table, Happening.BEGIN_OFFER, state.proposer, state.partner)


@inline_rule
def cards_to_add(state: State) -> int:
    """Either side's titles and stars. A card once added stays, and awards are never traded."""
    return int((state.held[state.proposer] | state.held[state.partner]) & TRADABLE & ~state.offered)


@inline_rule
def possible_terms(state: State, setup: Setup, proposer: int, partner: int, cards: int, in_debt: bool) -> int:
    """The cash that can go with these cards: what the payer has, and what leaves a debtor's debt payable."""
    most = state.cash[proposer]
    if in_debt:
        most = min(most, most + bank_value(setup, state.held[proposer] ^ cards) - state.price)
    terms = 0
    for index in range(TERM_COUNT):
        terms |= only(index) if -state.cash[partner] <= TERMS[index] <= most else 0
    return terms if cards else terms & ~only(NO_CASH)


@inline_rule
def list_offer_steps(state: State, setup: Setup, legal: Legal) -> None:
    """The proposer may cancel, add a card, or send the offer with any cash that is possible."""
    allow(legal, CANCEL)
    allow_each(legal, CARD, cards_to_add(state))
    in_debt = state.interrupted == Phase.DEBT
    allow_each(legal, SEND, possible_terms(state, setup, state.proposer, state.partner, state.offered, in_debt))


@inline_rule
def add_card(state: State, setup: Setup, table: Table, card: int) -> None:
    """Adds one card, of either side, to the offer being built."""
    state.offered |= only(card)
    announce(table, Happening.ADD_CARD, state.proposer, card, holder_of(state, setup, card))


@inline_rule
def send_offer(state: State, table: Table, cash: int) -> None:
    """Puts the offer to the partner. `cash` is what the proposer would pay, and negative if asked for."""
    state.offered_cash, state.decider, state.phase = cash, state.partner, Phase.ANSWER_OFFER
    announce(table, Happening.OFFER, state.proposer, state.partner, cash)


@inline_rule
def cancel_offer(state: State, table: Table) -> None:
    """The proposer drops the offer before sending it."""
    announce(table, Happening.CANCEL, state.proposer)
    _close_offer(state)


@inline_rule
def refuse_offer(state: State, table: Table) -> None:
    """The partner says no, and nothing changes hands."""
    announce(table, Happening.REFUSE, state.partner, state.proposer)
    _close_offer(state)


@inline_rule
def accept_offer(state: State, setup: Setup, table: Table) -> None:
    """Awards move only once the whole deal is done."""
    proposer, partner, cards = state.proposer, state.partner, state.offered
    announce(table, Happening.ACCEPT, partner, proposer)
    while cards:
        card = lowest_bit(cards)
        giver, taker = (proposer, partner) if state.held[proposer] >> card & 1 else (partner, proposer)
        state.held[giver] &= ~only(card)
        state.held[taker] |= only(card)
        announce(table, Happening.HAND_OVER, giver, card, taker)
        cards = without_lowest_bit(cards)
    payer, payee = (proposer, partner) if state.offered_cash > 0 else (partner, proposer)
    pay(state, table, payer, payee, abs(state.offered_cash), FOR_TRADE)
    place_awards(state, setup, table, proposer)
    place_awards(state, setup, table, partner)
    _close_offer(state)


@inline_rule
def _close_offer(state: State) -> None:
    state.offered = state.offered_cash = 0
    state.decider, state.phase = state.proposer, state.interrupted
