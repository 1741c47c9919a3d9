"""Checks that a raw observation is complete, by changing each number of the state in turn in real positions.

A game's test says of every field of its `State` that it is `Used` or `LeftOut`, so a new field fails until it is
classified. Positions that differ in a used number must then look different to each seat that knows that number, and
in `state()`.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

import freaks_env
from tools.mixed_player import MixedPlayer

_GAMES = 256


class Cell(NamedTuple):
    """One number of a position: `state[field][index]`, which now holds `value`."""

    game: Any
    state: Any
    field: str
    index: tuple[int, ...]
    value: Any


class Used(NamedTuple):
    """A field that the rules use."""

    values: Callable[[Cell], Iterable]  # what a cell can hold; list them all, and clipping is caught too
    when: Callable[[Cell], bool] = lambda cell: True  # whether the rules use this cell in this position
    known_to: Callable[[Cell, int], bool] = lambda cell, seat: True


class LeftOut(NamedTuple):
    """A field that follows from others, or that no rule reads."""

    why: str


def seats(cell):
    return range(cell.game.num_players)


def is_seated(cell):
    """For a field whose first index is a seat."""
    return cell.index[0] < cell.game.num_players


def its_owner(cell, seat):
    return seat == cell.index[0]


def nobody(cell, seat):
    return False


def in_phases(*phases):
    return lambda cell: cell.state["phase"] in phases


def up_to(most, least=0):
    return lambda cell: range(least, most + 1)


def bit_flips(bits):
    """For a set held as bits: each member taken out, or put in."""
    return lambda cell: [int(np.int64(cell.value) ^ np.int64(1) << bit) for bit in range(bits)]


BASE_FIELDS = {
    "status": LeftOut("nothing is decided once a game is over"),
    "shares": LeftOut("they are set as the game ends"),
    "turn_player": Used(seats),
    "decider": Used(seats),
    "turns": Used(lambda cell: (0, 1, cell.game.options.max_turns - 2, cell.game.options.max_turns - 1)),
}


def assert_raw_is_complete(name, fields, phases, each_phase=2, also=(), **options):
    """`fields` classifies the state's fields beyond `BASE_FIELDS`, and `phases` are those in which anyone is asked.

    `also` adds positions that play seldom reaches, each as an array of one state.
    """
    batch = freaks_env.make_batch(name, _GAMES, seed=0, observation="raw", **options)
    fields, tried = BASE_FIELDS | fields, set()
    unclassified = set(fields) ^ set(batch.states.dtype.names)
    assert not unclassified, f"these are not both in the state and classified: {unclassified}"
    used = {field: use for field, use in fields.items() if isinstance(use, Used)}
    for position in [*_positions(batch, phases, each_phase), *also]:
        changes = list(_changes(batch.game, position, used))
        changed = np.repeat(position, len(changes))
        for row, (cell, value) in enumerate(changes):
            changed[cell.field][(row, *cell.index)] = value
        for seat in range(batch.num_players):
            rows = [row for row, (cell, _) in enumerate(changes) if used[cell.field].known_to(cell, seat)]
            _assert_all_differ(batch, position, changed[rows], [changes[row] for row in rows], seat, "raw")
        _assert_all_differ(batch, position, changed, changes, 0, "state")
        tried |= {cell.field for cell, _ in changes}
    assert tried == set(used), f"no position used {set(used) - tried}"


def _positions(batch, phases, each_phase):
    """A few of each phase, from different stages of play, each as an array of one state."""
    player, wanted, found = MixedPlayer(batch), Counter(dict.fromkeys(map(int, phases), each_phase)), []
    batch.reset()
    for count in range(5000):
        if count % 20 == 0:
            for phase, row in zip(*np.unique(batch.states["phase"], return_index=True), strict=True):
                assert phase in wanted, f"phase {phase} is asked, but not listed"
                if wanted[phase]:
                    wanted[phase] -= 1
                    found.append(batch.states[[row]])
        if not wanted.total():
            return found
        batch.step(player.act(batch))
    raise AssertionError(f"these phases were too rare: {+wanted}")


def _changes(game, position, used):
    for field, use in used.items():
        for index in np.ndindex(position[field].shape[1:]):
            cell = Cell(game, position[0], field, index, position[field][(0, *index)])
            if use.when(cell):
                yield from ((cell, value) for value in dict.fromkeys(use.values(cell)) if value != cell.value)


def _assert_all_differ(batch, position, changed, changes, seat, kind):
    states, seen = np.concatenate([position, changed]), {}
    labels = ["no change", *(f"{cell.field}{list(cell.index)} = {value}" for cell, value in changes)]
    for first in range(0, len(states), _GAMES):
        some = states[first : first + _GAMES]
        batch.states[: len(some)] = some
        for label, row in zip(labels[first:], batch.observe(seat, np.arange(len(some)), kind=kind), strict=False):
            twin = seen.setdefault(row.tobytes(), label)
            assert twin == label, (
                f"in {batch.game.phase_name(position[0])}, seat {seat}'s {kind} is the same with {twin} and {label}"
            )
