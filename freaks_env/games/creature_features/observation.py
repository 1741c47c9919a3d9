"""What a player sees: everyone's holdings, what they know of the piles, and what each choice would bring."""

from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.intrinsics import count_bits, lowest_bit, only, without_lowest_bit
from freaks_env.core.layout import Part, put, put_all
from freaks_env.core.records import Floats
from freaks_env.core.state import PLAYING, seat_after, seats_between, turns_left
from freaks_env.games.creature_features.actions import (
    ACCEPT,
    BID,
    BID_COUNT,
    BUY,
    CARD,
    DRAWN,
    RAISES,
    SEND,
    TERM_COUNT,
    TERMS,
)
from freaks_env.games.creature_features.agency import all_places, places_to_price
from freaks_env.games.creature_features.auction import least_bid
from freaks_env.games.creature_features.holdings import (
    bank_value,
    completed,
    entry_of,
    fee_for,
    film_of,
    means,
    printed_fee,
    printed_fees,
    star_count,
    stars_for,
    wealth,
)
from freaks_env.games.creature_features.state import (
    AWARD_FEE,
    AWARD_TRIP,
    BANK,
    CARD_TRAITS,
    CARDS,
    COLLECT,
    DECISIONS,
    FIRST_AWARD,
    GO_TO,
    LOAN,
    MAJOR_AWARD,
    MAX_DRAW,
    MAX_FILMS,
    MAX_STARS,
    MOVE,
    NONE,
    PAY,
    PRICE_PER_PIP,
    TITLES,
    TRADABLE,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import cards_to_add

_LIMIT = 4.0
_PRICE = 1 / 100
_FORTUNE = 1 / 500
_LOOK_AHEAD = 6
_PLAYER_WIDTH, _ROLE_WIDTH, _SIDE_WIDTH, _WORTH_WIDTH, _CARD_WIDTH = 9, 5, 8, 5, 4

_WORTH = (
    "its Bank price; what it adds to own fees; whether it completes an own production; the most that it adds to "
    "a rival's fees; the share of its film's other cards that nobody holds"
)


def observation_parts(players: int) -> list[Part]:
    def signed(name: str, shape: tuple[int, ...], meaning: str, first_action: int | None = None) -> Part:
        return Part(name, shape, meaning, -_LIMIT, _LIMIT, first_action)

    return [
        Part(
            "phase", (DECISIONS,), "one-hot: " + ", ".join(phase.name.lower() for phase in Phase if phase < DECISIONS)
        ),
        Part(
            "turn",
            (6,),
            "turns left as a share of `max_turns`; rounds left as a share of `round_limit` (1 with none); offers left "
            "as a share; a doubles choice is to come; a trip from an own production is; the share of stars in the pile",
        ),
        Part(
            "players",
            (players, _PLAYER_WIDTH),
            "still in; cash / $5M; cash and Bank value / $5M; wealth / `wealth_target` (or $10M); printed fees summed "
            "/ $5M; complete productions / 4; awards / 4; misses a turn; place on the ring as a share",
            high=_LIMIT,
        ),
        Part(
            "roles",
            (players, _ROLE_WIDTH),
            "decides; has the turn; is a side of the offer, or still bidding; leads the auction; is the creditor",
        ),
        Part("titles", (players, MAX_FILMS), "holds each film's title"),
        Part("stars", (players, MAX_FILMS), "each film's stars held / 2"),
        Part("films", (2, MAX_FILMS), "each film's cost; its steps ahead as a share of the ring", high=_LIMIT),
        Part("fees", (MAX_FILMS,), "each owned film's fee, awards included", high=_LIMIT),
        Part(
            "prospects",
            (3,),
            "the mean fee due after one roll from here; from the nearest Agency; needed stars that nobody holds / 8",
            high=_LIMIT,
        ),
        Part("next_stars", (_LOOK_AHEAD, 2), "the top of the Agency pile: known to this player; known and needed"),
        Part(
            "next_cards",
            (2, CARD_TRAITS),
            "the top Dead or Alive and Tombstone cards, once seen: known; an award or a trip to one; a loan or a "
            "move; the sum that it collects; the sum that it pays",
            high=_LIMIT,
        ),
        signed(
            "due", (3,), "the price, least bid or debt; the payer's cash after it; their cash and Bank value after it"
        ),
        signed(
            "offer",
            (2, _SIDE_WIDTH),
            "for each side of an offer (own first; an onlooker gets the proposer's first): Bank value of the cards "
            "taken; of those given; cash taken; all three netted; change in printed fees; productions completed; "
            "productions broken; cash afterwards / $5M",
        ),
        signed(
            "acceptance",
            (1, 4),
            "for the partner who must answer: net Bank value gained; change in own fees; in the proposer's; own "
            "change in complete productions less the proposer's",
            ACCEPT,
        ),
        signed("lot", (1, _WORTH_WIDTH + 1), f"the card for sale or at auction: {_WORTH}; Bank price less price", BUY),
        signed(
            "bids", (BID_COUNT, 2), "for each bid: the lot's Bank price less the bid; that plus own fees added", BID
        ),
        signed("drawn", (MAX_DRAW, _WORTH_WIDTH), f"for each drawn star that may be picked: {_WORTH}", DRAWN),
        signed(
            "cards",
            (CARDS, _CARD_WIDTH),
            "for each card that may be sold or added to the offer, what that changes: own cards' Bank value; own "
            "fees; the partner's fees; own complete productions less the partner's",
            CARD,
        ),
        signed("terms", (TERM_COUNT, 1), "for each way to send the offer: the proposer's net gain in Bank value", SEND),
    ]


def film_traits(costs: list[int], steps_ahead: list[int], spaces: int) -> list[float]:
    padding = [0.0] * (MAX_FILMS - len(costs))
    return [*map(_price, costs), *padding, *(steps / spaces for steps in steps_ahead), *padding]


def card_traits(effect: int, amount: int) -> list[float]:
    sums = [_price(amount) * (effect == kind) for kind in (COLLECT, PAY)]
    return [1, effect in (MAJOR_AWARD, AWARD_TRIP), effect in (LOAN, MOVE, GO_TO), *sums]


@inline_rule
def _bounded(value: float) -> float:
    return max(-_LIMIT, min(value, _LIMIT))


@inline_rule
def _price(units: float) -> float:
    return _bounded(units * _PRICE)


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    put(out, setup.at.turn, turns_left(state, setup))
    put(out, setup.at.turn + 1, 1 - state.rounds / setup.round_limit if setup.round_limit else 1.0)
    put(out, setup.at.turn + 5, state.star_count * (1 / MAX_STARS))
    _observe_players(state, setup, seat, out)
    _observe_board(state, setup, seat, out)
    _observe_piles(state, setup, seat, out)
    if state.status != PLAYING:
        return
    put(out, setup.at.phase + state.phase, 1)
    put(out, setup.at.turn + 2, state.offers_left / max(1, setup.offers_per_turn))
    put(out, setup.at.turn + 3, state.has_doubles_choice)
    put(out, setup.at.turn + 4, state.has_agency_trip)
    _mark_role(setup, seat, state.decider, 0, out)
    _mark_role(setup, seat, state.turn_player, 1, out)
    is_offer = state.phase >= Phase.BUILD_OFFER
    if is_offer:
        _observe_offer(state, setup, seat, out)
    elif state.phase == Phase.SELL and seat == state.decider:
        _observe_sales(state, setup, seat, out)
    business = state.interrupted if state.phase >= Phase.SELL else state.phase
    if business != Phase.TURN:
        _observe_business(state, setup, seat, business, state.proposer if is_offer else state.decider, out)


@inline_rule
def _mark_role(setup: Setup, seat: int, other: int, role: int, out: Floats) -> None:
    put(out, setup.at.roles + seats_between(setup, seat, other) * _ROLE_WIDTH + role, 1)


@inline_rule
def _observe_players(state: State, setup: Setup, seat: int, out: Floats) -> None:
    wealth_scale = 1 / setup.wealth_target if setup.wealth_target else _FORTUNE / 2
    for offset in range(setup.num_players):
        other, at = seat_after(setup, seat, offset), setup.at.players + offset * _PLAYER_WIDTH
        if state.is_out[other]:
            continue
        cards = state.held[other]
        put(out, at, 1)
        put(out, at + 1, min(state.cash[other] * _FORTUNE, _LIMIT))
        put(out, at + 2, min(means(state, setup, other) * _FORTUNE, _LIMIT))
        put(out, at + 3, min(wealth(state, setup, other) * wealth_scale, _LIMIT))
        put(out, at + 4, min(printed_fees(setup, cards) * _FORTUNE, _LIMIT))
        put(out, at + 5, count_bits(completed(cards)) * 0.25)
        put(out, at + 6, count_bits(cards & ~TRADABLE) * 0.25)
        put(out, at + 7, state.turns_to_miss[other] > 0)
        put(out, at + 8, state.space[other] / setup.space_count)


@inline_rule
def _observe_board(state: State, setup: Setup, seat: int, out: Floats) -> None:
    here = state.space[seat]
    agency = here + setup.steps_to_agency[here]
    agency -= setup.space_count if agency >= setup.space_count else 0
    put_all(out, setup.at.films, setup.film_traits[here])
    due_from_here = due_from_agency = 0.0
    unheld = stars_for(state.held[seat])
    for offset in range(setup.num_players):
        owner = seat_after(setup, seat, offset)
        cards = state.held[owner]
        unheld &= ~cards
        films = (cards | cards >> MAX_FILMS | cards >> 2 * MAX_FILMS) & TITLES
        while films:
            film = lowest_bit(films)
            put(out, setup.at.stars + offset * MAX_FILMS + film, star_count(cards, film) * 0.5)
            if cards >> film & 1:
                fee = fee_for(state, setup, owner, film)
                put(out, setup.at.titles + offset * MAX_FILMS + film, 1)
                put(out, setup.at.fees + film, _price(fee))
                due_from_here += (fee if offset else 0) * float(setup.landing_odds[here, film])
                due_from_agency += (fee if offset else 0) * float(setup.landing_odds[agency, film])
            films = without_lowest_bit(films)
    put(out, setup.at.prospects, _price(due_from_here))
    put(out, setup.at.prospects + 1, _price(due_from_agency))
    put(out, setup.at.prospects + 2, count_bits(unheld) * 0.125)


@inline_rule
def _observe_piles(state: State, setup: Setup, seat: int, out: Floats) -> None:
    needed = stars_for(state.held[seat])
    for index in range(_LOOK_AHEAD):
        known = entry_of(state.stars_seen_by, index) >> seat & 1
        put(out, setup.at.next_stars + 2 * index, known)
        put(out, setup.at.next_stars + 2 * index + 1, known & needed >> entry_of(state.stars, index))
    for pile in range(2):
        if state.unseen[pile] == 0:
            put_all(out, setup.at.next_cards + pile * CARD_TRAITS, setup.card_traits[pile, state.piles[pile, 0]])


@inline_rule
def _fee_change(setup: Setup, cards: int, card: int) -> int:
    """What gaining or losing one title or star does to the fees of whoever holds these cards."""
    return printed_fee(setup, cards ^ only(card), film_of(card)) - printed_fee(setup, cards, film_of(card))


@inline_rule
def _set_change(cards: int, changed: int) -> int:
    return count_bits(completed(cards ^ changed)) - count_bits(completed(cards))


@rule
def _observe_worth(state: State, setup: Setup, seat: int, card: int, at: int, out: Floats) -> None:
    most, unheld = 0, (only(film_of(card)) | stars_for(only(film_of(card)))) & ~only(card)
    for other in range(setup.num_players):
        most = max(most, 0 if other == seat else _fee_change(setup, state.held[other], card))
        unheld &= ~state.held[other]
    put(out, at, _price(setup.bank_price[card]))
    put(out, at + 1, _price(_fee_change(setup, state.held[seat], card)))
    put(out, at + 2, _set_change(state.held[seat], only(card)))
    put(out, at + 3, _price(most))
    put(out, at + 4, count_bits(unheld) * 0.5)


@inline_rule
def _observe_business(state: State, setup: Setup, seat: int, phase: int, payer: int, out: Floats) -> None:
    """The purchase, auction, draw or debt in hand, even while a sale or an offer interrupts it."""
    price, lot, places = state.price, NONE, 0
    if phase == Phase.BUY_TITLE:
        lot = state.lot
    elif phase == Phase.AUCTION:
        price, lot = least_bid(state), state.lot
        _observe_auction(state, setup, seat, out)
    elif phase == Phase.BUY_STAR:
        lot = entry_of(state.drawn, state.picked) if seat == payer else NONE
    elif phase == Phase.PICK_STAR:
        price, places = 7 * PRICE_PER_PIP, places_to_price(state)
    elif phase == Phase.BORROW_STAR:
        places = all_places(state)
    elif phase != Phase.DEBT:
        return
    elif state.creditor != BANK:
        _mark_role(setup, seat, state.creditor, 4, out)
    put(out, setup.at.due, _price(price))
    put(out, setup.at.due + 1, _price(state.cash[payer] - price))
    put(out, setup.at.due + 2, _price(means(state, setup, payer) - price))
    if lot != NONE:
        _observe_worth(state, setup, seat, lot, setup.at.lot, out)
        put(out, setup.at.lot + _WORTH_WIDTH, _price(setup.bank_price[lot] - price))
    while places and seat == payer:
        place = lowest_bit(places)
        _observe_worth(state, setup, seat, entry_of(state.drawn, place), setup.at.drawn + place * _WORTH_WIDTH, out)
        places = without_lowest_bit(places)


@inline_rule
def _observe_auction(state: State, setup: Setup, seat: int, out: Floats) -> None:
    for other in range(setup.num_players):
        if state.bidders >> other & 1:
            _mark_role(setup, seat, other, 2, out)
    if state.leader != NONE:
        _mark_role(setup, seat, state.leader, 3, out)
    fees_added = _fee_change(setup, state.held[seat], state.lot)
    for step in range(BID_COUNT):
        margin = setup.bank_price[state.lot] - state.price - RAISES[step]
        put(out, setup.at.bids + 2 * step, _price(margin))
        put(out, setup.at.bids + 2 * step + 1, _price(margin + fees_added))


@inline_rule
def _observe_sales(state: State, setup: Setup, seat: int, out: Floats) -> None:
    held = cards = state.held[seat]
    while cards:
        card = lowest_bit(cards)
        at = setup.at.cards + card * _CARD_WIDTH
        put(out, at, _price(-setup.bank_price[card]))
        if card < FIRST_AWARD:
            put(out, at + 1, _price(_fee_change(setup, held, card)))
            put(out, at + 3, _set_change(held, only(card)))
        elif state.award_film[card - FIRST_AWARD] != NONE:
            put(out, at + 1, _price(-AWARD_FEE))
        cards = without_lowest_bit(cards)


@inline_rule
def _observe_offer(state: State, setup: Setup, seat: int, out: Floats) -> None:
    first, second = (state.partner, state.proposer) if seat == state.partner else (state.proposer, state.partner)
    cash = state.offered_cash if seat == state.partner else -state.offered_cash
    net, fees, sets = _observe_side(state, setup, first, cash, setup.at.offer, out)
    _, other_fees, other_sets = _observe_side(state, setup, second, -cash, setup.at.offer + _SIDE_WIDTH, out)
    _mark_role(setup, seat, first, 2, out)
    _mark_role(setup, seat, second, 2, out)
    if seat != state.decider:
        return
    if state.phase == Phase.ANSWER_OFFER:
        put(out, setup.at.acceptance, _price(net))
        put(out, setup.at.acceptance + 1, _price(fees))
        put(out, setup.at.acceptance + 2, _price(other_fees))
        put(out, setup.at.acceptance + 3, _bounded(float(sets - other_sets)))
        return
    for index in range(TERM_COUNT):
        put(out, setup.at.terms + index, _price(net - TERMS[index]))
    own, other, cards = state.held[first] ^ state.offered, state.held[second] ^ state.offered, cards_to_add(state)
    while cards:
        card = lowest_bit(cards)
        at = setup.at.cards + card * _CARD_WIDTH
        put(out, at, _price(setup.bank_price[card] * (1 - 2 * (own >> card & 1))))
        put(out, at + 1, _price(_fee_change(setup, own, card)))
        put(out, at + 2, _price(_fee_change(setup, other, card)))
        put(out, at + 3, _set_change(own, only(card)) - _set_change(other, only(card)))
        cards = without_lowest_bit(cards)


@inline_rule
def _observe_side(state: State, setup: Setup, side: int, cash: int, at: int, out: Floats) -> tuple[int, int, int]:
    """Also returns the side's changes in Bank value, in printed fees and in complete productions."""
    before, after = state.held[side], state.held[side] ^ state.offered
    taken, given = bank_value(setup, after & ~before), bank_value(setup, before & ~after)
    fees = printed_fees(setup, after) - printed_fees(setup, before)
    made, broken = count_bits(completed(after) & ~completed(before)), count_bits(completed(before) & ~completed(after))
    put(out, at, _price(taken))
    put(out, at + 1, _price(given))
    put(out, at + 2, _price(cash))
    put(out, at + 3, _price(taken - given + cash))
    put(out, at + 4, _price(fees))
    put(out, at + 5, min(float(made), _LIMIT))
    put(out, at + 6, min(float(broken), _LIMIT))
    put(out, at + 7, min((state.cash[side] + cash) * _FORTUNE, _LIMIT))
    return taken - given + cash, fees, made - broken
