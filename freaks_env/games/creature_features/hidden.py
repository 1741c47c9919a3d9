"""Drawing afresh what a player cannot know: parts of the three piles, and another player's Agency draw."""

from freaks_env.core import Table, any_of, count_bits, inline_rule, only, rule
from freaks_env.games.creature_features.agency import needed_places, places_to_price
from freaks_env.games.creature_features.holdings import byte_at
from freaks_env.games.creature_features.state import NONE, Setup, State

_MOST_TRIES = 1_000_000  # the rarest draw that play can show comes once in 36,000


@rule
def redraw_secrets(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Deals afresh every card that the seat has not seen, in the piles and in a rival's draw."""
    for pile in range(2):
        entries = 0
        for index in range(state.unseen[pile]):
            entries |= only(byte_at(state.piles[pile], index))
        for index in range(state.unseen[pile]):
            state.piles[pile, index] = any_of(table, entries)
            entries &= ~only(byte_at(state.piles[pile], index))
    unknown = 0
    for index in range(state.star_count):
        unknown |= 0 if state.stars_seen_by[index] >> seat & 1 else only(byte_at(state.stars, index))
    if state.drawn_count and seat != state.turn_player:
        unknown = _redraw_hand(state, table, seat, unknown)
    for index in range(state.star_count):
        if not state.stars_seen_by[index] >> seat & 1:
            state.stars[index] = any_of(table, unknown)
            unknown &= ~only(byte_at(state.stars, index))


@inline_rule
def is_known(state: State, seat: int, place: int) -> bool:
    """Whether a seat knows the star at this place in the draw."""
    return bool((state.drawn_seen_by[place] >> seat | state.signed >> place) & 1)


@inline_rule
def _redraw_hand(state: State, table: Table, seat: int, unknown: int) -> int:
    """Deals the drawer a hand that allows the rolls and purchases seen so far, and returns the stars left."""
    rolls = count_bits(state.priced)
    for place in range(state.drawn_count):
        unknown |= 0 if is_known(state, seat, place) else only(byte_at(state.drawn, place))
    left = unknown
    for _ in range(_MOST_TRIES):
        left = unknown
        for place in range(state.drawn_count):
            if not is_known(state, seat, place):
                state.drawn[place] = any_of(table, left)
                left &= ~only(byte_at(state.drawn, place))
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
