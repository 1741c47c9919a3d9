"""The loops that run one game's rules over a batch of states."""

from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from freaks_env._engine import threads
from freaks_env._engine.atomics import atomic_read
from freaks_env.core.compiler import Kernel, inline_rule, rule
from freaks_env.core.dice import derive_seed
from freaks_env.core.game import AnyGame, Observer, Rules
from freaks_env.core.intrinsics import prepare_to_write
from freaks_env.core.legal import (
    MAX_ACTIONS,
    NO_CHOICE,
    Legal,
    allow,
    clear,
    count_allowed,
    is_allowed,
    nth_allowed,
)
from freaks_env.core.records import Bytes, Doubles, Flags, Floats, Ints, Longs, Record, Records
from freaks_env.core.rewards import reward_for, share_estimator
from freaks_env.core.state import (
    FINISHED,
    MAX_PLAYERS,
    PLAYING,
    TRUNCATED,
    BaseSetup,
    BaseState,
    finish_in_proportion,
)
from freaks_env.core.table import EVENT_WIDTH, Table

# What `run` does to each game that it is given.
STEP = 0
START = 1  # from the seed in its slot
RESTART = 2  # as its slot's next episode
PLAY_ON = 3  # from a position that was written by hand
PUBLISH = 4  # only refresh the outputs

RAISE, FORFEIT, SUBSTITUTE = range(3)
ON_ILLEGAL = {"raise": RAISE, "forfeit": FORFEIT, "random": SUBSTITUTE}

# Streams that come from one seed, kept apart.
_DICE, _SUBSTITUTES, _SECRETS = range(3)
_MAX_STEPS_UNASKED = 100_000_000
# The calling thread has read every game's legal actions, and a helper's first write to them would stall.
_GAMES_AHEAD = 8
# In a batch too big for the cache, it pays to fetch states early, but only those of more bytes than this.
_LARGE_STATE, _STATES_AHEAD = 1024, 2
_ZEROED_AT_ONCE = 480  # from 2 KB up, glibc's memset turns to an instruction that is slow on AMD processors

# Row i holds the bits of i as eight bytes, so that a mask is written eight actions at a time.
_SPREAD_BITS = ((np.arange(256)[:, None] >> np.arange(8)) & 1).astype(np.int8)


class Slot(Record):
    """What the core keeps for each game, beside its state."""

    stream: int
    seed: int
    episode: int
    paid: Annotated[Doubles, MAX_PLAYERS]  # shaped rewards so far


class Settings(Record):
    seed: int
    shaped: bool
    on_illegal: int
    restarts: bool  # a finished game restarts in the same step
    logged: int  # events so far, counting any that the log had no room for


class Arrays(NamedTuple):
    """All the memory of a batch. It is allocated once, and kernels work on it in place."""

    settings: Records
    setups: Records
    blank: Records  # one zeroed state
    states: Records
    finals: Records  # the last position of each slot's previous game
    slots: Records
    legal: Records
    tables: Records  # one for each thread
    control: Longs
    log: Ints  # each row is a slot and an event
    rows: Longs  # the slots to work on, and beside it the action for each
    actions: Longs
    observation: Floats
    action_mask: Bytes
    current_player: Longs
    rewards: Floats
    terminated: Flags
    truncated: Flags


class Kernels(NamedTuple):
    run: Kernel
    redraw_secrets: Kernel
    check_invariants: Kernel


@inline_rule
def _is_legal(legal: Legal, action: int) -> bool:
    return 0 <= action < MAX_ACTIONS and is_allowed(legal, action)


@inline_rule
def is_a_decision(legal: Legal) -> bool:
    return count_allowed(legal) > (0 if legal.must_ask else 1)


@inline_rule
def _write_mask(legal: Legal, mask: Bytes) -> None:
    whole = len(mask) // 8
    for group in range(whole):
        bits = np.uint8(legal.words[group >> 3] >> (8 * (group & 7)) & 255)
        for bit in range(8):
            mask[np.uint64(8 * group + bit)] = _SPREAD_BITS[bits, bit]
    for action in range(8 * whole, len(mask)):
        mask[action] = is_allowed(legal, action)


@inline_rule
def zero(values: Floats) -> None:
    for first in range(0, len(values), _ZEROED_AT_ONCE):
        piece = values[first : first + _ZEROED_AT_ONCE]
        for index in range(len(piece)):
            piece[index] = 0


@rule
def _collect_events(table: Table, settings: Settings, log: Ints, row: int) -> None:
    for event in range(table.event_count):
        if settings.logged < len(log):
            log[settings.logged, 0] = row
            for column in range(EVENT_WIDTH):
                log[settings.logged, 1 + column] = table.events[event, column]
        settings.logged += 1
    table.event_count = 0


@rule
def _replace_illegal(state: BaseState, setup: BaseSetup, settings: Settings, legal: Legal, stream: int) -> int:
    """A random legal action that leaves the game's own dice where they were; or forfeits the game."""
    if settings.on_illegal == SUBSTITUTE:
        return nth_allowed(legal, derive_seed(stream, _SUBSTITUTES, state.turns) % count_allowed(legal))
    for seat in range(setup.num_players):
        state.shares[seat] = 0.0 if seat == state.decider or state.is_out[seat] else 1.0
    finish_in_proportion(state, setup, FINISHED)
    return NO_CHOICE


@rule
def _seed_game(slot: Slot, settings: Settings, operation: int, row: int) -> int:
    """Readies a slot for a new game, and returns that game's stream."""
    if operation == RESTART:
        slot.episode += 1
        slot.seed = derive_seed(settings.seed, row, slot.episode)
    for seat in range(MAX_PLAYERS):
        slot.paid[seat] = 0
    return derive_seed(slot.seed, _DICE, 0)


@rule
def _first_illegal(legal: Records, rows: Longs, actions: Longs, count: int) -> int:
    for index in range(count):
        if not _is_legal(legal[rows[index]], actions[index]):
            return index
    return -1


# What `run` returns, unless it is the index of an illegal action.
DONE = -1
HELPERS_STILL_WORKING = -2


def _run_kernel(rules: Rules, observe: Observer) -> Kernel:
    begin, list_actions, apply = rules.begin, rules.list_actions, rules.apply
    likely_share = share_estimator(rules)

    # The helpers are nested so that Numba pastes them in. It optimises each function together with all that
    # it calls, so as functions of their own each would cost the rules' whole compile time again. Mind
    # that Numba then drops, as dead code, a write to an array that it cannot trace back to `arrays`.
    def run(arrays: Arrays, operation: int, count: int, thread: int) -> int:
        """Thread 0 does `operation` to the first `count` of `arrays.rows`. Others help while work comes."""
        control, table, setup, settings = (
            arrays.control,
            arrays.tables[thread],
            arrays.setups[0],
            arrays.settings[0],
        )

        def play_on(row: int, action: int, has_action: bool) -> None:
            """Plays the action, if there is one, and then every step that holds no choice."""
            state, legal = arrays.states[row], arrays.legal[row]
            for _ in range(_MAX_STEPS_UNASKED):
                if has_action:
                    apply(state, setup, table, action)
                if table.event_count:
                    _collect_events(table, settings, arrays.log, row)
                clear(legal)
                if state.status != PLAYING:
                    return
                list_actions(state, setup, legal)
                if is_a_decision(legal):
                    return
                action, has_action = nth_allowed(legal, 0), True
            raise RuntimeError("a game is stuck: it neither asks anyone nor ends")

        def pay(row: int) -> None:
            paid = arrays.slots[row].paid
            for seat in range(setup.num_players):
                due = reward_for(setup, likely_share(arrays.states[row], setup, seat))
                arrays.rewards[row, seat] = due - paid[seat]
                paid[seat] = due

        def advance(row: int, task: int, action: int) -> None:
            state, legal = arrays.states[row], arrays.legal[row]
            if task == STEP and state.status == PLAYING and not _is_legal(legal, action):
                action = _replace_illegal(state, setup, settings, legal, table.stream)
            while task != PUBLISH:
                if task in (START, RESTART):
                    table.stream = _seed_game(arrays.slots[row], settings, task, row)
                    arrays.states[row] = arrays.blank[0]
                    begin(state, setup, table)
                play_on(row, action, task == STEP and state.status == PLAYING)
                if task != STEP:
                    if state.status != PLAYING:  # over before anyone was asked: a step must still report it
                        allow(legal, 0)
                    return
                if settings.shaped or state.status != PLAYING:
                    pay(row)
                if state.status == PLAYING:
                    return
                arrays.terminated[row], arrays.truncated[row] = (
                    state.status == FINISHED,
                    state.status == TRUNCATED,
                )
                arrays.finals[row] = arrays.states[row]
                task = RESTART if settings.restarts else PUBLISH

        def work_on(chunk: int) -> None:
            task, end = atomic_read(control, threads.OPERATION), atomic_read(control, threads.COUNT)
            for index in range(chunk * threads.CHUNK, min(end, (chunk + 1) * threads.CHUNK)):
                row = arrays.rows[index]
                prepare_to_write(arrays.legal, arrays.rows[min(index + _GAMES_AHEAD, end - 1)])
                zero(arrays.observation[row])
                if arrays.states.itemsize > _LARGE_STATE:
                    prepare_to_write(arrays.states, arrays.rows[min(index + _STATES_AHEAD, end - 1)])
                zero(arrays.rewards[row])
                arrays.terminated[row] = arrays.truncated[row] = False
                table.stream = arrays.slots[row].stream
                advance(row, task, arrays.actions[index])
                arrays.slots[row].stream = table.stream
                state = arrays.states[row]
                arrays.current_player[row] = state.decider
                _write_mask(arrays.legal[row], arrays.action_mask[row])
                observe(state, setup, state.decider, arrays.observation[row])

        if thread == 0:
            if operation == STEP and settings.on_illegal == RAISE:
                illegal = _first_illegal(arrays.legal, arrays.rows, arrays.actions, count)
                if illegal >= 0:
                    return illegal
            threads.open_round(control, operation, count)
        while True:
            this_round, chunks = atomic_read(control, threads.ROUND), 0
            for offset in range(control[threads.THREADS]):
                share = (thread + offset) % control[threads.THREADS]
                chunk = threads.claim_chunk(control, share, thread)
                while chunk >= 0:
                    work_on(chunk)
                    chunk, chunks = threads.claim_chunk(control, share, thread), chunks + 1
            threads.report_chunks(control, chunks)
            if thread == 0:
                return DONE if threads.round_finishes_soon(control) else HELPERS_STILL_WORKING
            if not threads.next_round_comes_soon(control, this_round):
                return DONE

    return Kernel(run)


@rule
def _observe_nothing(state: Any, setup: Any, seat: int, out: Floats) -> None:
    pass


def observers_of(game: AnyGame, kind: str) -> list[Observer]:
    """The rules that between them write one kind of observation."""
    game.layout_of(kind)
    raw = list(game.raw_rules or ())
    plain: dict[str, list[Observer]] = {"features": [game.rules.observe], "none": [_observe_nothing]}
    return (plain | {"raw": raw[:1], "state": raw})[kind]


@cache
def observing_kernel(observe: Observer, game: type[AnyGame]) -> Kernel:
    def observe_rows(states: Records, setups: Records, rows: Longs, seats: Longs, out: Floats) -> None:
        for index in range(len(rows)):
            observe(states[rows[index]], setups[0], seats[index], out[index])

    return Kernel(observe_rows)


@cache
def kernels_for(rules: Rules, observe: Observer) -> Kernels:
    _, list_actions, _, _, redraw_secrets, _, check_invariants = rules

    def redraw_rows(arrays: Arrays, seats: Longs, seed: int) -> None:
        table, setup = arrays.tables[0], arrays.setups[0]
        for row in range(len(seats)):
            state, slot = arrays.states[row], arrays.slots[row]
            slot.seed = table.stream = derive_seed(seed, _SECRETS, row)
            redraw_secrets(state, setup, table, seats[row])
            slot.stream, slot.episode, table.event_count = table.stream, 0, 0
            if state.status == PLAYING:
                clear(arrays.legal[row])
                list_actions(state, setup, arrays.legal[row])

    def check_rows(states: Records, setups: Records, reached: Longs) -> None:
        for row in range(len(states)):
            reached[0] = row
            state, setup = states[row], setups[0]
            assert 0 <= state.turns <= setup.max_turns, "more turns than max_turns"
            if state.status == PLAYING:
                assert 0 <= state.decider < setup.num_players, "the decider is not a seat"
                assert not state.is_out[state.decider], "a player who is out is asked"
            check_invariants(state, setup)

    return Kernels(_run_kernel(rules, observe), Kernel(redraw_rows), Kernel(check_rows))
