"""Creature Features as its appraiser sees it: everyone's cash and cards as they might be, and features of those.

A purchase, a sale or a deal is tried in the `Books`, and the game's own state is only read. Of its secrets, only what
one viewer has seen of the Agency pile is used.
"""

import math
from typing import Annotated

from freaks_agents.networks.appraiser_network import WIDTH, Pass, score_seats
from freaks_env.core import (
    MAX_PLAYERS,
    Doubles,
    Longs,
    count_bits,
    inline_rule,
    lowest_bit,
    players_left,
    rule,
    seat_after,
    seats_between,
    without_lowest_bit,
)
from freaks_env.games.creature_features.holdings import (
    bank_value,
    byte_at,
    chart_value,
    completed,
    first_behind,
    star_count,
    stars_for,
)
from freaks_env.games.creature_features.state import (
    AWARD_FEE,
    FIRST_AWARD,
    FIRST_STAR,
    MAX_FILMS,
    MAX_STARS,
    NONE,
    STARS,
    TITLES,
    TRADABLE,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import underlying_phase

_LANDINGS_PER_TURN = 1.2  # doubles and cards add to the one roll
_FAR = 60  # with so many turns each to come, the clock is as good as none
_HORIZON = 20  # the turns over which wealth is projected
_LIMIT = 8.0  # of a feature, for packs with huge sums


class Books(Pass):
    """A position on trial, between two turns. Arrays are by seat, unless they say otherwise."""

    cash: Annotated[Longs, MAX_PLAYERS]
    held: Annotated[Longs, MAX_PLAYERS]
    # Fixed for a decision.
    turns_to_come: Annotated[Longs, MAX_PLAYERS]  # up to `_FAR`
    turns_to_wait: Annotated[Longs, MAX_PLAYERS]  # the others', before its next
    drawn_next: Annotated[Doubles, FIRST_AWARD]  # by star: the chance that it is in the next draw
    drawn_soon: Annotated[Doubles, FIRST_AWARD]  # by star: from 1 on top of the pile, falling to 0
    # Worked out for each trial.
    fee: Annotated[Longs, MAX_FILMS]  # by film
    stars_on: Annotated[Longs, MAX_FILMS]  # by film
    means: Annotated[Longs, MAX_PLAYERS]
    wealth: Annotated[Longs, MAX_PLAYERS]
    fees: Annotated[Doubles, MAX_PLAYERS]
    squared_fees: Annotated[Doubles, MAX_PLAYERS]
    next_income: Annotated[Doubles, MAX_PLAYERS]  # from the rivals' next roll
    near_income: Annotated[Doubles, MAX_PLAYERS]  # from their next two
    reaches_target: Annotated[Doubles, MAX_PLAYERS]  # the landings in those two that would win the game
    projected: Annotated[Doubles, MAX_PLAYERS]  # wealth at the horizon
    written: int  # where the next feature goes


@rule
def open_books(books: Books, state: State, setup: Setup, viewer: int) -> None:
    """Starts on a decision. Once the turn's roll is made, positions are judged as if that turn were over."""
    is_over = 0 if underlying_phase(state) == Phase.TURN else 1
    live, ahead = players_left(state, setup), 0
    reached = seats_between(setup, state.first_player, state.turn_player) + is_over
    for steps in range(is_over, is_over + setup.num_players):
        seat = seat_after(setup, state.turn_player, steps)
        turns = (setup.max_turns - state.turns - is_over - ahead + live - 1) // live
        if setup.round_limit:
            has_played = 1 if seats_between(setup, state.first_player, seat) < reached else 0
            turns = min(turns, setup.round_limit - state.rounds - has_played)
        books.turns_to_come[seat] = max(0, min(turns - state.turns_to_miss[seat], _FAR))
        books.turns_to_wait[seat] = ahead + live * state.turns_to_miss[seat]
        ahead += 0 if state.is_out[seat] else 1
    _note_pile(books, state, setup, viewer)
    undo_trial(books, state)


@inline_rule
def _note_pile(books: Books, state: State, setup: Setup, viewer: int) -> None:
    """A star that the viewer has not seen is as likely to be at any unseen place. One that is returned goes last."""
    for star in range(FIRST_STAR, FIRST_AWARD):
        books.drawn_next[star] = books.drawn_soon[star] = 0
    unseen, drawn_next, drawn_soon, nearness = 0, 0.0, 0.0, 1.0
    for depth in range(state.star_count):
        star, is_next = byte_at(state.stars, depth), 1.0 if depth < setup.draw_size else 0.0
        if byte_at(state.stars_seen_by, depth) >> viewer & 1:
            books.drawn_next[star], books.drawn_soon[star] = is_next, nearness
        else:
            unseen, drawn_next, drawn_soon = unseen | 1 << star, drawn_next + is_next, drawn_soon + nearness
        nearness *= 0.9
    count = count_bits(unseen)
    while unseen:
        star, unseen = lowest_bit(unseen), without_lowest_bit(unseen)
        books.drawn_next[star], books.drawn_soon[star] = drawn_next / count, drawn_soon / count


@inline_rule
def undo_trial(books: Books, state: State) -> None:
    """Puts everyone's cash and cards back as they are in the game."""
    for seat in range(MAX_PLAYERS):
        books.cash[seat], books.held[seat], books.is_out[seat] = state.cash[seat], state.held[seat], state.is_out[seat]


@rule
def appraise(books: Books, state: State, setup: Setup) -> None:
    """Writes each seat's share of the win into `books.shares`. Where the game would be over, that is its result."""
    live = richest = turns = 0
    for seat in range(setup.num_players):
        books.wealth[seat] = books.cash[seat] + chart_value(setup, books.held[seat])
        if not books.is_out[seat]:
            live, richest, turns = live + 1, max(richest, books.wealth[seat]), turns + books.turns_to_come[seat]
    if live > 1 and turns and not 0 < setup.wealth_target <= richest:
        _describe(books, state, setup, live)
        score_seats(books, setup.num_players)
        return
    winners = 0
    for seat in range(setup.num_players):
        winners |= 1 << seat if books.wealth[seat] == richest and not books.is_out[seat] else 0
    for seat in range(setup.num_players):
        books.shares[seat] = (winners >> seat & 1) / count_bits(winners)


# The features, of which each seat has a row. Sums are scaled to lie near 1.


@inline_rule
def _write(books: Books, features: tuple[float, float, float, float]) -> None:
    for feature in features:
        books.features[books.written] = max(-_LIMIT, min(feature, _LIMIT))
        books.written += 1


@inline_rule
def _describe(books: Books, state: State, setup: Setup, live: int) -> None:
    taken = 0
    for seat in range(setup.num_players):
        taken |= books.held[seat]
        _add_up(books, state, setup, seat)
    for seat in range(setup.num_players):
        if not books.is_out[seat]:
            books.written = seat * WIDTH + 16
            _describe_danger(books, state, setup, seat, taken)
            _describe_prospects(books, state, setup, seat, taken)
            _describe_table(books, state, setup, seat, taken, live)
    for seat in range(setup.num_players):
        if not books.is_out[seat]:
            books.written = seat * WIDTH
            _describe_standing(books, setup, seat, live)


@inline_rule
def _add_up(books: Books, state: State, setup: Setup, seat: int) -> None:
    cards = books.held[seat]
    films, awards, complete = cards & TITLES, cards & ~TRADABLE, completed(cards)
    while films:
        film, films = lowest_bit(films), without_lowest_bit(films)
        books.stars_on[film] = star_count(cards, film)
        books.fee[film] = setup.fees[film, books.stars_on[film]]
    while awards and complete:
        film, awards = byte_at(state.award_film, lowest_bit(awards) - FIRST_AWARD), without_lowest_bit(awards)
        stays = film != NONE and complete >> film & 1 != 0
        books.fee[film if stays else first_behind(setup, state.space[seat], complete)] += AWARD_FEE
    films, fees, squared = cards & TITLES, 0, 0
    while films:
        fee, films = books.fee[lowest_bit(films)], without_lowest_bit(films)
        fees, squared = fees + fee, squared + fee * fee
    books.fees[seat], books.squared_fees[seat] = fees, squared
    books.means[seat], books.projected[seat] = books.cash[seat] + bank_value(setup, cards), books.wealth[seat]
    books.next_income[seat] = books.near_income[seat] = books.reaches_target[seat] = 0


@inline_rule
def _describe_danger(books: Books, state: State, setup: Setup, seat: int, taken: int) -> None:
    """The fees that the seat may soon owe, which are also booked as the others' income."""
    cards, space, means, turns = books.held[seat], state.space[seat], books.means[seat], books.turns_to_come[seat]
    starred = cards & (cards >> MAX_FILMS | cards >> 2 * MAX_FILMS) & TITLES
    spare = means - bank_value(setup, cards & (starred | stars_for(starred)))  # all that it could raise with no harm
    later = max(0, min(turns, _HORIZON) - 2) * _LANDINGS_PER_TURN / setup.space_count
    has_next, has_second = min(turns, 1), 1 if turns > 1 else 0
    due_next = due_near = ruin_next = ruin_near = ruinous = short_next = short_near = short = 0.0
    for owner in range(setup.num_players):
        films, paid_next, paid_near = 0 if owner == seat else books.held[owner] & TITLES, 0.0, 0.0
        to_win = setup.wealth_target - books.wealth[owner] if setup.wealth_target else 1 << 40
        while films:
            film, films = lowest_bit(films), without_lowest_bit(films)
            fee, odds = books.fee[film], has_next * float(setup.landing_odds[space, film])
            visits = float(setup.visits[space, film]) if has_second else odds
            ruin, lacking = max(0.0, min((fee - means) * 0.05 + 0.5, 1.0)), max(0, fee - spare)
            paid_next, paid_near = paid_next + odds * fee, paid_near + visits * fee
            ruin_next, ruin_near, ruinous = ruin_next + odds * ruin, ruin_near + visits * ruin, ruinous + ruin
            short_next, short_near, short = short_next + odds * lacking, short_near + visits * lacking, short + lacking
            books.reaches_target[owner] += visits * max(0.0, min((fee - to_win) * 0.05 + 0.5, 1.0))
        if owner != seat:
            due_next, due_near = due_next + paid_next, due_near + paid_near
            books.next_income[owner] += paid_next
            books.near_income[owner] += paid_near
            books.projected[owner] += paid_near + later * books.fees[owner]
            books.projected[seat] -= paid_near + later * books.fees[owner]
    to_bank = to_own = 0.0
    for film in range(setup.film_count):
        to_bank += float(setup.landing_odds[space, film]) * (~taken >> film & 1)
        to_own += float(setup.landing_odds[space, film]) * (cards >> film & 1)
    _write(books, (due_next / 30, due_near / 50, 4 * due_next / (means + 40), 2 * due_near / (means + 40)))
    _write(books, (3 * ruin_next, 2 * ruin_near, ruinous / 4, math.sqrt(spare / 200)))
    _write(books, (short_next / 20, short_near / 30, short / 300, min(books.cash[seat], 200) / 200))
    _write(books, (2 * to_bank, 2 * to_own, count_bits(starred) / 4, count_bits(completed(cards)) / 3))


@inline_rule
def _describe_prospects(books: Books, state: State, setup: Setup, seat: int, taken: int) -> None:
    """The fees that the seat's cards could yet bring, and those that they keep from its rivals."""
    cards, free = books.held[seat], STARS & ~taken
    films = (cards | cards >> MAX_FILMS | cards >> 2 * MAX_FILMS) & TITLES
    to_come = soon = at_once = held_up = denied = waiting = waiting_near = unopposed = 0.0
    while films:
        film, films = lowest_bit(films), without_lowest_bit(films)
        own, unheld = star_count(cards, film), star_count(free, film)
        if cards >> film & 1:
            gain = setup.fees[film, own + unheld] - setup.fees[film, own]
            to_come, held_up = to_come + gain, held_up + setup.fees[film, 2] - setup.fees[film, own + unheld]
            first, second, each = FIRST_STAR + film, FIRST_STAR + MAX_FILMS + film, gain / max(unheld, 1)
            soon += each * (books.drawn_soon[first] + books.drawn_soon[second])
            at_once += each * (books.drawn_next[first] + books.drawn_next[second])
        elif taken >> film & 1:
            denied += setup.fees[film, books.stars_on[film] + own] - setup.fees[film, books.stars_on[film]]
        else:
            gain = setup.fees[film, own] - setup.fees[film, 0]
            waiting, waiting_near = waiting + gain, waiting_near + gain * float(setup.visits[state.space[seat], film])
            unopposed += setup.fees[film, own + unheld] - setup.fees[film, own]
    needed, loose = count_bits(stars_for(cards) & free), count_bits(cards & STARS & ~stars_for(cards))
    _write(books, (to_come / 300, soon / 100, at_once / 60, needed / 8))
    _write(books, (held_up / 150, denied / 150, waiting / 100, waiting_near / 10))
    _write(books, (unopposed / 100, loose / 4, count_bits(cards & STARS) / 8, count_bits(cards & ~TRADABLE) / 2))
    has_title, has_complete = 1.0 if cards & TITLES else 0.0, 1.0 if completed(cards) else 0.0
    _write(books, (has_title, has_complete, count_bits(cards & TITLES) / 6, math.sqrt(books.squared_fees[seat]) / 150))


@inline_rule
def _describe_table(books: Books, state: State, setup: Setup, seat: int, taken: int, live: int) -> None:
    """Whose turn comes when, the clock, the wealth target, and what the Bank has left."""
    wait, turns, target = books.turns_to_wait[seat], books.turns_to_come[seat], setup.wealth_target
    _write(books, (1.0, 1.0 if wait == 0 else 0.0, wait / live, 1.0 if turns == 0 else 0.0))
    _write(books, (1 - turns / _FAR, max(0.0, 1 - turns / _HORIZON), 2 / (2 + turns), 2 / live))
    nearness = 150 / (100 + target - books.wealth[seat]) if target else 0.0
    _write(books, (nearness, 900 / (450 + target) if target else 0.0, 1.0 if live == 2 else 0.0, live / 6))
    in_bank, in_pile = count_bits(setup.all_cards & TITLES & ~taken), count_bits(setup.all_cards & STARS & ~taken)
    _write(books, (in_bank / MAX_FILMS, in_pile / MAX_STARS, setup.draw_size - 3.0, 1.0))


@inline_rule
def _describe_standing(books: Books, setup: Setup, seat: int, live: int) -> None:
    """The seat beside its rivals. The first features are the `ANCHORS`, and each rises with its cash."""
    means = wealth = fees = projected = variance = 0.0
    best_rival = -math.inf
    for other in range(setup.num_players):
        if not books.is_out[other]:
            means, wealth, fees = means + books.means[other], wealth + books.wealth[other], fees + books.fees[other]
            projected += books.projected[other]
            best_rival = best_rival if other == seat else max(best_rival, books.projected[other])
            variance += books.squared_fees[other] / setup.space_count + 50
    turns = min(books.turns_to_come[seat], _HORIZON) + 0.5
    spread, own, own_means = math.sqrt(variance * turns), books.projected[seat], books.means[seat] + 20.0
    lead, flow = (own - best_rival) / spread, (live * books.fees[seat] - fees) / setup.space_count
    richness, is_near = math.log(own_means / (means / live + 20)), 1 - books.turns_to_come[seat] / _FAR
    _write(books, (richness, (own - projected / live) / spread, lead / 2, lead / 2 * is_near))
    _write(
        books,
        (
            own_means / 500,
            math.sqrt(own_means / 500),
            100 / (80 + own_means),
            (books.wealth[seat] - wealth / live) / 300,
        ),
    )
    _write(
        books,
        (books.fees[seat] / 300, flow / 15, 10 * flow / (own_means + 50), live * books.fees[seat] / (fees + 50) - 1),
    )
    _write(
        books,
        (
            books.next_income[seat] / 30,
            books.near_income[seat] / 50,
            2 * books.reaches_target[seat],
            (fees - books.fees[seat]) / 400,
        ),
    )
