"""Nim: take one to three counters, and whoever takes the last wins. Its answer is known, so it tests learners."""

from enum import IntEnum
from typing import ClassVar

from freaks_env import Game, Part
from freaks_env.core import (
    BaseOptions,
    BasePack,
    BaseSetup,
    BaseState,
    Record,
    Rules,
    allow_if,
    below,
    finish_with_winner,
    next_player,
    rule,
)

MOST = 11


class State(BaseState):
    counters: int


class Offsets(Record):
    counters: int


class Setup(BaseSetup):
    at: Offsets


@rule
def begin(state, setup, table):
    state.counters = MOST - below(table, 4)


@rule
def list_actions(state, setup, legal):
    for action in range(3):
        allow_if(legal, action, action < state.counters)


@rule
def apply(state, setup, table, action):
    state.counters -= action + 1
    if state.counters == 0:
        finish_with_winner(state, setup, state.decider)
    state.decider = next_player(state, setup, state.decider)


@rule
def observe(state, setup, seat, out):
    out[state.counters] = 1


@rule
def redraw_secrets(state, setup, table, seat):
    pass


@rule
def standing(state, setup, seat):
    return 1.0


@rule
def check_invariants(state, setup):
    assert state.counters >= 0


class Nim(Game):
    name, version, title = "nim", 0, "Nim"
    rules = Rules(begin, list_actions, apply, observe, redraw_secrets, standing, check_invariants)
    phases = IntEnum("Phase", {"TAKE": 0})
    event_fields: ClassVar = {}
    options_type, pack_type, setup_type, state_type = BaseOptions, BasePack, Setup, State
    describe_action = describe_event = show = draw = None

    def fill_setup(self, setup):
        pass

    def observation_parts(self):
        return [Part("counters", (MOST + 1,), "one-hot")]

    def list_action_names(self):
        return ["take 1", "take 2", "take 3"]


def perfect(observations, masks):
    """Leaves a multiple of four when it can."""
    return (observations.argmax(axis=1) % 4 - 1).clip(0)
