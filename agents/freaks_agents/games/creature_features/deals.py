"""Creature Features: which deals the appraiser accepts, and which it offers.

A deal is judged by the shares of the win with it and without. A trader who searches will find the appraiser's errors,
so a gain must clear a margin. That grows with what changes hands, and with how bad the deal looks *on paper*, which is
by the heuristic's rules of thumb.
"""

from typing import Annotated

from freaks_agents.games.creature_features.books import Books, appraise, undo_trial
from freaks_agents.games.creature_features.heuristic import most_to_pay
from freaks_agents.games.creature_features.payments import settle_debt
from freaks_env.core import (
    MAX_PLAYERS,
    Doubles,
    count_bits,
    derive_seed,
    highest_bit,
    inline_rule,
    lowest_bit,
    only,
    players_left,
    rule,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import TERM_COUNT, TERMS
from freaks_env.games.creature_features.holdings import bank_value, chart_value, printed_fees, seats_in_play, stars_for
from freaks_env.games.creature_features.state import MAX_FILMS, NONE, TITLES, Phase, Setup, State
from freaks_env.games.creature_features.trade import possible_terms, underlying_phase

# The margin, in log-odds of winning, of which $100,000 is about 0.08.
_LEAST_MARGIN = 0.01
_PER_FEE_MOVED, _PER_PRICE_MOVED, _PER_PAPER_LOSS = 0.0005, 0.0001, 0.001  # for each $10,000
_FAIR_SHARE = 0.6  # of the proposer's gain, which a partner wants on top
_WORTH_OFFERING = 0.001  # of the win


class Talks(Books):
    """The books, with what a deal is measured against."""

    without_deal: Annotated[Doubles, MAX_PLAYERS]  # each seat's share of the win
    proposer: int
    partner: int


@rule
def try_deal(talks: Talks, state: State, setup: Setup, cards: int, cash: int) -> None:
    """Appraises the position after these cards change hands, and the proposer pays this cash and any debt."""
    undo_trial(talks, state)
    has_won = False
    for seat, gained in ((talks.proposer, -cash), (talks.partner, cash)):
        talks.held[seat] ^= cards
        talks.cash[seat] += gained
        has_won |= 0 < setup.wealth_target <= talks.cash[seat] + chart_value(setup, talks.held[seat])
    if underlying_phase(state) == Phase.DEBT and not has_won:
        settle_debt(talks, state, setup, talks.proposer)
    appraise(talks, state, setup)


@inline_rule
def open_talks(talks: Talks, state: State, setup: Setup, proposer: int) -> None:
    """Notes the shares of the win if no deal is made. The caller then names a partner."""
    talks.proposer = talks.partner = proposer
    try_deal(talks, state, setup, 0, 0)
    for seat in range(setup.num_players):
        talks.without_deal[seat] = talks.shares[seat]


@inline_rule
def gain_of(talks: Talks, seat: int) -> float:
    """What the deal last tried adds to a seat's share of the win."""
    return float(talks.shares[seat] - talks.without_deal[seat])


@inline_rule
def _fee_change(state: State, setup: Setup, seat: int, cards: int) -> int:
    return printed_fees(setup, state.held[seat] ^ cards) - printed_fees(setup, state.held[seat])


@rule
def clear_gain(talks: Talks, state: State, setup: Setup, seat: int, cards: int, cash: int) -> float:
    """What one side gains by the deal last tried, beyond the margin. `cash` is what the proposer pays."""
    other, received = (talks.proposer, cash) if seat == talks.partner else (talks.partner, -cash)
    if received <= 0 and not cards & ~state.held[seat]:
        return -1.0  # it would get nothing
    fees = abs(_fee_change(state, setup, seat, cards)) + abs(_fee_change(state, setup, other, cards))
    loss = max(0.0, -received - most_to_pay(state, setup, seat, other, cards))
    margin = (
        _LEAST_MARGIN + _PER_FEE_MOVED * fees + _PER_PRICE_MOVED * bank_value(setup, cards) + _PER_PAPER_LOSS * loss
    )
    share = talks.without_deal[seat]
    return gain_of(talks, seat) - margin * float(share * (1 - share))


@inline_rule
def appeal(talks: Talks, state: State, setup: Setup, cards: int, cash: int) -> float:
    """Above 0 if the partner, judging as the appraiser does, accepts the deal last tried."""
    envy = _FAIR_SHARE * max(0.0, gain_of(talks, talks.proposer))
    return clear_gain(talks, state, setup, talks.partner, cards, cash) - envy


# Making offers


@rule
def _term_on_paper(talks: Talks, state: State, setup: Setup, cards: int) -> int:
    """The least of the `TERMS` that the partner would take on paper, or `TERM_COUNT`."""
    least, term = -most_to_pay(state, setup, talks.partner, talks.proposer, cards), 0
    while term < TERM_COUNT and TERMS[term] <= least:
        term += 1
    return term


@inline_rule
def _films_of(cards: int) -> int:
    return (cards | cards >> MAX_FILMS | cards >> 2 * MAX_FILMS) & TITLES


@inline_rule
def _with_change(talks: Talks, state: State, setup: Setup, cards: int) -> int:
    """The cards, and where the proposer is short of cash, titles for which neither side has a star."""
    own, theirs = state.held[talks.proposer], state.held[talks.partner]
    spare = own & TITLES & ~cards & ~_films_of((own | theirs) & ~TITLES)
    short = TERMS[min(_term_on_paper(talks, state, setup, cards), TERM_COUNT - 1)] - state.cash[talks.proposer]
    while spare and short > 0:
        cards, short = cards | only(lowest_bit(spare)), short - setup.bank_price[lowest_bit(spare)]
        spare = without_lowest_bit(spare)
    return cards


@inline_rule
def _terms_for(talks: Talks, state: State, setup: Setup, cards: int) -> int:
    return possible_terms(state, setup, talks.proposer, talks.partner, cards, underlying_phase(state) == Phase.DEBT)


@rule
def _try_on_paper(talks: Talks, state: State, setup: Setup, cards: int, is_strict: bool) -> int:
    """Tries the cards at their price on paper, or unless strict the nearest possible. Returns the term, or `NONE`."""
    terms, wanted = _terms_for(talks, state, setup, cards), _term_on_paper(talks, state, setup, cards)
    enough = terms >> wanted << wanted
    if not (enough if is_strict else terms):
        return NONE
    term = lowest_bit(enough) if enough else highest_bit(terms)
    try_deal(talks, state, setup, cards, TERMS[term])
    return term


@rule
def price_offer(talks: Talks, state: State, setup: Setup, cards: int, on_paper: bool) -> tuple[int, float]:
    """The term to send with these cards and the proposer's clear gain, or `NONE` if no offer is worth making.

    The price is the one on paper, or else the least that a partner who judges as the appraiser does would accept.
    """
    term, terms = _try_on_paper(talks, state, setup, cards, on_paper), _terms_for(talks, state, setup, cards)
    best, best_gain, step = NONE, 0.0, 0
    while term >= 0 and terms >> term & 1:
        gain = clear_gain(talks, state, setup, talks.proposer, cards, TERMS[term])
        is_accepted = on_paper or appeal(talks, state, setup, cards, TERMS[term]) > 0
        if is_accepted and gain > _WORTH_OFFERING:
            best, best_gain = term, gain
        if on_paper or step == (1 if is_accepted else -1) or (not is_accepted and gain <= _WORTH_OFFERING):
            break
        step = -1 if is_accepted else 1
        term += step
        if term >= 0 and terms >> term & 1:
            try_deal(talks, state, setup, cards, TERMS[term])
    return best, best_gain


@rule
def _promise(talks: Talks, state: State, setup: Setup, cards: int, on_paper: bool) -> float:
    """The proposer's gain at the price on paper; or where the price is yet to be agreed, both sides' gains."""
    cards = _with_change(talks, state, setup, cards)
    term = _try_on_paper(talks, state, setup, cards, on_paper)
    if term == NONE:
        return -1.0
    shared = 0.0 if on_paper else gain_of(talks, talks.partner)
    return clear_gain(talks, state, setup, talks.proposer, cards, TERMS[term]) + shared


@inline_rule
def _best_film(talks: Talks, state: State, setup: Setup, giver: int, films: int, on_paper: bool) -> tuple[int, float]:
    """Of these films, the one whose cards it is most promising for the giver to hand over."""
    best, most = 0, -1.0
    while films:
        title, films = only(lowest_bit(films)), without_lowest_bit(films)
        cards = state.held[giver] & (title | stars_for(title))
        promise = _promise(talks, state, setup, cards, on_paper)
        if promise > most:
            best, most = cards, promise
    return best, most


@inline_rule
def _rivals_before(state: State, setup: Setup, talks: Talks) -> int:
    return count_bits(seats_in_play(state, setup) & ~only(talks.proposer) & only(talks.partner) - 1)


@rule
def draft_offer(talks: Talks, state: State, setup: Setup, on_paper: bool) -> int:
    """The most promising cards to trade with the partner, or 0.

    It tries each film that the two have split, each way, and then swaps. With one partner a turn it tries half of their
    other films too, and another half next time, so that an offer that was refused is seldom made again. A debtor tries
    selling each production, for which the Bank would pay little.
    """
    own, theirs = state.held[talks.proposer], state.held[talks.partner]
    split = _films_of(own) & _films_of(theirs) & (own | theirs)
    whole = own & _films_of(own & ~TITLES) if underlying_phase(state) == Phase.DEBT else 0
    is_in_turn = state.rounds // 2 % (players_left(state, setup) - 1) == _rivals_before(state, setup, talks)
    others = derive_seed(state.turns, 0, 0) & TITLES if is_in_turn else 0
    asked, most = _best_film(talks, state, setup, talks.partner, split | theirs & others, on_paper)
    given, promise = _best_film(talks, state, setup, talks.proposer, split | own & others | whole, on_paper)
    best, most = (asked, most) if most >= promise else (given, promise)
    swap = asked | given if not _films_of(asked) & _films_of(given) else 0
    stars_home = theirs & stars_for(own) | own & stars_for(theirs)
    for cards in (swap, 0 if stars_home == swap else stars_home):
        if cards and cards != asked and cards != given:
            promise = _promise(talks, state, setup, cards, on_paper)
            if promise > most:
                best, most = cards, promise
    return _with_change(talks, state, setup, best) if best and most > _WORTH_OFFERING else 0
