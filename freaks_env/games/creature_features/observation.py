"""What a player sees: everyone's holdings and what they know of the piles. `choice_features` adds the rest."""

from freaks_env.core import (
    PLAYING,
    Floats,
    Part,
    count_bits,
    inline_rule,
    lowest_bit,
    put,
    put_all,
    rule,
    seat_after,
    turns_left,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import (
    ACCEPT,
    BID,
    BID_COUNT,
    BUY,
    CARD,
    DRAWN,
    GO_TO_AGENCY,
    SEND,
    TERM_COUNT,
)
from freaks_env.games.creature_features.choice_features import (
    CARD_WIDTH,
    CASH_SCALE,
    LIMIT,
    ROLE_WIDTH,
    SIDE_WIDTH,
    WORTH_WIDTH,
    among_rivals,
    mark_role,
    observe_choices,
    scaled,
)
from freaks_env.games.creature_features.holdings import (
    all_held,
    byte_at,
    completed,
    fee_for,
    means,
    printed_fees,
    star_count,
    stars_for,
    wealth,
)
from freaks_env.games.creature_features.state import (
    AWARD_TRIP,
    CARD_TRAITS,
    CARDS,
    COLLECT,
    DECISIONS,
    GO_TO,
    LOAN,
    MAJOR_AWARD,
    MAX_DRAW,
    MAX_FILMS,
    MAX_STARS,
    MOVE,
    PAY,
    STARS,
    TITLES,
    TRADABLE,
    Phase,
    Setup,
    State,
)

_LOOK_AHEAD = 6
_PLAYER_WIDTH = 12

_WORTH = (
    "its Bank price; what it adds to own fees; whether it completes an own production; the most that it adds to "
    "a rival's fees; the share of its film's other cards that nobody holds; what it adds to own fees soon; and "
    "to own fees in prospect"
)


def observation_parts(players: int) -> list[Part]:
    """The parts of the default observation."""

    def signed(name: str, shape: tuple[int, ...], meaning: str, first_action: int | None = None) -> Part:
        return Part(name, shape, meaning, -LIMIT, LIMIT, first_action)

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
            "/ $5M; complete productions / 4; awards / 4; misses a turn; place on the ring as a share; "
            "printed fees that the stars nobody holds would add / $5M; stars whose title a rival holds / 8; stars "
            "whose title the Bank holds / 8",
            high=LIMIT,
        ),
        Part(
            "roles",
            (players, ROLE_WIDTH),
            "decides; has the turn; is a side of the offer, or still bidding; leads the auction; is the creditor",
        ),
        Part("titles", (players, MAX_FILMS), "holds each film's title"),
        Part("stars", (players, MAX_FILMS), "each film's stars held / 2"),
        Part("films", (2, MAX_FILMS), "each film's cost; its steps ahead as a share of the ring", high=LIMIT),
        Part("fees", (MAX_FILMS,), "each owned film's fee, awards included", high=LIMIT),
        Part(
            "prospects",
            (4,),
            "the mean fee due after one roll from here; from the nearest Agency; needed stars that nobody holds / 8; "
            "the mean fees that rivals' next rolls will bring in",
            high=LIMIT,
        ),
        Part(
            "next_stars",
            (_LOOK_AHEAD, 3),
            "the top of the Agency pile: known to this player; known and needed; known and needed by a rival",
        ),
        Part(
            "next_cards",
            (2, CARD_TRAITS),
            "the top Dead or Alive and Tombstone cards, once seen: known; an award or a trip to one; a loan or a "
            "move; the sum that it collects; the sum that it pays",
            high=LIMIT,
        ),
        signed(
            "due", (3,), "the price, least bid or debt; the payer's cash after it; their cash and Bank value after it"
        ),
        signed(
            "offer",
            (2, SIDE_WIDTH),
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
        signed(
            "trip",
            (1, 5),
            "when the Agency is a choice, for the known stars of the next draw: what they add to own fees; to "
            "rivals'; the same two for the draw after it; the mean fee due after one roll from there less from here",
            GO_TO_AGENCY,
        ),
        signed("lot", (1, WORTH_WIDTH + 1), f"the card for sale or at auction: {_WORTH}; Bank price less price", BUY),
        signed(
            "bids", (BID_COUNT, 2), "for each bid: the lot's Bank price less the bid; that plus own fees added", BID
        ),
        signed("drawn", (MAX_DRAW, WORTH_WIDTH), f"for each drawn star that may be picked: {_WORTH}", DRAWN),
        signed(
            "cards",
            (CARDS, CARD_WIDTH),
            "for each card that may be sold or added to the offer, what that changes: own cards' Bank value; own "
            "fees; the partner's fees (in a sale, the most that it would add to a rival's); own complete productions "
            "less the partner's; own fees soon; own fees in prospect; in a sale, how much of a shortfall it covers",
            CARD,
        ),
        signed("terms", (TERM_COUNT, 1), "for each way to send the offer: the proposer's net gain in Bank value", SEND),
    ]


def film_traits(costs: list[int], steps_ahead: list[int], spaces: int) -> list[float]:
    """The `films` part, as seen from one space."""
    padding = [0.0] * (MAX_FILMS - len(costs))
    return [*map(scaled, costs), *padding, *(steps / spaces for steps in steps_ahead), *padding]


def card_traits(effect: int, amount: int) -> list[float]:
    """An event card's row of the `next_cards` part."""
    sums = [scaled(amount) * (effect == kind) for kind in (COLLECT, PAY)]
    return [1, effect in (MAJOR_AWARD, AWARD_TRIP), effect in (LOAN, MOVE, GO_TO), *sums]


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the default observation."""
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
    mark_role(setup, seat, state.decider, 0, out)
    mark_role(setup, seat, state.turn_player, 1, out)
    observe_choices(state, setup, seat, out)


@inline_rule
def _observe_players(state: State, setup: Setup, seat: int, out: Floats) -> None:
    wealth_scale = 1 / setup.wealth_target if setup.wealth_target else CASH_SCALE / 2
    taken = all_held(state)
    for offset in range(setup.num_players):
        other, at = seat_after(setup, seat, offset), setup.at.players + offset * _PLAYER_WIDTH
        if state.is_out[other]:
            continue
        cards = state.held[other]
        put(out, at, 1)
        put(out, at + 1, min(state.cash[other] * CASH_SCALE, LIMIT))
        put(out, at + 2, min(means(state, setup, other) * CASH_SCALE, LIMIT))
        put(out, at + 3, min(wealth(state, setup, other) * wealth_scale, LIMIT))
        fees = printed_fees(setup, cards)
        put(out, at + 4, min(fees * CASH_SCALE, LIMIT))
        put(out, at + 5, count_bits(completed(cards)) * 0.25)
        put(out, at + 6, count_bits(cards & ~TRADABLE) * 0.25)
        put(out, at + 7, state.turns_to_miss[other] > 0)
        put(out, at + 8, state.space[other] / setup.space_count)
        to_come = max(0, printed_fees(setup, cards | STARS & ~taken) - fees)  # a pack's fees may fall with stars
        put(out, at + 9, min(to_come * CASH_SCALE, LIMIT))
        put(out, at + 10, count_bits(cards & stars_for(taken & ~cards)) * 0.125)
        put(out, at + 11, count_bits(cards & stars_for(~taken)) * 0.125)


@inline_rule
def _observe_board(state: State, setup: Setup, seat: int, out: Floats) -> None:
    here = state.space[seat]
    agency = setup.nearest_agency[here]
    put_all(out, setup.at.films, setup.film_traits[here])
    due_from_here = due_from_agency = income = 0.0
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
                put(out, setup.at.fees + film, scaled(fee))
                if offset:
                    due_from_here += fee * float(setup.landing_odds[here, film])
                    due_from_agency += fee * float(setup.landing_odds[agency, film])
                else:
                    income += fee * among_rivals(state, setup, seat, setup.landing_odds, film)
            films = without_lowest_bit(films)
    put(out, setup.at.prospects, scaled(due_from_here))
    put(out, setup.at.prospects + 1, scaled(due_from_agency))
    put(out, setup.at.prospects + 2, count_bits(unheld) * 0.125)
    put(out, setup.at.prospects + 3, scaled(income))


@inline_rule
def _observe_piles(state: State, setup: Setup, seat: int, out: Floats) -> None:
    needed, wanted = stars_for(state.held[seat]), stars_for(all_held(state) & ~state.held[seat])
    for index in range(_LOOK_AHEAD):
        if byte_at(state.stars_seen_by, index) >> seat & 1:
            at, star = setup.at.next_stars + 3 * index, byte_at(state.stars, index)
            put(out, at, 1)
            put(out, at + 1, needed >> star & 1)
            put(out, at + 2, wanted >> star & 1)
    for pile in range(2):
        if state.unseen[pile] == 0:
            put_all(out, setup.at.next_cards + pile * CARD_TRAITS, setup.card_traits[pile, state.piles[pile, 0]])
