"""The centre pile, and the magic card that ends the game."""

from freaks_env.core import (
    FINISHED,
    Table,
    announce,
    any_of,
    below,
    count_bits,
    finish_in_proportion,
    finish_with_winner,
    inline_rule,
    is_explicit,
    rule,
    seat_after,
    whisper,
)
from freaks_env.games.horrorclix.moves import note_move
from freaks_env.games.horrorclix.state import (
    ALL_CARDS,
    CARDS,
    CENTRE,
    MAGIC_PILE,
    Happening,
    Luck,
    Setup,
    State,
)

TAX_CARDS = 2


@rule
def _any_card(table: Table, cards: int, kind: Luck, seat: int) -> int:
    """One of a set of cards, which must not be empty."""
    if is_explicit(table):
        return any_of(table, cards, kind, seat)
    while True:
        card = below(table, CARDS)
        if cards >> card & 1:
            return card


@rule
def deal_magic_pile(state: State, table: Table) -> None:
    """Sets aside twelve cards of a second deck. Explicit chance says which they are only as they are turned over."""
    deck, place = ALL_CARDS, 0
    while place < MAGIC_PILE:
        card = state.magic_pile[place] = place if is_explicit(table) else below(table, CARDS)
        place += deck >> card & 1  # one that has been dealt already is written over
        deck &= ~(1 << card)


@inline_rule
def magic_card(state: State) -> int:
    """The last of the cards set aside. Whoever holds its twin at the end wins."""
    return int(state.magic_pile[MAGIC_PILE - 1])


@inline_rule
def magic_card_is_shown(state: State, setup: Setup) -> bool:
    """It is turned over once the centre is empty, if the game is played with it."""
    return bool(setup.magic_card and state.pile == 0)


@rule
def draw_cards(state: State, setup: Setup, table: Table, cards: int) -> None:
    """The player whose turn it is draws. Taking the last card ends the game."""
    seat, cards = state.turn_player, min(cards, count_bits(state.pile))
    for _ in range(cards):
        card = _any_card(table, state.pile, Luck.CARD, seat)
        if state.moves_noted:  # until a card has been paid in tax, a draw tells the others nothing
            note_move(state, CENTRE, seat, card, count_bits(state.pile))
        state.pile &= ~(1 << card)
        state.hand[seat] |= 1 << card
        whisper(table, Happening.CARD_DRAWN, seat, card)
    for other in range(setup.num_players):
        state.known_in_pile[other] &= state.pile if other == seat else 0
    announce(table, Happening.DRAW, seat, cards, count_bits(state.pile))
    if magic_card_is_shown(state, setup):
        _reveal_magic_card(state, setup, table)
    elif state.pile == 0:
        share_by_cards(state, setup, FINISHED)


@inline_rule
def pay_tax(state: State, table: Table) -> None:
    """The player whose turn it is returns two cards at random to the centre, or all that they hold."""
    seat = state.turn_player
    cards = min(TAX_CARDS, count_bits(state.hand[seat]))
    for _ in range(cards):
        card = _any_card(table, state.hand[seat], Luck.TAX, seat)
        note_move(state, seat, CENTRE, card, count_bits(state.hand[seat]))
        state.hand[seat] &= ~(1 << card)
        state.pile |= 1 << card
        state.known_in_pile[seat] |= 1 << card
        whisper(table, Happening.CARD_RETURNED, seat, card)
    announce(table, Happening.TAX, seat, cards, count_bits(state.pile))


@inline_rule
def _reveal_magic_card(state: State, setup: Setup, table: Table) -> None:
    seat, deck = state.turn_player, ALL_CARDS
    for place in range(MAGIC_PILE):
        seat = seat_after(setup, seat, 1)
        if is_explicit(table):
            state.magic_pile[place] = any_of(table, deck, Luck.MAGIC_PILE, seat)
            deck &= ~(1 << int(state.magic_pile[place]))
        announce(table, Happening.REVEAL, seat, int(state.magic_pile[place]))
    for seat in range(setup.num_players):
        if state.hand[seat] >> magic_card(state) & 1:
            announce(table, Happening.MAGIC_CARD, seat, magic_card(state))
            finish_with_winner(state, setup, seat)


@inline_rule
def share_by_cards(state: State, setup: Setup, status: int) -> None:
    """Ends the game, with an equal part of the win for each card held."""
    for seat in range(setup.num_players):
        state.shares[seat] = count_bits(state.hand[seat])
    finish_in_proportion(state, setup, status)
