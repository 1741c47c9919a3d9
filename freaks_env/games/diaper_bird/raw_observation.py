"""The raw observation: where every card lies and how far the turn has come, with no look-ahead."""

from freaks_env.core import PLAYING, Floats, Part, put, rule, seat_after, seats_between, turns_left
from freaks_env.games.diaper_bird.rules import column_at
from freaks_env.games.diaper_bird.state import (
    CARD_LIMIT,
    CARDS_STOLEN,
    COLUMNS,
    MAX_COPIES,
    PART_COUNT,
    Phase,
    Setup,
    State,
)

_PER_COPY = 1 / 8
_MOST_PENDING = 6  # five swaps and the turn's card; or the bolts of two Diaper Birds and two other Big Weirdos


def raw_parts(players: int) -> list[Part]:
    """The parts of the raw observation. A last axis of 20 is by the card's number, and players start from oneself."""
    return [
        Part("phase", (len(Phase),), "one-hot: swap, place, rob, steal, extra"),
        Part("decider", (players,), "one-hot: whose turn it is"),
        Part("victim", (players,), "one-hot, while cards are being stolen: from whom"),
        Part("turns_left", (1,), "as a share of `max_turns`"),
        Part("pending", (3,), "draws due / 6; extra cards left / 6; whether the first Creep in line has acted"),
        Part(
            "hand",
            (CARDS_STOLEN, CARD_LIMIT),
            "the cards to be placed, in order: one-hot by number, 0 for none",
            is_draw=True,
        ),
        Part(
            "piles",
            (2, CARD_LIMIT),
            "for the deck and the discards: the copies of each card / 8, by number (0 is unused)",
            high=MAX_COPIES * _PER_COPY,
        ),
        Part(
            "columns",
            (players, COLUMNS, CARD_LIMIT),
            "1 at the number of each card in the column; at 0, for a Creep, 1 / its place in line",
            rows_of="columns",
            by_seat=True,
        ),
    ]


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the `raw_parts` as this seat sees them."""
    at = setup.raw
    put(out, at.turns_left, turns_left(state, setup))
    for card in range(CARD_LIMIT):
        put(out, at.piles + card, state.deck[card] * _PER_COPY)
        put(out, at.piles + CARD_LIMIT + card, state.discards[card] * _PER_COPY)
    row = at.columns
    for offset in range(setup.num_players):
        owner = seat_after(setup, seat, offset)
        for index in range(COLUMNS):
            column = column_at(state, owner, index)
            for part in range(PART_COUNT):
                put(out, row + setup.cards[column, part], 1)
            put(out, row, 0)  # where each empty place was marked, to spare a branch
            row += CARD_LIMIT
    if state.status != PLAYING:
        return
    decider = seats_between(setup, seat, state.decider)
    put(out, at.phase + state.phase, 1)
    put(out, at.decider + decider, 1)
    put(out, at.victim + seats_between(setup, seat, state.victim), state.phase == Phase.STEAL)
    put(out, at.pending, state.draws_due * (1 / _MOST_PENDING))
    put(out, at.pending + 1, state.extras_left * (1 / _MOST_PENDING))
    put(out, at.pending + 2, state.creep_has_acted)
    for place in range(CARDS_STOLEN):
        put(out, at.hand + place * CARD_LIMIT + state.hand[place], 1)
    for place in range(state.creep_count):
        put(out, at.columns + (decider * COLUMNS + state.creeps[place]) * CARD_LIMIT, 1 / (place + 1))


@rule
def observe_secrets(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """There are none: the deck has no order until a card is drawn from it."""
