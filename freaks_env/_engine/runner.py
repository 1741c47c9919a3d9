"""Owns a batch's memory and threads, and calls the kernels on them."""

import os
from collections.abc import Callable
from threading import Lock
from typing import Any, Self

import numpy as np

from freaks_env._engine import kernels, successors
from freaks_env._engine.arrays import ON_ILLEGAL, OUTPUTS
from freaks_env._engine.memory import new_block, new_log, plan_block
from freaks_env._engine.stepping import PLAY_ON, START, TAKE_UP
from freaks_env._engine.threads import CHUNK, THREADS, HelperThreads
from freaks_env.compiled import link
from freaks_env.core.game import AnyGame, Observer
from freaks_env.core.records import Floats, Longs, Records, new_records
from freaks_env.errors import FreaksError

_FEWEST_GAMES_TO_SHARE = 4 * CHUNK
_PICKLED = ("settings", "states", "finals", "slots", "legal", "tables", "game_ids", *OUTPUTS)
_NO_LOG, _NO_SEATS = new_log(0), np.zeros(0, np.int64)
_IN_USE = "another thread is stepping this batch; give each thread a batch of its own"


def _observers(game: AnyGame, kind: str) -> list[Observer]:
    """The rules that between them write one kind of observation."""
    raw = list(game.raw_rules or ())
    return {"features": [game.rules.observe], "raw": raw[:1], "state": raw}.get(kind, [])


def observe(game: AnyGame, kind: str, states: Records, rows: Longs, seats: Longs) -> Floats:
    out = np.zeros((len(rows), game.layout_of(kind).size), np.float32)
    for observer in _observers(game, kind):
        kernels.observe_rows(link(game, observe=observer), states, game.setups, rows, seats, out)
    return out


class Runner:
    """Rules are linked when first needed, so that nothing is compiled for work that is never asked for."""

    def __init__(self, game: AnyGame, num_envs: int, threads: int, copies_outputs: bool, recording: bool) -> None:
        self._game, self._copies_outputs = game, copies_outputs
        self._plan = plan_block(game, num_envs, threads)
        self._shares_work = threads > 1 and num_envs >= _FEWEST_GAMES_TO_SHARE
        self._links: Records | None = None
        self._allocate(num_envs)
        self.all_rows = np.arange(num_envs, dtype=np.int64)
        self.arrays.game_ids[:] = self.all_rows - num_envs
        self.arrays.control[THREADS] = threads
        self.record(recording)
        settings = self.arrays.settings[0]
        settings["shaped"] = game.options.reward_mode == "shaped"
        settings["on_illegal"] = ON_ILLEGAL[game.options.on_illegal]

    def _allocate(self, num_envs: int) -> None:
        self._block = new_block(self._game, num_envs, self._plan, self._copies_outputs)
        self.arrays = self._plan.views(self._game, self._block, _NO_LOG)
        self._rows_are_all = False
        self._helpers: HelperThreads | None = None
        self._in_use = Lock()

    def record(self, recording: bool) -> None:
        self.close()  # the event log has one writer
        self.recording = self.arrays.tables[0]["recording"] = recording

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._allocate(len(self.all_rows))
        twin._block[:] = self._block
        if len(self.arrays.log):
            twin.arrays = twin.arrays._replace(log=self.event_log())
        return twin

    def event_log(self) -> Any:
        return self.arrays.log[: self.arrays.settings[0]["logged"]].copy()

    def run(self, operation: int, rows: Longs | None = None, values: Longs | int | None = None) -> int:
        """Does `operation` to these games or to all, and returns the kernel's answer.

        `values` are the actions for `STEP`, which for several games must come from `integers`. For `START` they are the
        seeds, and the caller has checked the rows.
        """
        if not self._in_use.acquire(False):
            raise FreaksError(_IN_USE)
        try:
            count = self._select(rows)
            if count > len(self.all_rows):
                return kernels.BAD_ROWS
            actions = self.arrays.actions
            if operation == START:
                self.arrays.slots["seed"][self.arrays.rows[:count]] = values
            elif count > 1 and isinstance(values, np.ndarray):
                actions = values
            elif values is not None:
                actions[:count] = values
            if self._links is None:
                self._links = self._link("begin", "list_actions", "apply", *self._shaping())
            if self.recording:
                return self._run_recording(operation, count, actions)
            if self._shares_work:
                return self._run_with_helpers(operation, count, actions)
            return self._call_kernel(operation, count, actions)
        finally:
            self._in_use.release()

    def _call_kernel(self, operation: int, count: int, actions: Longs) -> int:
        outcome: int = kernels.run(self._links, self.arrays, operation, count, actions, 0)
        return outcome

    def start_from(
        self, state_for: Callable[[int, int], Records], operation: int, rows: Longs, seeds: Longs | None, goes_on: bool
    ) -> None:
        """As `run` with `START` or `RESTART`, but from `state_for(row, seed)`. `goes_on` keeps the last results."""
        arrays = self.arrays
        if not goes_on:
            arrays.settings[0]["logged"] = 0
        if seeds is not None:
            arrays.slots["seed"][rows] = seeds
        kernels.seed_rows(arrays, operation, self._select(rows))
        for row, seed in zip(rows.tolist(), arrays.slots["seed"][rows].tolist(), strict=True):
            arrays.states[row : row + 1] = state_for(row, seed)
        self.run(TAKE_UP if goes_on else PLAY_ON, rows)

    def fill_with_successors(
        self, source: "Runner", rows: Longs, actions: Longs, most: int, seed: int
    ) -> successors.Successors:
        size, searches = len(self.all_rows), new_records(successors.Search, 1)
        searches["most"], searches["seed"] = most, seed
        work = successors.Work(
            searches,
            worlds=new_records(self._game.state_type, 1),
            branches=new_records(successors.Branch, most),
            words=self.arrays.states.view(np.int64).reshape(size, -1),
            hashes=np.empty(size, np.int64),
            origins=np.empty(size, np.int64),
            probabilities=np.empty(size),
            is_exact=np.empty(len(rows), np.bool_),
        )
        links = self._link("list_actions", "apply", "redraw_secrets", *self._shaping())
        filled = successors.fill(links, self.arrays, source.arrays, work, rows, actions)
        return successors.Successors(work.origins[:filled], work.probabilities[:filled], work.is_exact)

    def _shaping(self) -> list[str]:
        return ["likely_share"] * (self._game.options.reward_mode == "shaped")

    def _link(self, *names: str) -> Records:
        observers = _observers(self._game, self._game.options.observation)
        return link(self._game, *names, observe=observers[0]) if observers else link(self._game, *names)

    def _select(self, rows: Longs | None) -> int:
        if rows is None:
            if not self._rows_are_all:
                self.arrays.rows[:], self._rows_are_all = self.all_rows, True
            return len(self.all_rows)
        self.arrays.rows[: len(rows)], self._rows_are_all = rows[: len(self.all_rows)], False
        return len(rows)

    def _run_with_helpers(self, operation: int, count: int, actions: Longs) -> int:
        links, arrays = self._links, self.arrays
        if self._helpers is None or self._helpers.process != os.getpid():
            run = kernels.run.prepare(links, arrays, operation, count, actions, 0)
            self._helpers = HelperThreads(
                lambda thread: run(links, arrays, 0, 0, arrays.actions, thread), arrays.control
            )
        if count >= _FEWEST_GAMES_TO_SHARE:
            self._helpers.wake()
        try:
            outcome: int = kernels.run(links, arrays, operation, count, actions, 0)
            if outcome == kernels.HELPERS_STILL_WORKING:
                self._helpers.wait()
        except KeyboardInterrupt:  # no helper may still be at work when the next step begins
            self._helpers.wait()
            raise
        return outcome

    def _run_recording(self, operation: int, count: int, actions: Longs) -> int:
        """No bound holds on one step's events, so a step that overflows the log is undone and run again."""
        before = [each.copy() for each in self._undoable()]
        while True:
            outcome, log = self._call_kernel(operation, count, actions), self.arrays.log
            logged = int(self.arrays.settings[0]["logged"])
            if outcome != kernels.DONE or logged <= len(log):
                return outcome
            for array, was in zip(self._undoable(), before, strict=True):
                array[:] = was
            self.arrays = self.arrays._replace(log=new_log(4 * logged))
            self.arrays.log[: len(log)] = log

    def _undoable(self) -> list[Any]:
        return [self._block[: self._plan.undone]]

    def copy_from(
        self, source: "Runner", from_rows: Longs, to_rows: Longs, seats: Longs | None, seed: int, refresh: bool = False
    ) -> int:
        """Copies games, and returns the kernel's answer. With `refresh`, no output is taken over as it is."""
        if not self._in_use.acquire(False):
            raise FreaksError(_IN_USE)
        try:
            is_same = not refresh and source._game.options.observation == self._game.options.observation
            flags = kernels.ONE_BATCH * (source is self) + kernels.SAME_OUTPUTS * is_same
            links = self._link() if seats is None else self._link("list_actions", "redraw_secrets")
            table = self.arrays.tables[0]
            scripted, table["scripted"] = table["scripted"], 0  # a redraw must not use them up
            arguments = (from_rows, to_rows, _NO_SEATS if seats is None else seats, seed, flags)
            outcome: int = kernels.copy_rows(links, self.arrays, source.arrays, *arguments)
            if outcome != kernels.DONE or not len(to_rows) or (seats is None and source is self):
                table["scripted"] = scripted
            elif seats is None and (original := source.arrays.tables[0])["scripted"]:
                table["scripted"], table["script"] = original["scripted"], original["script"]
            elif scripted:
                table["script"] = 0
            return outcome
        finally:
            self._in_use.release()

    def close(self) -> None:
        if self._helpers is not None:
            self._helpers.close()
            self._helpers = None

    def snapshot(self) -> dict[str, bytes]:
        return {name: _bytes_by_row(array).tobytes() for name, array in self._stored().items()}

    def restore(self, snapshot: dict[str, bytes]) -> None:
        """An earlier release's records may lack the last fields, which then stay zero."""
        for name, data in snapshot.items():
            rows = _bytes_by_row(self._stored()[name])
            width = len(data) // len(rows)
            rows[:, :width] = np.frombuffer(data, np.uint8).reshape(len(rows), width)

    def _stored(self) -> dict[str, Any]:
        return {name: getattr(self.arrays, name) for name in _PICKLED}


def _bytes_by_row(array: Any) -> Any:
    return array.reshape(-1).view(np.uint8).reshape(len(array), array.nbytes // len(array))
