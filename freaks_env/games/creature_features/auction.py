"""Buying a production from the Bank, and the auctions of declined titles and of a bankrupt's cards."""

from freaks_env.core import (
    NOBODY,
    Legal,
    Table,
    allow,
    allow_if,
    announce,
    inline_rule,
    lowest_bit,
    only,
    rule,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import BID, BID_COUNT, PASS, RAISES
from freaks_env.games.creature_features.holdings import buy, next_among, put_back, seats_in_play
from freaks_env.games.creature_features.state import NONE, Happening, Phase, Setup, State
from freaks_env.games.creature_features.trade import allow_selling_for


@inline_rule
def buy_title(state: State, setup: Setup, table: Table) -> None:
    """The player whose turn it is buys the title on offer from the Bank."""
    announce(table, Happening.BUY, state.turn_player, state.lot, state.price)
    buy(state, setup, table, state.turn_player, state.lot, state.price)
    state.phase = Phase.CARRY_ON


@inline_rule
def decline_title(state: State, setup: Setup, table: Table) -> None:
    """A title that is declined goes to auction."""
    announce(table, Happening.DECLINE, state.turn_player, state.lot)
    _open_auction(state, setup, table, state.turn_player)


@inline_rule
def auction_next_lot(state: State, setup: Setup, table: Table) -> None:
    """Auctions the next of a bankrupt's cards: titles, and then stars."""
    state.lot, state.lots = lowest_bit(state.lots), without_lowest_bit(state.lots)
    _open_auction(state, setup, table, state.bankrupt)


@rule
def _open_auction(state: State, setup: Setup, table: Table, barred: int) -> None:
    """Bidding starts at half the Bank's price, to the left of the decliner or the bankrupt."""
    state.price, state.leader = (setup.bank_price[state.lot] + 1) // 2, NONE
    state.bidders = seats_in_play(state, setup) & ~only(barred)
    state.decider, state.phase = next_among(state.bidders, barred), Phase.AUCTION
    announce(table, Happening.AUCTION, NOBODY, state.lot, state.price)


@inline_rule
def least_bid(state: State) -> int:
    """The opening price, or the smallest raise on the leader's bid."""
    return state.price if state.leader == NONE else state.price + int(RAISES[1])


@inline_rule
def list_bids(state: State, setup: Setup, legal: Legal) -> None:
    """A player may pass, open or raise within their cash, or sell to afford the least bid."""
    allow(legal, PASS)
    allow_selling_for(state, setup, legal, least_bid(state))
    for step in range(BID_COUNT):
        is_in_order = (step == 0) == (state.leader == NONE)
        allow_if(legal, BID + step, is_in_order and state.price + RAISES[step] <= state.cash[state.decider])


@rule
def bid_or_pass(state: State, setup: Setup, table: Table, action: int) -> None:
    """A pass is final, and the leader is not asked."""
    if action == PASS:
        state.bidders &= ~only(state.decider)
        announce(table, Happening.PASS, state.decider)
    else:
        state.price += RAISES[action - BID]
        state.leader = state.decider
        announce(table, Happening.BID, state.decider, state.price)
    challengers = state.bidders if state.leader == NONE else state.bidders & ~only(state.leader)
    if challengers:
        state.decider = next_among(challengers, state.decider)
        return
    if state.leader == NONE:
        announce(table, Happening.UNSOLD, NOBODY, state.lot)
        put_back(state, setup, state.lot)
    else:
        announce(table, Happening.BUY, state.leader, state.lot, state.price)
        buy(state, setup, table, state.leader, state.lot, state.price)
    state.bidders, state.phase = 0, Phase.CARRY_ON
