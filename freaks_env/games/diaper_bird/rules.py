"""The rules of Diaper Bird. Only the turn's player ever decides; `columns` has the rules of a single column."""

import math

import numpy as np

from freaks_env.core import (
    NO_CHOICE,
    NOBODY,
    TRUNCATED,
    Legal,
    Table,
    allow_each,
    announce,
    below,
    by_weight,
    finish_with_leaders,
    finish_with_winner,
    inline_rule,
    is_explicit,
    rule,
    seat_after,
)
from freaks_env.games.diaper_bird.actions import ATTACH, DECLINE, DRAW, PLACE, ROB, STEAL, SWAP, TAKE_EXTRA
from freaks_env.games.diaper_bird.columns import CREEP, EMPTY, PROGRESS_PER_CARD
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    BOTTOM,
    CARD_LIMIT,
    COLUMN_LIMIT,
    COLUMNS,
    MIDDLE,
    MIDDLE_CARD,
    NO_CARD,
    SHMEIRDOS_TO_WIN,
    TOP,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)

# Reading the table


@inline_rule
def column_at(state: State, seat: int, index: int) -> int:
    """One of a player's columns. The mask tells the compiler that it is never a negative index."""
    return int(state.columns[np.uint64(seat), np.uint64(index)]) & (COLUMN_LIMIT - 1)


@inline_rule
def _sum_of_tallies(state: State, setup: Setup, seat: int) -> int:
    total = 0
    for index in range(COLUMNS):
        total += int(setup.tallies[column_at(state, seat, index)])
    return total


@inline_rule
def tally(state: State, setup: Setup, seat: int) -> tuple[int, int, int]:
    """A player's Big Weirdos, their Shmeirdos, and the extra cards that those give."""
    total = _sum_of_tallies(state, setup, seat)
    return total & 255, total >> 8 & 255, total >> 16 & 255


@inline_rule
def loose_cards(state: State, setup: Setup, seat: int) -> int:
    """How many of a player's cards are outside Shmeirdos."""
    return _sum_of_tallies(state, setup, seat) >> 24


@inline_rule
def is_a_win(big_weirdos: int, shmeirdos: int) -> bool:
    """Five Big Weirdos win, and so do three Shmeirdos."""
    return (big_weirdos >= BIG_WEIRDOS_TO_WIN) | (shmeirdos >= SHMEIRDOS_TO_WIN)


@inline_rule
def _distinct_columns(state: State, seat: int) -> int:
    """One bit for each column that is unlike all before it: identical columns are one choice."""
    distinct = 0
    for index in range(COLUMNS):
        is_new = True
        for earlier in range(index):
            is_new &= column_at(state, seat, earlier) != column_at(state, seat, index)
        distinct |= int(is_new) << index
    return distinct


@inline_rule
def placings(state: State, setup: Setup) -> tuple[int, int]:
    """The columns where the first card in hand can be placed, and those where it can make a Creep."""
    card, places, creeps = int(state.hand[0]), 0, 0
    for index in range(COLUMNS):
        column = column_at(state, state.decider, index)
        places |= (int(setup.fitting[column]) >> card & 1) << index
        creeps |= (int(setup.creeping[column]) >> card & 1) << index
    distinct = _distinct_columns(state, state.decider)
    return places & distinct, creeps & distinct


@inline_rule
def swappable_middles(state: State, setup: Setup) -> int:
    """One bit for each of the decider's columns whose middle can be discarded for a draw."""
    middles = 0
    for index in range(COLUMNS):
        middles |= (int(setup.loose_parts[column_at(state, state.decider, index)]) >> MIDDLE & 1) << index
    return middles & _distinct_columns(state, state.decider)


@rule
def stealable_cards(state: State, setup: Setup, seat: int) -> int:
    """Bit `3 * index + part` for each card that a Creep can pick from this player."""
    places, distinct = 0, _distinct_columns(state, seat)
    for index in range(COLUMNS):
        places |= int(setup.loose_parts[column_at(state, seat, index)]) * (distinct >> index & 1) << 3 * index
    return places


# Turns


@rule
def begin(state: State, setup: Setup, table: Table) -> None:
    """Fills the deck, and starts the turn of a random player."""
    for card in range(CARD_LIMIT):
        state.deck[card] = setup.copies[card]
    state.deck_size = setup.card_count
    _start_turn(state, setup, table, below(table, setup.num_players, Luck.FIRST_PLAYER))


@inline_rule
def _start_turn(state: State, setup: Setup, table: Table, seat: int) -> None:
    state.turn_player = state.decider = seat
    state.phase = Phase.SWAP
    state.draws_due = 1
    announce(table, Happening.TURN, seat)
    if setup.counts_extras_first:
        _count_extras(state, setup, table)


@inline_rule
def _swap_middle(state: State, setup: Setup, table: Table, index: int) -> None:
    state.columns[state.decider, index] -= setup.alone[MIDDLE_CARD]
    state.discards[MIDDLE_CARD] += 1
    state.draws_due += 1
    announce(table, Happening.SWAP, state.decider, index)


@inline_rule
def _count_extras(state: State, setup: Setup, table: Table) -> None:
    _, _, state.extras_left = tally(state, setup, state.decider)
    if table.recording and state.extras_left:
        announce(table, Happening.EXTRAS, state.decider, state.extras_left)


@inline_rule
def _end_turn(state: State, setup: Setup, table: Table) -> None:
    state.turns += 1
    if state.turns < setup.max_turns:
        _start_turn(state, setup, table, seat_after(setup, state.turn_player, 1))
        return
    for seat in range(setup.num_players):
        state.shares[seat], _, _ = tally(state, setup, seat)
    finish_with_leaders(state, setup, TRUNCATED)


# Drawing and placing


@rule
def _reshuffle(state: State, table: Table) -> None:
    for card in range(CARD_LIMIT):
        state.deck[card], state.discards[card] = state.discards[card], 0
        state.deck_size += int(state.deck[card])
    if state.deck_size:
        announce(table, Happening.RESHUFFLE, NOBODY, state.deck_size)


@inline_rule
def _top_card(state: State, table: Table) -> int:
    if is_explicit(table):
        return by_weight(table, state.deck, Luck.CARD, state.decider)
    depth, card = below(table, state.deck_size), CARD_LIMIT
    for each in range(CARD_LIMIT):
        depth -= int(state.deck[each])
        card += depth >> 63  # one back for each card that lies deeper
    return card


@inline_rule
def _draw(state: State, table: Table, is_extra: bool) -> None:
    """Takes a card into the hand, unless both the deck and the discards are empty."""
    state.draws_due -= 1
    if state.deck_size == 0:
        _reshuffle(state, table)
        if state.deck_size == 0:
            return
    card = _top_card(state, table)
    state.deck[card] -= 1
    state.deck_size -= 1
    state.hand[0] = card
    announce(table, Happening.DRAW, state.decider, card, 1 if is_extra else 0)


@inline_rule
def _play_card(state: State, setup: Setup, table: Table, action: int) -> bool:
    """Plays the first card in hand, and returns whether that wins."""
    seat, card = state.decider, int(state.hand[0])
    state.hand[0], state.hand[1] = state.hand[1], NO_CARD
    if action == NO_CHOICE:
        state.discards[card] += 1
        announce(table, Happening.DISCARD, seat, card)
        return False
    if action >= ATTACH:
        state.columns[seat, action - ATTACH] += setup.alone[card] + CREEP
        state.creeps[state.creep_count] = action - ATTACH
        state.creep_count += 1
        announce(table, Happening.CREEP, seat, card, action - ATTACH)
        return False
    index = action - PLACE
    state.columns[seat, index] += setup.alone[card]
    announce(table, Happening.PLACE, seat, card, index)
    column = column_at(state, seat, index)
    if table.recording and setup.is_big_weirdo[column]:
        is_shmeirdo, bolts = int(setup.is_shmeirdo[column]), int(setup.extra_cards[column])
        announce(table, Happening.BIG_WEIRDO, seat, index, is_shmeirdo, bolts)
    big_weirdos, shmeirdos, _ = tally(state, setup, seat)
    return is_a_win(big_weirdos, shmeirdos)


# Little Creeps


@inline_rule
def _steal(state: State, setup: Setup, table: Table, place: int) -> None:
    index, part = divmod(place, 3)
    card = int(setup.cards[column_at(state, state.victim, index), part])
    state.columns[state.victim, index] -= setup.alone[card]
    state.hand[1 if state.hand[0] else 0] = card
    announce(table, Happening.STEAL, state.decider, state.victim, card, index)


@inline_rule
def _discard_creep(state: State, setup: Setup, table: Table) -> None:
    index = int(state.creeps[0])
    column = column_at(state, state.decider, index)
    top, bottom = int(setup.cards[column, TOP]), int(setup.cards[column, BOTTOM])
    state.discards[top] += 1
    state.discards[bottom] += 1
    state.columns[state.decider, index] = EMPTY
    for place in range(COLUMNS - 1):
        state.creeps[place] = state.creeps[place + 1]
    state.creep_count -= 1
    state.creep_has_acted = False
    announce(table, Happening.CREEP_LEAVES, state.decider, index, top, bottom)


@inline_rule
def _carry_on(state: State, setup: Setup, table: Table, is_extra: bool) -> None:
    """Moves to what is due next: cards in hand, then Creeps, then draws, then extra cards, then the next turn."""
    if state.creep_has_acted and not state.hand[0]:
        _discard_creep(state, setup, table)
    while state.draws_due and not state.hand[0] and not state.creep_count:
        _draw(state, table, is_extra)
    if state.hand[0]:
        state.phase = Phase.PLACE
    elif state.creep_count:
        state.phase = Phase.ROB
    elif state.extras_left:
        state.phase = Phase.EXTRA
    else:
        _end_turn(state, setup, table)


# The contract with the core


@rule
def list_actions(state: State, setup: Setup, legal: Legal) -> None:
    """Allows nothing for a card that fits nowhere, or for a Creep with nobody to rob."""
    if state.phase == Phase.PLACE:
        places, creeps = placings(state, setup)
        allow_each(legal, 0, places << PLACE | creeps << ATTACH)
    elif state.phase == Phase.SWAP:
        allow_each(legal, 0, swappable_middles(state, setup) << SWAP | 1 << DRAW)
    elif state.phase == Phase.STEAL:
        allow_each(legal, 0, stealable_cards(state, setup, state.victim) << STEAL)
    elif state.phase == Phase.EXTRA:
        allow_each(legal, 0, 1 << TAKE_EXTRA | 1 << DECLINE)
    else:
        for steps in range(1, setup.num_players):
            can_be_robbed = loose_cards(state, setup, seat_after(setup, state.decider, steps)) > 0
            allow_each(legal, 0, int(can_be_robbed) << (ROB + steps - 1))


@rule
def apply(state: State, setup: Setup, table: Table, action: int) -> None:
    """Plays the action, then draws and discards up to the next step that may hold a choice."""
    if state.phase == Phase.PLACE:
        if _play_card(state, setup, table, action):
            state.turns += 1
            finish_with_winner(state, setup, state.decider)
            return
    elif state.phase == Phase.SWAP:
        if action != DRAW:
            _swap_middle(state, setup, table, action - SWAP)
            return
        if not setup.counts_extras_first:
            _count_extras(state, setup, table)
    elif state.phase == Phase.STEAL:
        _steal(state, setup, table, action - STEAL)
        if not state.hand[1] and loose_cards(state, setup, state.victim):
            return
    elif state.phase == Phase.ROB:
        state.creep_has_acted = True
        if action != NO_CHOICE:
            state.victim, state.phase = seat_after(setup, state.decider, action - ROB + 1), Phase.STEAL
            announce(table, Happening.ROB, state.decider, state.victim, int(state.creeps[0]))
            return
    elif action == TAKE_EXTRA:
        state.extras_left -= 1
        state.draws_due += 1
    else:
        state.extras_left = 0
        announce(table, Happening.DECLINE, state.decider)
    _carry_on(state, setup, table, action == TAKE_EXTRA)


@rule
def redraw_secrets(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Only the draws to come are hidden, and those are in the core's dice."""


@rule
def standing(state: State, setup: Setup, seat: int) -> float:
    """The odds of winning, by the seat's columns and the cards that its turn still holds."""
    progress = 0.0
    for index in range(COLUMNS):
        progress += float(setup.progress[column_at(state, seat, index)])
    if seat == state.turn_player:
        in_hand = int(state.hand[0] != NO_CARD) + int(state.hand[1] != NO_CARD)
        progress += PROGRESS_PER_CARD * (in_hand + state.draws_due + state.extras_left)
    return math.exp(progress)
