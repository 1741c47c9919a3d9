"""What a step does to one game. It knows nothing of threads, and reaches the game's rules through `Links`."""

import numpy as np

from freaks_env._engine.any_game import clear_record
from freaks_env._engine.arrays import DICE, RAISE, SUBSTITUTE, SUBSTITUTES, Arrays, Settings, Slot
from freaks_env._engine.vectors import BITS_AT_ONCE, clear_vector, put_bits_as_bytes
from freaks_env.compiled import Links, call, call_for_float, copy_record
from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.intrinsics import prepare_to_write
from freaks_env.core.legal import MAX_ACTIONS, NO_CHOICE, Legal, allow, clear, count_allowed, is_allowed, nth_allowed
from freaks_env.core.records import Bytes, Floats, Ints
from freaks_env.core.rewards import reward_for
from freaks_env.core.state import FINISHED, MAX_PLAYERS, PLAYING, TRUNCATED, BaseSetup, BaseState, finish_in_proportion
from freaks_env.core.streams import derive_seed
from freaks_env.core.table import EVENT_WIDTH, Table

# What can be done to a game.
STEP = 0
START = 1  # from the seed in its slot
RESTART = 2  # as its slot's next episode
PLAY_ON = 3  # from a position that was written by hand
TAKE_UP = 4  # likewise, but within a call that has results and events already

MAX_STEPS_UNASKED = 100_000_000
# In a batch too big for the cache, it pays to fetch states early, but only those of more bytes than this.
_LARGE_BATCH, _LARGE_STATE, _STATES_AHEAD = 4096, 1024, 2


@inline_rule
def is_legal(legal: Legal, action: int) -> bool:
    return (action >= 0) & (action < MAX_ACTIONS) & is_allowed(legal, action & (MAX_ACTIONS - 1))


@inline_rule
def is_a_choice(legal: Legal) -> bool:
    """Whether a player is asked, rather than the core playing on."""
    return count_allowed(legal) > (0 if legal.must_ask else 1)


@inline_rule
def write_mask(legal: Legal, mask: Bytes) -> None:
    """Writes a 1 for each allowed action, and a 0 for each other."""
    last = len(mask) - BITS_AT_ONCE
    if last < 0:
        for action in range(len(mask)):
            mask[action] = is_allowed(legal, action)
        return
    for first in range(0, last, BITS_AT_ONCE):
        put_bits_as_bytes(mask, first, legal.words[np.uint64(first >> 6)] >> (first & 63))
    low, high = np.uint64(legal.words[last >> 6]), np.uint64(legal.words[(len(mask) - 1) >> 6])  # these may be one word
    put_bits_as_bytes(mask, last, int(low >> np.uint64(last & 63) | high << np.uint64(-last & 63)))


@inline_rule
def write_outputs(links: Links, arrays: Arrays, number: int) -> None:
    """Writes who must act in one game, with their mask and their observation."""
    row = np.uint64(number)
    state, seen = arrays.states[row], arrays.observation[row]
    arrays.current_player[row] = state.decider
    write_mask(arrays.legal[row], arrays.action_mask[row])
    if len(seen):
        clear_vector(seen)
        call(links.observe, (state, arrays.setups[0], state.decider, seen))


@inline_rule
def report_end(arrays: Arrays, row: int) -> None:
    arrays.terminated[row], arrays.truncated[row] = True, arrays.states[row].status == TRUNCATED
    copy_record(arrays.finals, row, arrays.states, row)


@rule
def collect_events(table: Table, settings: Settings, log: Ints, row: int, first: int) -> None:
    for event in range(first, table.event_count):
        if settings.logged < len(log):
            log[settings.logged, 0] = row
            for column in range(EVENT_WIDTH):
                log[settings.logged, 1 + column] = table.events[event, column]
        settings.logged += 1
    table.event_count = 0


@rule
def replace_illegal(state: BaseState, setup: BaseSetup, settings: Settings, legal: Legal, stream: int) -> int:
    """A random legal action that leaves the game's own dice where they were; or forfeits the game."""
    if settings.on_illegal == SUBSTITUTE:
        return nth_allowed(legal, derive_seed(stream, SUBSTITUTES, state.turns) % count_allowed(legal))
    for seat in range(setup.num_players):
        state.shares[seat] = 0.0 if seat == state.decider or state.is_out[seat] else 1.0
    finish_in_proportion(state, setup, FINISHED)
    return NO_CHOICE


@inline_rule
def seed_game(arrays: Arrays, operation: int, row: int) -> int:
    """Readies a row for a new game, and returns that game's stream."""
    slot, settings = arrays.slots[row], arrays.settings[0]
    arrays.game_ids[row] += len(arrays.rows)
    arrays.event_starts[row] = settings.logged
    if operation == RESTART:
        slot.episode += 1
        slot.seed = derive_seed(settings.seed, row, slot.episode)
    for seat in range(MAX_PLAYERS):
        slot.paid[seat] = 0
    return derive_seed(slot.seed, DICE, 0)


@inline_rule
def pay(links: Links, state: BaseState, setup: BaseSetup, slot: Slot, rewards: Floats) -> None:
    for seat in range(setup.num_players):
        is_over = state.status != PLAYING
        share = state.shares[seat] if is_over else call_for_float(links.likely_share, (state, setup, seat))
        due = reward_for(setup, share)
        rewards[seat] = due - slot.paid[seat]
        slot.paid[seat] = due


@inline_rule
def _play_on(
    links: Links,
    state: BaseState,
    setup: BaseSetup,
    table: Table,
    legal: Legal,
    action: int,
    has_action: bool,
    settings: Settings,
    log: Ints,
    row: int,
) -> None:
    """Plays the action, if there is one, and then every step that holds no choice."""
    for _ in range(MAX_STEPS_UNASKED):
        if has_action:
            call(links.apply, (state, setup, table, action))
        if table.event_count:
            collect_events(table, settings, log, row, 0)
        clear(legal)
        if state.status != PLAYING:
            return
        call(links.list_actions, (state, setup, legal))
        if is_a_choice(legal):
            return
        action, has_action = nth_allowed(legal, 0), True
    raise RuntimeError("a game is stuck: it neither asks anyone nor ends")


@inline_rule
def _advance(links: Links, arrays: Arrays, table: Table, operation: int, number: int, action: int) -> None:
    """Does `operation` to the game in row `number`, up to its next decision."""
    setup, settings, row = arrays.setups[0], arrays.settings[0], np.uint64(number)
    state, slot, legal = arrays.states[row], arrays.slots[row], arrays.legal[row]
    table.stream = slot.stream
    if operation == STEP:
        if settings.on_illegal != RAISE and state.status == PLAYING and not is_legal(legal, action):
            action = replace_illegal(state, setup, settings, legal, table.stream)
        _play_on(links, state, setup, table, legal, action, state.status == PLAYING, settings, arrays.log, number)
        if settings.shaped or state.status != PLAYING:
            pay(links, state, setup, slot, arrays.rewards[row])
        if state.status != PLAYING:
            report_end(arrays, number)
            operation = RESTART if settings.restarts else STEP
    if operation != STEP:
        if operation in (START, RESTART):
            table.stream = seed_game(arrays, operation, number)
            clear_record(arrays.states, number)
            call(links.begin, (state, setup, table))
        _play_on(links, state, setup, table, legal, NO_CHOICE, False, settings, arrays.log, number)
        if state.status != PLAYING:  # over before anyone was asked: a step must still report it
            allow(legal, 0)
    slot.stream = table.stream


@rule
def work_on(links: Links, arrays: Arrays, table: Table, operation: int, first: int, end: int, count: int) -> None:
    """Does `operation` to games `first` up to `end` of the `count` in `arrays.rows`, and writes their outputs."""
    fetches_states = arrays.states.itemsize > _LARGE_STATE and count >= _LARGE_BATCH
    # The calling thread has read these, so a helper's first write to each stalls. Made together, the stalls overlap.
    for index in range(first, end):
        arrays.legal[np.uint64(arrays.rows[np.uint64(index)])].must_ask = False
    for index in range(first, end):
        if fetches_states:
            prepare_to_write(arrays.states, arrays.rows[np.uint64(min(index + _STATES_AHEAD, count - 1))])
        _advance(links, arrays, table, operation, arrays.rows[np.uint64(index)], arrays.actions[np.uint64(index)])
    for index in range(first, end):  # a loop of its own is faster, since each then runs less code
        write_outputs(links, arrays, arrays.rows[np.uint64(index)])
