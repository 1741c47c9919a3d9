"""Creature Features: value every card as its Bank price plus the fees to come, and deal by that."""

from freaks_env.core import (
    Legal,
    Table,
    count_bits,
    inline_rule,
    is_allowed,
    lowest_bit,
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
    GO_TO_AGENCY,
    GO_TO_TOMBSTONE,
    OFFER,
    PASS,
    RAISES,
    REFUSE,
    RETURN_STARS,
    ROLL,
    SELL,
    SEND,
    STAY,
    TERMS,
)
from freaks_env.games.creature_features.holdings import (
    all_held,
    bank_value,
    byte_at,
    chart_value,
    completed,
    fee_for,
    film_of,
    holder_of,
    means,
    star_count,
    stars_for,
    wealth,
)
from freaks_env.games.creature_features.rules import rounds_left
from freaks_env.games.creature_features.state import (
    AWARD_FEE,
    BANK,
    FIRST_STAR,
    LOAN_FEE,
    MAX_FILMS,
    NONE,
    TITLES,
    TRADABLE,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import possible_terms

_HORIZON = 26.0  # rounds of fees that it counts on
_LANDINGS_PER_TURN = 1.2
_FURTHER_RIVAL = 0.6  # what each rival after the first adds, since some will be gone before the end
_STAR_TO_COME = 0.15  # how much of a star's fee counts for its title while the star is in the pile
_TITLE_TO_COME = 0.15  # and for the star, while the Bank has its title
_HELD_UP = 0.1  # for either, while a rival has the other
_DENIAL = 0.2  # how much a rival's fees count when it can keep a star from them
_INTEREST = 0.3  # what money tied up in a title could have earned elsewhere
_FIRST_TITLES = 2  # it rolls on after doubles until it has this many
_CAUTION = 1.25  # in a trade, fees given up count this much more, and fees gained this much less
_ENVY_IN_A_DUEL, _ENVY = 0.9, 0.5  # it wants at least this share of what its partner gains
_RESERVE = 30  # cash that it does not spend on offers or speculation
_SAFE_MEANS = 150  # it pays above Bank prices only while its means stay above this
_BRISK = 5  # its usual raise
_NOTHING = -1e9


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """The script's action for the decider."""
    phase, seat = state.phase, state.decider
    if phase == Phase.TURN or phase == Phase.DEBT:
        otherwise = ROLL if phase == Phase.TURN else SELL if is_allowed(legal, SELL) else CONCEDE
        return _best_partner(state, setup, legal, otherwise)
    if phase == Phase.BUILD_OFFER:
        return _build_offer(state, setup)
    if phase == Phase.ANSWER_OFFER:
        return ACCEPT if _likes_offer(state, setup) else REFUSE
    if phase == Phase.SELL:
        return CARD + _most_dispensable(state, setup, seat)[0]
    if phase == Phase.BUY_TITLE:
        return _buy_or(state, setup, legal, state.lot, state.price, BUY, DECLINE)
    if phase == Phase.BUY_STAR:
        return _buy_or(state, setup, legal, byte_at(state.drawn, state.picked), state.price, BUY, DECLINE)
    if phase == Phase.AUCTION:
        return _bid(state, setup, legal)
    if phase == Phase.PICK_STAR or phase == Phase.BORROW_STAR:
        return _pick_star(state, setup, legal)
    if phase == Phase.AWARD_TRIP:
        return GO_TO_TOMBSTONE if completed(state.held[seat]) else STAY
    return _travel(state, setup)


# What cards are worth


@inline_rule
def _landings(state: State, setup: Setup) -> float:
    """How often rivals will land on one production."""
    rivals = 1 + _FURTHER_RIVAL * (players_left(state, setup) - 2)
    return min(_HORIZON, rounds_left(state, setup)) * rivals * _LANDINGS_PER_TURN / setup.space_count


@inline_rule
def _fees_in_prospect(setup: Setup, cards: int, taken: int, film: int) -> float:
    """A film's fee for the holder of `cards`, with some credit for what they may yet get of it."""
    stars, fees = star_count(cards, film), setup.fees[film]
    if not cards >> film & 1:
        return float(fees[stars] - fees[0]) * (_HELD_UP if taken >> film & 1 else _TITLE_TO_COME)
    within_reach = 2 - star_count(taken & ~cards, film)
    return float(
        fees[stars] + _STAR_TO_COME * (fees[within_reach] - fees[stars]) + _HELD_UP * (fees[2] - fees[within_reach])
    )


@inline_rule
def _award_fees(cards: int) -> int:
    return AWARD_FEE * count_bits(cards & ~TRADABLE) if completed(cards) else 0


@rule
def _fee_gain(state: State, setup: Setup, seat: int, changed: int) -> float:
    """The fees to come that a player gains, or loses, if these cards join or leave their hand."""
    cards, taken = state.held[seat], all_held(state)
    films, gain = (changed | changed >> MAX_FILMS | changed >> 2 * MAX_FILMS) & TITLES, 0.0
    while films:
        film = lowest_bit(films)
        gain += _fees_in_prospect(setup, cards ^ changed, taken, film) - _fees_in_prospect(setup, cards, taken, film)
        films = without_lowest_bit(films)
    return (gain + _award_fees(cards ^ changed) - _award_fees(cards)) * _landings(state, setup)


@inline_rule
def _face_value(setup: Setup, cards: int) -> int:
    return chart_value(setup, cards) if setup.wealth_target or setup.round_limit else bank_value(setup, cards)


@rule
def _worth(state: State, setup: Setup, card: int) -> float:
    """What the decider would pay for a card of the Bank's, counting what it keeps from a rival."""
    seat, denied = state.decider, 0.0
    owner = holder_of(state, setup, film_of(card))
    if owner != BANK and owner != seat:
        denied = _DENIAL * _fee_gain(state, setup, owner, only(card)) / (players_left(state, setup) - 1)
    return _face_value(setup, only(card)) + _fee_gain(state, setup, seat, only(card)) + denied


@rule
def _most_dispensable(state: State, setup: Setup, seat: int) -> tuple[int, float]:
    """The card whose sale loses the least for each unit raised, and that loss."""
    cards, best, least = state.held[seat], 0, -_NOTHING
    while cards:
        card = lowest_bit(cards)
        loss = _face_value(setup, only(card)) - _fee_gain(state, setup, seat, only(card))
        if loss / setup.bank_price[card] - 1 < least:
            best, least = card, loss / setup.bank_price[card] - 1
        cards = without_lowest_bit(cards)
    return best, least


# Buying from the Bank


@rule
def _buy_or(state: State, setup: Setup, legal: Legal, card: int, price: int, buying: int, declining: int) -> int:
    """Buys what is worth its price, first selling if the card returns more than what must go."""
    seat, profit = state.decider, _worth(state, setup, card) - price
    if state.phase == Phase.BUY_TITLE and players_left(state, setup) == 2:
        profit += price / 2  # a sole bidder would get it for half
    overpaid = price - setup.bank_price[card]
    if overpaid > 0 and card < FIRST_STAR:
        profit -= _INTEREST * setup.bank_price[card]
    if profit <= 0 or (overpaid > 0 and means(state, setup, seat) - overpaid < _SAFE_MEANS):
        return declining
    if state.cash[seat] >= price:
        return buying
    if is_allowed(legal, SELL):
        spare, loss = _most_dispensable(state, setup, seat)
        if film_of(spare) != film_of(card) and profit > loss * max(price - state.cash[seat], setup.bank_price[spare]):
            return SELL
    return declining


@inline_rule
def _bid(state: State, setup: Setup, legal: Legal) -> int:
    """Raises in large steps while the Bank's price is far off, and then in small ones."""
    step = 0 if state.leader == NONE else 1
    room = min(setup.bank_price[state.lot], state.cash[state.decider]) - state.price
    while 0 < step < BID_COUNT - 1 and RAISES[step + 1] <= max(room, _BRISK):
        step += 1
    if state.cash[state.decider] < state.price + RAISES[step]:
        step = min(step, 1)
    return _buy_or(state, setup, legal, state.lot, state.price + RAISES[step], BID + step, PASS)


@inline_rule
def _pick_star(state: State, setup: Setup, legal: Legal) -> int:
    """Rolling for a price is free, so it always rolls, for the best star first."""
    best, most = NONE, _NOTHING
    for place in range(state.drawn_count):
        if state.is_loan or is_allowed(legal, DRAWN + place):
            worth = _worth(state, setup, byte_at(state.drawn, place))
            if worth > most:
                best, most = place, worth
    if state.is_loan:
        return _buy_or(state, setup, legal, byte_at(state.drawn, best), LOAN_FEE, DRAWN + best, RETURN_STARS)
    return RETURN_STARS if best == NONE else DRAWN + best


@inline_rule
def _travel(state: State, setup: Setup) -> int:
    """Goes for stars while it needs any; otherwise it looks for titles, or keeps clear of fees."""
    seat, taken = state.decider, all_held(state)
    needs_stars = stars_for(state.held[seat]) & ~taken != 0
    if state.phase == Phase.DOUBLES:
        titles_abound = 2 * count_bits(taken & TITLES) < setup.film_count
        return ROLL if titles_abound and count_bits(state.held[seat] & TITLES) < _FIRST_TITLES else GO_TO_AGENCY
    here = state.space[seat]
    agency = setup.nearest_agency[here]
    return GO_TO_AGENCY if needs_stars or _danger(state, setup, agency) <= _danger(state, setup, here) else STAY


@rule
def _danger(state: State, setup: Setup, space: int) -> float:
    """The mean fee that the decider would owe after one roll from this space."""
    danger = 0.0
    for film in range(setup.film_count):
        owner = holder_of(state, setup, film)
        if owner != BANK and owner != state.decider:
            danger += float(setup.landing_odds[space, film]) * fee_for(state, setup, owner, film)
    return danger


# Trading


@rule
def most_to_pay(state: State, setup: Setup, seat: int, other: int, cards: int) -> float:
    """The most cash that a player would add to a swap of these cards; negative if they want some."""
    held = state.held[seat]
    face = _face_value(setup, cards & ~held) - _face_value(setup, cards & held)
    own, theirs = _fee_gain(state, setup, seat, cards), _fee_gain(state, setup, other, cards)
    tied_up = max(0, bank_value(setup, cards & ~held & TITLES) - bank_value(setup, cards & held & TITLES))
    own = max(0.0, own / _CAUTION - _INTEREST * tied_up) if own > 0 else own * _CAUTION
    envy = _ENVY_IN_A_DUEL if players_left(state, setup) == 2 else _ENVY
    premium = min(own, (own - envy * theirs) / (1 + envy))
    most = min(face + premium, max(0.0, float(state.cash[seat] - _RESERVE)) if premium > 0 else face)
    at_the_bank = bank_value(setup, cards & ~held) - bank_value(setup, cards & held)
    most = min(most, at_the_bank + max(0.0, float(means(state, setup, seat) - _SAFE_MEANS)))
    if setup.wealth_target:  # never hand over the game
        most = min(most, float(setup.wealth_target - 1 - wealth(state, setup, other) + face))
    return most


@inline_rule
def _likes_offer(state: State, setup: Setup) -> bool:
    is_sunk = state.interrupted == Phase.DEBT and means(state, setup, state.proposer) < state.price
    if is_sunk and players_left(state, setup) == 2:
        return False
    return -state.offered_cash < most_to_pay(state, setup, state.partner, state.proposer, state.offered)


@rule
def _plan(state: State, setup: Setup, partner: int, in_debt: bool) -> tuple[int, int, float]:
    """The best cards and terms that both sides would accept, and the gain: stars go to their titles, or the reverse."""
    seat, own, theirs = state.decider, state.held[state.decider], state.held[partner]
    asked, given = theirs & stars_for(own), own & stars_for(theirs)
    best_cards, best_terms, best_gain = 0, 0, 0.0
    if not asked | given:
        return best_cards, best_terms, best_gain
    titles = theirs & (given >> MAX_FILMS | given >> 2 * MAX_FILMS) & TITLES
    for cards in (asked | given, asked & -asked, given & -given, titles & -titles):
        if cards == 0:
            continue
        most, least = (
            most_to_pay(state, setup, seat, partner, cards),
            -most_to_pay(state, setup, partner, seat, cards),
        )
        terms = possible_terms(state, setup, seat, partner, cards, in_debt) if least < most else 0
        while terms and TERMS[lowest_bit(terms)] <= least:
            terms = without_lowest_bit(terms)
        if terms and most - TERMS[lowest_bit(terms)] > best_gain:
            best_cards, best_terms, best_gain = cards, lowest_bit(terms), most - TERMS[lowest_bit(terms)]
    return best_cards, best_terms, best_gain


@inline_rule
def _best_partner(state: State, setup: Setup, legal: Legal, otherwise: int) -> int:
    best, best_gain = otherwise, 0.0
    for seats in range(1, setup.num_players):
        if is_allowed(legal, OFFER + seats - 1):
            gain = _plan(state, setup, seat_after(setup, state.decider, seats), state.phase == Phase.DEBT)[2]
            if gain > best_gain:
                best, best_gain = OFFER + seats - 1, gain
    return best


@inline_rule
def _build_offer(state: State, setup: Setup) -> int:
    cards, terms, _ = _plan(state, setup, state.partner, state.interrupted == Phase.DEBT)
    if cards == 0 or state.offered & ~cards:
        return CANCEL
    return SEND + terms if cards == state.offered else CARD + lowest_bit(cards & ~state.offered)
