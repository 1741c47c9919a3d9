"""Drawing afresh what a player cannot know: parts of the three piles, and another player's Agency draw."""

from freaks_env.core import Bytes, Table, any_of, count_bits, inline_rule, lowest_bit, only, rule, without_lowest_bit
from freaks_env.games.creature_features.agency import needed_places, places_to_price
from freaks_env.games.creature_features.holdings import byte_at
from freaks_env.games.creature_features.state import NONE, Setup, State

_MOST_TRIES = 1_000_000  # the rarest draw that play can show comes once in 36,000


@rule
def redraw_secrets(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Deals afresh every card that the seat has not seen, in the piles and in a rival's draw."""
    for pile in range(2):
        places = only(state.unseen[pile]) - 1
        _deal_into(table, state.piles[pile], places, _cards_at(state.piles[pile], places))
    places = 0
    for index in range(state.star_count):
        places |= (~byte_at(state.stars_seen_by, index) >> seat & 1) << index
    unknown = _cards_at(state.stars, places)
    if state.drawn_count and seat != state.turn_player:
        unknown = _redraw_hand(state, table, seat, unknown)
    _deal_into(table, state.stars, places, unknown)


@inline_rule
def _cards_at(pile: Bytes, places: int) -> int:
    cards = 0
    while places:
        cards, places = cards | only(byte_at(pile, lowest_bit(places))), without_lowest_bit(places)
    return cards


@inline_rule
def _deal_into(table: Table, pile: Bytes, places: int, cards: int) -> int:
    """Puts a random one of these cards at each of these places, and returns the cards left."""
    while places:
        card = any_of(table, cards)
        pile[lowest_bit(places)], cards = card, cards & ~only(card)
        places = without_lowest_bit(places)
    return cards


@inline_rule
def is_known(state: State, seat: int, place: int) -> bool:
    """Whether a seat knows the star at this place in the draw."""
    return bool((state.drawn_seen_by[place] >> seat | state.signed >> place) & 1)


@inline_rule
def _redraw_hand(state: State, table: Table, seat: int, unknown: int) -> int:
    """Deals the drawer a hand that allows the rolls and purchases seen so far, and returns the stars left."""
    rolls, places = count_bits(state.priced), 0
    for place in range(state.drawn_count):
        places |= 0 if is_known(state, seat, place) else only(place)
    left = unknown = unknown | _cards_at(state.drawn, places)
    for _ in range(_MOST_TRIES):
        left = _deal_into(table, state.drawn, places, unknown)
        if allows_rolls(state, rolls):
            break
    state.priced = state.signed
    for _ in range(rolls - count_bits(state.signed)):
        place = any_of(table, places_to_price(state))
        state.priced |= only(place)
        state.picked = NONE if state.picked == NONE else place
    return left


@inline_rule
def allows_rolls(state: State, rolls: int) -> bool:
    """Whether the hand could have led to so many price rolls, and to the purchases made."""
    needed = needed_places(state)
    return rolls <= count_bits(needed) and state.signed & ~needed == 0 if needed else rolls <= 1
