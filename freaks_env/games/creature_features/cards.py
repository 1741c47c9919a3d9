"""Dead or Alive cards, Tombstone cards and the Major Awards."""

from freaks_env.core import Table, announce, count_bits, inline_rule, only, turn_up
from freaks_env.games.creature_features.debt import owe
from freaks_env.games.creature_features.holdings import (
    byte_at,
    completed,
    next_among,
    pay,
    place_awards,
    put_event_card_under,
    seats_in_play,
    stars_for,
    take_from_top,
)
from freaks_env.games.creature_features.movement import move
from freaks_env.games.creature_features.state import (
    AWARD_TRIP,
    BANK,
    COLLECT,
    DEAD_OR_ALIVE,
    FOR_CARD,
    GO_TO,
    LOAN,
    MAJOR_AWARD,
    MISS_TURN,
    MOVE,
    PAY,
    PER_PRODUCTION,
    PER_STAR,
    TITLES,
    TOMBSTONE,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)


@inline_rule
def draw_card(state: State, setup: Setup, table: Table) -> None:
    """The card goes under its pile, unless it is a Major Award that the player can keep."""
    seat = state.turn_player
    pile = DEAD_OR_ALIVE if setup.space_kind[state.space[seat]] == DEAD_OR_ALIVE else TOMBSTONE
    if state.unseen[pile]:
        kind = Luck.DEAD_OR_ALIVE if pile == DEAD_OR_ALIVE else Luck.TOMBSTONE
        turn_up(table, state.piles[pile], 0, only(state.unseen[pile]) - 1, setup.first_alike[pile], kind, seat)
    entry = byte_at(state.piles[pile], 0)
    state.pile_count[pile] -= 1
    state.unseen[pile] = max(0, state.unseen[pile] - 1)
    take_from_top(state.piles[pile], 1, state.pile_count[pile])
    announce(table, Happening.DRAW_CARD, seat, pile, entry)
    state.phase = Phase.CARRY_ON
    if setup.effect[pile, entry] == MAJOR_AWARD and completed(state.held[seat]):
        state.held[seat] |= only(setup.amount[pile, entry])
        announce(table, Happening.WIN_AWARD, seat, setup.amount[pile, entry])
        place_awards(state, setup, table, seat)
    else:
        put_event_card_under(state, pile, entry)
        _follow(state, setup, table, pile, entry)


@inline_rule
def _follow(state: State, setup: Setup, table: Table, pile: int, entry: int) -> None:
    seat, effect = state.turn_player, setup.effect[pile, entry]
    if effect in (COLLECT, PAY):
        amount = setup.amount[pile, entry] * _times(state.held[seat], setup.counted[pile, entry])
        if setup.with_each_player[pile, entry]:
            state.unsettled = seats_in_play(state, setup) & ~only(seat)
            state.card_sum = amount if effect == COLLECT else -amount
        elif effect == COLLECT:
            pay(state, table, BANK, seat, amount, FOR_CARD)
        else:
            owe(state, setup, table, seat, BANK, amount, FOR_CARD)
    elif effect in (MOVE, GO_TO):
        move(state, setup, table, byte_at(setup.steps[pile, entry], state.space[seat]))
        state.has_agency_trip, state.phase = False, Phase.LAND
    elif effect == MISS_TURN:
        state.turns_to_miss[seat] += 1
    elif effect == LOAN and state.held[seat] & TITLES:
        state.phase = Phase.LOAN_TRIP
    elif effect == AWARD_TRIP:
        state.phase = Phase.AWARD_TRIP


@inline_rule
def _times(cards: int, counted: int) -> int:
    if counted == PER_PRODUCTION:
        return count_bits(cards & TITLES)
    return count_bits(cards & stars_for(cards)) if counted == PER_STAR else 1


@inline_rule
def settle_with_next_player(state: State, setup: Setup, table: Table) -> None:
    """Settles a card for all players with the next of them, going round from whoever drew it."""
    drawer = state.turn_player
    other = next_among(state.unsettled, drawer)
    state.unsettled &= ~only(other)
    debtor, creditor = (other, drawer) if state.card_sum > 0 else (drawer, other)
    owe(state, setup, table, debtor, creditor, abs(state.card_sum), FOR_CARD)
