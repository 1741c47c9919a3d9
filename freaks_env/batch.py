"""Many games stepped at once: the fast face of the core."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from freaks_env._engine import kernels
from freaks_env._engine.memory import OUTPUTS, allocate, new_log
from freaks_env._engine.memory import bytes_per_game as bytes_per_game
from freaks_env._engine.threads import CHUNK, Crew
from freaks_env.checks import MAX_SEED, checked_seed, indices, integers, whole_number
from freaks_env.core.dice import derive_seed
from freaks_env.core.events import Event
from freaks_env.core.game import AnyGame, player_name
from freaks_env.core.layout import Layout
from freaks_env.core.random_play import draw_random_actions
from freaks_env.core.records import Bytes, Flags, Floats, Longs, Records, new_records
from freaks_env.core.table import MAX_SCRIPTED_DICE, Table
from freaks_env.errors import IllegalActionError, NotStartedError, OptionError

_MAX_THREADS = 256
_FEWEST_GAMES_TO_SHARE = 4 * CHUNK
_ACTIONS_LISTED = 8
_GAME_ARRAYS = ("settings", "states", "finals", "slots", "legal", "tables", *OUTPUTS)


class Step(NamedTuple):
    """A row for each game. Where one has just ended, the first three fields already show the next."""

    observation: Floats  # the current player's
    action_mask: Bytes
    current_player: Longs
    rewards: Floats  # (num_envs, num_players), by absolute seat
    terminated: Flags
    truncated: Flags


class Batch:
    """`num_envs` games of one kind. Make one with `freaks_env.make_batch`; use it from one thread at a time."""

    def __init__(
        self,
        game: AnyGame,
        num_envs: int,
        seed: int | None = None,
        *,
        threads: int = 1,
        copy: bool = True,
        auto_reset: bool = True,
        record_events: bool = False,
    ) -> None:
        self.game = game
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_SEED)
        self.threads = whole_number("threads", threads, 1, _MAX_THREADS)
        self.num_players = game.num_players
        self.num_actions = game.num_actions
        self.record_events = record_events
        self.events: list[list[Event]] = []  # if recorded: what the last call set off, in each game
        self._copy = copy
        self._started = False
        self._attach()
        self._arrays.settings["restarts"] = auto_reset
        self._seed(seed)

    def _attach(self) -> None:
        """Builds all that a pickle leaves out."""
        threads = 1 if self.record_events else self.threads  # the event log has one writer
        self._arrays = allocate(self.game, self.num_envs, threads, self._copy)
        self._arrays.tables["recording"] = self.record_events
        self._kernels = kernels.kernels_for(
            self.game.rules, *kernels.observers_of(self.game, self.game.options.observation)
        )
        self._outputs = Step(*(getattr(self._arrays, name) for name in OUTPUTS))
        self._all_rows = np.arange(self.num_envs, dtype=np.int64)
        self._rows_are_all = False
        self._shares_work = threads > 1 and self.num_envs >= _FEWEST_GAMES_TO_SHARE
        self._crew: Crew | None = None

    def _seed(self, seed: int | None) -> None:
        self._arrays.settings["seed"] = seed = checked_seed(seed)
        self._arrays.slots["episode"] = -1
        self._action_dice = new_records(Table, 1)
        self._action_dice["stream"] = _derived(seed, MAX_SEED)

    @property
    def observation_layout(self) -> Layout:
        return self.game.layout

    @property
    def latest(self) -> Step:
        """The outputs as they stand, not copied: read them, and never write to them."""
        self._require_start()
        return self._outputs

    @property
    def states(self) -> Records:
        """Each game's true state, secrets included. After writing to it, call `play_on`."""
        return self._arrays.states

    @property
    def legal(self) -> Records:
        """The action masks in the form that compiled agents read."""
        return self._arrays.legal

    @property
    def final_states(self) -> Records:
        """The last position of each game that the last step ended."""
        return self._arrays.finals

    @property
    def game_seeds(self) -> Longs:
        """The seed of each game in progress. With its actions, it replays that game in any environment."""
        return np.array(self._arrays.slots["seed"])

    def action_name(self, action: int) -> str:
        return self.game.action_name(action)

    def reset(self, seed: int | None = None, *, game_seeds: ArrayLike | None = None) -> Step:
        """Starts a new game in every slot: from `seed`, from one seed for each, or else the next in line."""
        seeds = None if game_seeds is None else indices("game_seeds", game_seeds, self.num_envs, MAX_SEED + 1)
        if seed is not None:
            self._seed(seed)
        if seeds is not None:
            self._arrays.slots["seed"] = seeds
        self._run(kernels.RESTART if seeds is None else kernels.START, self._select(None))
        self._started = True
        return self._result()

    def restart(self, rows: ArrayLike) -> Step:
        """Abandons these games, and starts the next in each of their slots."""
        self._require_start()
        self._run(kernels.RESTART, self._select(rows))
        return self._result()

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Plays one action in each game, or only in the games that `rows` lists in rising order."""
        self._require_start()
        count = self._select(rows)
        self._arrays.actions[:count] = integers("actions", actions, count, IllegalActionError)
        self._run(kernels.STEP, count)
        return self._result()

    def step_one(self, action: int) -> None:
        """`step` for a batch of one, without the array handling. The results are in `latest`."""
        self._arrays.actions[0] = action
        self._run(kernels.STEP, 1)

    def random_actions(self) -> Longs:
        """A uniformly random legal action for each game, from a stream that no game uses."""
        self._require_start()
        actions = np.zeros(self.num_envs, np.int64)
        draw_random_actions(self._arrays.legal, self._action_dice, self._all_rows, actions)
        return actions

    def observe(
        self, seat: ArrayLike, rows: ArrayLike | None = None, *, final: bool = False, kind: str | None = None
    ) -> Floats:
        """What a seat sees, as a new array of shape `(len(rows), size)`.

        Args:
            seat: One seat, or one for each row.
            rows: Which games; by default all.
            final: Show the last positions of games that the last step ended, in place of those that followed.
            kind: "features" or "raw", if not the batch's own kind of observation.
        """
        self._require_start()
        chosen, kind = self.checked_rows(rows), kind or self.game.options.observation
        if final and not (self._outputs.terminated | self._outputs.truncated)[chosen].all():
            raise OptionError("final=True is for games that the last step ended; pass those as rows")
        out, seats = np.zeros((len(chosen), self.game.layout_of(kind).size), np.float32), self._seats(seat, len(chosen))
        states = self._arrays.finals if final else self._arrays.states
        for observer in kernels.observers_of(self.game, kind):
            kernels.observing_kernel(observer, type(self.game))(states, self._arrays.setups, chosen, seats, out)
        return out

    def current_observations(self, kind: str, rows: ArrayLike | None = None) -> Floats:
        """What each game's current player sees, in this kind of observation, whichever the batch itself writes.

        Returns a new array of shape `(len(rows), size)`. An agent that reads this can sit at any table.
        """
        chosen, step = self.checked_rows(rows), self.latest
        if kind == self.game.options.observation:
            return step.observation[chosen]
        return self.observe(step.current_player[chosen], chosen, kind=kind)

    def state(self, rows: ArrayLike | None = None) -> Floats:
        """Each game's whole position, secrets included, for a centralised critic: see `game.layout_of("state")`."""
        return self.observe(0, rows, kind="state")

    def determinize(self, seat: ArrayLike, seed: int | None = None) -> Self:
        """A copy in which all that the seat cannot know, future dice included, is drawn afresh."""
        self._require_start()
        seats, seed = self._seats(seat, self.num_envs), checked_seed(seed)
        twin = self.__copy__()
        twin._seed(seed)
        twin._arrays.tables["scripted"] = twin._arrays.tables["script"] = 0
        twin._arrays.finals[:] = twin._arrays.blank
        twin._kernels.redraw_secrets(twin._arrays, seats, seed)
        twin._run(kernels.PUBLISH, twin._select(None))
        return twin

    def play_on(self) -> Step:
        """Takes up positions that were written into `states`, playing on to each game's next decision."""
        self._require_start()
        self._run(kernels.PLAY_ON, self._select(None))
        return self._result()

    def script_dice(self, results: Iterable[float]) -> None:
        """Fixes the next results of the dice, in place of any fixed before. For a batch of one."""
        script = list(results)[::-1]
        if self.num_envs != 1 or len(script) > MAX_SCRIPTED_DICE:
            raise OptionError(f"up to {MAX_SCRIPTED_DICE} dice can be scripted, for a single game")
        self._arrays.tables["script"][0, : len(script)] = script
        self._arrays.tables["scripted"][0] = len(script)

    def check_invariants(self) -> None:
        """Raises `AssertionError` if any position, or any that just ended, breaks its game's invariants."""
        ended = np.flatnonzero(self.latest.terminated | self.latest.truncated)
        reached = np.zeros(1, np.int64)
        for rows, states in ((self._all_rows, self.states), (ended, self.final_states[ended])):
            try:
                self._kernels.check_invariants(states, self._arrays.setups, reached)
            except AssertionError as error:
                raise AssertionError(f"{self.game.name}, game {rows[reached[0]]}: {error}") from None

    def checked_rows(self, rows: ArrayLike | None) -> Longs:
        """Indices of games as a vector that is safe for kernels; None means every game."""
        return self._all_rows if rows is None else indices("rows", rows, None, self.num_envs)

    def close(self) -> None:
        """Ends the helper threads. They also end when the batch is collected."""
        if self._crew is not None:
            self._crew.dismiss()
            self._crew = None

    def _require_start(self) -> None:
        if not self._started:
            raise NotStartedError("no game has been started: call reset() first")

    def _seats(self, seat: ArrayLike, count: int) -> Longs:
        return indices("seat", np.full(count, seat) if np.ndim(seat) == 0 else seat, count, self.num_players)

    def _select(self, rows: ArrayLike | None) -> int:
        """Tells the kernel which games to work on, and returns how many they are."""
        if rows is None and self._rows_are_all:
            return self.num_envs
        chosen = self.checked_rows(rows)
        if (chosen[1:] <= chosen[:-1]).any():
            raise OptionError("rows should be in rising order, with none twice")
        self._arrays.rows[: len(chosen)] = chosen
        self._rows_are_all = len(chosen) == self.num_envs
        return len(chosen)

    def _run(self, operation: int, count: int) -> None:
        if self.record_events:
            outcome = self._run_recording(operation, count)
        elif self._shares_work:
            outcome = self._run_with_crew(operation, count)
        else:
            outcome = self._kernels.run(self._arrays, operation, count, 0)
        if outcome >= 0:
            raise self._illegal(int(self._arrays.rows[outcome]), int(self._arrays.actions[outcome]))
        if count < self.num_envs:  # the games that waited earned nothing, and did not end
            rows = self._arrays.rows[:count]
            for results in (self._outputs.rewards, self._outputs.terminated, self._outputs.truncated):
                fresh = results[rows]
                results.fill(0)
                results[rows] = fresh

    def _run_with_crew(self, operation: int, count: int) -> int:
        arrays = self._arrays
        if self._crew is None or self._crew.process != os.getpid():
            run = self._kernels.run.prepare(arrays, operation, count, 0)
            self._crew = Crew(lambda thread: run(arrays, 0, 0, thread), arrays.control)
        self._crew.wake()
        try:
            outcome: int = self._kernels.run(arrays, operation, count, 0)
            if outcome == kernels.HELPERS_STILL_WORKING:
                self._crew.wait()
        except KeyboardInterrupt:  # no helper may still be at work when the next step begins
            self._crew.wait()
            raise
        return outcome

    def _run_recording(self, operation: int, count: int) -> int:
        """No bound holds on one step's events, so a step that overflows the log is undone and run again."""
        before = self._snapshot()
        while True:
            self._arrays.settings["logged"] = 0
            outcome: int = self._kernels.run(self._arrays, operation, count, 0)
            logged = int(self._arrays.settings["logged"][0])
            if logged <= len(self._arrays.log):
                break
            self._restore(before)
            self._arrays = self._arrays._replace(log=new_log(4 * logged))
        if outcome < 0:
            self.events = [[] for _ in range(self.num_envs)]
            for row, *event in self._arrays.log[:logged].tolist():
                self.events[row].append(self.game.decode_event(event))
        return outcome

    def _illegal(self, row: int, action: int) -> IllegalActionError:
        names, state = self.game.action_names, self.states[row]
        legal = [f"{each} ({names[each]})" for each in np.flatnonzero(self._outputs.action_mask[row])]
        where = f"in game {row}, " if self.num_envs > 1 else ""
        if not legal:
            return IllegalActionError(f"{where}action {action} came after the game ended: reset it first")
        name = names[action] if 0 <= action < len(names) else f"outside 0 to {len(names) - 1}"
        return IllegalActionError(
            f"{where}action {action} ({name}) is not legal for {player_name(state.decider)} in phase "
            f"'{self.game.phase_name(state)}'; the legal actions are {', '.join(legal[:_ACTIONS_LISTED])}"
            + (", ..." if len(legal) > _ACTIONS_LISTED else "")
        )

    def _result(self) -> Step:
        return Step(*(array.copy() for array in self._outputs)) if self._copy else self._outputs  # type: ignore[arg-type]

    def _snapshot(self) -> dict[str, bytes]:
        return {name: getattr(self._arrays, name).reshape(-1).view(np.uint8).tobytes() for name in _GAME_ARRAYS}

    def _restore(self, snapshot: dict[str, bytes]) -> None:
        for name, data in snapshot.items():
            getattr(self._arrays, name).reshape(-1).view(np.uint8)[:] = np.frombuffer(data, np.uint8)

    def __getstate__(self) -> dict[str, Any]:
        attached = {"_arrays", "_kernels", "_outputs", "_all_rows", "_crew"}
        kept = {name: value for name, value in vars(self).items() if name not in attached}
        return {**kept, "_action_dice": self._action_dice.copy(), "snapshot": self._snapshot()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in saved.items() if name != "snapshot"})
        self._attach()
        self._restore(saved["snapshot"])
        self._select(None)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__())
        return twin


def _derived(seed: int, label: int) -> int:
    with np.errstate(over="ignore"):
        return derive_seed(seed, label, 0)
