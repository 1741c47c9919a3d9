"""The fields that every game's state and setup begin with, and the rules for turns and endings."""

from typing import Annotated

from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.records import Bytes, Doubles, Record

MAX_PLAYERS = 6

PLAYING = 0
FINISHED = 1
TRUNCATED = 2  # cut off by `max_turns`, and judged


class BaseState(Record):
    """One game's position. A game's `State` adds its own fields. It is all zeros before the rules' `begin`.

    Attributes:
        status: `PLAYING`, `FINISHED` or `TRUNCATED`.
        phase: Which kind of decision is due, as a member of the game's `phases`.
        turn_player: The seat whose turn it is.
        decider: The seat that must act, which may be out of turn.
        turns: How many turns are complete. A turn is one player's.
        is_out: By seat, 1 for a player who is eliminated, and never asked again.
        shares: By seat, the share of the win once the game is over.
    """

    _leads = True  # whatever else a subclass inherits, the engine finds these fields first

    status: int
    phase: int
    turn_player: int
    decider: int
    turns: int
    is_out: Annotated[Bytes, MAX_PLAYERS]
    shares: Annotated[Doubles, MAX_PLAYERS]


class BaseSetup(Record):
    """Options and content as numbers, shared by all the games of a batch and never changed by the rules.

    Attributes:
        num_players: The seats at the table.
        max_turns: The rules must cut the game off when `state.turns` reaches this.
    """

    _leads = True

    num_players: int
    max_turns: int


@inline_rule
def seat_after(setup: BaseSetup, seat: int, steps: int) -> int:
    """The seat `steps` places on, for steps from 0 to the number of players."""
    seat += steps
    return seat - setup.num_players if seat >= setup.num_players else seat


@inline_rule
def seats_between(setup: BaseSetup, seat: int, other: int) -> int:
    """How many places on from `seat` the other sits: its index in that seat's observation."""
    return other - seat if other >= seat else other - seat + setup.num_players


@inline_rule
def next_player(state: BaseState, setup: BaseSetup, seat: int) -> int:
    """The next seat that is still in the game."""
    seat = seat_after(setup, seat, 1)
    while state.is_out[seat]:
        seat = seat_after(setup, seat, 1)
    return seat


@inline_rule
def players_left(state: BaseState, setup: BaseSetup) -> int:
    """How many players are not out."""
    left = 0
    for seat in range(setup.num_players):
        left += 0 if state.is_out[seat] else 1
    return left


@inline_rule
def turns_left(state: BaseState, setup: BaseSetup) -> float:
    """From 1 at the start to 0 at `max_turns`."""
    return 1 - state.turns / setup.max_turns


@rule
def check_turn(state: BaseState, setup: BaseSetup) -> None:
    """Asserts what must hold of these first fields, in every game."""
    assert PLAYING <= state.status <= TRUNCATED, "there is no such status"
    assert 0 <= state.turns <= setup.max_turns, "more turns than max_turns"
    assert 0 <= state.turn_player < setup.num_players, "the turn is not a seat's"
    assert 0 <= state.decider < setup.num_players, "the decider is not a seat"
    if state.status == PLAYING:
        assert state.turns < setup.max_turns, "the game goes on at max_turns"
        assert not state.is_out[state.decider], "a player who is out is asked"


@rule
def finish_in_proportion(state: BaseState, setup: BaseSetup, status: int) -> None:
    """Ends the game, sharing the win in proportion to the scores in `state.shares` (equally if all are 0)."""
    total = 0.0
    for seat in range(setup.num_players):
        total += state.shares[seat]
    for seat in range(setup.num_players):
        state.shares[seat] = state.shares[seat] / total if total > 0 else 1 / setup.num_players
    state.status = status


@rule
def finish_with_leaders(state: BaseState, setup: BaseSetup, status: int) -> None:
    """Ends the game for those still in with the highest score in `state.shares`. Ties share the win."""
    best = 0.0
    for seat in range(setup.num_players):
        if not state.is_out[seat]:
            best = max(best, state.shares[seat])
    for seat in range(setup.num_players):
        state.shares[seat] = 1.0 if state.shares[seat] == best and not state.is_out[seat] else 0.0
    finish_in_proportion(state, setup, status)


@rule
def finish_with_winner(state: BaseState, setup: BaseSetup, winner: int) -> None:
    """Ends the game, with the whole win for one seat."""
    for seat in range(setup.num_players):
        state.shares[seat] = 1.0 if seat == winner else 0.0
    state.status = FINISHED
