"""Stepping with explicit chance.

A game's state changes only when a whole step of the rules has run. Until then the step is tried on a copy, again after
each outcome that is supplied, and stops at the first draw that lacks one.
"""

from typing import Annotated

from freaks_env._engine.any_game import call_until_stopped, clear_record
from freaks_env._engine.arrays import RAISE, Arrays
from freaks_env._engine.kernels import DONE, clear_results, objection_to_rows
from freaks_env._engine.stepping import (
    MAX_STEPS_UNASKED,
    RESTART,
    START,
    STEP,
    TAKE_UP,
    collect_events,
    is_a_choice,
    is_legal,
    pay,
    replace_illegal,
    report_end,
    seed_game,
    write_outputs,
)
from freaks_env.compiled import AnyGameKernel, Links, call, copy_record
from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.draws import CHANCE, DrawRecord
from freaks_env.core.legal import allow, clear, nth_allowed
from freaks_env.core.records import Ints, Longs, Record, Records
from freaks_env.core.state import PLAYING, BaseSetup
from freaks_env.core.streams import next_below, next_fraction
from freaks_env.core.table import EXPLICIT, MAX_SCRIPTED_DICE, Table

SETTING_UP = -2  # in place of an action: the step is the rules' `begin`


class Pending(Record):
    """The step that one game is in the middle of."""

    is_due: bool  # whether there is such a step, which then waits for `draw`
    has_acted: bool  # whether any player has, in this game
    action: int
    supplied: int
    events_told: int
    outcomes: Annotated[Ints, MAX_SCRIPTED_DICE]
    draw: DrawRecord


@inline_rule
def weight_of(draw: DrawRecord, outcome: int) -> float:
    """0 for an outcome that cannot come."""
    if not draw.first <= outcome < draw.end or outcome == draw.left_out:
        return 0.0
    return 1.0 if draw.is_even else float(draw.weights[outcome])


@rule
def total_weight(draw: DrawRecord) -> float:
    total = 0.0
    for outcome in range(draw.first, draw.end):
        total += weight_of(draw, outcome)
    return total


@inline_rule
def supply(table: Table, outcomes: Ints, count: int) -> None:
    """Readies the dice to give these outcomes, and then to stop."""
    table.scripted, table.outcomes_supplied, table.outcomes_used, table.has_stopped[0] = EXPLICIT, count, 0, 0
    for index in range(count):
        table.script[index] = outcomes[index]


@inline_rule
def _open_step(pending: Pending, action: int) -> None:
    pending.is_due, pending.action, pending.supplied, pending.events_told = True, action, 0, 0


@rule
def _try_step(links: Links, arrays: Arrays, pending: Pending, trials: Records, row: int) -> None:
    setup, table = arrays.setups[0], arrays.tables[0]
    supply(table, pending.outcomes, pending.supplied)
    if pending.action == SETTING_UP:
        clear_record(trials, row)
        call_until_stopped(links.begin, (trials[row], setup, table), table.has_stopped)
    else:
        copy_record(trials, row, arrays.states, row)
        call_until_stopped(links.apply, (trials[row], setup, table, pending.action), table.has_stopped)
    table.scripted, pending.is_due, told = 0, table.has_stopped[0] != 0, pending.events_told
    pending.events_told = table.event_count
    collect_events(table, arrays.settings[0], arrays.log, row, told)
    if not pending.is_due:
        copy_record(arrays.states, row, trials, row)
        return
    assert table.draw.end, "this game draws from `uniform`, whose outcomes explicit chance cannot list"
    assert pending.supplied < MAX_SCRIPTED_DICE, "one step of the rules makes too many draws for explicit chance"
    draw, noted = pending.draw, table.draw
    draw.kind, draw.player, draw.first, draw.end = noted.kind, noted.player, noted.first, noted.end
    draw.left_out, draw.is_even = noted.left_out, noted.is_even
    for outcome in range(0 if noted.is_even else noted.end):
        draw.weights[outcome] = noted.weights[outcome]


@rule
def _play_on(links: Links, arrays: Arrays, pending: Pending, trials: Records, row: int) -> None:
    """Plays the pending step, if there is one, and then every step that holds neither a choice nor a draw."""
    state, legal = arrays.states[row], arrays.legal[row]
    for _ in range(MAX_STEPS_UNASKED):
        if pending.is_due:
            _try_step(links, arrays, pending, trials, row)
        clear(legal)
        if pending.is_due or state.status != PLAYING:
            return
        call(links.list_actions, (state, arrays.setups[0], legal))
        if is_a_choice(legal):
            return
        _open_step(pending, nth_allowed(legal, 0))
    raise RuntimeError("a game is stuck: it neither asks anyone nor ends")


@inline_rule
def _start_game(links: Links, arrays: Arrays, pending: Pending, setup: BaseSetup, operation: int, row: int) -> None:
    """Until its own set-up is drawn, the state holds that of one fixed seed, so that it is always safe to read."""
    table = arrays.tables[0]
    arrays.slots[row].stream = seed_game(arrays, operation, row)
    clear_record(arrays.states, row)
    table.stream = 0
    call(links.begin, (arrays.states[row], setup, table))
    table.event_count, pending.has_acted = 0, False
    _open_step(pending, SETTING_UP)


@rule
def _work_on(links: Links, arrays: Arrays, pending: Pending, trials: Records, task: int, row: int, action: int) -> None:
    setup, settings = arrays.setups[0], arrays.settings[0]
    state, slot, legal = arrays.states[row], arrays.slots[row], arrays.legal[row]
    if task != STEP:
        pending.is_due = pending.has_acted = False
    elif pending.is_due:
        pending.outcomes[pending.supplied] = action
        pending.supplied += 1
    elif state.status == PLAYING:
        _open_step(pending, action if is_legal(legal, action) else replace_illegal(state, setup, settings, legal, 0))
        pending.is_due, pending.has_acted = state.status == PLAYING, True
    while True:
        if task in (START, RESTART):
            _start_game(links, arrays, pending, setup, task, row)
        _play_on(links, arrays, pending, trials, row)
        is_over = state.status != PLAYING and not pending.is_due
        if task != STEP and is_over:  # over before anyone was asked: a step must still report it
            allow(legal, 0)
        if task != STEP or pending.is_due:
            break
        if is_over or (settings.shaped and pending.has_acted):
            pay(links, state, setup, slot, arrays.rewards[row])
        if not is_over:
            break
        report_end(arrays, row)
        if not settings.restarts:
            break
        task = RESTART
    if pending.is_due:
        arrays.current_player[row], arrays.action_mask[row, :], arrays.observation[row, :] = CHANCE, 0, 0
    else:
        write_outputs(links, arrays, row)


@AnyGameKernel
def run(links: Records, arrays: Arrays, pendings: Records, trials: Records, operation: int, count: int) -> int:
    """As `kernels.run`, on one thread. An outcome that cannot come is refused, whatever `on_illegal` says."""
    objection, settings = objection_to_rows(arrays.rows, len(pendings), count), arrays.settings[0]
    if objection != DONE:
        return objection
    for index in range(count if operation == STEP else 0):
        row, action = arrays.rows[index], arrays.actions[index]
        if pendings[row].is_due:
            if weight_of(pendings[row].draw, action) == 0:
                return index
        elif settings.on_illegal == RAISE and not is_legal(arrays.legal[row], action):
            return index
    if operation != TAKE_UP:
        clear_results(arrays)
    for index in range(count):
        row = arrays.rows[index]
        _work_on(links[0], arrays, pendings[row], trials, operation, row, arrays.actions[index])
    return DONE


@rule
def random_outcome(dice: Table, draw: DrawRecord) -> int:
    if draw.is_even:
        outcome = draw.first + next_below(dice, draw.end - draw.first - (draw.left_out >= 0))
        return outcome + (0 <= draw.left_out <= outcome)
    depth, drawn = total_weight(draw) * next_fraction(dice), 0
    for outcome in range(draw.end):
        if draw.weights[outcome] > 0 and depth >= 0:
            drawn, depth = outcome, depth - draw.weights[outcome]
    return drawn


@AnyGameKernel
def draw_random_outcomes(pendings: Records, tables: Records, actions: Longs) -> None:
    """Sets the action of each game that waits for a draw to an outcome, by its odds."""
    for row in range(len(pendings)):
        if pendings[row].is_due:
            actions[row] = random_outcome(tables[0], pendings[row].draw)
