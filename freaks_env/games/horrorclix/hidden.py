"""Dealing again the cards that a player cannot place.

A player who has paid a card in tax knows more than that it is out of sight: it can only be where the draws and taxes
since then could have taken it. So those moves are noted, and played again with the others' cards picked afresh.
"""

from freaks_env.core import Table, any_of, below, count_bits, inline_rule, only, rule
from freaks_env.games.horrorclix.cards import deal_magic_pile, magic_card, magic_card_is_shown
from freaks_env.games.horrorclix.moves import move_at, write_move
from freaks_env.games.horrorclix.state import ALL_CARDS, CARDS, CENTRE, UNSEEN, Setup, State

# The first tries keep the others off any card that the seat went on to draw again, which nearly always fits.
_GUIDED_TRIES = 8
_TRIES_BEFORE_FORGETTING = 200


@inline_rule
def redraw_cards(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Deals again every card that the seat cannot place."""
    shown = only(magic_card(state)) if magic_card_is_shown(state, setup) else 0
    in_centre = state.known_in_pile[seat] | _place_paid_cards(state, setup, table, seat)
    unplaced = ALL_CARDS & ~(state.hand[seat] | in_centre | shown)
    for other in range(setup.num_players):
        unplaced &= ~state.known_in_pile[other]
    for other in range(setup.num_players):
        if other != seat:
            kept = state.hand[other] & shown | state.known_in_pile[other]
            dealt = _any_cards(table, unplaced, count_bits(state.hand[other]) - count_bits(kept))
            state.hand[other], state.known_in_pile[other] = kept | dealt, 0
            unplaced &= ~dealt
    state.pile = unplaced | in_centre
    for move in range(state.moves_noted):
        giver, taker, _, among = move_at(state, move)
        if giver != seat and taker != seat:
            write_move(state, move, giver, taker, UNSEEN, among)
    if not shown:
        deal_magic_pile(state, table)


@inline_rule
def _any_cards(table: Table, cards: int, count: int) -> int:
    """So many of a set of cards, with no branch on whether a try found one."""
    left, goal = cards, count_bits(cards) - count
    while count_bits(left) > goal:
        left &= ~(1 << below(table, CARDS))
    return cards & ~left


@inline_rule
def _place_paid_cards(state: State, setup: Setup, table: Table, seat: int) -> int:
    """Of the cards that the seat paid, returns those now in the centre.

    Those that another player holds are left in that player's `known_in_pile`, which is redrawn and so free for this.
    """
    tries, in_centre = 0, -1
    while in_centre < 0:
        for other in range(setup.num_players):
            state.known_in_pile[other] *= other == seat
        first = max(0, tries - _TRIES_BEFORE_FORGETTING)
        if first >= state.moves_noted or state.pile == 0:
            return 0
        in_centre, tries = _follow_paid_cards(state, table, seat, first, tries < _GUIDED_TRIES), tries + 1
    return in_centre


@rule
def _follow_paid_cards(state: State, table: Table, seat: int, first: int, is_guided: bool) -> int:
    """One try, from the move `first` on. It returns -1 if it contradicts a draw of the seat's own."""
    held, in_centre, kept_back = state.known_in_pile, 0, 0
    for move in range(first, state.moves_noted):
        giver, taker, moved, among = move_at(state, move)
        card = 0 if moved == UNSEEN else only(moved)
        if giver == seat:
            in_centre |= card
            kept_back |= card if is_guided and _draws_later(state, seat, moved, move) else 0
        elif taker == seat:
            if not in_centre & card and (count_bits(in_centre) == among or _is_with_another(state, seat, card)):
                return -1
            in_centre, kept_back = in_centre & ~card, kept_back & ~card
        elif giver == CENTRE:
            if count_bits(kept_back) == among:
                return -1
            card = _perhaps_one(table, in_centre & ~kept_back, among - count_bits(kept_back))
            in_centre, held[taker] = in_centre & ~card, held[taker] | card
        else:
            card = _perhaps_one(table, held[giver], among)
            in_centre, held[giver] = in_centre | card, held[giver] & ~card
    return in_centre


@inline_rule
def _perhaps_one(table: Table, cards: int, among: int) -> int:
    """One card of `among` is picked: its bit if it is one of `cards`, and else 0."""
    return only(any_of(table, cards)) if cards and below(table, among) < count_bits(cards) else 0


@inline_rule
def _draws_later(state: State, seat: int, card: int, paid_at: int) -> bool:
    for move in range(paid_at + 1, state.moves_noted):
        _, taker, moved, _ = move_at(state, move)
        if taker == seat and moved == card:
            return True
    return False


@inline_rule
def _is_with_another(state: State, seat: int, card: int) -> bool:
    for other in range(len(state.known_in_pile)):
        if other != seat and state.known_in_pile[other] & card:
            return True
    return False
