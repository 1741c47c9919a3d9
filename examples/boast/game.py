"""Boast, whole in one file. docs/adding-a-game.md walks through it."""

from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from freaks_env import Event, Game, Part
from freaks_env.core import (
    FINISHED,
    MAX_PLAYERS,
    TRUNCATED,
    BaseOptions,
    BasePack,
    BaseSetup,
    BaseState,
    Floats,
    Legal,
    Longs,
    Record,
    Rules,
    Table,
    Whole,
    allow,
    allow_if,
    announce,
    finish_with_leaders,
    headline,
    next_player,
    player_name,
    players_left,
    put,
    roll,
    rule,
    seat_after,
    turns_left,
    whisper,
)

if TYPE_CHECKING:
    from PIL.Image import Image

HOW_TO_PLAY = """\
Roll a die in secret, then boast that it is lucky, or fold for a coin; a lucky roll must boast. The next player
believes you for a coin, or doubts you: then the die is shown, and whoever was wrong pays two.
With no coins you are out. The last player in wins."""

FOLD, BOAST, BELIEVE, DOUBT = range(4)
STAKE = 2


class Phase(IntEnum):
    CLAIM = 0
    ANSWER = 1


class Happening(IntEnum):
    ROLL = 0
    BOAST = 1
    SHOW = 2
    PAY = 3


class Options(BaseOptions):
    coins: Whole = Field(12, ge=1, le=100, description="each player's coins at the start")


class Pack(BasePack):
    lucky_faces: tuple[Annotated[Whole, Field(ge=1, le=6)], ...] = Field(max_length=6)


class State(BaseState):
    die: int  # only the turn's player knows it
    coins: Annotated[Longs, MAX_PLAYERS]


class Offsets(Record):
    coins: int
    lucky: int
    answering: int
    turns_left: int


class Setup(BaseSetup):
    coins: int
    lucky_faces: int  # one bit for each
    at: Offsets


@rule
def is_lucky(state: State, setup: Setup) -> bool:
    return bool(setup.lucky_faces >> state.die & 1)


@rule
def start_turn(state: State, table: Table, seat: int) -> None:
    state.turn_player = state.decider = seat
    state.phase, state.die = Phase.CLAIM, roll(table)
    whisper(table, Happening.ROLL, seat, state.die)


@rule
def begin(state: State, setup: Setup, table: Table) -> None:
    for seat in range(setup.num_players):
        state.coins[seat] = setup.coins
    start_turn(state, table, state.turn_player)


@rule
def list_actions(state: State, setup: Setup, legal: Legal) -> None:
    if state.phase == Phase.CLAIM:
        allow(legal, BOAST)
        allow_if(legal, FOLD, not is_lucky(state, setup))
        legal.must_ask = True  # not being asked would show that the die is lucky
    else:
        allow(legal, BELIEVE)
        allow(legal, DOUBT)


@rule
def apply(state: State, setup: Setup, table: Table, action: int) -> None:
    if action == BOAST:
        announce(table, Happening.BOAST, state.decider)
        state.phase, state.decider = Phase.ANSWER, next_player(state, setup, state.decider)
        return
    loser, cost = state.decider, 1
    if action == DOUBT:
        announce(table, Happening.SHOW, state.turn_player, state.die)
        loser, cost = state.decider if is_lucky(state, setup) else state.turn_player, STAKE
    cost = min(cost, state.coins[loser])
    state.coins[loser] -= cost
    state.is_out[loser] = state.coins[loser] == 0
    announce(table, Happening.PAY, loser, cost)
    end_turn(state, setup, table)


@rule
def end_turn(state: State, setup: Setup, table: Table) -> None:
    state.turns += 1
    is_won = players_left(state, setup) == 1
    if is_won or state.turns >= setup.max_turns:
        for seat in range(setup.num_players):
            state.shares[seat] = state.coins[seat]
        finish_with_leaders(state, setup, FINISHED if is_won else TRUNCATED)
    else:
        start_turn(state, table, next_player(state, setup, state.turn_player))


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    for offset in range(setup.num_players):
        put(out, setup.at.coins + offset, state.coins[seat_after(setup, seat, offset)] / setup.coins)
    put(out, setup.at.lucky, seat == state.turn_player and is_lucky(state, setup))
    put(out, setup.at.answering, state.phase == Phase.ANSWER)
    put(out, setup.at.turns_left, turns_left(state, setup))


@rule
def redraw_secrets(state: State, setup: Setup, table: Table, seat: int) -> None:
    if seat != state.turn_player:
        state.die = roll(table)


@rule
def standing(state: State, setup: Setup, seat: int) -> float:
    return float(state.coins[seat])


@rule
def check_invariants(state: State, setup: Setup) -> None:
    for seat in range(setup.num_players):
        assert 0 <= state.coins[seat] <= setup.coins, "a player has impossible coins"
        assert state.is_out[seat] == (state.coins[seat] == 0), "a player is out with coins, or in without"


class Boast(Game[Options, Pack, Setup, State]):
    name = "boast"
    version = 0
    title = "Boast"
    how_to_play = HOW_TO_PLAY
    rules = Rules(begin, list_actions, apply, observe, redraw_secrets, standing, check_invariants)
    phases = Phase
    event_fields: ClassVar[dict[IntEnum, tuple[str, ...]]] = {
        Happening.ROLL: ("die",),
        Happening.BOAST: (),
        Happening.SHOW: ("die",),
        Happening.PAY: ("coins",),
    }
    options_type = Options
    pack_type = Pack
    setup_type = Setup
    state_type = State

    def fill_setup(self, setup: Setup) -> None:
        setup.coins = self.options.coins
        setup.lucky_faces = sum(1 << face for face in set(self.pack.lucky_faces))

    def observation_parts(self) -> list[Part]:
        return [
            Part("coins", (self.num_players,), "as a share of those at the start, self first"),
            Part("lucky", (1,), "whether the observer holds a lucky die"),
            Part("answering", (1,), "whether a boast awaits its answer"),
            Part("turns_left", (1,), "as a share of `max_turns`"),
        ]

    def list_action_names(self) -> list[str]:
        return ["fold", "boast", "believe", "doubt"]

    def describe_action(self, state: State, action: int) -> str:
        return self.action_name(action)

    def describe_event(self, event: Event) -> str:
        return " ".join([player_name(event.player or 0), f"{event.kind}s", *map(str, event.values.values())]) + "."

    def show(self, state: State, viewer: int | None) -> str:
        die = state.die if viewer in (None, state.turn_player) else "hidden"
        coins = state.coins[: self.num_players].tolist()
        return f"{headline(state, self.setup, self.phase_name(state))}\ndie: {die}, coins: {coins}"

    def draw(self, state: State, viewer: int | None) -> "Image":
        from freaks_env.drawing import Canvas

        title, details = self.show(state, viewer).splitlines()
        canvas = Canvas(400, 90, title)
        canvas.text((16, 64), details)
        return canvas.finish()
