"""Creature Features: offers that no sensible player would make, good and bad, and prices that none would pay."""

from enum import IntEnum

from freaks_agents.games.creature_features.heuristic import most_to_pay
from freaks_agents.players.traits import trait
from freaks_env.core import (
    Legal,
    Table,
    any_of,
    below,
    derive_seed,
    inline_rule,
    is_allowed,
    lowest_bit,
    only,
    rule,
    uniform,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import (
    ACCEPT,
    BID,
    BID_COUNT,
    BUY,
    CANCEL,
    CARD,
    DECLINE,
    NO_CASH,
    OFFER,
    PASS,
    RAISES,
    ROLL,
    SEND,
    TERMS,
)
from freaks_env.games.creature_features.holdings import bank_value, completed, film_of, stars_for
from freaks_env.games.creature_features.state import NONE, STAR_BANK_PRICE, TITLES, TRADABLE, Phase, Setup, State
from freaks_env.games.creature_features.trade import possible_terms


class Style(IntEnum):
    """The habits. Those before `OVERBIDDER` are ways of making offers."""

    BEGGAR = 0  # asks for money, or for a card, and gives nothing
    LOWBALLER = 1  # offers about the Bank's price for the cards that matter most
    PEDDLER = 2  # sells cards at up to several times their price
    BENEFACTOR = 3  # often makes an offer that is good for the partner
    SWAPPER = 4  # offers a few cards for a few, at about the Bank's prices
    WHOLESALER = 5  # offers to buy, sell or swap whole hands
    SCATTERBRAIN = 6  # offers any cards with any cash
    HUSTLER = 7  # draws one of those ways for each offer
    OVERBIDDER = 8  # buys all that it can, and bids far past the Bank's price
    UNDERBIDDER = 9  # declines many cards, and leaves auctions early
    SOFT_TOUCH = 10  # accepts any offer that gains enough at the Bank's prices


@rule
def deviate(state: State, setup: Setup, table: Table, legal: Legal, style: int, personality: int, usual: int) -> int:
    """The action of a probe of this style, where the heuristic would play `usual`."""
    if style == Style.OVERBIDDER:
        return _overbid(state, setup, table, legal, trait(personality, 0, 1.1, 3.0), usual)
    if style == Style.UNDERBIDDER:
        return _underbid(state, setup, table, trait(personality, 0, 0.05, 0.5), usual)
    if style == Style.SOFT_TOUCH:
        is_tempted = state.phase == Phase.ANSWER_OFFER and _gain_on_paper(state, setup) > trait(personality, 0, 0, 50)
        return ACCEPT if is_tempted else usual
    if state.phase == Phase.TURN and usual == ROLL and uniform(table) < trait(personality, 0, 0.15, 1.0):
        partners = 0
        for seats in range(setup.num_players - 1):
            partners |= only(seats) if is_allowed(legal, OFFER + seats) else 0
        return OFFER + any_of(table, partners) if partners else usual
    if state.phase == Phase.BUILD_OFFER and usual == CANCEL:  # the heuristic's fair deals come first
        # An offer takes several decisions, and each must draw the same plan.
        table.stream = derive_seed(personality, state.turns, 1 + state.offers_left)
        way = below(table, Style.HUSTLER.value) if style == Style.HUSTLER else style
        is_reckless = uniform(table) < trait(personality, 1, 0, 0.7 if style == Style.BENEFACTOR else 0.2)
        return _build_offer(state, setup, table, way, is_reckless)
    return usual


# Buying


@inline_rule
def _overbid(state: State, setup: Setup, table: Table, legal: Legal, markup: float, usual: int) -> int:
    if state.phase == Phase.AUCTION:
        step = 0 if state.leader == NONE else 1 + below(table, BID_COUNT - 1)
        if is_allowed(legal, BID + step) and state.price + RAISES[step] <= markup * setup.bank_price[state.lot]:
            return BID + step
    return BUY if is_allowed(legal, BUY) else usual


@inline_rule
def _underbid(state: State, setup: Setup, table: Table, thrift: float, usual: int) -> int:
    if state.phase == Phase.AUCTION and state.price > (1 - thrift) * setup.bank_price[state.lot]:
        return PASS
    return DECLINE if usual == BUY and uniform(table) < thrift else usual


# Trading


@inline_rule
def _gain_on_paper(state: State, setup: Setup) -> int:
    held = state.held[state.partner]
    return bank_value(setup, held ^ state.offered) - bank_value(setup, held) + state.offered_cash


@rule
def _some_of(table: Table, cards: int, count: int) -> int:
    picked = 0
    for _ in range(count):
        picked |= only(any_of(table, cards)) if cards else 0
    return picked


@rule
def _prize(table: Table, owners: int, takers: int) -> int:
    """Cards that matter: stars that the taker needs, a film with its stars, or one card that a production rests on."""
    kind, needed = below(table, 4), owners & stars_for(takers)
    if kind == 0 and needed:
        return needed if below(table, 2) else _some_of(table, needed, 1)
    films = completed(owners) if completed(owners) and below(table, 2) else owners & TITLES
    if not films or kind == 1:
        return _some_of(table, owners, 1)
    title = only(film_of(any_of(table, films)))
    production = owners & (title | stars_for(title))
    return production if kind == 2 else _some_of(table, production, 1)


@rule
def _plan(state: State, setup: Setup, table: Table, style: int) -> tuple[int, float]:
    """The cards of an offer, and about what the proposer would pay with them; negative to ask."""
    own, theirs = state.held[state.proposer] & TRADABLE, state.held[state.partner] & TRADABLE
    asked = given = 0
    markup, extra = 1.0, 0.0  # the asked cards are priced at the Bank's prices times `markup`, the given ones over it
    if style == Style.BEGGAR:
        if theirs and below(table, 5) == 0:
            return _some_of(table, theirs, 1), 0.0
        return 0, float(TERMS[NO_CASH - 1 - min(below(table, NO_CASH), below(table, NO_CASH))])
    if style == Style.LOWBALLER:
        asked, markup, extra = _prize(table, theirs, own), 0.3 + 1.5 * uniform(table), STAR_BANK_PRICE * uniform(table)
    elif style == Style.PEDDLER:
        given, markup = _prize(table, own, theirs), 1 / (0.8 + 5 * uniform(table) ** 2)
    elif style == Style.BENEFACTOR:
        kind, markup, extra = below(table, 5), 1 + 2 * uniform(table), 40 * uniform(table) ** 2
        asked, given = _some_of(table, theirs, int(kind < 2)), _prize(table, own, theirs) if kind > 2 else 0
    elif style == Style.SWAPPER:
        asked, given, extra = _prize(table, theirs, own), _prize(table, own, theirs), 80 * uniform(table) - 40
    elif style == Style.WHOLESALER:
        markup = 0.6 + uniform(table)
        asked = theirs if below(table, 4) == 0 else _some_of(table, theirs, below(table, 8))
        given = _some_of(table, own, below(table, 8))
    else:
        return _some_of(table, own | theirs, below(table, 5)), float(TERMS[below(table, len(TERMS))])
    return asked | given, bank_value(setup, asked) * markup - bank_value(setup, given) / markup + extra


@inline_rule
def _build_offer(state: State, setup: Setup, table: Table, style: int, is_reckless: bool) -> int:
    """Most offers lose it nothing: against a probe that gave the game away, a learner's own mistakes would be free."""
    cards, cash = _plan(state, setup, table, style)
    if cards & ~state.offered:
        return CARD + lowest_bit(cards & ~state.offered)
    terms = possible_terms(state, setup, state.proposer, state.partner, state.offered, state.interrupted == Phase.DEBT)
    most = 1e9 if is_reckless else most_to_pay(state, setup, state.proposer, state.partner, cards)
    nearest, least_gap = CANCEL, 1e9
    while terms:
        gap = abs(TERMS[lowest_bit(terms)] - cash)
        if gap < least_gap and TERMS[lowest_bit(terms)] <= most:
            nearest, least_gap = SEND + lowest_bit(terms), gap
        terms = without_lowest_bit(terms)
    return nearest
