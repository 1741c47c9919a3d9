"""What a player sees: every column, the counts of the deck and the discards, and what each choice would do."""

import numpy as np

from freaks_env.core import (
    PLAYING,
    Floats,
    Ints,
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
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.actions import ATTACH, PLACE, ROB, STEAL, SWAP
from freaks_env.games.diaper_bird.rules import (
    column_at,
    is_a_win,
    loose_cards,
    placings,
    stealable_cards,
    swappable_middles,
    tally,
)
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    BIRD,
    CARD_LIMIT,
    CARD_TRAITS,
    CARDS_STOLEN,
    COLUMN_TRAITS,
    COLUMNS,
    DIAPER,
    MIDDLE_CARD,
    NO_CARD,
    PARTS,
    SHMEIRDOS_TO_WIN,
    Phase,
    Setup,
    State,
)

# A column's traits begin with its build, which leaves out which ends and colours it has.
_BUILD = 8
_BOLTS, _ENDS_MATCH = 3, 4
_PLAYER_WIDTH = 4
_PLACE_WIDTH = _BUILD + 2
_CREEP_WIDTH = 3
_SWAP_WIDTH = _BUILD + 1
_STEAL_WIDTH = 12
_VICTIM_WIDTH = _PLAYER_WIDTH + 4
_PLACES = len(PARTS) * COLUMNS
_MOST_EXTRAS = 8  # three Diaper Birds and two other Big Weirdos, as the game is won


def observation_parts(players: int) -> list[Part]:
    """The parts of the default observation. Players start from oneself."""
    cards, count_scale = (CARD_LIMIT,), _MOST_EXTRAS / COLUMNS
    return [
        Part("phase", (len(Phase),), "one-hot: swap, place, rob, steal, extra"),
        Part("decider", (players,), "one-hot: whose turn it is"),
        Part("victim", (players,), "one-hot, while cards are being stolen: from whom"),
        Part("turns_left", (1,), "as a share of `max_turns`"),
        Part(
            "pending",
            (4,),
            "draws due / 5; extra cards left / 5; Creeps in line / 5; whether the first Creep has acted",
            high=count_scale,
        ),
        Part(
            "hand",
            (CARDS_STOLEN, CARD_TRAITS),
            "the cards to be placed, in order: top, middle, bottom; bolt; coloured; the colour's number in three bits",
        ),
        Part("deck_size", (1,), "as a share of the pack"),
        Part("deck", cards, "by the card's number (0 is unused): the share of its copies that are in the deck"),
        Part("discards", cards, "likewise for the discards"),
        Part(
            "players",
            (players, _PLAYER_WIDTH),
            "Big Weirdos / 5; Shmeirdos / 3; extra cards a turn / 5; cards outside Shmeirdos / 15",
            high=count_scale,
        ),
        Part(
            "columns",
            (players, COLUMNS, COLUMN_TRAITS),
            "its build (has one end; has both ends; has a middle; bolts / 2; the ends match; Big Weirdo; Shmeirdo; "
            "Creep), then for the top and the bottom: coloured, and the colour's number in three bits, or "
            "0, 1, 1, 1 for a bolt",
        ),
        Part(
            "places",
            (COLUMNS, _PLACE_WIDTH),
            "for each legal placing: the column's build afterwards; if it then has one end, the share of the "
            "matching card's copies that are in the deck; whether it wins",
            first_action=PLACE,
        ),
        Part(
            "creeps",
            (COLUMNS, _CREEP_WIDTH),
            "for each Creep that can be made: 1; its bolts / 2; whether its ends match",
            first_action=ATTACH,
        ),
        Part(
            "swaps",
            (COLUMNS, _SWAP_WIDTH),
            "for each middle that can be swapped: its column's build now, and the matching card's share as above",
            first_action=SWAP,
        ),
        Part(
            "steals",
            (_PLACES, _STEAL_WIDTH),
            "for each card that can be stolen: it is a middle; it has a bolt; its column's cards / 3, bolts / 2, "
            "matching ends, and being a Big Weirdo; among the thief's columns as they stand it would fit, make a "
            "Creep, match an end, make a Big Weirdo, make a Shmeirdo; it is of the same part as the card just stolen",
            first_action=STEAL,
        ),
        Part(
            "victims",
            (players - 1, _VICTIM_WIDTH),
            "for each opponent, when picking one to rob: their row of `players`; they have a loose card that has a "
            "bolt, or that would make the thief a Creep, a Big Weirdo, a Shmeirdo",
            high=count_scale,
            first_action=ROB,
        ),
    ]


def _colour_bits(card: int) -> list[int]:
    return [(columns.colour_of(card) or 0) >> bit & 1 for bit in range(3)]


def card_traits(card: int) -> list[float]:
    """A card's row of the part `hand`."""
    parts = [card != NO_CARD and columns.part_of(card) == part for part in range(len(PARTS))]
    return [*parts, card in columns.BOLTS, columns.colour_of(card) is not None, *_colour_bits(card)]


def column_traits(column: int) -> list[float]:
    """A column's row of the part `columns`."""
    top, middle, bottom = columns.cards(column)
    traits: list[float] = [bool(top) != bool(bottom), bool(top and bottom), bool(middle), columns.bolts(column) / 2]
    traits += [columns.ends_match(column), columns.is_big_weirdo(column), columns.is_shmeirdo(column)]
    traits.append(bool(column & columns.CREEP))
    for end in (top, bottom):
        traits += [0, 1, 1, 1] if end in columns.BOLTS else [bool(end), *_colour_bits(end)]
    return traits


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the default observation. Only the decider gets the rows that describe actions."""
    at = setup.at
    put(out, at.turns_left, turns_left(state, setup))
    put(out, at.deck_size, state.deck_size / setup.card_count)
    _observe_pile(setup, state.deck, out, at.deck)
    _observe_pile(setup, state.discards, out, at.discards)
    for offset in range(setup.num_players):
        owner = seat_after(setup, seat, offset)
        _observe_player(state, setup, owner, out, at.players + offset * _PLAYER_WIDTH)
        for index in range(COLUMNS):
            start = at.columns + (offset * COLUMNS + index) * COLUMN_TRAITS
            put_all(out, start, setup.column_traits[column_at(state, owner, index)])
    if state.status != PLAYING:
        return
    put(out, at.phase + state.phase, 1)
    put(out, at.decider + seats_between(setup, seat, state.decider), 1)
    put(out, at.victim + seats_between(setup, seat, state.victim), state.phase == Phase.STEAL)
    put(out, at.pending, state.draws_due * (1 / COLUMNS))
    put(out, at.pending + 1, state.extras_left * (1 / COLUMNS))
    put(out, at.pending + 2, state.creep_count * (1 / COLUMNS))
    put(out, at.pending + 3, state.creep_has_acted)
    for place in range(CARDS_STOLEN):
        put_all(out, at.hand + place * CARD_TRAITS, setup.card_traits[np.uint8(state.hand[place])])
    if seat != state.decider:
        return
    if state.phase == Phase.PLACE:
        _observe_placings(state, setup, out)
    elif state.phase == Phase.SWAP:
        _observe_swaps(state, setup, out)
    elif state.phase == Phase.STEAL:
        _observe_steals(state, setup, out)
    elif state.phase == Phase.ROB:
        _observe_victims(state, setup, out)


@inline_rule
def _share_of_copies(setup: Setup, card: int, count: int) -> float:
    return float(np.float32(count) * setup.share_of_one[card])


@inline_rule
def _observe_pile(setup: Setup, pile: Ints, out: Floats, at: int) -> None:
    for card in range(len(pile)):
        put(out, at + card, _share_of_copies(setup, card, pile[card]))


@inline_rule
def _observe_player(state: State, setup: Setup, seat: int, out: Floats, at: int) -> None:
    big_weirdos, shmeirdos, extras = tally(state, setup, seat)
    loose = loose_cards(state, setup, seat)
    put(out, at, big_weirdos * (1 / BIG_WEIRDOS_TO_WIN))
    put(out, at + 1, shmeirdos * (1 / SHMEIRDOS_TO_WIN))
    put(out, at + 2, extras * (1 / COLUMNS))
    put(out, at + 3, loose * (1 / _PLACES))


@inline_rule
def _observe_build(state: State, setup: Setup, column: int, out: Floats, at: int) -> None:
    put_all(out, at, setup.column_traits[np.uint64(column), :_BUILD])
    match = int(np.uint8(setup.missing_match[np.uint64(column)]))
    put(out, at + _BUILD, _share_of_copies(setup, match, state.deck[match]))


@inline_rule
def _observe_placings(state: State, setup: Setup, out: Floats) -> None:
    places, creeps = placings(state, setup)
    big_weirdos, shmeirdos, _ = tally(state, setup, state.decider)
    while places:
        index = lowest_bit(places)
        after = column_at(state, state.decider, index) + setup.alone[state.hand[0]]
        at = setup.at.places + index * _PLACE_WIDTH
        _observe_build(state, setup, after, out, at)
        wins = is_a_win(big_weirdos + setup.is_big_weirdo[after], shmeirdos + setup.is_shmeirdo[after])
        put(out, at + _BUILD + 1, wins)
        at, can_attach = setup.at.creeps + index * _CREEP_WIDTH, creeps >> index & 1
        put(out, at, can_attach)
        put(out, at + 1, can_attach * setup.column_traits[after, _BOLTS])
        put(out, at + 2, can_attach * setup.column_traits[after, _ENDS_MATCH])
        places = without_lowest_bit(places)


@inline_rule
def _observe_swaps(state: State, setup: Setup, out: Floats) -> None:
    middles = swappable_middles(state, setup)
    while middles:
        index = lowest_bit(middles)
        _observe_build(state, setup, column_at(state, state.decider, index), out, setup.at.swaps + index * _SWAP_WIDTH)
        middles = without_lowest_bit(middles)


@rule
def _uses_of_cards(state: State, setup: Setup) -> tuple[int, int, int, int, int]:
    """The cards that would fit the decider's columns, make a Creep, match an end, make a Big Weirdo, a Shmeirdo."""
    fitting = creeping = matching = completing = perfecting = 0
    for index in range(COLUMNS):
        column = column_at(state, state.decider, index)
        match = 1 << int(setup.missing_match[column])
        fills_the_gap = int(setup.is_shmeirdo[column | setup.alone[MIDDLE_CARD]]) << MIDDLE_CARD
        fitting |= int(setup.fitting[column])
        creeping |= int(setup.creeping[column])
        matching |= match
        completing |= int(setup.completing[column])
        perfecting |= int(setup.completing[column]) & (match | fills_the_gap)
    return fitting, creeping, matching, completing, perfecting


@inline_rule
def _observe_steals(state: State, setup: Setup, out: Floats) -> None:
    fitting, creeping, matching, completing, perfecting = _uses_of_cards(state, setup)
    places = stealable_cards(state, setup, state.victim)
    while places:
        index, part = divmod(lowest_bit(places), 3)
        column, at = column_at(state, state.victim, index), setup.at.steals + lowest_bit(places) * _STEAL_WIDTH
        card = int(setup.cards[column, part])
        put(out, at, card == MIDDLE_CARD)
        put(out, at + 1, (card == BIRD) | (card == DIAPER))
        put(out, at + 2, count_bits(int(setup.loose_parts[column])) * (1 / 3))
        put(out, at + 3, setup.column_traits[column, _BOLTS])
        put(out, at + 4, setup.column_traits[column, _ENDS_MATCH])
        put(out, at + 5, setup.is_big_weirdo[column])
        put(out, at + 6, fitting >> card & 1)
        put(out, at + 7, creeping >> card & 1)
        put(out, at + 8, matching >> card & 1)
        put(out, at + 9, completing >> card & 1)
        put(out, at + 10, perfecting >> card & 1)
        put(out, at + 11, setup.card_traits[state.hand[0], part])
        places = without_lowest_bit(places)


@rule
def _observe_victims(state: State, setup: Setup, out: Floats) -> None:
    _, creeping, _, completing, perfecting = _uses_of_cards(state, setup)
    for steps in range(1, setup.num_players):
        seat, at = seat_after(setup, state.decider, steps), setup.at.victims + (steps - 1) * _VICTIM_WIDTH
        loose, places = 0, stealable_cards(state, setup, seat)
        while places:
            index, part = divmod(lowest_bit(places), 3)
            loose |= 1 << int(setup.cards[column_at(state, seat, index), part])
            places = without_lowest_bit(places)
        _observe_player(state, setup, seat, out, at)
        put(out, at + _PLAYER_WIDTH, loose & (1 << BIRD | 1 << DIAPER) != 0)
        put(out, at + _PLAYER_WIDTH + 1, loose & creeping != 0)
        put(out, at + _PLAYER_WIDTH + 2, loose & completing != 0)
        put(out, at + _PLAYER_WIDTH + 3, loose & perfecting != 0)
