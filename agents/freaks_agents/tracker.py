"""Follows the games of a batch for agents with memory: which game is which, what happened in it, and how it ended."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, islice
from typing import Any, NamedTuple, Self

import numpy as np

from freaks_env import Batch, Event, FreaksEnv, NotStartedError
from freaks_env.core import PLAYING, AnyGame, Doubles, Flags, Ints, Longs

_EVENT_WIDTH = 8  # a row of `Batch.event_log`, less the game's row
_EVENT_BYTES = 4 * _EVENT_WIDTH
_NO_EVENTS = np.zeros((0, 1 + _EVENT_WIDTH), np.int32)
_SEEN_BY, _EVERYONE = 1, -1
_GAME_IDS = count()  # one agent may play in several batches, so a batch's own ids will not do


class SeatEvents(Sequence[list[Event]]):
    """What each of some seats has newly seen. Only the entries that are read are decoded."""

    def __init__(self, game: AnyGame, unread: list[tuple[int, bytearray]]) -> None:
        self._game, self._unread = game, unread

    def __len__(self) -> int:
        return len(self._unread)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return SeatEvents(self._game, self._unread[index])
        seat, data = self._unread[index]
        rows = np.frombuffer(data, np.int32).reshape(-1, _EVENT_WIDTH).tolist()
        return [self._game.decode_event(row) for row in rows if row[_SEEN_BY] in (_EVERYONE, seat)]


class EndedGames(NamedTuple):
    """The games that one agent was in, and that one call ended. Each field has an entry for each game and seat."""

    rows: Longs
    game_ids: Longs
    seats: Longs
    events: SeatEvents
    shares: Doubles


class _Seat:
    """A seat that an agent has taken in one game."""

    def __init__(self, agent: object, on_end: Callable[[EndedGames], None]) -> None:
        self.agent, self.on_end, self.bytes_told = agent, on_end, 0


class GameTracker:
    """Listens to one batch, whoever steps it. All the agents at that batch share it.

    Attributes:
        game_ids: An id for each row's game, which no other game in this process has.
    """

    def __init__(self, batch: Batch) -> None:
        self.game_ids = np.zeros(batch.num_envs, np.int64)
        self.seats_of_act: dict[int, Any] = {}  # those that `Agent.act` has made here, by their agents' `id`
        self._batch = batch
        self._batch_ids = np.full(batch.num_envs, -1)
        self._was_out = np.zeros((batch.num_envs, batch.num_players), np.bool_)
        self._events = [bytearray() for _ in range(batch.num_envs)]
        self._seats: list[dict[tuple[int, int], _Seat]] = [{} for _ in range(batch.num_envs)]
        self._keeps_events = False
        if _has_started(batch):
            self()
        batch.listeners.append(self)

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """The batch's tracker, made now if it has none."""
        return next((each for each in batch.listeners if isinstance(each, cls)), None) or cls(batch)

    def keep_events(self, env: FreaksEnv | None = None) -> None:
        """Keeps each game's events from now on. Given the batch's environment, it recovers the earlier ones too."""
        if self._keeps_events:
            return
        batch, self._keeps_events = self._batch, True
        if _has_started(batch) and env is not None and env.is_replayable:
            self._events = [_replayed_events(env)]
        elif _has_started(batch) and batch.record_events:
            self._append(batch.event_log[~batch.latest.terminated[batch.event_log[:, 0]]])
        batch.record_events = True

    def move_to(self, env: FreaksEnv) -> None:
        """Follows a copy of its one game, which records events, and may lack steps that no agent has been told of."""
        if self._batch is not env.batch:
            self._batch.listeners.remove(self)
            self._batch = env.batch
            self._batch.listeners.append(self)
            if self._keeps_events:
                self._events = [_replayed_events(env)]

    def take_seats(self, agent: object, rows: Longs, seats: Longs, on_end: Callable[[EndedGames], None]) -> list[int]:
        """Seats the agent, to be told through `on_end`. Returns the places in `rows` where it did not sit before."""
        new, owner = [], id(agent)
        for place, (row, seat) in enumerate(zip(rows.tolist(), seats.tolist(), strict=True)):
            if (owner, seat) not in self._seats[row]:
                self._seats[row][owner, seat] = _Seat(agent, on_end)
                new.append(place)
        return new

    def take_events(self, agent: object, rows: Longs, seats: Longs) -> SeatEvents:
        """What these seats of the agent's have not been told yet."""
        unread, owner = [], id(agent)
        for row, seat in zip(rows.tolist(), seats.tolist(), strict=True):
            taken, events = self._seats[row][owner, seat], self._events[row]
            unread.append((seat, events[taken.bytes_told :]))
            taken.bytes_told = len(events)
        return SeatEvents(self._batch.game, unread)

    def __call__(self) -> None:
        """Books the call that the batch has just finished, and tells the agents whose games it ended."""
        batch, step = self._batch, self._batch.latest
        is_new, is_flagged = batch.game_ids != self._batch_ids, step.terminated
        log = batch.event_log if self._keeps_events else _NO_EVENTS
        ended = {}
        if np.count_nonzero(is_new | is_flagged):
            # `copy_games` leaves other rows' flags as they were, though a new game may have begun there since.
            is_over = is_flagged & (is_new | (batch.states["status"] != PLAYING))
            opens_a_game = is_new[log[:, 0]] & (np.arange(len(log)) >= batch.event_starts[log[:, 0]])
            self._append(log[~opens_a_game])
            ended = self._vacate(np.flatnonzero(is_over | is_new).tolist(), is_over)
            self._begin(np.flatnonzero(is_new))
            log = log[opens_a_game]
        self._append(log)
        self._was_out[:] = batch.states["is_out"][:, : batch.num_players]
        for on_end, games in ended.items():  # last, since an agent may raise
            on_end(games)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        """A copy listens to the copy of the batch, for the copies of the agents."""
        vars(self).update(saved, seats_of_act={})
        self._seats = [{(id(taken.agent), seat): taken for (_, seat), taken in row.items()} for row in self._seats]
        self._batch.listeners.append(self)

    def _append(self, log: Ints) -> None:
        """Each row's events lie together in the log."""
        if len(log):
            rows, data, events = log[:, 0], log[:, 1:].tobytes(), self._events
            firsts = [0, *((rows[1:] != rows[:-1]).nonzero()[0] + 1).tolist()]
            for row, first, end in zip(rows[firsts].tolist(), firsts, [*firsts[1:], len(log)], strict=True):
                events[row] += data[first * _EVENT_BYTES : end * _EVENT_BYTES]

    def _begin(self, rows: Longs) -> None:
        self._batch_ids[rows] = self._batch.game_ids[rows]
        self.game_ids[rows] = list(islice(_GAME_IDS, len(rows)))
        for row in rows.tolist():
            self._events[row].clear()

    def _vacate(self, rows: list[int], is_over: Flags) -> dict[Callable[[EndedGames], None], EndedGames]:
        leaving = defaultdict(list)
        for row in rows:
            for (_, seat), taken in self._seats[row].items():
                leaving[taken.on_end].append((row, seat, self._events[row][taken.bytes_told :]))
            self._seats[row].clear()
        ended = {}
        for on_end, entries in leaving.items():
            own, seats = np.array([entry[:2] for entry in entries]).T.copy()
            final = self._batch.final_states["shares"][own, : self._batch.num_players]
            shares = np.where(is_over[own, None], final, np.where(self._was_out[own], 0, np.nan))
            events = SeatEvents(self._batch.game, [entry[1:] for entry in entries])
            ended[on_end] = EndedGames(own, self.game_ids[own], seats, events, shares)
        return ended


def _has_started(batch: Batch) -> bool:
    try:
        return batch.latest is not None
    except NotStartedError:
        return False


def _replayed_events(env: FreaksEnv) -> bytearray:
    again = Batch(env.game, 1, copy=False, auto_reset=False, record_events=True)
    again.reset(game_seeds=[env.game_seed])
    events = bytearray(again.event_log[:, 1:].tobytes())
    for action in env.actions:
        again.step_one(action)
        events += again.event_log[:, 1:].tobytes()
    return events
