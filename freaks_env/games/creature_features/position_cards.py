"""Reading a position's cards: each is in one place, and those named nowhere are dealt into the piles and the draw."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from math import perm

import numpy as np

from freaks_env.core import count_bits, reading, require
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.holdings import stars_for
from freaks_env.games.creature_features.position import AgencyDraw, AgencyPile, EventPile, Names, Position
from freaks_env.games.creature_features.state import (
    DOLLARS,
    FIRST_AWARD,
    LOAN_FEE,
    NONE,
    PRICE_PER_PIP,
    SPACE_KINDS,
    STARS,
    TITLES,
    TOMBSTONE,
    TRADABLE,
    Phase,
    State,
)
from freaks_env.games.creature_features.text import cards_in

ANY_CARD = -1
_KINDS = {TITLES: "a title", STARS: "a star", TRADABLE: "a title or a star", ~TRADABLE: "a Major Award"}


class Cards:
    """The cards of one kind, and which of them a position has placed so far."""

    def __init__(self, names: Names, placed: int = 0) -> None:
        self.names, self.placed = names, placed

    def find(self, field: str, names: Iterable[str | None], kind: int = ANY_CARD) -> list[int]:
        """The cards that a field names, each once and of this kind, with `NONE` for null."""
        with reading(field):
            cards = [NONE if name is None else self.names.number(name) for name in names]
            found = 0
            for card in (card for card in cards if card != NONE):
                if not kind >> card & 1:
                    raise ValueError(f"{self.names[card]} is not {_KINDS[kind]}")
                if found >> card & 1:
                    raise ValueError(f"{self.names[card]} is given twice")
                found |= 1 << card
        return cards

    def place(self, field: str, names: Iterable[str | None], kind: int = ANY_CARD) -> list[int]:
        """As `find`, for the field that says where these cards are."""
        cards = self.find(field, names, kind)
        self.refuse(field, self.placed & as_set(cards), "is in two places")
        self.placed |= as_set(cards)
        return cards

    def refuse(self, field: str, cards: int, cause: str) -> None:
        """Refuses the position if this set holds any card, and names the first."""
        if cards:
            require(False, field, f"{self.names[cards_in(cards)[0]]} {cause}")

    def rest(self, kind: int, rng: np.random.Generator) -> list[int]:
        """The cards of this kind that have no place yet, shuffled."""
        unplaced = kind & ~self.placed
        cards = [card for card in self.names if unplaced >> card & 1]
        rng.shuffle(cards)
        return cards


def as_set(members: Iterable[int]) -> int:
    """Cards, seats or places as one bit for each. `NONE` is left out."""
    return sum({1 << member for member in members if member != NONE})


def _filled(cards: list[int], rest: list[int]) -> list[int]:
    """The rest go in place of each `NONE`, and then beneath."""
    others = iter(rest)
    return [*(next(others) if card == NONE else card for card in cards), *others]


def read_event_pile(
    game: CreatureFeaturesGame, names: Names, position: Position, state: State, pile: int, rng: np.random.Generator
) -> None:
    """Comes after the players, whose Major Awards are out of the Tombstone pile."""
    given: EventPile = getattr(position, SPACE_KINDS[pile]) or EventPile()
    won = cards_in(sum(state.held.tolist()) >> FIRST_AWARD) if pile == TOMBSTONE else []
    cards = Cards(names, as_set(game.setup.award_entry[won].tolist()))
    with reading(SPACE_KINDS[pile]):
        unseen, seen = cards.place("unseen", given.unseen), cards.place("seen", given.seen)
        rest = cards.rest(ANY_CARD, rng)
        require(unseen.count(NONE) <= len(rest), "unseen", f"has more nulls than the {len(rest)} cards that are left")
    entries = _filled(unseen, rest) + seen
    state.piles[pile, : len(entries)] = entries
    state.pile_count[pile], state.unseen[pile] = len(entries), len(entries) - len(seen)


def read_stars(
    game: CreatureFeaturesGame, cards: Cards, position: Position, state: State, rng: np.random.Generator
) -> None:
    """The Agency pile and any draw from it. Comes last, when every other star has its place."""
    pile, draw = position.agency_pile or AgencyPile(), position.draw
    with reading("agency_pile"):
        stars = cards.place("stars", pile.stars, STARS)
    with reading("draw"):
        hand = _read_draw(cards, position, draw, state) if draw else []
        rest = cards.rest(STARS, rng)
        if draw:
            require(hand.count(NONE) <= len(rest), "stars", f"has more nulls than the {len(rest)} stars that are left")
            _deal_hand(draw, state, hand, rest, rng)
    with reading("agency_pile"):
        require(stars.count(NONE) <= len(rest), "stars", f"has more nulls than the {len(rest)} stars that are left")
        count = state.star_count = len(stars) - stars.count(NONE) + len(rest)
        state.stars[:count] = _filled(stars, rest)
        seen_by = state.stars_seen_by[:count] = _seen_by(position, pile.seen_by, count)
    if draw:
        # Any star that went under the pile since the draw was sold, in everyone's sight.
        is_public, size = [seen == (1 << game.num_players) - 1 for seen in seen_by], int(game.setup.draw_size)
        is_whole = len(hand) == size or (len(hand) < size and all(is_public))
        require(is_whole, "draw, stars", f"lists {len(hand)}, and a draw is of {size} unless the pile runs out")
        sold = as_set(star for star, is_seen in zip(stars, is_public, strict=False) if is_seen)
        lost = as_set(hand[place - 1] for place in draw.signed) & ~int(state.held[state.turn_player]) & ~sold
        cards.refuse("draw, signed", lost, "should be among the drawer's cards, or sold into the pile and seen by all")


def _places(field: str, places: Sequence[int], count: int) -> int:
    for place in places:
        if not 1 <= place <= count:
            require(False, field, f"there is no place {place} among {count} stars")
    require(len(set(places)) == len(places), field, "gives a place twice")
    return sum(1 << place for place in places) >> 1


def _seen_by(position: Position, given: Mapping[str, Sequence[int]], count: int) -> list[int]:
    seen_by = [0] * count
    with reading("seen_by"):
        for player, places in given.items():
            seat = 1 << position.seat_of(player)
            _places(player, places, count)
            for place in places:
                seen_by[place - 1] |= seat
    return seen_by


def _read_draw(cards: Cards, position: Position, draw: AgencyDraw, state: State) -> list[int]:
    """All that is given of a draw. Returns its stars, with `NONE` for null."""
    drawer, count, hand = int(state.turn_player), len(draw.stars), cards.find("stars", draw.stars, STARS)
    signed = _places("signed", draw.signed, count)
    require(all(hand[place - 1] != NONE for place in draw.signed), "signed", "a signed star is public, so not null")
    cards.place("stars", (name for place, name in enumerate(draw.stars) if not signed >> place & 1))
    priced = [*draw.signed, *(place for place in draw.declined if place is not None)]
    state.priced = _places("declined", priced, count)
    if draw.picked is not None:
        require(draw.price, "price", "is missing, though a star is picked")
        state.priced, state.picked = _places("picked", [*priced, draw.picked], count), draw.picked - 1
    decided = len(draw.signed) + len(draw.declined)
    require(decided < count, "stars", "the draw is over once each is signed or declined")
    require(not (draw.loan and (decided or draw.price)), "loan", "no price is rolled for a loan")
    state.phase, state.price = Phase.BORROW_STAR if draw.loan else Phase.PICK_STAR, LOAN_FEE
    if draw.price:
        pips, odd = divmod(draw.price, PRICE_PER_PIP * DOLLARS)
        require(2 <= pips <= 12 and not odd, "price", f"is ${PRICE_PER_PIP * DOLLARS:,} for each pip of two dice")
        state.phase, state.price = Phase.BUY_STAR, draw.price // DOLLARS
    titles = int(state.held[drawer]) & TITLES | as_set(cards.place("titles_sold", draw.titles_sold, TITLES))
    require(titles, "stars", "only a player with a title draws")
    state.drawn_count, state.signed, state.is_loan, state.titles_at_draw = count, signed, draw.loan, titles
    state.drawn_seen_by[:count] = [seen | 1 << drawer for seen in _seen_by(position, draw.seen_by, count)]
    return hand


def _deal_hand(draw: AgencyDraw, state: State, hand: list[int], rest: list[int], rng: np.random.Generator) -> None:
    """Fills a draw's nulls from `rest`, as `redraw_secrets` would: all hands that allow its rolls are equally likely.

    Rather than try hands, it weighs each way that the nulls could be needed stars, so that no refusal is by chance.
    """
    wanted, priced = stars_for(int(state.titles_at_draw)), int(state.priced)
    rolls = len(draw.signed) + len(draw.declined) + bool(draw.price)
    nulls = [place for place, star in enumerate(hand) if star == NONE]
    known = as_set(place for place, star in enumerate(hand) if star != NONE and wanted >> star & 1)
    others, needed_stars = ([star for star in rest if wanted >> star & 1 == is_needed] for is_needed in (0, 1))
    weights = {}
    for way in range(1 << len(nulls)):
        needed, hits = known | as_set(nulls[index] for index in cards_in(way)), count_bits(way)
        if (rolls <= count_bits(needed) and not priced & ~needed) if needed else rolls <= 1:
            weights[needed] = perm(len(needed_stars), hits) * perm(len(others), len(nulls) - hits)
    total = sum(weights.values())
    require(total, "stars", "only stars of the drawer's titles are priced; or if none is drawn, any one star")
    mark = rng.integers(total) if nulls else 0
    needed = next(needed for needed, upto in zip(weights, accumulate(weights.values()), strict=True) if mark < upto)
    for place in nulls:
        hand[place] = (needed_stars if needed >> place & 1 else others).pop()
        rest.remove(hand[place])
    rng.shuffle(rest)  # or else the kind of star that was taken would lie too seldom at its end
    open_places = cards_in((needed or (1 << len(hand)) - 1) & ~priced)
    if guesses := rolls - count_bits(priced):
        rng.shuffle(open_places)
    state.drawn[: len(hand)], state.priced = hand, priced | as_set(open_places[:guesses])
    if draw.price and draw.picked is None:
        state.picked = open_places[0]
