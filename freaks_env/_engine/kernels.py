"""The loops over a batch. Each is compiled once, for all games."""

import numpy as np

from freaks_env._engine import threads
from freaks_env._engine.any_game import clear_record, copy_row
from freaks_env._engine.arrays import RAISE, SECRETS, Arrays
from freaks_env._engine.atomics import atomic_read
from freaks_env._engine.stepping import STEP, TAKE_UP, is_legal, seed_game, work_on, write_outputs
from freaks_env.compiled import AnyGameKernel, call, copy_record
from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.legal import clear
from freaks_env.core.records import Floats, Longs, Records
from freaks_env.core.state import MAX_PLAYERS, PLAYING, check_turn
from freaks_env.core.streams import derive_seed

# What a kernel returns, unless it is the index of an illegal action. After the last two, nothing has changed.
DONE = -1
HELPERS_STILL_WORKING = -2
BAD_ROWS = -3
OVERLAP = -4


@inline_rule
def objection_to_rows(rows: Longs, games: int, count: int) -> int:
    are_rising = True
    for index in range(1, count):
        are_rising &= rows[index - 1] < rows[index]
    return DONE if count == 0 or (are_rising and rows[0] >= 0 and rows[count - 1] < games) else BAD_ROWS


@rule
def _objection(rows: Longs, actions: Longs, legal: Records, count: int, checks_actions: bool) -> int:
    objection = objection_to_rows(rows, len(legal), count)
    for index in range(count if checks_actions and objection == DONE else 0):
        if not is_legal(legal[np.uint64(rows[index])], actions[index]):
            return index
    return objection


@inline_rule
def clear_results(arrays: Arrays) -> None:
    for row in range(len(arrays.terminated)):
        arrays.terminated[row] = arrays.truncated[row] = False
    flat = arrays.rewards.flat
    for index in range(arrays.rewards.size):
        flat[index] = 0
    arrays.settings[0].logged = 0


@AnyGameKernel
def seed_rows(arrays: Arrays, operation: int, count: int) -> None:
    """Readies rows for new games, whose positions are then written and taken up."""
    for index in range(count):
        arrays.slots[arrays.rows[index]].stream = seed_game(arrays, operation, arrays.rows[index])


@AnyGameKernel
def run(links: Records, arrays: Arrays, operation: int, count: int, actions: Longs, thread: int) -> int:
    """Thread 0 does `operation` to the first `count` of `arrays.rows`. Others help while work comes."""
    control, settings = arrays.control, arrays.settings[0]
    if thread == 0:
        for index in range(count):  # NumPy would take several microseconds, with its code out of the cache
            arrays.actions[index] = actions[index]
        checks_actions = operation == STEP and settings.on_illegal == RAISE
        objection = _objection(arrays.rows, arrays.actions, arrays.legal, count, checks_actions)
        if objection != DONE:
            return objection
        if operation != TAKE_UP:
            clear_results(arrays)
        threads.open_round(control, operation, count)
    while True:
        this_round, chunks = atomic_read(control, threads.ROUND), 0
        for offset in range(control[threads.THREADS]):
            share = (thread + offset) % control[threads.THREADS]
            chunk = threads.claim_chunk(control, share, thread)
            while chunk >= 0:
                task, games = atomic_read(control, threads.OPERATION), atomic_read(control, threads.COUNT)
                first = chunk * threads.CHUNK
                work_on(links[0], arrays, arrays.tables[thread], task, first, min(games, first + threads.CHUNK), games)
                chunk, chunks = threads.claim_chunk(control, share, thread), chunks + 1
        threads.report_chunks(control, chunks)
        if thread == 0:
            return DONE if threads.round_finishes_soon(control) else HELPERS_STILL_WORKING
        if not threads.next_round_comes_soon(control, this_round):
            return DONE


@AnyGameKernel
def observe_rows(links: Records, states: Records, setups: Records, rows: Longs, seats: Longs, out: Floats) -> None:
    """Adds to `out`, which is not zeroed here."""
    for index in range(len(rows)):
        call(links[0].observe, (states[rows[index]], setups[0], seats[index], out[index]))


@AnyGameKernel
def check_rows(links: Records, states: Records, setups: Records, reached: Longs) -> None:
    for row in range(len(states)):
        reached[0] = row
        state, setup = states[row], setups[0]
        check_turn(state, setup)
        call(links[0].check_invariants, (state, setup))


@rule
def _objection_to_copy(from_rows: Longs, sources: int, to_rows: Longs, marks: Longs, is_one_batch: bool) -> int:
    """`marks` is scratch space with a cell for each of the target's games."""
    for index in range(len(to_rows)):
        if not (0 <= from_rows[index] < sources and 0 <= to_rows[index] < len(marks)):
            return BAD_ROWS
        if is_one_batch:
            marks[from_rows[index]] = -1
    for index in range(len(to_rows)):
        marks[to_rows[index]] = index
    objection = DONE
    for index in range(len(to_rows)):
        if marks[to_rows[index]] != index:
            return BAD_ROWS
        if is_one_batch and marks[from_rows[index]] not in (-1, index):
            objection = OVERLAP
    return objection


# Flags for `copy_rows`.
ONE_BATCH = 1  # the source is the target
SAME_OUTPUTS = 2  # the source's observation serves for the same decider's knowledge


@AnyGameKernel
def copy_rows(
    links: Records,
    target: Arrays,
    source: Arrays,
    from_rows: Longs,
    to_rows: Longs,
    seats: Longs,
    seed: int,
    flags: int,
) -> int:
    """Copies games: exactly if `seats` is empty, and else with what each seat cannot know drawn afresh."""
    objection = _objection_to_copy(from_rows, len(source.states), to_rows, target.actions, flags & ONE_BATCH != 0)
    if objection != DONE:
        return objection
    setup, table, settings, is_exact = target.setups[0], target.tables[0], target.settings[0], len(seats) == 0
    settings.logged = 0
    for index in range(len(to_rows)):
        old, new = from_rows[index], to_rows[index]
        copy_record(target.states, new, source.states, old)
        copy_record(target.legal, new, source.legal, old)
        state, slot, legal, original = target.states[new], target.slots[new], target.legal[new], source.slots[old]
        for seat in range(MAX_PLAYERS):
            slot.paid[seat] = original.paid[seat] if settings.shaped or state.status != PLAYING else 0.0
        for seat in range(setup.num_players):
            target.rewards[new, seat] = source.rewards[old, seat] if is_exact else 0.0
        target.terminated[new] = is_exact and source.terminated[old]
        target.truncated[new] = is_exact and source.truncated[old]
        target.game_ids[new] += len(target.rows)
        target.event_starts[new] = 0
        if target.terminated[new]:
            copy_record(target.finals, new, source.finals, old)
        elif not is_exact and target.finals[new].status != PLAYING:
            clear_record(target.finals, new)
        if is_exact:
            slot.seed, slot.stream = original.seed, original.stream
        else:
            slot.seed = table.stream = derive_seed(seed, SECRETS, index)
            call(links[0].redraw_secrets, (state, setup, table, seats[index]))
            slot.stream, table.event_count = table.stream, 0
        if flags & SAME_OUTPUTS and (is_exact or seats[index] == state.decider):
            target.current_player[new] = state.decider
            copy_row(target.observation, new, source.observation, old)
            copy_row(target.action_mask, new, source.action_mask, old)
            continue
        if not is_exact and state.status == PLAYING:
            clear(legal)
            call(links[0].list_actions, (state, setup, legal))
        write_outputs(links[0], target, new)
    return DONE
