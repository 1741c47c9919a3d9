"""Debts and bankruptcy. A debtor need not be the player whose turn it is."""

from freaks_env.core import (
    Legal,
    Table,
    allow,
    announce,
    finish_with_winner,
    inline_rule,
    lowest_bit,
    next_player,
    players_left,
    rule,
)
from freaks_env.games.creature_features.actions import CONCEDE, SELL
from freaks_env.games.creature_features.holdings import means, pay, put_back
from freaks_env.games.creature_features.state import (
    FIRST_AWARD,
    FOR_BANKRUPTCY,
    TRADABLE,
    Happening,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import list_partners, surrender


@rule
def owe(state: State, setup: Setup, table: Table, debtor: int, creditor: int, amount: int, reason: int) -> None:
    """A debt that cash covers is paid at once. Otherwise the debtor must raise the rest."""
    state.decider, state.creditor, state.price, state.reason = debtor, creditor, amount, reason
    if state.cash[debtor] >= amount:
        pay_debt(state, table)
    else:
        state.offers_left, state.phase = setup.offers_per_turn, Phase.DEBT
        announce(table, Happening.DEBT, debtor, creditor, amount)


@inline_rule
def pay_debt(state: State, table: Table) -> None:
    """The debtor, who now has the cash, pays in full."""
    pay(state, table, state.decider, state.creditor, state.price, state.reason)
    state.phase = Phase.CARRY_ON


@inline_rule
def list_ways_to_pay(state: State, setup: Setup, legal: Legal) -> None:
    """One who could not pay by selling everything may not sell, but may still try an offer."""
    if state.cash[state.decider] < state.price:
        allow(legal, SELL if means(state, setup, state.decider) >= state.price else CONCEDE)
        list_partners(state, setup, legal)


@inline_rule
def go_bankrupt(state: State, setup: Setup, table: Table) -> None:
    """The Bank buys every card, to auction all but the awards, and the creditor gets all the cash."""
    debtor = state.decider
    announce(table, Happening.BANKRUPT, debtor, state.creditor)
    state.bankrupt, state.lots = debtor, state.held[debtor] & TRADABLE
    while state.held[debtor]:
        card = lowest_bit(state.held[debtor])
        surrender(state, setup, table, debtor, card)
        if card >= FIRST_AWARD:
            put_back(state, setup, card)
    pay(state, table, debtor, state.creditor, state.cash[debtor], FOR_BANKRUPTCY)
    state.is_out[debtor], state.turns_to_miss[debtor], state.phase = 1, 0, Phase.CARRY_ON
    if debtor == state.turn_player:
        state.unsettled, state.has_agency_trip, state.has_doubles_choice = 0, False, False
    if players_left(state, setup) == 1:
        finish_with_winner(state, setup, next_player(state, setup, debtor))
