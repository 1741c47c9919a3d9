"""The Ghoul Agency: secret draws, contracts priced by the dice, speculation and loans."""

import numpy as np

from freaks_env.core import (
    Legal,
    Table,
    allow,
    allow_each,
    announce,
    count_bits,
    inline_rule,
    is_explicit,
    only,
    roll,
    rule,
    turn_up,
    whisper,
)
from freaks_env.games.creature_features.actions import DRAWN, RETURN_STARS
from freaks_env.games.creature_features.holdings import buy, byte_at, film_of, put_star_under, take_from_top
from freaks_env.games.creature_features.state import (
    FIRST_AWARD,
    LOAN_FEE,
    NONE,
    PRICE_PER_PIP,
    TITLES,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import allow_selling_for

_ALL_UNLIKE = np.arange(FIRST_AWARD)


@rule
def _unseen_stars(state: State, first: int) -> int:
    """The places in the pile, from `first` down, whose stars nobody has seen."""
    places = 0
    for place in range(first, state.star_count):
        places |= 0 if state.stars_seen_by[place] else only(place)
    return places


@inline_rule
def draw_stars(state: State, setup: Setup, table: Table) -> None:
    """A player with a production draws from the top of the pile, as far as it goes."""
    seat, count = state.turn_player, min(setup.draw_size, state.star_count)
    if count == 0 or not state.held[seat] & TITLES:
        state.is_loan, state.phase = False, Phase.CARRY_ON
        return
    announce(table, Happening.DRAW_STARS, seat, count)
    for place in range(count):
        if is_explicit(table) and not state.stars_seen_by[place]:
            turn_up(table, state.stars, place, _unseen_stars(state, place), _ALL_UNLIKE, Luck.STAR, seat)
        state.drawn[place], state.drawn_seen_by[place] = state.stars[place], state.stars_seen_by[place] | only(seat)
        whisper(table, Happening.SEE_STAR, seat, byte_at(state.drawn, place), place)
    state.star_count -= count
    take_from_top(state.stars, count, state.star_count)
    take_from_top(state.stars_seen_by, count, state.star_count)
    state.drawn_count, state.titles_at_draw = count, state.held[seat] & TITLES
    state.price, state.phase = LOAN_FEE, Phase.BORROW_STAR if state.is_loan else Phase.PICK_STAR


@inline_rule
def all_places(state: State) -> int:
    """Every place in the draw, one bit for each."""
    return only(state.drawn_count) - 1


@inline_rule
def needed_places(state: State) -> int:
    """The places in the draw whose stars belong to titles that the drawer held at the draw."""
    places = 0
    for place in range(state.drawn_count):
        places |= (state.titles_at_draw >> film_of(byte_at(state.drawn, place)) & 1) << place
    return places


@inline_rule
def places_to_price(state: State) -> int:
    """Each needed star may be rolled for once. With none needed, any one may be, on speculation."""
    needed = needed_places(state)
    if needed:
        return needed & ~state.priced
    return 0 if state.priced else all_places(state)


@inline_rule
def list_picks(state: State, legal: Legal) -> None:
    """The drawer may price another star, or return the rest."""
    allow(legal, RETURN_STARS)
    allow_each(legal, DRAWN, places_to_price(state))
    legal.must_ask = True  # not being asked would show that no other star is needed


@inline_rule
def list_loans(state: State, setup: Setup, legal: Legal) -> None:
    """With a loan card, any one star of the draw may be had for the flat fee."""
    allow(legal, RETURN_STARS)
    allow_selling_for(state, setup, legal, LOAN_FEE)
    if state.cash[state.decider] >= LOAN_FEE:
        allow_each(legal, DRAWN, all_places(state))


@inline_rule
def pick_star(state: State, setup: Setup, table: Table, place: int) -> None:
    """Rolls the star's price; on a loan, buys it at once."""
    state.picked = place
    if state.is_loan:
        decide_on_star(state, setup, table, True)
        return
    whisper(table, Happening.PICK_STAR, state.turn_player, byte_at(state.drawn, place), place)
    first = roll(table, Luck.FIRST_PRICE_DIE, state.turn_player)
    second = roll(table, Luck.SECOND_PRICE_DIE, state.turn_player)
    state.priced |= only(place)
    state.price, state.phase = PRICE_PER_PIP * (first + second), Phase.BUY_STAR
    announce(table, Happening.PRICE_ROLL, state.turn_player, first, second, state.price)


@rule
def decide_on_star(state: State, setup: Setup, table: Table, buys: bool) -> None:
    """Buys or declines the picked star. The draw ends once no other could be priced."""
    if buys:
        card = byte_at(state.drawn, state.picked)
        announce(table, Happening.BUY_STAR, state.turn_player, card, state.price, state.picked)
        state.signed |= only(state.picked)
        buy(state, setup, table, state.turn_player, card, state.price)
    else:
        announce(table, Happening.DECLINE_STAR, state.turn_player)
    state.picked, state.phase = NONE, Phase.PICK_STAR
    if state.is_loan or state.priced == all_places(state):
        return_stars(state, table)


@rule
def return_stars(state: State, table: Table) -> None:
    """Unbought stars go under the pile unseen, in the order drawn."""
    announce(table, Happening.RETURN_STARS, state.turn_player, state.drawn_count - count_bits(state.signed))
    for place in range(state.drawn_count):
        if not state.signed >> place & 1:
            put_star_under(state, byte_at(state.drawn, place), byte_at(state.drawn_seen_by, place))
        state.drawn[place] = state.drawn_seen_by[place] = 0
    state.drawn_count = state.priced = state.signed = 0
    state.is_loan, state.phase = False, Phase.CARRY_ON
