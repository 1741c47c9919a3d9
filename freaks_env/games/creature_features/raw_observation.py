"""The raw observation: all that a player knows, with no look-ahead. Also the secrets that complete it to `state()`.

Seats count from the observer's own, and spaces from the observer's token.
"""

import numpy as np
from numpy.typing import ArrayLike

from freaks_env.core import (
    PLAYING,
    Bytes,
    Doubles,
    Floats,
    Part,
    count_bits,
    inline_rule,
    lowest_bit,
    put,
    put_all,
    rule,
    seat_after,
    seats_between,
    turns_left,
    without_lowest_bit,
)
from freaks_env.games.creature_features.actions import CARD, DRAWN
from freaks_env.games.creature_features.content import MAX_SUM, EventCard, Pack
from freaks_env.games.creature_features.hidden import is_known
from freaks_env.games.creature_features.holdings import byte_at
from freaks_env.games.creature_features.state import (
    BANK,
    COUNTED,
    DECISIONS,
    DOLLARS,
    EFFECTS,
    FIRST_AWARD,
    FIRST_STAR,
    MAX_AWARDS,
    MAX_DRAW,
    MAX_FILMS,
    MAX_PILE,
    MAX_SPACES,
    MAX_STARS,
    NONE,
    PRODUCTION,
    RAW_CARD_TRAITS,
    RAW_FILM_TRAITS,
    Phase,
    Setup,
    State,
)
from freaks_env.games.creature_features.trade import underlying_phase

_MILLION = 1_000_000
_SUM_SCALE, _CASH_SCALE = DOLLARS / _MILLION, DOLLARS / (5 * _MILLION)
_MOST_MONEY = 50_000 * _MILLION // DOLLARS  # not far beyond this, a float32 cannot tell neighbouring sums apart
_DEPTHS = 1 / np.arange(1, max(MAX_STARS, MAX_PILE) + 1, dtype=np.float32)
_PRICED_PHASES = sum(
    1 << phase for phase in (Phase.BUY_TITLE, Phase.AUCTION, Phase.BUY_STAR, Phase.BORROW_STAR, Phase.DEBT)
)

# The columns of a player's row, of a card's after its holders, and of a place in the draw.
_PLAYER_WIDTH = 13
_IS_IN, _SPACE, _TURNS_TO_MISS, _BEGAN, _HAS_TURN, _DECIDES, _UNSETTLED = range(7)
_BIDS, _LEADS, _OWNED_LOTS, _IS_CREDITOR, _PROPOSES, _IS_PARTNER = range(7, _PLAYER_WIDTH)
_AT_STAKE, _WHERE, _CARD_COLUMNS = range(3)
_STAR, _PRICED, _PICKED, _IS_DRAWN, _BOUGHT, _SEEN_BY_RIVALS = range(6)
_SECRET_COLUMNS = _IS_DRAWN


def raw_parts(players: int) -> list[Part]:
    """The parts of the raw observation. Titles, stars and awards adjoin, as one row for each card."""
    card_width, most_sum, most_printed = players + _CARD_COLUMNS, _MOST_MONEY * _SUM_SCALE, MAX_SUM / _MILLION
    return [
        Part("phase", (DECISIONS,), "as in the default observation; a sale or an offer also marks what it interrupts"),
        Part(
            "turn",
            (7,),
            "turns left as a share of `max_turns`; rounds left as a share of `round_limit` (1 with none); stars in the "
            "pile / 32; offers left as a share; a doubles choice is to come; a trip from an own production is; price "
            "rolls in this draw / 4",
        ),
        Part(
            "sums",
            (4,),
            "the pay for Start; the price, bid or debt; the offer's cash from its proposer; what each unsettled player "
            "owes an event card's drawer",
            -most_sum,
            most_sum,
        ),
        Part("cash", (players,), "cash / $5M", high=_MOST_MONEY * _CASH_SCALE, rows_of="players", by_seat=True),
        Part(
            "players",
            (players, _PLAYER_WIDTH),
            "still in; steps ahead / 64; turns to miss / 2; went first; has the turn; decides; has an event card to "
            "settle; still bidding; leads the auction; is the bankrupt whose lots remain; is the creditor; makes the "
            "offer; is its partner",
            rows_of="players",
            by_seat=True,
            coordinates=((_SPACE, MAX_SPACES),),
        ),
        Part(
            "titles",
            (MAX_FILMS, card_width),
            "one-hot: its holder; at stake (1 if for sale, at auction or in the offer, 0.5 if it waits to be); the "
            "drawer held it at the draw",
            first_action=CARD,
            rows_of="films",
        ),
        Part(
            "stars",
            (MAX_STARS, card_width),
            "one-hot: its holder; at stake, likewise, if known; its depth in the pile, if known",
            first_action=CARD + FIRST_STAR,
            rows_of="films",
        ),
        Part(
            "awards",
            (MAX_AWARDS, card_width),
            "one-hot: its holder; 0, as it is never at stake; (1 + the film that it is on) / 16",
            first_action=CARD + FIRST_AWARD,
        ),
        Part(
            "drawn",
            (MAX_DRAW, _SEEN_BY_RIVALS + players - 1),
            "(1 + its row in `stars`) / 32, if known; priced, and being priced, for the drawer; a star is there; "
            "bought; each rival has seen it",
            first_action=DRAWN,
        ),
        Part("seen_by_rivals", (players - 1, MAX_STARS), "which stars of the pile each rival has seen, from the top"),
        Part("event_depths", (2, MAX_PILE), "each Dead or Alive and Tombstone card's depth in its pile, once seen"),
        Part(
            "event_cards",
            (2, MAX_PILE, RAW_CARD_TRAITS),
            "what each of those does: its effect's code / 48; its sum, steps / 64, destination's code / 20, or "
            "(1 + its row in `awards`) / 4",
            -1,
            most_printed,
        ),
        Part(
            "films",
            (MAX_FILMS, RAW_FILM_TRAITS),
            "steps ahead / 64; cost; the three fees",
            high=most_printed,
            rows_of="films",
            coordinates=((0, MAX_SPACES),),
        ),
        Part("board", (MAX_SPACES,), "each space's code / 20, from the observer's own on, and 0 after one lap"),
    ]


def secret_parts() -> list[Part]:
    """The parts that `state()` adds."""
    return [
        Part("secret_star_depths", (MAX_STARS,), "every star's depth in the pile"),
        Part("secret_event_depths", (2, MAX_PILE), "every event card's depth in its pile"),
        Part("secret_drawn", (MAX_DRAW, _SECRET_COLUMNS), "the first three columns of `drawn`, as the drawer has them"),
    ]


def fill_printed_facts(setup: Setup, pack: Pack) -> None:
    """Readies the parts that depend only on the pack and on where the observer stands."""
    codes, films = np.array(pack.space_codes()), len(pack.films)
    for space in range(len(codes)):
        setup.raw_board[space, : len(codes)] = _scaled_code(np.roll(codes, -space))
        rows = setup.raw_films[space].reshape(MAX_FILMS, RAW_FILM_TRAITS)[:films]
        rows[:, 0] = (setup.film_space[:films] - space) % len(codes) / MAX_SPACES
        rows[:, 1], rows[:, 2:] = setup.bank_price[:films] * _SUM_SCALE, setup.fees[:films] * _SUM_SCALE
    for rows, cards in zip(setup.raw_event_cards.reshape(2, MAX_PILE, RAW_CARD_TRAITS), pack.piles, strict=True):
        rows[: len(cards)] = [_event_card_traits(pack, card) for card in cards]


def _scaled_code(code: ArrayLike) -> Doubles:
    return np.add(code, 1) / (PRODUCTION + MAX_FILMS)


def _event_card_traits(pack: Pack, card: EventCard) -> tuple[float, float]:
    forms = (2, len(COUNTED), len(EFFECTS))
    form = np.ravel_multi_index((card.each_player, COUNTED.index(card.per), EFFECTS.index(card.effect)), forms)
    if card.to is not None:
        value = float(_scaled_code(pack.code_of(card.to)))
    elif card.effect == "major_award":
        value = (1 + pack.awards.index(card)) / MAX_AWARDS
    else:
        value = card.steps / MAX_SPACES if card.steps else card.amount / _MILLION
    return float((1 + form) / np.prod(forms)), value


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the raw observation."""
    here = np.uint64(state.space[seat])
    put_all(out, setup.raw.event_cards, setup.raw_event_cards)
    put_all(out, setup.raw.films, setup.raw_films[here])
    put_all(out, setup.raw.board, setup.raw_board[here])
    put(out, setup.raw.sums, setup.start_pay * _SUM_SCALE)
    put(out, setup.raw.turn, turns_left(state, setup))
    put(out, setup.raw.turn + 1, 1 - state.rounds / setup.round_limit if setup.round_limit else 1.0)
    put(out, setup.raw.turn + 2, state.star_count * (1 / MAX_STARS))
    _observe_players(state, setup, seat, out)
    _observe_piles(state, setup, seat, out)
    if state.status != PLAYING:
        return
    _observe_turn(state, setup, seat, out)
    if state.drawn_count:
        _observe_draw(state, setup, seat, out)


@inline_rule
def _mark_player(setup: Setup, seat: int, other: int, column: int, out: Floats) -> None:
    put(out, setup.raw.players + seats_between(setup, seat, other) * _PLAYER_WIDTH + column, 1)


@inline_rule
def _row_of(setup: Setup, card: int) -> int:
    return setup.raw.titles + card * (setup.num_players + _CARD_COLUMNS)


@inline_rule
def _mark_cards(setup: Setup, cards: int, column: int, value: float, out: Floats) -> None:
    while cards:
        put(out, _row_of(setup, lowest_bit(cards)) + column, value)
        cards = without_lowest_bit(cards)


@inline_rule
def _observe_players(state: State, setup: Setup, seat: int, out: Floats) -> None:
    for offset in range(setup.num_players):
        other, at = seat_after(setup, seat, offset), setup.raw.players + offset * _PLAYER_WIDTH
        if state.is_out[other]:
            continue
        steps = state.space[other] - state.space[seat]
        put(out, setup.raw.cash + offset, min(state.cash[other], _MOST_MONEY) * _CASH_SCALE)
        put(out, at + _IS_IN, 1)
        put(out, at + _SPACE, (steps + setup.space_count * (steps < 0)) * (1 / MAX_SPACES))
        put(out, at + _TURNS_TO_MISS, state.turns_to_miss[other] * 0.5)
        put(out, at + _UNSETTLED, state.unsettled >> other & 1)
        put(out, at + _BIDS, state.bidders >> other & 1)
        _mark_cards(setup, state.held[other], offset, 1.0, out)
    _mark_player(setup, seat, state.first_player, _BEGAN, out)
    for award in range(MAX_AWARDS):
        where = _row_of(setup, FIRST_AWARD + award) + setup.num_players + _WHERE
        put(out, where, (1 + state.award_film[award]) * (1 / MAX_FILMS))


@inline_rule
def _observe_piles(state: State, setup: Setup, seat: int, out: Floats) -> None:
    first, width = _row_of(setup, 0) + setup.num_players + _WHERE, setup.num_players + _CARD_COLUMNS
    for index in range(state.star_count):
        depth = _DEPTHS[np.uint64(index)] * np.float32(byte_at(state.stars_seen_by, index) >> seat & 1)
        put(out, first + byte_at(state.stars, index) * width, depth)
    for offset in range(1, setup.num_players):
        rival, at = seat_after(setup, seat, offset), setup.raw.seen_by_rivals + (offset - 1) * MAX_STARS
        for index in range(2 * setup.film_count):
            put(out, at + index, byte_at(state.stars_seen_by, index) >> rival & 1)
    for pile in range(2):
        _put_depths(
            state.piles[pile], state.unseen[pile], state.pile_count[pile], setup.raw.event_depths + pile * MAX_PILE, out
        )


@inline_rule
def _put_depths(pile: Bytes, first: int, count: int, at: int, out: Floats) -> None:
    """For the cards of a pile from index `first` on, writes each one's depth at `at` plus its number."""
    for index in range(first, count):
        put(out, at + byte_at(pile, index), _DEPTHS[np.uint64(index)])


@inline_rule
def _observe_turn(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """The decision that is due, any that it interrupts, and what the turn still holds."""
    phase, at_stake = underlying_phase(state), setup.num_players + _AT_STAKE
    put(out, setup.raw.phase + state.phase, 1)
    put(out, setup.raw.phase + phase, 1)
    put(out, setup.raw.turn + 4, state.has_doubles_choice)
    put(out, setup.raw.turn + 5, state.has_agency_trip)
    _mark_player(setup, seat, state.turn_player, _HAS_TURN, out)
    _mark_player(setup, seat, state.decider, _DECIDES, out)
    if phase == Phase.TURN or phase == Phase.DEBT:
        put(out, setup.raw.turn + 3, state.offers_left / max(1, setup.offers_per_turn))
    if _PRICED_PHASES >> phase & 1:
        put(out, setup.raw.sums + 1, min(state.price, _MOST_MONEY) * _SUM_SCALE)
    if phase == Phase.BUY_TITLE or phase == Phase.AUCTION:
        put(out, _row_of(setup, state.lot) + at_stake, 1)
    if phase == Phase.AUCTION and state.leader != NONE:
        _mark_player(setup, seat, state.leader, _LEADS, out)
    if phase == Phase.DEBT and state.creditor != BANK:
        _mark_player(setup, seat, state.creditor, _IS_CREDITOR, out)
    if state.phase >= Phase.BUILD_OFFER:
        put(out, setup.raw.sums + 2, state.offered_cash * _SUM_SCALE)
        _mark_player(setup, seat, state.proposer, _PROPOSES, out)
        _mark_player(setup, seat, state.partner, _IS_PARTNER, out)
        _mark_cards(setup, state.offered, at_stake, 1.0, out)
    if state.unsettled:
        put(out, setup.raw.sums + 3, state.card_sum * _SUM_SCALE)
    if state.lots:
        _mark_player(setup, seat, state.bankrupt, _OWNED_LOTS, out)
        _mark_cards(setup, state.lots, at_stake, 0.5, out)


@rule
def _observe_draw(state: State, setup: Setup, seat: int, out: Floats) -> None:
    put(out, setup.raw.turn + 6, count_bits(state.priced) * (1 / MAX_DRAW))
    _mark_cards(setup, state.titles_at_draw, setup.num_players + _WHERE, 1.0, out)
    is_drawer = seat == state.turn_player
    for place in range(state.drawn_count):
        at, star = setup.raw.drawn + place * (_SEEN_BY_RIVALS + setup.num_players - 1), byte_at(state.drawn, place)
        put(out, at + _IS_DRAWN, 1)
        put(out, at + _BOUGHT, state.signed >> place & 1)
        for offset in range(1, setup.num_players):
            put(out, at + _SEEN_BY_RIVALS + offset - 1, is_known(state, seat_after(setup, seat, offset), place))
        if is_drawer:
            _put_drawers_secrets(state, place, at, out)
        elif is_known(state, seat, place):
            put(out, at + _STAR, _star_number(star))
        if is_known(state, seat, place) and not state.signed >> place & 1:
            at_stake = 1.0 if is_drawer and place == state.picked else 0.5
            put(out, _row_of(setup, star) + setup.num_players + _AT_STAKE, at_stake)


@inline_rule
def _star_number(card: int) -> float:
    return (1 + card - FIRST_STAR) * (1 / MAX_STARS)


@inline_rule
def _put_drawers_secrets(state: State, place: int, at: int, out: Floats) -> None:
    put(out, at + _STAR, _star_number(byte_at(state.drawn, place)))
    put(out, at + _PRICED, state.priced >> place & 1)
    put(out, at + _PICKED, place == state.picked)


@rule
def observe_secrets(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the order of all three piles, and the Agency draw as its drawer knows it."""
    _put_depths(state.stars, 0, state.star_count, setup.raw.secret_star_depths - FIRST_STAR, out)
    for pile in range(2):
        _put_depths(state.piles[pile], 0, state.pile_count[pile], setup.raw.secret_event_depths + pile * MAX_PILE, out)
    for place in range(state.drawn_count):
        _put_drawers_secrets(state, place, setup.raw.secret_drawn + place * _SECRET_COLUMNS, out)
