"""Plays candidate lines on, many at once, with exact odds where there is room and with common dice where there is not.

Each candidate has a *room* of rows. A *branch* is a position that owns some of them, with its probability. At a draw,
a branch with a row for every outcome splits exactly, and shares its rows out by the odds. Otherwise each of its rows
throws dice of its own, which are spread evenly over the rows, and are the same for all candidates in each turn.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from freaks_agents.players.scratch import Scratch
from freaks_agents.players.td_look_ahead import NO_ACTION, spread_dice, stratified_dice
from freaks_env import Batch
from freaks_env.compiled import AnyGameKernel, call, copy_record, link
from freaks_env.core import (
    PLAYING,
    AnyGame,
    Bytes,
    Doubles,
    Flags,
    Longs,
    Record,
    Records,
    derive_seed,
    inline_rule,
    is_allowed,
    new_records,
    rule,
)
from freaks_env.outcomes import MOST_ENDS, Ends, list_ends, new_ends, play_to_decision, write_mask

_SPREAD_DRAWS, _SPREAD_TURNS = 2, 4  # the dice are spread for so many steps in each of the first turns
_PRIMES = 2, 3, 7, 13, 19, 29, 31, 43, 53, 59, 61, 71, 73, 89, 107  # the multiples of their roots never fall in step
_STRIDES = np.append((1 + np.sqrt(5)) / 2, np.sqrt(_PRIMES)).reshape(_SPREAD_TURNS * _SPREAD_DRAWS, 2)


class Branch(Record):
    """What is kept beside a position, in the first of its rows."""

    rows: int
    probability: float
    seed: int
    sample: int  # the place of its first row in the candidate's room
    turns: int  # that have ended since the root, counting a change of player as one
    draws: int  # steps that drew something in this turn
    is_sampled: bool  # it rests on a sampled world or on thrown dice


class Work(NamedTuple):
    """All that the compiled part reads and writes. From `setups` to `deciders`, it is the scratch batch's own."""

    links: Records
    setups: Records
    tables: Records
    states: Records
    legal: Records
    masks: Bytes
    deciders: Longs
    branches: Records
    ends: Ends
    dice: Longs


@inline_rule
def _dice_for(work: Work, branch: Branch) -> int:
    seed = derive_seed(branch.seed, branch.turns, branch.draws)
    if branch.turns >= _SPREAD_TURNS or branch.draws >= _SPREAD_DRAWS:
        return derive_seed(seed, branch.sample, 0)
    strides = _STRIDES[branch.turns * _SPREAD_DRAWS + branch.draws]
    return spread_dice(work.dice, seed, branch.sample * strides[0], branch.sample * strides[1])


@inline_rule
def _split_off(work: Work, row: int, at: int, rows: int, odds: float) -> None:
    copy_record(work.branches, at, work.branches, row)
    part = work.branches[at]
    part.rows, part.probability, part.sample = rows, part.probability * odds, part.sample + at - row


@rule
def _advance(work: Work, row: int, action: int) -> bool:
    """Plays an action in a branch, which may split. Returns whether anything was drawn."""
    links, setup, table, ends, rows = work.links[0], work.setups[0], work.tables[0], work.ends, work.branches[row].rows
    copy_record(ends.states, MOST_ENDS, work.states, row)
    start, count = ends.states[MOST_ENDS], list_ends(links, ends, setup, table, action, rows) if rows > 1 else 0
    end, below, has_drawn = row + rows, 1.0, count > 1
    for part in range((count or rows) - 1, -1, -1):  # backwards, since the first takes the place of the whole
        if count:
            below -= ends.odds[part]
            at = row + part + int((rows - count) * below + 0.5)
            _split_off(work, row, at, end - at, ends.odds[part])
            copy_record(work.states, at, ends.states, part)
            copy_record(work.legal, at, ends.legal, part)
        else:
            at = row + part
            if rows > 1:
                _split_off(work, row, at, 1, 1 / rows)
                copy_record(work.states, at, ends.states, MOST_ENDS)
            table.stream = stream = _dice_for(work, work.branches[at])
            play_to_decision(links, work.states[at], setup, table, work.legal[at], action)
            has_drawn = table.stream != stream
        state, branch, end = work.states[at], work.branches[at], at
        turns = max(state.turns - start.turns, int(state.turn_player != start.turn_player))
        branch.turns, branch.draws = branch.turns + turns, 0 if turns else branch.draws + int(has_drawn)
        branch.is_sampled |= has_drawn and not count
    return has_drawn


@rule
def _follow(work: Work, row: int, plans: Longs, index: int) -> None:
    """Plays a plan's actions in a branch, up to the first that draws something, or that its seat cannot play."""
    seat = work.states[row].decider
    for place in range(plans.shape[1]):
        action, is_own = plans[index, place], work.states[row].decider == seat
        if place and (action == NO_ACTION or not is_own or not is_allowed(work.legal[row], action)):
            return
        if _advance(work, row, action):
            return


@rule
def _show(work: Work, row: int, end: int) -> None:
    """Writes the outputs of the branches in these rows."""
    while row < end:
        work.deciders[row] = work.states[row].decider
        write_mask(work.legal[row], work.masks[row])
        row += work.branches[row].rows


@AnyGameKernel
def _begin(work: Work, roots: Records, plans: Longs, seeds: Longs, room: int) -> None:
    table = work.tables[0]
    for candidate in range(len(roots)):
        first, row, seat = candidate * room, candidate * room, roots[candidate].decider
        while row < first + room:
            # The true state is read here alone, and its secrets are replaced at once.
            table.stream = stream = derive_seed(seeds[candidate], -1, row - first)
            copy_record(work.states, row, roots, candidate)
            call(work.links[0].redraw_secrets, (work.states[row], work.setups[0], table, seat))
            branch, rows = work.branches[row], room if table.stream == stream and row == first else 1
            branch.rows, branch.probability, branch.seed = rows, rows / room, seeds[candidate]
            branch.sample, branch.turns, branch.draws, branch.is_sampled = row - first, 0, 0, table.stream != stream
            _follow(work, row, plans, candidate)
            row += rows
        _show(work, first, first + room)


@AnyGameKernel
def _play_on(work: Work, rows: Longs, plans: Longs, turns: int, live: Longs) -> int:
    """Follows these plans, and then lists and counts the branches that have further to go."""
    for index in range(len(rows)):
        end = rows[index] + work.branches[rows[index]].rows
        _follow(work, rows[index], plans, index)
        _show(work, rows[index], end)
    row = count = 0
    while row < len(live):
        live[count] = row
        count += int(work.branches[row].turns < turns and work.states[row].status == PLAYING)
        row += work.branches[row].rows
    return count


class Rollouts:
    """Plays candidates out in a scratch batch, from what each one's decider knows. It pickles as empty.

    Args:
        scratch: Gives that batch. Its kind of observation is "none".
    """

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._games: Batch = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._scratch,)

    def begin(self, game: AnyGame, roots: Records, plans: Longs, seeds: Longs, room: int) -> None:
        """Starts on new candidates.

        Args:
            game: Whose rules to play by.
            roots: A copy of a game's state for each candidate.
            plans: For each, a row of the decider's actions, and then `NO_ACTION`. It is followed up to the first draw.
            seeds: For each. Those with one seed meet the same worlds and dice.
            room: The rows for each.
        """
        games = self._scratch.batch_for(game, len(roots) * room)
        if games is not self._games:
            self._games, own = games, games._runner.arrays
            self._work = Work(
                link(games.game, "list_actions", "apply", "redraw_secrets"),
                *(own.setups, own.tables, own.states, own.legal, own.action_mask, own.current_player),
                branches=new_records(Branch, games.num_envs),
                ends=new_ends(game),
                dice=stratified_dice(),
            )
        self._room, self._seats = room, np.repeat(roots["decider"], room)
        self._work.branches["rows"][: len(self._seats)] = 0
        _begin(self._work, roots, np.ascontiguousarray(plans), seeds, room)

    def play(self, choose: Callable[[Batch, Longs, Flags], Longs], turns: int, decisions: int) -> None:
        """Plays on for every seat, until so many turns are over, the root's included, or for so many decisions.

        `choose` gives a plan for each row, which counts as one decision. It is told where the root's seat decides.
        """
        live = np.empty(len(self._seats), np.int64)
        rows, plans = live[:0], np.zeros((0, 1), np.int64)
        for _ in range(decisions):
            rows = live[: _play_on(self._work, rows, plans, turns, live)].copy()
            if not len(rows):
                return
            plans = choose(self._games, rows, self._work.deciders[rows] == self._seats[rows])
        if decisions:
            _play_on(self._work, rows, plans, turns, live)

    def judged(self, value: Callable[[Batch, Longs], Doubles]) -> tuple[Doubles, Doubles, Doubles]:
        """For each candidate: its seat's expected share, its share in each row, and how much of it was sampled."""
        rows = np.flatnonzero(self._work.branches["rows"][: len(self._seats)])
        leaves, candidates = self._work.branches[rows], rows // self._room
        shares = value(self._games, rows)[np.arange(len(rows)), self._seats[rows]]
        return (
            np.bincount(candidates, leaves["probability"] * shares).astype(np.float64),
            np.repeat(shares, leaves["rows"]).reshape(-1, self._room),
            np.bincount(candidates, leaves["probability"] * leaves["is_sampled"]).astype(np.float64),
        )
