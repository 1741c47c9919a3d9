"""Many games stepped at once: the vectorised environment, and the forward model for search."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from freaks_env._engine import kernels
from freaks_env._engine.memory import bytes_per_game
from freaks_env._engine.runner import Runner, observe
from freaks_env._engine.stepping import PLAY_ON, RESTART, START, STEP
from freaks_env.checks import MAX_SEED, checked_seed, indices, integers, whole_number
from freaks_env.compiled import link
from freaks_env.core.dice import derive_seed
from freaks_env.core.events import Event
from freaks_env.core.game import AnyGame, player_name
from freaks_env.core.layout import Layout
from freaks_env.core.random_play import draw_random_actions
from freaks_env.core.records import Bytes, Flags, Floats, Ints, Longs, Records, new_records
from freaks_env.core.table import MAX_SCRIPTED_DICE, Table
from freaks_env.errors import IllegalActionError, NotStartedError, OptionError

__all__ = ["Batch", "Step", "bytes_per_game"]

_MAX_THREADS = 256
_ACTIONS_LISTED = 8
_NOT_PICKLED = ("_runner", "_outputs", "_events", "listeners")


class Step(NamedTuple):
    """A batch's outputs, with a row for each game. Where one has just ended, the first three show the next episode.

    Attributes:
        observation: The current player's; float32 `(num_envs, size)`.
        action_mask: 1 for each of that player's legal actions; int8 `(num_envs, num_actions)`.
        current_player: The seat that must act; int64 `(num_envs,)`.
        rewards: What the last step paid, by absolute seat; float32 `(num_envs, num_players)`.
        terminated: The last step ended the game by its rules; bool `(num_envs,)`.
        truncated: The last step reached `max_turns`. The game was judged and paid in full, so do not bootstrap it.
    """

    observation: Floats
    action_mask: Bytes
    current_player: Longs
    rewards: Floats
    terminated: Flags
    truncated: Flags


class Batch:
    """`num_envs` games of one kind, stepped together. `freaks_env.make_batch` makes one, and explains the arguments.

    A *row* is a game's index in the batch. Only one thread may step a batch at a time.

    Attributes:
        game: The loaded `Game`, with its options and pack.
        num_envs: How many games there are.
        num_players: The seats at each.
        num_actions: The size of the action space.
        threads: How many threads share a step.
        listeners: Functions of no arguments, called after every call that changes games. A copy has none.
        is_replayable: False once dice were scripted, or positions written or copied in, since the last `reset`.
            Seeds and actions then no longer give the same games.
    """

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
        self.listeners: list[Callable[[], object]] = []
        self.is_replayable = True
        self._copy = copy
        self._started = False
        self._events: list[list[Event]] | None = []  # None until the last call's are decoded
        self._attach(Runner(game, self.num_envs, self.threads, copy, record_events))
        self._runner.arrays.settings[0]["restarts"] = auto_reset
        self._seed(seed)

    def _attach(self, runner: Runner) -> None:
        own = runner.arrays
        self._runner = runner
        self._outputs = Step(
            own.observation, own.action_mask, own.current_player, own.rewards, own.terminated, own.truncated
        )

    def _seed(self, seed: int | None) -> None:
        self._runner.arrays.settings[0]["seed"] = checked_seed(seed)
        self._runner.arrays.slots["episode"] = -1
        self._was_seeded = seed is not None
        self._action_dice: Records | None = None

    @property
    def observation_layout(self) -> Layout:
        """The observation's named parts, with their slices, shapes and meanings."""
        return self.game.layout

    @property
    def latest(self) -> Step:
        """The outputs as they stand, not copied: read them, and never write to them."""
        self._require_start()
        return self._outputs

    @property
    def states(self) -> Records:
        """Each game's true state as a record, secrets included. After writing to it, call `play_on`."""
        return self._runner.arrays.states

    @property
    def legal(self) -> Records:
        """The action masks as read-only `Legal` records, the form that compiled agents read."""
        legal = self._runner.arrays.legal.view()
        legal.flags.writeable = False
        return legal

    @property
    def final_states(self) -> Records:
        """The last position of each game that the last step ended."""
        return self._runner.arrays.finals

    @property
    def game_seeds(self) -> Longs:
        """The seed of each game in progress. With its actions, it replays that game in any environment."""
        return np.array(self._runner.arrays.slots["seed"])

    @property
    def game_ids(self) -> Longs:
        """A number for each game in progress that no other game of this batch has had. It tells nothing of the seed.

        It changes when a row starts a game, or is copied to. The array is live: copy it to keep it.
        """
        return self._runner.arrays.game_ids

    @property
    def record_events(self) -> bool:
        """Whether `events` and `event_log` are kept. It may be set at any time. While it is on, one thread steps."""
        return self._runner.recording

    @record_events.setter
    def record_events(self, recording: bool) -> None:
        self._runner.record(bool(recording))
        self._events = None if recording else []

    @property
    def event_starts(self) -> Longs:
        """For a row whose game began in the last call: the index in `event_log` at which that game's events start."""
        return self._runner.arrays.event_starts

    @property
    def events(self) -> list[list[Event]]:
        """With `record_events`: for each game, the events that the last call set off, secret ones included."""
        if self._events is None:
            self._events = [[] for _ in range(self.num_envs)]
            for row, *event in self.event_log.tolist():
                self._events[row].append(self.game.decode_event(event))
        return self._events

    @property
    def event_log(self) -> Ints:
        """The same events, cheaply: a row of int32 for each. That is its game's row, then what `decode_event` takes."""
        log: Ints = self._runner.event_log()
        return log

    def action_name(self, action: int) -> str:
        """A name for the action that holds in every position."""
        return self.game.action_name(action)

    def reset(self, seed: int | None = None, *, game_seeds: ArrayLike | None = None) -> Step:
        """Starts a new episode in every row, and returns the first outputs.

        Args:
            seed: Fixes every episode from here on. Without one, each row takes its next in line.
            game_seeds: A seed for each row's first episode, as `game_seeds` gave them.
        """
        seeds = None if game_seeds is None else indices("game_seeds", game_seeds, self.num_envs, MAX_SEED + 1)
        if seed is not None:
            self._seed(seed)
        self.is_replayable = not self._runner.arrays.tables[0]["scripted"]
        self._run(RESTART if seeds is None else START, None, seeds)
        return self._result()

    def restart(self, rows: ArrayLike, game_seeds: ArrayLike | None = None) -> Step:
        """Abandons the games in `rows` (rising), and starts each row's next, or those of `game_seeds`."""
        self._require_start()
        chosen = self._rising(rows)
        seeds = None if game_seeds is None else indices("game_seeds", game_seeds, len(chosen), MAX_SEED + 1)
        self._run(RESTART if seeds is None else START, chosen, seeds)
        return self._result()

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Plays one action in each game, and then any steps that leave nobody a choice.

        Args:
            actions: An integer for each game, or for each of `rows`.
            rows: Only these games, in rising order. The others wait, with no reward.

        Returns:
            The outputs of all `num_envs` games.

        Raises:
            IllegalActionError: With `on_illegal="raise"`, if any action is illegal. No game has then changed.
        """
        self._require_start()
        chosen = None if rows is None else integers("rows", rows, None)
        count = self.num_envs if chosen is None else len(chosen)
        self._run(STEP, chosen, integers("actions", actions, count, IllegalActionError))
        return self._result()

    def step_one(self, action: int) -> None:
        """`step` for a batch of one, without the array handling. The results are in `latest`."""
        if self.num_envs != 1 or not self._started:
            self._require_start()
            raise OptionError(f"step_one is for a batch of one game; this has {self.num_envs:,}")
        self._run(STEP, None, action)

    def random_actions(self) -> Longs:
        """A uniformly random legal action for each game, from a random stream that no game uses."""
        self._require_start()
        if self._action_dice is None:
            self._action_dice = new_records(Table, 1)
            with np.errstate(over="ignore"):
                self._action_dice["stream"] = derive_seed(self._runner.arrays.settings[0]["seed"], MAX_SEED, 0)
        actions = np.zeros(self.num_envs, np.int64)
        draw_random_actions(self._runner.arrays.legal, self._action_dice, self._runner.all_rows, actions)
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
        chosen = self.checked_rows(rows)
        if final and not (self._outputs.terminated | self._outputs.truncated)[chosen].all():
            raise OptionError("final=True is for games that the last step ended; pass those as rows")
        states, seats = self.final_states if final else self.states, self._seats(seat, len(chosen))
        return observe(self.game, kind or self.game.options.observation, states, chosen, seats)

    def current_observations(self, kind: str, rows: ArrayLike | None = None) -> Floats:
        """What each game's current player sees, in this kind of observation, whichever the batch itself writes.

        Returns a new array of shape `(len(rows), size)`. An agent that reads this can sit at any table.
        """
        chosen, step = self.checked_rows(rows), self.latest
        if kind == self.game.options.observation:
            return step.observation[chosen]
        return observe(self.game, kind, self.states, chosen, self.states["decider"][chosen])

    def state(self, rows: ArrayLike | None = None) -> Floats:
        """Each game's whole position, secrets included, for a centralised critic: see `game.layout_of("state")`."""
        return self.observe(0, rows, kind="state")

    def copy_games(
        self,
        source: "Batch",
        from_rows: ArrayLike,
        to_rows: ArrayLike,
        *,
        seen_by: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        """The forward model: overwrites some of this batch's games with copies, to snapshot, restore or branch.

        `latest` then shows the copies. An exact copy goes on as its original would, with the same dice and shaped
        rewards, so a fair search starts from samples:

            scratch.copy_games(batch, [7] * 32, range(32), seen_by=batch.latest.current_player[7], seed=1)

        Args:
            source: A batch with the same game, rules options and pack. It may be this one, and may differ in size,
                `observation`, `reward_mode` and `on_illegal`.
            from_rows: The source's games. One may be named many times.
            to_rows: Where each goes, with none twice. If this batch was never reset, its other rows start new games.
            seen_by: A seat, or one for each copy. Each copy is then a determinization: a fresh sample of all that
                this seat cannot know, future dice included.
            seed: Fixes those samples.

        Raises:
            OptionError: If the games or the rows do not match. Nothing has then changed.
        """
        if not isinstance(source, Batch):
            raise OptionError(f"games are copied from a Batch, such as env.unwrapped.batch; got {source!r:.60}")
        if source.game is not self.game and (difference := self.game.difference_from(source.game)):
            raise OptionError(f"games cannot be copied between these batches: {difference}")
        source._require_start()
        origins = integers("from_rows", from_rows, None)
        places = integers("to_rows", to_rows, len(origins))
        seats = None if seen_by is None else self._seats(seen_by, len(places))
        if seats is None and seed is not None:
            raise OptionError("a seed is for sampled copies: give seen_by too, or leave the seed out")
        if seats is None and self.num_envs > 1 and source._runner.arrays.tables[0]["scripted"]:
            raise OptionError("a game with scripted dice can be copied exactly only to a batch of one")
        drawn = 0 if seats is None else checked_seed(seed)
        if not self._started and len(places) < self.num_envs:
            self._check_copy(source, origins, places)
            self.reset()
        outcome = self._runner.copy_from(source._runner, origins, places, seats, drawn)
        if outcome == kernels.BAD_ROWS:
            self._check_copy(source, origins, places)
        if outcome == kernels.OVERLAP:  # a game would be overwritten before it is read
            between, rows = Batch(self.game, len(places), 0, copy=False), np.arange(len(places))
            between.copy_games(self, origins, rows)
            self._runner.copy_from(between._runner, rows, places, seats, drawn)
        self.is_replayable = False
        self._note_change()

    def _check_copy(self, source: "Batch", from_rows: Longs, to_rows: Longs) -> None:
        indices("from_rows", from_rows, None, source.num_envs)
        if len(np.unique(indices("to_rows", to_rows, None, self.num_envs))) < len(to_rows):
            raise OptionError("to_rows should name no game twice")

    def determinize(self, seat: ArrayLike, seed: int | None = None) -> Self:
        """A new batch in which all that the seat (one, or one for each game) cannot know is drawn afresh.

        That includes the dice to come. To sample again and again, `copy_games` into one batch is cheaper.
        """
        self._require_start()
        seats, seed, twin = self._seats(seat, self.num_envs), checked_seed(seed), self.__copy__()
        runner = twin._runner
        twin._seed(seed)
        runner.copy_from(runner, runner.all_rows, runner.all_rows, seats, seed, refresh=True)
        runner.arrays.slots["episode"] = 0
        twin.is_replayable = False
        twin._note_change()
        return twin

    def play_on(self) -> Step:
        """Takes up positions that were written into `states`, playing on to each game's next decision."""
        self._require_start()
        self.is_replayable = False
        self._run(PLAY_ON)
        return self._result()

    def script_dice(self, results: Iterable[float]) -> None:
        """Fixes the next results of the dice, in place of any fixed before. For tests, on a batch of one."""
        script, table = list(results)[::-1], self._runner.arrays.tables[0]
        if self.num_envs != 1 or len(script) > MAX_SCRIPTED_DICE:
            raise OptionError(f"up to {MAX_SCRIPTED_DICE} dice can be scripted, for a single game")
        table["script"][: len(script)], table["scripted"] = script, len(script)
        self.is_replayable = self.is_replayable and not script

    def check_invariants(self) -> None:
        """Raises `AssertionError` if any position, or any that just ended, breaks its game's invariants."""
        ended = np.flatnonzero(self.latest.terminated | self.latest.truncated)
        links, reached = link(self.game, "check_invariants"), np.zeros(1, np.int64)
        for rows, states in ((self._runner.all_rows, self.states), (ended, self.final_states[ended])):
            try:
                kernels.check_rows(links, states, self.game.setups, reached)
            except AssertionError as error:
                raise AssertionError(f"{self.game.name}, game {rows[reached[0]]}: {error}") from None

    def checked_rows(self, rows: ArrayLike | None) -> Longs:
        """Rows of this batch as an int64 vector that is safe for compiled code. None means every game."""
        return self._runner.all_rows.copy() if rows is None else indices("rows", rows, None, self.num_envs)

    def close(self) -> None:
        """Ends the helper threads. They also end when the batch is collected."""
        self._runner.close()

    def _require_start(self) -> None:
        if not self._started:
            raise NotStartedError("no game has been started: call reset() first")

    def _seats(self, seat: ArrayLike, count: int) -> Longs:
        if type(seat) is int and 0 <= seat < self.num_players:
            return np.full(count, seat, np.int64)
        return indices("seat", np.full(count, seat) if np.ndim(seat) == 0 else seat, count, self.num_players)

    def _rising(self, rows: ArrayLike | None) -> Longs:
        chosen = self.checked_rows(rows)
        if (chosen[1:] <= chosen[:-1]).any():
            raise OptionError("rows should be in rising order, with none twice")
        return chosen

    def _run(self, operation: int, rows: Longs | None = None, values: Longs | int | None = None) -> None:
        outcome = self._runner.run(operation, rows, values)
        if outcome >= 0:
            raise self._illegal(int(self._runner.arrays.rows[outcome]), int(self._runner.arrays.actions[outcome]))
        if outcome == kernels.BAD_ROWS:
            self._rising(rows)
        self._note_change()

    def _note_change(self) -> None:
        self._started = True
        if self._runner.recording:
            self._events = None
        for listener in self.listeners[:] if self.listeners else ():
            listener()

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

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        return {**kept, "record_events": self.record_events, "events": self.events, "snapshot": self._runner.snapshot()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        kept = {"_was_seeded": True, "is_replayable": True, "listeners": [], **saved}
        self._events, snapshot, recording = kept.pop("events"), kept.pop("snapshot"), kept.pop("record_events")
        vars(self).update(kept)
        self._attach(Runner(self.game, self.num_envs, self.threads, self._copy, recording))
        self._runner.restore(snapshot)
        self._runner.arrays.settings[0]["logged"] = 0
        self._part_from_original()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._attach(self._runner.__copy__())
        twin.listeners = []
        twin._events = self._events and [events[:] for events in self._events]
        twin._action_dice = None if self._action_dice is None else self._action_dice.copy()
        twin._part_from_original()
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def _part_from_original(self) -> None:
        """Vector wrappers copy one fresh environment many times, and expect a different game from each."""
        if not self._started and not self._was_seeded:
            self._seed(None)
