"""Plays a block of games to the end, with a chosen agent in every seat. Evaluations and tournaments are made of it."""

import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freaks_agents import Agent, AgentError
from freaks_agents.seats import FORFEIT, Seat
from freaks_env import Batch, load_game, make_batch
from freaks_env.core import MAX_ACTIONS, AnyGame, Doubles, Flags, Longs
from freaks_experiments.evaluation.luck import expected_shares
from freaks_experiments.reports.printable import printable

ProgressCallback = Callable[[int, int], object]
"""Is told how much is done, and of how much."""

Watch = Callable[[int, int], AbstractContextManager[object]]
"""Takes a player's index and a number of decisions, and returns a context to enter while its agent makes them."""

MAX_GAMES = 1_000_000_000
SEED_BITS = 48  # so that a seed survives a spreadsheet or JavaScript

# Streams that come from one seed, kept apart from each other and from every batch's own.
_GAMES, _AGENTS = 0x6D617463, 0x6167656E


class Player(NamedTuple):
    """An agent that is ready to play, under the name that errors and reports give it.

    Attributes:
        name: Any text.
        agent: None only for a player that is barred.
    """

    name: str
    agent: Agent | None


class Played(NamedTuple):
    """The results of `play`.

    Attributes:
        seated: Which player had each seat, of shape `(games, seats)`.
        shares: Each seat's share of the win, of the same shape.
        truncated: Whether each game was cut off at `max_turns`.
        forfeited_by: For each game, the seat that forfeited it, or -1.
        causes: Why each forfeited game was lost, by its index.
        decisions: How many actions each game took.
        actions: If recorded, every game's actions, one game after another.
        thinking_seconds: How long each player's agent took to decide, of shape `(players,)`: processor time for the
            suite's own, and wall-clock time for a user's, which may wait for a server or a GPU. The first call is left
            out, since that pays for compiling and imports.
        player_decisions: How many decisions it made in that time, of the same shape.
        expected_shares: As `shares`, but a lottery at the very end, such as the magic card, counts by its odds.
        turns: How many turns each game had completed when it ended.
        luck: If a block was asked for it, each game's and seat's, as from `Analyst.luck_in`.
    """

    seated: Longs
    shares: Doubles
    truncated: Flags
    forfeited_by: Longs
    causes: dict[int, str]
    decisions: Longs
    actions: NDArray[np.int16]
    thinking_seconds: Doubles
    player_decisions: Longs
    expected_shares: Doubles
    turns: Longs
    luck: Doubles | None = None


def game_seeds(seed: int, first: int, count: int) -> Longs:
    """The seeds of `count` deals, from number `first` on, in the endless list that `seed` stands for."""
    stream = np.random.PCG64([_GAMES, seed]).advance(first)
    return (stream.random_raw(count) >> np.uint64(64 - SEED_BITS)).astype(np.int64)


def agent_seed(seed: int, *labels: int) -> int:
    """A seed for an agent, one for each tuple of labels, that is unrelated to the games that `seed` stands for."""
    return int(np.random.default_rng([_AGENTS, seed, *labels]).integers(2**SEED_BITS))


def play(
    game: AnyGame,
    players: Sequence[Player],
    seatings: Longs,
    seeds: Longs,
    *,
    forfeits: bool = False,
    record: bool = False,
    on_finished: Callable[[int], object] | None = None,
    watch: Watch | None = None,
    barred: Mapping[int, str] | None = None,
    puzzles: Sequence[Mapping[str, Any]] = (),
) -> Played:
    """Plays every seating on every seed. The games are numbered seed by seed.

    Args:
        game: The game and its options. Each agent reads the kind of observation that it was made for.
        players: Who takes part. One player may hold several seats of a game, or all.
        seatings: An index into `players` for each seat, of shape `(seatings, seats)`; or `(seeds, seatings, seats)`
            if they differ from seed to seed.
        seeds: The seed of each deal, as from `game_seeds`.
        forfeits: Whether an agent that raises or plays illegally only loses that game.
        record: Whether to keep the actions.
        on_finished: Is told after each step how many games are over.
        watch: Entered round every call into an agent, such as to time it. The call that tells the results counts
            0 decisions.
        barred: Players who are never called, by index, each with the cause. They forfeit every game at their first
            decision. Barring anyone implies `forfeits`.
        puzzles: A position for each game, in place of its deal. One decision is asked for there, and is not played.

    Raises:
        AgentError: Without `forfeits`: an agent raised, or played illegally where the game's `on_illegal` is "raise".
    """
    forfeits = forfeits or bool(barred)
    game = load_game(game, observation="none", on_illegal="forfeit" if forfeits else game.options.on_illegal)
    seated = np.broadcast_to(seatings, (len(seeds), *seatings.shape[-2:])).reshape(-1, game.num_players)
    batch = make_batch(game, len(seated), seed=0, auto_reset=False, copy=False)
    causes: dict[int, str] = {}
    askers = [
        _Asker(
            player, batch, causes if forfeits else None, partial(watch or _unwatched, index), (barred or {}).get(index)
        )
        for index, player in enumerate(players)
    ]
    step = batch.reset(game_seeds=np.repeat(seeds, seatings.shape[-2]), positions=puzzles or None)
    truncated, forfeited_by = np.zeros(len(seated), np.bool_), np.full(len(seated), -1)
    log = _ActionLog(len(seated), record)
    live = np.arange(len(seated))
    with ExitStack() as under_way:
        for asker in askers:
            under_way.callback(asker.abandon)
        while len(live):
            rows, deciders = _due(askers, live, seated[live, step.current_player[live]])
            actions = np.zeros(len(rows), np.int64)
            for index, asker in enumerate(askers):
                if (own := deciders == index).any():
                    actions[own] = asker.ask(rows[own])
            if forfeits:
                failed = rows[actions == FORFEIT]
                forfeited_by[failed] = step.current_player[failed]
            log.add(rows, actions)
            if puzzles:
                live = np.setdiff1d(live, rows)
                continue
            step = batch.step(actions, rows)
            truncated |= step.truncated
            live = live[~(step.terminated | step.truncated)[live]]
            if on_finished:
                on_finished(len(seated) - len(live))
    shares = np.array(batch.states["shares"][:, : game.num_players], np.float64)
    expected, turns = expected_shares(game, batch.states), np.array(batch.states["turns"])
    for row, cause in causes.items():
        causes[row] = printable(cause)
        shares[row] = expected[row] = _after_forfeit(shares[row], seated[row] != seated[row, forfeited_by[row]])
    batch.listeners.clear()  # they refer back to the batch, which would keep its memory until a full collection
    for asker in askers:
        asker.tell_results(shares)
    seconds, asked = np.array([each.seconds for each in askers]), np.array([each.decisions for each in askers])
    return Played(
        seated, shares, truncated, forfeited_by, causes, log.decisions, log.by_game(), seconds, asked, expected, turns
    )


def _due(askers: list["_Asker"], live: Longs, deciders: Longs) -> tuple[Longs, Longs]:
    """The games to move in next, and who decides each. An async agent is waited for only if nobody can move."""
    if not any(asker.is_async for asker in askers):
        return live, deciders
    is_due = np.ones(len(live), np.bool_)
    for index, asker in enumerate(askers):
        if asker.is_async and (own := deciders == index).any():
            is_due[own] = ~asker.start(live[own])
    if not is_due.any():
        is_due = np.isin(live, [row for asker in askers for row in asker.longest_awaited()])
    return live[is_due], deciders[is_due]


def _unwatched(player: int, decisions: int) -> AbstractContextManager[None]:
    return nullcontext()


def _after_forfeit(shares: Doubles, innocent: Flags) -> Doubles:
    """An agent forfeits all its seats: else one copy's fault would hand the win to the other copies."""
    if not innocent.any():
        return shares
    left = shares * innocent if (shares * innocent).any() else innocent
    return np.asarray(left / left.sum())


class _Asker:
    """Watches and times one player's `Seat`. Its faults go into `causes`, by game; with None for that, they raise."""

    def __init__(
        self,
        player: Player,
        batch: Batch,
        causes: dict[int, str] | None,
        watch: Callable[[int], AbstractContextManager[object]],
        barred_for: str | None,
    ) -> None:
        self.seconds, self.decisions, self._is_warm = 0.0, 0, False
        self._causes, self._watch, self._barred_for = causes, watch, barred_for or "has no agent"
        name, agent, on_illegal = player.name, None if barred_for else player.agent, batch.game.options.on_illegal
        self._seat = None if agent is None else Seat(agent, batch, name, on_illegal=on_illegal, holds_results=True)
        self.is_async = agent is not None and agent.is_async

    def start(self, rows: Longs) -> Flags:
        assert self._seat is not None
        with self._watch(len(rows)):
            return self._seat.start(rows)

    def longest_awaited(self) -> list[int]:
        return self._seat.longest_awaited() if self._seat else []

    def abandon(self) -> None:
        if self._seat:
            self._seat.abandon()

    def ask(self, rows: Longs) -> Longs:
        seat, causes = self._seat, self._causes
        if seat is None:
            assert causes is not None, "a player with no agent must be barred"
            causes.update(dict.fromkeys(rows.tolist(), self._barred_for))
            return np.full(len(rows), FORFEIT)
        clock = time.perf_counter if seat.agent.runs_users_code else time.process_time
        with self._watch(len(rows)):
            start = clock()
            actions = seat.choose(rows) if causes is None else seat.choose_or_forfeit(rows, causes)
            if self._is_warm:
                self.seconds += clock() - start
                self.decisions += len(rows)
        self._is_warm = True
        return actions

    def tell_results(self, shares: Doubles) -> None:
        if self._seat is None or not self._seat.agent.has_memory:
            return
        try:
            with self._watch(0):
                self._seat.tell_results(shares)
        except AgentError as error:
            if self._causes is None:
                raise
            warnings.warn(f"{printable(str(error))}; they stand", stacklevel=2)


class _ActionLog:
    def __init__(self, games: int, record: bool) -> None:
        self.decisions = np.zeros(games, np.int64)
        self._record = record
        self._steps: list[tuple[NDArray[np.int32], NDArray[np.int16]]] = []

    def add(self, rows: Longs, actions: Longs) -> None:
        self.decisions[rows] += 1
        if self._record:
            self._steps.append((rows.astype(np.int32), actions.clip(FORFEIT, MAX_ACTIONS).astype(np.int16)))

    def by_game(self) -> NDArray[np.int16]:
        starts = np.cumsum(self.decisions) - self.decisions
        actions = np.zeros(self.decisions.sum() if self._record else 0, np.int16)
        for rows, played in self._steps:
            actions[starts[rows]] = played
            starts[rows] += 1
        return actions
