"""The records of Creature Features.

Money is in units of $10,000. A *film* is an entry of the pack. A *card* is something that a player can hold:
`film` is its title, `16 + film` and `32 + film` are its stars, and 48 to 51 are the Major Awards. A set of
cards is one bit for each. An *event card* is an entry of the Dead or Alive pile or the Tombstone pile.
"""

from enum import IntEnum
from typing import Annotated

from freaks_env.core import MAX_PLAYERS, BaseSetup, BaseState, Bytes, Floats, Ints, Longs, Record

MAX_FILMS = 16
MAX_STARS = 2 * MAX_FILMS
MAX_AWARDS = 4
MAX_SPACES = 64
MAX_PILE = 32
MAX_DRAW = 4

FIRST_STAR = MAX_FILMS
FIRST_AWARD = FIRST_STAR + MAX_STARS
CARDS = FIRST_AWARD + MAX_AWARDS
TITLES = (1 << FIRST_STAR) - 1
TRADABLE = (1 << FIRST_AWARD) - 1
STARS = TRADABLE & ~TITLES

BANK = -1  # in place of a seat
NONE = -1  # in place of a card, film, bidder or place in a draw

# The rulebook's sums.
DOLLARS = 10_000
STARTING_CASH = 450
PRICE_PER_PIP = 5
LOAN_FEE = 30
AWARD_FEE = 15
STAR_BANK_PRICE, AWARD_BANK_PRICE = 10, 20
STAR_WEALTH, AWARD_WEALTH = 20, 30

# The first two kinds of space also number the piles of event cards.
SPACE_KINDS = ("dead_or_alive", "tombstone", "agency", "start")
DEAD_OR_ALIVE, TOMBSTONE, AGENCY, START, PRODUCTION = range(5)

EFFECTS = ("collect", "pay", "move", "go_to", "miss_turn", "loan", "award_trip", "major_award")
COLLECT, PAY, MOVE, GO_TO, MISS_TURN, LOAN, AWARD_TRIP, MAJOR_AWARD = range(len(EFFECTS))
COUNTED = ("once", "production", "star")
ONCE, PER_PRODUCTION, PER_STAR = range(len(COUNTED))

REASONS = ("start", "purchase", "fee", "card", "sale", "trade", "bankruptcy")
FOR_START, FOR_PURCHASE, FOR_FEE, FOR_CARD, FOR_SALE, FOR_TRADE, FOR_BANKRUPTCY = range(len(REASONS))

CARD_TRAITS = 5  # the numbers that describe an event card, in the default observation
RAW_CARD_TRAITS, RAW_FILM_TRAITS = 2, 5  # and an event card and a film, in the raw one


class Phase(IntEnum):
    """The kinds of decision, and then the steps between them."""

    TURN = 0
    BUY_TITLE = 1
    AUCTION = 2
    DOUBLES = 3
    AGENCY_TRIP = 4
    LOAN_TRIP = 5
    AWARD_TRIP = 6
    PICK_STAR = 7
    BUY_STAR = 8
    BORROW_STAR = 9
    DEBT = 10
    SELL = 11
    BUILD_OFFER = 12
    ANSWER_OFFER = 13
    # The rest are steps at which nobody is asked.
    LAND = 14
    DRAW_STARS = 15
    DRAW_CARD = 16
    CARRY_ON = 17


DECISIONS = Phase.LAND.value


class Luck(IntEnum):
    """The kinds of draw."""

    FIRST_PLAYER = 0
    TITLE = 1
    FIRST_DIE = 2
    SECOND_DIE = 3
    FIRST_PRICE_DIE = 4
    SECOND_PRICE_DIE = 5
    STAR = 6
    DEAD_OR_ALIVE = 7
    TOMBSTONE = 8


class Happening(IntEnum):
    """The kinds of event. `EVENT_FIELDS` names the values of each."""

    DEAL = 0
    TURN = 1
    MISS_TURN = 2
    ROLL = 3
    MOVE = 4
    STAY = 5
    PAY = 6
    BUY = 7
    DECLINE = 8
    AUCTION = 9
    BID = 10
    PASS = 11
    UNSOLD = 12
    DRAW_STARS = 13
    SEE_STAR = 14
    PICK_STAR = 15
    PRICE_ROLL = 16
    BUY_STAR = 17
    DECLINE_STAR = 18
    RETURN_STARS = 19
    DRAW_CARD = 20
    WIN_AWARD = 21
    PLACE_AWARD = 22
    SELL = 23
    BEGIN_OFFER = 24
    ADD_CARD = 25
    OFFER = 26
    CANCEL = 27
    ACCEPT = 28
    REFUSE = 29
    HAND_OVER = 30
    DEBT = 31
    BANKRUPT = 32


EVENT_FIELDS: dict[IntEnum, tuple[str, ...]] = {
    Happening.DEAL: ("card",),
    Happening.TURN: (),
    Happening.MISS_TURN: (),
    Happening.ROLL: ("first", "second"),
    Happening.MOVE: ("start", "end"),
    Happening.STAY: (),
    Happening.PAY: ("payer", "payee", "amount", "reason"),
    Happening.BUY: ("card", "price"),
    Happening.DECLINE: ("card",),
    Happening.AUCTION: ("card", "opening"),
    Happening.BID: ("amount",),
    Happening.PASS: (),
    Happening.UNSOLD: ("card",),
    Happening.DRAW_STARS: ("count",),
    Happening.SEE_STAR: ("card", "place"),
    Happening.PICK_STAR: ("card", "place"),
    Happening.PRICE_ROLL: ("first", "second", "price"),
    Happening.BUY_STAR: ("card", "price", "place"),
    Happening.DECLINE_STAR: (),
    Happening.RETURN_STARS: ("count",),
    Happening.DRAW_CARD: ("pile", "entry"),
    Happening.WIN_AWARD: ("card",),
    Happening.PLACE_AWARD: ("card", "film"),
    Happening.SELL: ("card", "price"),
    Happening.BEGIN_OFFER: ("partner",),
    Happening.ADD_CARD: ("card", "giver"),
    Happening.OFFER: ("partner", "cash"),
    Happening.CANCEL: (),
    Happening.ACCEPT: ("proposer",),
    Happening.REFUSE: ("proposer",),
    Happening.HAND_OVER: ("card", "taker"),
    Happening.DEBT: ("creditor", "amount"),
    Happening.BANKRUPT: ("creditor",),
}


class State(BaseState):
    """One position. Released pickles hold its bytes, so new fields go at the end."""

    cash: Annotated[Longs, MAX_PLAYERS]
    held: Annotated[Longs, MAX_PLAYERS]  # each seat's cards
    space: Annotated[Longs, MAX_PLAYERS]
    turns_to_miss: Annotated[Ints, MAX_PLAYERS]
    award_film: Annotated[Bytes, MAX_AWARDS]  # the production that each award is on, or NONE
    bank: int  # all that the Bank has taken in, less all that it has paid out
    first_player: int
    rounds: int  # rounds completed
    # What is still to come in this turn.
    has_doubles_choice: bool
    has_agency_trip: bool
    unsettled: int  # the seats that a card's drawer has yet to settle with, one bit for each
    card_sum: int  # what each of them pays the drawer; negative if the drawer pays
    lots: int  # a bankrupt's cards that are yet to be auctioned
    bankrupt: int  # whose they were
    # A purchase, an auction or a debt.
    price: int  # the price asked, the highest bid (or the opening one), or the sum owed
    lot: int  # the title on offer or the card at auction
    bidders: int  # those who have not passed, one bit for each
    leader: int  # or NONE
    creditor: int
    reason: int  # for the debt: an index into REASONS
    # A sale or an offer.
    interrupted: int  # the phase to go back to
    offers_left: int
    proposer: int
    partner: int
    offered: int  # the cards that would change hands
    offered_cash: int  # from the proposer to the partner; negative if it goes the other way
    # An Agency draw. Sets of places in the draw are one bit for each.
    is_loan: bool
    drawn_count: int
    titles_at_draw: int
    priced: int  # the places rolled for; only their number is public
    signed: int  # the places bought
    picked: int  # the place being priced, or NONE; only the drawer knows which
    drawn: Annotated[Bytes, MAX_DRAW]
    drawn_seen_by: Annotated[Bytes, MAX_DRAW]
    # The piles, top first, and 0 past their ends.
    star_count: int
    stars: Annotated[Bytes, MAX_STARS]
    stars_seen_by: Annotated[Bytes, MAX_STARS]  # the seats that know each card of the pile, one bit for each
    pile_count: Annotated[Longs, 2]
    unseen: Annotated[Longs, 2]  # how many on top have never been drawn; everyone knows the rest
    piles: Annotated[Bytes, 2, MAX_PILE]


class Offsets(Record):
    """Where each part of the default observation starts."""

    phase: int
    turn: int
    players: int
    titles: int
    stars: int
    films: int
    fees: int
    prospects: int
    next_stars: int
    next_cards: int
    due: int
    roles: int
    offer: int
    trip: int
    lot: int
    acceptance: int
    bids: int
    drawn: int
    cards: int
    terms: int


class RawOffsets(Record):
    """Where each part of the raw observation starts, and each secret part of `state()`."""

    phase: int
    turn: int
    sums: int
    cash: int
    players: int
    titles: int
    stars: int
    awards: int
    drawn: int
    seen_by_rivals: int
    event_depths: int
    event_cards: int
    films: int
    board: int
    secret_star_depths: int
    secret_event_depths: int
    secret_drawn: int


class Setup(BaseSetup):
    """The options and the pack, as the rules read them."""

    titles_dealt: int  # to each player
    draw_size: int
    wealth_target: int  # or 0
    round_limit: int  # or 0
    offers_per_turn: int
    free_selling: bool
    start_pay: int
    space_count: int
    film_count: int
    all_cards: int
    at: Offsets
    raw: RawOffsets
    # By space.
    space_kind: Annotated[Longs, MAX_SPACES]
    film_at: Annotated[Longs, MAX_SPACES]
    steps_to_agency: Annotated[Longs, MAX_SPACES]  # negative for backwards
    nearest_agency: Annotated[Longs, MAX_SPACES]
    steps_to_tombstone: Annotated[Longs, MAX_SPACES]
    landing_odds: Annotated[Floats, MAX_SPACES, MAX_FILMS]  # of reaching each film with one roll
    visits: Annotated[Floats, MAX_SPACES, MAX_FILMS]  # the mean landings on each film in the next two rolls
    film_traits: Annotated[Floats, MAX_SPACES, 2 * MAX_FILMS]
    raw_films: Annotated[Floats, MAX_SPACES, MAX_FILMS * RAW_FILM_TRAITS]
    raw_board: Annotated[Floats, MAX_SPACES, MAX_SPACES]
    # By card or film.
    film_space: Annotated[Longs, MAX_FILMS]
    bank_price: Annotated[Longs, CARDS]
    fees: Annotated[Longs, MAX_FILMS, 3]
    # Sums over a set of films, by each of its two bytes: costs, and what a title and each star add to the fee.
    cost_sums: Annotated[Ints, 2, 256]
    fee_sums: Annotated[Ints, 3, 2, 256]
    # By pile and event card.
    pile_sizes: Annotated[Longs, 2]
    first_alike: Annotated[Bytes, 2, MAX_PILE]  # the first entry that is the very same card
    effect: Annotated[Longs, 2, MAX_PILE]
    amount: Annotated[Longs, 2, MAX_PILE]  # a sum, or a Major Award's card
    counted: Annotated[Longs, 2, MAX_PILE]
    with_each_player: Annotated[Bytes, 2, MAX_PILE]
    steps: Annotated[Bytes, 2, MAX_PILE, MAX_SPACES]  # how far it moves a token from each space
    card_traits: Annotated[Floats, 2, MAX_PILE, CARD_TRAITS]
    raw_event_cards: Annotated[Floats, 2 * MAX_PILE * RAW_CARD_TRAITS]
    award_entry: Annotated[Longs, MAX_AWARDS]  # each Major Award's event card
