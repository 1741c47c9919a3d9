"""What a batch holds, and all that can be read from it. `batch` adds the calls that change its games."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from freaks_env._engine import kernels
from freaks_env._engine.explicit import SETTING_UP
from freaks_env._engine.explicit_runner import ExplicitRunner
from freaks_env._engine.runner import Runner, observe
from freaks_env.checks import MAX_SEED, checked_seed, indices, whole_number
from freaks_env.compiled import link
from freaks_env.core.draws import CHANCE, Draw, odds_of
from freaks_env.core.events import Event
from freaks_env.core.game import AnyGame
from freaks_env.core.layout import Layout
from freaks_env.core.records import Bytes, Doubles, Flags, Floats, Ints, Longs, Records, new_records
from freaks_env.core.state import PLAYING
from freaks_env.core.table import Table
from freaks_env.errors import NotStartedError, OptionError, suggest
from freaks_env.positions import export_position

Chance = Literal["sampled", "explicit"]

_MAX_THREADS = 256
_DEFAULTS_IN_PICKLES = {
    "_was_seeded": True,
    "is_replayable": True,
    "chance": "sampled",
    "_restarts_from_positions": False,
}
_NOT_PICKLED = ("_runner", "_outputs", "_events", "listeners")


class Step(NamedTuple):
    """A batch's outputs, with a row for each game. Where one has just ended, the first three show the next episode.

    Attributes:
        observation: The current player's; float32 `(num_envs, size)`.
        action_mask: 1 for each of that player's legal actions; int8 `(num_envs, num_actions)`.
        current_player: The seat that must act, or `CHANCE` while a draw is due; int64 `(num_envs,)`.
        rewards: What the last step paid, by absolute seat; float32 `(num_envs, num_players)`.
        terminated: The last step ended the game, and paid it in full; bool `(num_envs,)`.
        truncated: It ended by reaching `max_turns`, and was judged as it stood. `terminated` is then true too.
    """

    observation: Floats
    action_mask: Bytes
    current_player: Longs
    rewards: Floats
    terminated: Flags
    truncated: Flags


class BatchView:
    """The half of `Batch` that changes no game: its outputs, states, events and observations, and its copies."""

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
        chance: Chance = "sampled",
    ) -> None:
        if chance not in get_args(Chance):
            raise OptionError(f"unknown chance {chance!r:.60}; {suggest(chance, get_args(Chance))}")
        self.game, self.chance = game, chance
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_SEED)
        self.threads = whole_number("threads", threads, 1, _MAX_THREADS)
        self.num_players = game.num_players
        self.num_actions = game.num_actions
        self.listeners: list[Callable[[], object]] = []
        self.is_replayable = True
        self._copy = copy
        self._started = False
        self._events: list[list[Event]] | None = []  # None until the last call's are decoded
        self._restarts_from_positions = bool(auto_reset and game.positions)
        self._attach(self._new_runner(record_events))
        self._runner.arrays.settings[0]["restarts"] = auto_reset and not game.positions
        self._seed(seed)

    def _new_runner(self, recording: bool) -> Runner:
        if self.chance == "explicit":
            return ExplicitRunner(self.game, self.num_envs, self._copy, recording)
        return Runner(self.game, self.num_envs, self.threads, self._copy, recording)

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
        if final and not self._outputs.terminated[chosen].all():
            raise OptionError("final=True is for games that the last step ended; pass those as rows")
        states, seats = self.final_states if final else self.states, self._seats(seat, len(chosen))
        seen = observe(self.game, kind or self.game.options.observation, states, chosen, seats)
        if self.chance == "explicit" and not final:
            seen[self._is_setting_up(chosen)] = 0
        return seen

    def current_observations(self, kind: str, rows: ArrayLike | None = None) -> Floats:
        """What each game's current player sees, in this kind of observation, whichever the batch itself writes.

        Returns a new array of shape `(len(rows), size)`. An agent that reads this can sit at any table.
        """
        chosen, step = self.checked_rows(rows), self.latest
        if kind == self.game.options.observation:
            return step.observation[chosen]
        seen = observe(self.game, kind, self.states, chosen, self.states["decider"][chosen])
        if self.chance == "explicit":
            seen[step.current_player[chosen] == CHANCE] = 0
        return seen

    def draw(self, row: int) -> Draw | None:
        """The draw that one game waits for, with its odds and words; or None. Only explicit chance has any."""
        if self.latest.current_player[whole_number("row", row, 0, self.num_envs - 1)] != CHANCE:
            return None
        return self.game.decode_draw(self._pendings[row].draw, bool(self._is_setting_up(row)))

    def chance_outcomes(self, rows: ArrayLike | None = None) -> Doubles:
        """The probability of each outcome, of shape `(len(rows), highest outcome + 1)`; 0 where no draw is due."""
        chosen = self.checked_rows(rows)
        due = np.flatnonzero(self.latest.current_player[chosen] == CHANCE)
        each = [odds_of(self._pendings[row].draw) for row in chosen[due]]
        odds = np.zeros((len(chosen), max(map(len, each), default=0)))
        for index, own in zip(due, each, strict=True):
            odds[index, : len(own)] = own
        return odds

    def shown_state(self, row: int) -> Any:
        """The state to show a person. At a draw, that is as far as the step has got, if it is a whole position."""
        if self.latest.current_player[row] == CHANCE and isinstance(self._runner, ExplicitRunner):
            so_far = self._runner.trials[row]
            if so_far.status == PLAYING and not self._is_setting_up(row) and not self.game.fault_in(so_far):
                return so_far
        return self.states[row]

    def export_position(self, row: int, seat: int | None = None) -> dict[str, Any]:
        """One game's position as JSON data: all of it, or what one seat knows, with null for the rest."""
        self._require_no_draw(self.checked_rows([row]), "a position is exported")
        viewer = None if seat is None else whole_number("seat", seat, 0, self.num_players - 1)
        return export_position(self.game, self.states[row], viewer, is_drawn=self.chance == "sampled")

    @property
    def _pendings(self) -> Records:
        assert isinstance(self._runner, ExplicitRunner)
        return self._runner.pendings

    def _is_setting_up(self, rows: Longs | int) -> Any:
        return self._pendings["is_due"][rows] & (self._pendings["action"][rows] == SETTING_UP)

    def _require_no_draw(self, rows: Longs, what: str) -> None:
        if (self.latest.current_player[rows] == CHANCE).any():
            raise OptionError(f"{what} only at a player's decision or at the end, and a draw is due: take it first")

    def state(self, rows: ArrayLike | None = None) -> Floats:
        """Each game's whole position, secrets included, for a centralised critic: see `game.layout_of("state")`."""
        return self.observe(0, rows, kind="state")

    def check_invariants(self) -> None:
        """Raises `AssertionError` if any position, or any that just ended, breaks its game's invariants."""
        ended = np.flatnonzero(self.latest.terminated)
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

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        return {**kept, "record_events": self.record_events, "events": self.events, "snapshot": self._runner.snapshot()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        kept = {**_DEFAULTS_IN_PICKLES, "listeners": [], **saved}
        self._events, snapshot, recording = kept.pop("events"), kept.pop("snapshot"), kept.pop("record_events")
        vars(self).update(kept)
        self._attach(self._new_runner(recording))
        self._runner.restore(snapshot)
        if (stored := self._action_dice) is not None:  # an earlier release's record had other fields
            self._action_dice = new_records(Table, 1)
            self._action_dice["stream"] = stored["stream"]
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
