"""What players hold: cash, titles, stars and awards, what those are worth, and how they change hands."""

import numpy as np

from freaks_env.core import (
    MAX_PLAYERS,
    Bytes,
    Ints,
    Table,
    announce,
    count_bits,
    inline_rule,
    lowest_bit,
    only,
    rule,
    without_lowest_bit,
)
from freaks_env.games.creature_features.state import (
    AWARD_BANK_PRICE,
    AWARD_FEE,
    AWARD_WEALTH,
    BANK,
    FIRST_AWARD,
    FIRST_STAR,
    FOR_PURCHASE,
    MAX_AWARDS,
    MAX_FILMS,
    NONE,
    PRODUCTION,
    STAR_BANK_PRICE,
    STAR_WEALTH,
    STARS,
    TITLES,
    TOMBSTONE,
    TRADABLE,
    Happening,
    Setup,
    State,
)


@inline_rule
def byte_at(values: Bytes, index: int) -> int:
    """`values[index]` as a full integer, which may be shifted without overflow."""
    return int(np.int64(values[np.uint64(index)]))


@inline_rule
def next_among(seats: int, seat: int) -> int:
    """The first of these seats to the left of `seat`."""
    later = seats & -only(seat + 1)
    return lowest_bit(later if later else seats)


@inline_rule
def seats_in_play(state: State, setup: Setup) -> int:
    """The players who are not bankrupt, one bit for each."""
    seats = 0
    for seat in range(setup.num_players):
        seats |= 0 if state.is_out[seat] else only(seat)
    return seats


# Sets of cards


@inline_rule
def film_of(card: int) -> int:
    """The film of a title or a star."""
    return card & (MAX_FILMS - 1)


@inline_rule
def stars_for(cards: int) -> int:
    """Both stars of each title among these cards."""
    return (cards & TITLES) << MAX_FILMS | (cards & TITLES) << 2 * MAX_FILMS


@inline_rule
def completed(cards: int) -> int:
    """The titles that come with both their stars."""
    return cards & cards >> MAX_FILMS & cards >> 2 * MAX_FILMS & TITLES


@inline_rule
def star_count(cards: int, film: int) -> int:
    """How many of a film's two stars are among these cards."""
    return (cards >> (MAX_FILMS + film) & 1) + (cards >> (2 * MAX_FILMS + film) & 1)


@inline_rule
def all_held(state: State) -> int:
    """The cards that any player holds."""
    cards = 0
    for seat in range(MAX_PLAYERS):  # empty seats hold nothing, and a fixed count unrolls
        cards |= state.held[seat]
    return cards


@inline_rule
def holder_of(state: State, setup: Setup, card: int) -> int:
    """The seat that holds this card, or `BANK`."""
    holder = BANK
    for seat in range(setup.num_players):
        holder = seat if state.held[seat] >> card & 1 else holder
    return holder


# Values


@inline_rule
def _sum_over(sums: Ints, films: int) -> int:
    return int(sums[0, films & 255]) + int(sums[1, films >> 8 & 255])


@inline_rule
def _valued(setup: Setup, cards: int, star: int, award: int) -> int:
    return _sum_over(setup.cost_sums, cards) + star * count_bits(cards & STARS) + award * count_bits(cards & ~TRADABLE)


@inline_rule
def bank_value(setup: Setup, cards: int) -> int:
    """What the Bank would pay for these cards."""
    return _valued(setup, cards, STAR_BANK_PRICE, AWARD_BANK_PRICE)


@inline_rule
def chart_value(setup: Setup, cards: int) -> int:
    """By the chart of Speed Game 2."""
    return _valued(setup, cards, STAR_WEALTH, AWARD_WEALTH)


@inline_rule
def means(state: State, setup: Setup, seat: int) -> int:
    """All that a player could raise from the Bank."""
    return int(state.cash[seat]) + bank_value(setup, state.held[seat])


@inline_rule
def wealth(state: State, setup: Setup, seat: int) -> int:
    """Cash and cards, by the chart of Speed Game 2."""
    return int(state.cash[seat]) + chart_value(setup, state.held[seat])


@inline_rule
def printed_fees(setup: Setup, cards: int) -> int:
    """The fees that these cards earn, summed over their titles, without awards."""
    starred = cards & (cards >> MAX_FILMS | cards >> 2 * MAX_FILMS)
    return (
        _sum_over(setup.fee_sums[0], cards)
        + _sum_over(setup.fee_sums[1], starred)
        + _sum_over(setup.fee_sums[2], completed(cards))
    )


@inline_rule
def printed_fee(setup: Setup, cards: int, film: int) -> int:
    """What the holder of these cards earns on one film, without awards."""
    return int(setup.fees[np.uint64(film), np.uint64(star_count(cards, film))] * (cards >> film & 1))


@inline_rule
def fee_for(state: State, setup: Setup, owner: int, film: int) -> int:
    """What a rival pays for landing on this production, awards included."""
    fee = printed_fee(setup, state.held[owner], film)
    for award in range(MAX_AWARDS):
        fee += AWARD_FEE if state.award_film[award] == film else 0
    return fee


# Changing hands


@rule
def pay(state: State, table: Table, payer: int, payee: int, amount: int, reason: int) -> None:
    """The one way in which money moves."""
    if amount == 0:
        return
    if payer == BANK:
        state.bank -= amount
    else:
        state.cash[payer] -= amount
    if payee == BANK:
        state.bank += amount
    else:
        state.cash[payee] += amount
    announce(table, Happening.PAY, payee if payer == BANK else payer, payer, payee, amount, reason)


@rule
def buy(state: State, setup: Setup, table: Table, seat: int, card: int, price: int) -> None:
    """Buys a card from the Bank."""
    pay(state, table, seat, BANK, price, FOR_PURCHASE)
    state.held[seat] |= only(card)
    place_awards(state, setup, table, seat)


@rule
def place_awards(state: State, setup: Setup, table: Table, seat: int) -> None:
    """An award that is on no complete production goes to the first at or behind the token, or else waits."""
    awards, complete = state.held[seat] & ~TRADABLE, completed(state.held[seat])
    while awards:
        card = lowest_bit(awards)
        was_on = byte_at(state.award_film, card - FIRST_AWARD)
        if was_on == NONE or not complete >> was_on & 1:
            film = first_behind(setup, state.space[seat], complete) if complete else NONE
            if film != was_on:
                state.award_film[card - FIRST_AWARD] = film
                announce(table, Happening.PLACE_AWARD, seat, card, film)
        awards = without_lowest_bit(awards)


@inline_rule
def first_behind(setup: Setup, space: int, films: int) -> int:
    """The first of these films at or behind a space. There must be one."""
    while setup.space_kind[space] != PRODUCTION or not films >> setup.film_at[space] & 1:
        space = (space if space else setup.space_count) - 1
    return int(setup.film_at[space])


@rule
def take_from_top(pile: Bytes, taken: int, left: int) -> None:
    """Removes the top `taken` cards of a pile, which leaves it `left`."""
    for index in range(left):
        pile[np.uint64(index)] = pile[np.uint64(index + taken)]
    for index in range(left, left + taken):
        pile[np.uint64(index)] = 0


@inline_rule
def put_star_under(state: State, card: int, seen_by: int) -> None:
    """Puts a star at the bottom of the Agency pile, where the seats in `seen_by` know it to be."""
    state.stars[state.star_count], state.stars_seen_by[state.star_count] = card, seen_by
    state.star_count += 1


@inline_rule
def put_event_card_under(state: State, pile: int, entry: int) -> None:
    """Puts an event card at the bottom of its pile."""
    state.piles[pile, state.pile_count[pile]] = entry
    state.pile_count[pile] += 1


@rule
def put_back(state: State, setup: Setup, card: int) -> None:
    """A star or an award goes under its pile in everyone's sight. A title that nobody holds is the Bank's."""
    if card >= FIRST_AWARD:
        state.award_film[card - FIRST_AWARD] = NONE
        put_event_card_under(state, TOMBSTONE, setup.award_entry[card - FIRST_AWARD])
    elif card >= FIRST_STAR:
        put_star_under(state, card, only(setup.num_players) - 1)
