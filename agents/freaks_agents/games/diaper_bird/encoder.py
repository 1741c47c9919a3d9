"""Diaper Bird for a shared network: columns are counted by their build, whatever their colours and their order."""

from freaks_agents.games.diaper_bird.encoded_choices import (
    CHANGE,
    LOOT,
    STEALING,
    describe_loot,
    describe_placings,
    describe_steals,
    describe_swaps,
)
from freaks_agents.games.diaper_bird.outlook import BUILD, BUILDS, OUTLOOK, Cards, column_of, lay_out_cards
from freaks_agents.networks.encoders import StateEncoder, kernel_for
from freaks_env.core import (
    MAX_PLAYERS,
    PLAYING,
    Floats,
    Layout,
    Part,
    inline_rule,
    put,
    put_all,
    rule,
    seat_after,
    seats_between,
)
from freaks_env.games.diaper_bird.actions import ATTACH, PLACE, ROB, STEAL, SWAP, action_names
from freaks_env.games.diaper_bird.rules import loose_cards, stealable_cards, tally
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    CARDS_STOLEN,
    COLUMNS,
    PART_COUNT,
    SHMEIRDOS_TO_WIN,
    Phase,
    Setup,
    State,
)

_TALLIES, _CARD_KINDS = 4, 4
_PLAYER_WIDTH = _TALLIES + OUTLOOK
_VICTIM_WIDTH = _PLAYER_WIDTH + LOOT
_MOST = 16.0  # no feature comes near it


def _choices(name: str, rows: int, width: int, first_action: int) -> Part:
    return Part(name, (rows, width), "see `choices`", -_MOST, _MOST, first_action)


_LAYOUT = Layout(
    [
        Part("phase", (len(Phase),), "as in the observation"),
        Part("pending", (4,), "as in the observation", high=_MOST),
        Part("table_size", (MAX_PLAYERS + 1,), "one-hot: the number of players"),
        Part("victim", (MAX_PLAYERS,), "as in the observation"),
        Part("hand", (CARDS_STOLEN, _CARD_KINDS), "the cards to be placed: top, middle, bottom; bolt"),
        Part("players", (MAX_PLAYERS, _PLAYER_WIDTH), "as in the observation, and each one's outlook", high=_MOST),
        Part("builds", (3, BUILDS), "columns by build / 2: own; the rivals' mean; the victim's", high=_MOST),
        _choices("places", COLUMNS, CHANGE, PLACE),
        _choices("creeps", COLUMNS, CHANGE + LOOT, ATTACH),
        _choices("swaps", COLUMNS, CHANGE, SWAP),
        _choices("steals", COLUMNS * PART_COUNT, STEALING, STEAL),
        _choices("victims", MAX_PLAYERS - 1, _VICTIM_WIDTH, ROB),
    ]
)
_PHASE, _PENDING, _TABLE, _VICTIM, _HAND, _PLAYERS, _BUILDS, _PLACES, _CREEPS, _SWAPS, _STEALS, _VICTIMS = (
    part.start for part in _LAYOUT.values()
)


@inline_rule
def _describe_player(cards: Cards, state: State, setup: Setup, observer: int, seat: int, out: Floats, at: int) -> None:
    real_seat = seat_after(setup, observer, seat)
    big_weirdos, shmeirdos, extras = tally(state, setup, real_seat)
    put(out, at, big_weirdos * (1 / BIG_WEIRDOS_TO_WIN))
    put(out, at + 1, shmeirdos * (1 / SHMEIRDOS_TO_WIN))
    put(out, at + 2, extras * (1 / COLUMNS))
    put(out, at + 3, loose_cards(state, setup, real_seat) * (1 / (PART_COUNT * COLUMNS)))
    put_all(out, at + _TALLIES, cards.outlooks[seat])


@inline_rule
def _count_builds(cards: Cards, seat: int, weight: float, out: Floats, at: int) -> None:
    for index in range(COLUMNS):
        out[at + BUILD[column_of(cards, seat, index)]] += weight


@rule
def encode(state: State, setup: Setup, observer: int, cards: Cards, out: Floats) -> None:
    """Fills a vector of zeros with what a seat sees. Only the decider gets the rows that describe actions."""
    lay_out_cards(cards, state, setup, observer)
    put(out, _TABLE + setup.num_players, 1)
    for seat in range(setup.num_players):
        _describe_player(cards, state, setup, observer, seat, out, _PLAYERS + seat * _PLAYER_WIDTH)
        _count_builds(cards, seat, 0.5 / (setup.num_players - 1) if seat else 0.5, out, _BUILDS + min(seat, 1) * BUILDS)
    if state.status != PLAYING:
        return
    put(out, _PHASE + state.phase, 1)
    out[_PENDING], out[_PENDING + 1] = state.draws_due * (1 / COLUMNS), state.extras_left * (1 / COLUMNS)
    out[_PENDING + 2], out[_PENDING + 3] = state.creep_count * (1 / COLUMNS), state.creep_has_acted
    for place in range(CARDS_STOLEN):
        put_all(out, _HAND + place * _CARD_KINDS, setup.card_traits[state.hand[place], :_CARD_KINDS])
    victim, held = seats_between(setup, observer, state.victim), int(state.hand[0])
    if state.phase == Phase.STEAL:
        put(out, _VICTIM + victim, 1)
        _count_builds(cards, victim, 0.5, out, _BUILDS + 2 * BUILDS)
    if observer != state.decider:
        return
    if state.phase == Phase.PLACE:
        describe_placings(cards, setup, held, out, _PLACES, _CREEPS)
    elif state.phase == Phase.SWAP:
        describe_swaps(cards, setup, out, _SWAPS)
    elif state.phase == Phase.STEAL:
        describe_steals(cards, setup, victim, held, stealable_cards(state, setup, state.victim), out, _STEALS)
    elif state.phase == Phase.ROB:
        for seat in range(1, setup.num_players):
            at = _VICTIMS + (seat - 1) * _VICTIM_WIDTH
            _describe_player(cards, state, setup, observer, seat, out, at)
            describe_loot(cards, setup, seat, out, at + _PLAYER_WIDTH)


class GameEncoder(StateEncoder):
    """The encoder of Diaper Bird at any table."""

    shape = _LAYOUT, MAX_PLAYERS, tuple(action_names(MAX_PLAYERS))
    scratch_type, kernel = Cards, kernel_for(encode)
