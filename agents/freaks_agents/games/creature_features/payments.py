"""Creature Features: purchases and debts, tried in the appraiser's books."""

from freaks_agents.games.creature_features.books import Books
from freaks_env.core import inline_rule, lowest_bit, only, rule, without_lowest_bit
from freaks_env.games.creature_features.holdings import bank_value, printed_fees
from freaks_env.games.creature_features.state import AWARD_FEE, BANK, FIRST_AWARD, STARS, Setup, State

_IN_PROSPECT = 0.25  # how much a fee counts that needs a star from the pile
_LOOSE_STAR = 4.0  # and, as a fee, a star that is on no production


@inline_rule
def means_of(books: Books, setup: Setup, seat: int) -> int:
    """All that a player could raise from the Bank."""
    return int(books.cash[seat]) + bank_value(setup, books.held[seat])


@inline_rule
def sell_card(books: Books, setup: Setup, seat: int, card: int) -> None:
    """Sells to the Bank."""
    books.held[seat] &= ~only(card)
    books.cash[seat] += setup.bank_price[card]


@rule
def pay_out(books: Books, setup: Setup, seat: int, amount: int, kept: int) -> None:
    """Pays, first selling whatever loses the least in fees for what it raises. The cards in `kept` are not for sale."""
    free = STARS
    for other in range(setup.num_players):
        free &= ~books.held[other]
    while books.cash[seat] < amount and books.held[seat] & ~kept:
        held, cards, cheapest, least = books.held[seat], books.held[seat] & ~kept, 0, 1e18
        fees, prospects = printed_fees(setup, held), printed_fees(setup, held | free)
        while cards:
            card, cards = lowest_bit(cards), without_lowest_bit(cards)
            rest = held & ~only(card)
            loss = fees - printed_fees(setup, rest) + _IN_PROSPECT * (prospects - printed_fees(setup, rest | free))
            loss = max(loss, float(AWARD_FEE) if card >= FIRST_AWARD else _LOOSE_STAR)
            loss /= max(1, min(setup.bank_price[card], amount - books.cash[seat]))
            if loss < least:
                cheapest, least = card, loss
        sell_card(books, setup, seat, cheapest)
    books.cash[seat] = max(0, books.cash[seat] - amount)


@inline_rule
def buy_card(books: Books, setup: Setup, seat: int, card: int, price: int) -> None:
    """Buys from the Bank, if the player has the means."""
    if means_of(books, setup, seat) >= price:
        books.held[seat] |= only(card)
        pay_out(books, setup, seat, price, only(card))


@rule
def settle_debt(books: Books, state: State, setup: Setup, debtor: int) -> None:
    """Pays the debt in hand, or goes bankrupt. A bankrupt's cards count as the Bank's."""
    paid = min(state.price, means_of(books, setup, debtor))
    if paid == state.price:
        pay_out(books, setup, debtor, paid, 0)
    else:
        books.cash[debtor], books.held[debtor], books.is_out[debtor] = 0, 0, 1
    if state.creditor != BANK:
        books.cash[state.creditor] += paid
