"""Reading a position's cards: the hands, the moves since the first tax, and the magic pile."""

import numpy as np

from freaks_env.core import PLAYING, TRUNCATED, Kernel, Records, Table, new_records, reading, require
from freaks_env.games.horrorclix.content import HorrorClixGame
from freaks_env.games.horrorclix.hidden import redraw_cards
from freaks_env.games.horrorclix.moves import move_at, write_move
from freaks_env.games.horrorclix.position import CARD_NAMES, Position
from freaks_env.games.horrorclix.state import ALL_CARDS, CARDS, CENTRE, UNSEEN, State
from freaks_env.games.horrorclix.text import members

_CARD_NAMED = {name: card for card, name in enumerate(CARD_NAMES)}


def read_cards(game: HorrorClixGame, position: Position, state: State, rng: np.random.Generator) -> int | None:
    """Deals the unknown cards evenly. Returns the seat, if any, that knows better: see `follow_taxes`."""
    hands, unnamed = _named_hands(position)
    sizes = [len(player.cards) for player in position.players]
    unknown = [size - hand.bit_count() for size, hand in zip(sizes, hands, strict=True)]
    in_centre = CARDS - sum(sizes)
    require(in_centre >= 0, "players", f"hold {sum(sizes)} cards, and there are {CARDS}")
    require(in_centre or state.status != PLAYING, "result", "is missing, though the centre is empty")
    require(in_centre or not position.card_moves, "card_moves", "are left out once the centre is empty")
    payer = _read_moves(position, state, hands, unknown)
    possible = [hand | (unnamed if count else 0) for hand, count in zip(hands, unknown, strict=True)]
    _undo_moves(state, [*possible, unnamed], [*sizes, in_centre])
    _read_magic_pile(position, state, rng)
    _check_result(game, position, state, sizes)
    deck = rng.permutation(members(unnamed)).tolist() if any(unknown) else []
    dealt = [hand | sum(1 << deck.pop() for _ in range(count)) for hand, count in zip(hands, unknown, strict=True)]
    state.hand[: len(dealt)], state.pile = dealt, ALL_CARDS - sum(dealt)
    return payer


def _named_hands(position: Position) -> tuple[list[int], int]:
    hands, unnamed = [0] * len(position.players), ALL_CARDS
    for seat, player in enumerate(position.players):
        for name in filter(None, player.cards):
            card = 1 << _CARD_NAMED[name]
            if not unnamed & card:
                require(False, f"players #{seat + 1}, cards", f"the {name} is held twice")
            hands[seat], unnamed = hands[seat] | card, unnamed & ~card
    return hands, unnamed


def _read_moves(position: Position, state: State, hands: list[int], unknown: list[int]) -> int | None:
    """Notes the moves, and the cards that each player is sure are in the centre."""
    moves, sure, named, payers = [], [0] * len(hands), set[int](), set[int]()
    with reading("card_moves"):
        seats = {player: position.seat_of(player) for player in sorted({move[0] for move in position.card_moves})}
    for index, (player, verb, name) in enumerate(position.card_moves):
        seat, card = seats[player], UNSEEN if name is None else _CARD_NAMED[name]
        if name is None and seat in named:
            require(False, f"card_moves #{index + 1}", f"{player} knows this card, if they know an earlier one")
        if name is not None:
            named.add(seat)
        if verb == "draws":
            moves.append((CENTRE, seat, card))
            sure = [0] * seat + [sure[seat] and sure[seat] & ~(1 << card)] + [0] * (len(hands) - seat - 1)
        else:
            moves.append((seat, CENTRE, card))
            if name is not None:
                sure[seat] |= 1 << card
                payers.add(seat)
    for seat in sorted(named):
        require(not unknown[seat], f"players #{seat + 1}, cards", "are all known to a player whose card_moves are")
    if moves:
        state.moves_noted, state.known_in_pile[: len(sure)] = len(moves), sure
    for index, move in enumerate(moves):
        write_move(state, index, *move, 0)
    if not payers or not any(unknown):
        return None
    knowers = named | {seat for seat, hand in enumerate(hands) if hand}
    require(len(knowers) == 1, "card_moves", "with a card named as paid, name every hand, or only what the payer knows")
    return payers.pop()


def _undo_moves(state: State, possible: list[int], sizes: list[int]) -> None:
    """Goes back through the moves, with the cards that each hand and (last) the centre can hold, and how many it does.

    That gives how many cards each was picked from.
    """
    for index in reversed(range(state.moves_noted)):
        giver, taker, card, _ = move_at(state, index)
        sizes[taker], sizes[giver] = sizes[taker] - 1, sizes[giver] + 1
        write_move(state, index, giver, taker, card, sizes[giver])
        if card == UNSEEN:
            possible[giver] |= possible[taker]
        elif possible[taker] >> card & 1:
            possible = [cards & ~(1 << card) for cards in possible]
            possible[giver] |= 1 << card
        else:
            require(False, f"card_moves #{index + 1}", f"the later moves and hands do not fit the {CARD_NAMES[card]}")
        elsewhere = 0
        for cards in possible[:taker] + possible[taker:][1:]:
            elsewhere |= cards
        if sizes[taker] < max((possible[taker] & ~elsewhere).bit_count(), taker == CENTRE):
            holder = "the centre" if taker == CENTRE else "the player"
            require(False, f"card_moves #{index + 1}", f"leaves {holder} with more cards than the later moves allow")


def _read_magic_pile(position: Position, state: State, rng: np.random.Generator) -> None:
    names = position.magic_pile or [None] * len(state.magic_pile)
    given = [_CARD_NAMED[name] for name in names if name]
    require(len(set(given)) == len(given), "magic_pile", "holds a card twice")
    deck = [card for card in rng.permutation(CARDS).tolist() if card not in given] if None in names else []
    state.magic_pile[:] = [_CARD_NAMED[name] if name else deck.pop() for name in names]


def _check_result(game: HorrorClixGame, position: Position, state: State, sizes: list[int]) -> None:
    """A game that is neither played out nor cut off was forfeited, and may have any result."""
    if sum(sizes) == CARDS and game.options.magic_card:
        pile = position.magic_pile or (None,)
        require(None not in pile, "magic_pile", "is turned over once the centre is empty")
        due = [float(pile[-1] in player.cards) for player in position.players]
        require(np.allclose(state.shares[: len(due)], due), "result", f"the winner's cards must name the {pile[-1]}")
    elif sum(sizes) == CARDS or state.status == TRUNCATED:
        due = [size / sum(sizes) if any(sizes) else 1 / len(sizes) for size in sizes]
        require(np.allclose(state.shares[: len(due)], due, atol=1e-3), "result", "the win is shared by the cards held")


@Kernel
def _redraw(states: Records, setups: Records, tables: Records, seat: int) -> None:
    redraw_cards(states[0], setups[0], tables[0], seat)


def follow_taxes(game: HorrorClixGame, state: State, payer: int, rng: np.random.Generator) -> None:
    """Deals the others' hands again, as `determinize` does for one who has paid cards. The state must be sound."""
    states, tables = new_records(State, 1), new_records(Table, 1)
    states[0], tables["stream"] = state, rng.integers(2**63)
    _redraw(states, game.setups, tables, payer)
    state.hand[:], state.pile = states["hand"][0], states["pile"][0]
