"""Rolling, moving, trips to the nearest Agency or Tombstone space, and what each space does."""

from freaks_env.core import Table, announce, inline_rule, roll, rule
from freaks_env.games.creature_features.debt import owe
from freaks_env.games.creature_features.holdings import completed, fee_for, holder_of, pay
from freaks_env.games.creature_features.state import (
    AGENCY,
    BANK,
    DEAD_OR_ALIVE,
    FOR_FEE,
    FOR_START,
    PRODUCTION,
    TITLES,
    TOMBSTONE,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)


@rule
def move(state: State, setup: Setup, table: Table, steps: int) -> None:
    """Moves the token at most one lap, and backwards for negative steps."""
    seat = state.turn_player
    start = state.space[seat]
    end = start + steps
    reaches_start = end >= setup.space_count
    end += -setup.space_count if reaches_start else setup.space_count if end < 0 else 0
    state.space[seat] = end
    announce(table, Happening.MOVE, seat, start, end)
    if setup.start_pay and reaches_start:
        pay(state, table, BANK, seat, setup.start_pay, FOR_START)


@inline_rule
def roll_and_move(state: State, setup: Setup, table: Table) -> None:
    """Doubles earn a choice on a turn's first roll alone."""
    first, second = roll(table, Luck.FIRST_DIE, state.turn_player), roll(table, Luck.SECOND_DIE, state.turn_player)
    announce(table, Happening.ROLL, state.turn_player, first, second)
    state.has_doubles_choice = first == second and state.phase == Phase.TURN
    move(state, setup, table, first + second)
    state.phase = Phase.LAND


@inline_rule
def go_to_agency(state: State, setup: Setup, table: Table) -> None:
    """Takes a trip to the nearest Agency, and draws there."""
    move(state, setup, table, setup.steps_to_agency[state.space[state.turn_player]])
    state.is_loan = state.phase == Phase.LOAN_TRIP
    state.phase = Phase.DRAW_STARS


@inline_rule
def go_to_tombstone(state: State, setup: Setup, table: Table) -> None:
    """Sent by a card, a player draws with any production, complete or not."""
    move(state, setup, table, setup.steps_to_tombstone[state.space[state.turn_player]])
    state.phase = Phase.DRAW_CARD if state.held[state.turn_player] & TITLES else Phase.CARRY_ON


@inline_rule
def stay(state: State, table: Table) -> None:
    """Declines a trip."""
    announce(table, Happening.STAY, state.turn_player)
    state.phase = Phase.CARRY_ON


@inline_rule
def land(state: State, setup: Setup, table: Table) -> None:
    """Resolves the space that the token has reached."""
    seat = state.turn_player
    kind = setup.space_kind[state.space[seat]]
    if kind == PRODUCTION:
        _land_on_production(state, setup, table, setup.film_at[state.space[seat]])
    elif kind == AGENCY:
        state.phase = Phase.DRAW_STARS
    elif kind == DEAD_OR_ALIVE or (kind == TOMBSTONE and completed(state.held[seat])):
        state.phase = Phase.DRAW_CARD
    else:
        state.phase = Phase.CARRY_ON


@inline_rule
def _land_on_production(state: State, setup: Setup, table: Table, film: int) -> None:
    seat, owner = state.turn_player, holder_of(state, setup, film)
    if owner == BANK:
        state.lot, state.price, state.phase = film, setup.bank_price[film], Phase.BUY_TITLE
    elif owner == seat:
        state.has_agency_trip = True
        state.phase = Phase.DRAW_CARD if completed(state.held[seat]) >> film & 1 else Phase.CARRY_ON
    else:
        owe(state, setup, table, seat, owner, fee_for(state, setup, owner, film), FOR_FEE)
