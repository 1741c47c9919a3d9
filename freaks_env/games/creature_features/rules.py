"""The course of a game of Creature Features: setting up, the order of a turn, and the endings."""

from freaks_env.core import (
    FINISHED,
    NO_CHOICE,
    PLAYING,
    TRUNCATED,
    Legal,
    Table,
    allow,
    allow_each,
    allow_if,
    announce,
    any_of,
    below,
    finish_with_leaders,
    inline_rule,
    lay_face_down,
    only,
    rule,
    seat_after,
)
from freaks_env.games.creature_features.actions import (
    ACCEPT,
    BID,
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
    REFUSE,
    RETURN_STARS,
    ROLL,
    SELL,
    SEND,
    STAY,
    TERMS,
)
from freaks_env.games.creature_features.agency import (
    decide_on_star,
    draw_stars,
    list_loans,
    list_picks,
    pick_star,
    return_stars,
)
from freaks_env.games.creature_features.auction import (
    auction_next_lot,
    bid_or_pass,
    buy_title,
    decline_title,
    list_bids,
)
from freaks_env.games.creature_features.cards import draw_card, settle_with_next_player
from freaks_env.games.creature_features.debt import go_bankrupt, list_ways_to_pay, pay_debt
from freaks_env.games.creature_features.holdings import printed_fees, put_event_card_under, put_star_under, wealth
from freaks_env.games.creature_features.movement import go_to_agency, go_to_tombstone, land, roll_and_move, stay
from freaks_env.games.creature_features.state import (
    DECISIONS,
    FIRST_STAR,
    MAX_AWARDS,
    MAX_FILMS,
    NONE,
    STARTING_CASH,
    TITLES,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import (
    accept_offer,
    add_card,
    allow_selling_for,
    begin_offer,
    begin_sale,
    cancel_offer,
    list_offer_steps,
    list_partners,
    refuse_offer,
    sell,
    send_offer,
)

_ROUNDS_PER_LANDING = 25


@rule
def begin(state: State, setup: Setup, table: Table) -> None:
    """Shuffles the piles, picks the first player, and hands out cash and any free titles."""
    for film in range(setup.film_count):
        put_star_under(state, FIRST_STAR + film, 0)
        put_star_under(state, FIRST_STAR + MAX_FILMS + film, 0)
    lay_face_down(table, state.stars, state.star_count)
    for pile in range(2):
        for entry in range(setup.pile_sizes[pile]):
            put_event_card_under(state, pile, entry)
        lay_face_down(table, state.piles[pile], state.pile_count[pile])
        state.unseen[pile] = state.pile_count[pile]
    for award in range(MAX_AWARDS):
        state.award_film[award] = NONE
    state.picked = NONE
    state.first_player = state.turn_player = below(table, setup.num_players, Luck.FIRST_PLAYER)
    undealt = setup.all_cards & TITLES
    for seat in range(setup.num_players):
        state.cash[seat] = STARTING_CASH
        state.bank -= STARTING_CASH
        for _ in range(setup.titles_dealt):
            title = any_of(table, undealt, Luck.TITLE, seat)
            undealt &= ~only(title)
            state.held[seat] |= only(title)
            announce(table, Happening.DEAL, seat, title)
    _start_turn(state, setup, table)


@inline_rule
def _start_turn(state: State, setup: Setup, table: Table) -> None:
    seat = state.decider = state.turn_player
    if state.turns_to_miss[seat]:
        state.turns_to_miss[seat] -= 1
        state.phase = Phase.CARRY_ON
        announce(table, Happening.MISS_TURN, seat)
    else:
        state.offers_left, state.phase = setup.offers_per_turn, Phase.TURN
        announce(table, Happening.TURN, seat)


@inline_rule
def _carry_on(state: State, setup: Setup, table: Table) -> None:
    """Takes up the most pressing thing that the turn still holds."""
    state.decider = state.turn_player
    if state.lots:
        auction_next_lot(state, setup, table)
    elif state.unsettled:
        settle_with_next_player(state, setup, table)
    elif state.has_agency_trip:
        state.has_agency_trip, state.phase = False, Phase.AGENCY_TRIP
    elif state.has_doubles_choice:
        state.has_doubles_choice, state.phase = False, Phase.DOUBLES
    else:
        _end_turn(state, setup, table)


@inline_rule
def _end_turn(state: State, setup: Setup, table: Table) -> None:
    """A round ends as play reaches the first player's seat, whether or not they are still in."""
    state.turns += 1
    while True:
        state.turn_player = seat_after(setup, state.turn_player, 1)
        state.rounds += 1 if state.turn_player == state.first_player else 0
        if not state.is_out[state.turn_player]:
            break
    if 0 < setup.round_limit <= state.rounds:
        _finish_by_wealth(state, setup, FINISHED)
    elif state.turns >= setup.max_turns:
        _finish_by_wealth(state, setup, TRUNCATED)
    else:
        _start_turn(state, setup, table)


@inline_rule
def _check_wealth_target(state: State, setup: Setup) -> None:
    for seat in range(setup.num_players):
        if state.status == PLAYING and wealth(state, setup, seat) >= setup.wealth_target:
            _finish_by_wealth(state, setup, FINISHED)


@rule
def _finish_by_wealth(state: State, setup: Setup, status: int) -> None:
    for seat in range(setup.num_players):
        state.shares[seat] = wealth(state, setup, seat)
    finish_with_leaders(state, setup, status)


# The contract with the core


@rule
def list_actions(state: State, setup: Setup, legal: Legal) -> None:
    """Allows the actions of the phase, and none at a step that needs no decision."""
    phase = state.phase
    if phase >= DECISIONS:
        return
    if phase == Phase.TURN:
        allow(legal, ROLL)
        allow_if(legal, SELL, setup.free_selling and state.held[state.decider] != 0)
        list_partners(state, setup, legal)
    elif phase == Phase.BUILD_OFFER:
        list_offer_steps(state, setup, legal)
    elif phase == Phase.ANSWER_OFFER:
        allow_each(legal, 0, only(ACCEPT) | only(REFUSE))
    elif phase == Phase.SELL:
        allow_each(legal, CARD, state.held[state.decider])
    elif phase == Phase.BUY_TITLE or phase == Phase.BUY_STAR:
        allow(legal, DECLINE)
        allow_if(legal, BUY, state.cash[state.decider] >= state.price)
        allow_selling_for(state, setup, legal, state.price)
    elif phase == Phase.AUCTION:
        list_bids(state, setup, legal)
    elif phase == Phase.PICK_STAR:
        list_picks(state, legal)
    elif phase == Phase.BORROW_STAR:
        list_loans(state, setup, legal)
    elif phase == Phase.DEBT:
        list_ways_to_pay(state, setup, legal)
    else:
        allow(legal, GO_TO_TOMBSTONE if phase == Phase.AWARD_TRIP else GO_TO_AGENCY)
        allow(legal, ROLL if phase == Phase.DOUBLES else STAY)


@rule
def apply(state: State, setup: Setup, table: Table, action: int) -> None:
    """No step holds more than one payment or deal, so the wealth target is checked after every change."""
    if action == NO_CHOICE:
        _take_step(state, setup, table)
    elif action < BID:
        _take_simple_action(state, setup, table, action)
    elif action < DRAWN:
        bid_or_pass(state, setup, table, action)
    elif action < CARD:
        pick_star(state, setup, table, action - DRAWN)
    elif action >= OFFER:
        begin_offer(state, setup, table, action - OFFER + 1)
    elif action >= SEND:
        send_offer(state, table, TERMS[action - SEND])
    elif state.phase == Phase.SELL:
        sell(state, setup, table, action - CARD)
    else:
        add_card(state, setup, table, action - CARD)
    if setup.wealth_target:
        _check_wealth_target(state, setup)


@inline_rule
def _take_step(state: State, setup: Setup, table: Table) -> None:
    if state.phase == Phase.CARRY_ON:
        _carry_on(state, setup, table)
    elif state.phase == Phase.LAND:
        land(state, setup, table)
    elif state.phase == Phase.DRAW_STARS:
        draw_stars(state, setup, table)
    elif state.phase == Phase.DRAW_CARD:
        draw_card(state, setup, table)
    else:
        pay_debt(state, table)


@inline_rule
def _take_simple_action(state: State, setup: Setup, table: Table, action: int) -> None:
    if action == ROLL:
        roll_and_move(state, setup, table)
    elif action == GO_TO_AGENCY:
        go_to_agency(state, setup, table)
    elif action == GO_TO_TOMBSTONE:
        go_to_tombstone(state, setup, table)
    elif action == STAY:
        stay(state, table)
    elif action == SELL:
        begin_sale(state)
    elif action == RETURN_STARS:
        return_stars(state, table)
    elif action == PASS:
        bid_or_pass(state, setup, table, action)
    elif action == CONCEDE:
        go_bankrupt(state, setup, table)
    elif action == CANCEL:
        cancel_offer(state, table)
    elif action == ACCEPT:
        accept_offer(state, setup, table)
    elif action == REFUSE:
        refuse_offer(state, table)
    elif state.phase == Phase.BUY_STAR:
        decide_on_star(state, setup, table, action == BUY)
    elif action == BUY:
        buy_title(state, setup, table)
    else:
        decline_title(state, setup, table)


@inline_rule
def rounds_left(state: State, setup: Setup) -> float:
    """Until the round limit or `max_turns`, at most."""
    rounds = (setup.max_turns - state.turns) / setup.num_players
    return min(rounds, float(setup.round_limit - state.rounds)) if setup.round_limit else rounds


@rule
def standing(state: State, setup: Setup, seat: int) -> float:
    """Wealth plus one landing on each production, to the power that best predicted scripted games' winners."""
    fees_to_come = printed_fees(setup, state.held[seat]) * min(rounds_left(state, setup) / _ROUNDS_PER_LANDING, 1.0)
    return (1 + wealth(state, setup, seat) + fees_to_come) ** 4
