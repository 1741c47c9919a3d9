"""Plays a block of games to the end, with a chosen agent in every seat. Evaluations and tournaments are made of it."""

import random
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from freaks_agents import Agent, AgentError, AgentRunner, runs_users_code
from freaks_agents.base import describe_error
from freaks_env import Batch, IllegalActionError, load_game, make_batch
from freaks_env.checks import integers
from freaks_env.core import AnyGame, Doubles, Flags, Longs
from freaks_experiments.reports.printable import printable

ProgressCallback = Callable[[int, int], object]
"""Is told how much is done, and of how much."""

Watch = Callable[[int, int], AbstractContextManager[object]]
"""Takes a player's index and a number of decisions, and returns a context to enter while its agent makes them."""

MAX_GAMES = 1_000_000_000
GAMES_PER_BLOCK = 1000
FORFEIT = -1  # recorded in place of the action that an agent failed to give

# Streams that come from one seed, kept apart from each other and from every batch's own.
_GAMES, _AGENTS = 0x6D617463, 0x6167656E
_SEED_BITS = 48  # so that a seed survives a spreadsheet or JavaScript
_LONGEST_CAUSE = 300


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


def game_seeds(seed: int, first: int, count: int) -> Longs:
    """The seeds of `count` deals, from number `first` on, in the endless list that `seed` stands for."""
    stream = np.random.PCG64([_GAMES, seed]).advance(first)
    return (stream.random_raw(count) >> np.uint64(64 - _SEED_BITS)).astype(np.int64)


def agent_seed(seed: int, *labels: int) -> int:
    """A seed for an agent, one for each tuple of labels, that is unrelated to the games that `seed` stands for."""
    return int(np.random.default_rng([_AGENTS, seed, *labels]).integers(2**_SEED_BITS))


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seeds `random`, `np.random` and any loaded torch for a while, so that a user's code that draws repeats itself."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
            for generator in (torch.default_generator, *gpus):
                restore.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield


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
    step = batch.reset(game_seeds=np.repeat(seeds, seatings.shape[-2]))
    truncated, forfeited_by = np.zeros(len(seated), np.bool_), np.full(len(seated), -1)
    log = _ActionLog(len(seated), record)
    live = np.arange(len(seated))
    while len(live):
        deciders = seated[live, step.current_player[live]]
        actions = np.zeros(len(live), np.int64)
        for index, asker in enumerate(askers):
            if (own := deciders == index).any():
                actions[own] = asker.ask(live[own])
        if forfeits:
            failed = live[actions == FORFEIT]
            forfeited_by[failed] = step.current_player[failed]
        log.add(live, actions)
        step = batch.step(actions, live)
        truncated |= step.truncated
        live = live[~(step.terminated | step.truncated)[live]]
        if on_finished:
            on_finished(len(seated) - len(live))
    shares = np.array(batch.states["shares"][:, : game.num_players], np.float64)
    for row in causes:
        shares[row] = _after_forfeit(shares[row], seated[row] != seated[row, forfeited_by[row]])
    batch.listeners.clear()  # they refer back to the batch, which would keep its memory until a full collection
    for asker in askers:
        asker.tell_results(shares)
    seconds, asked = np.array([each.seconds for each in askers]), np.array([each.decisions for each in askers])
    return Played(seated, shares, truncated, forfeited_by, causes, log.decisions, log.by_game(), seconds, asked)


def _unwatched(player: int, decisions: int) -> AbstractContextManager[None]:
    return nullcontext()


def _after_forfeit(shares: Doubles, innocent: Flags) -> Doubles:
    """An agent forfeits all its seats: else one copy's fault would hand the win to the other copies."""
    if not innocent.any():
        return shares
    left = shares * innocent if (shares * innocent).any() else innocent
    return np.asarray(left / left.sum())


class _Asker:
    """Gets one player's actions. Its faults go into `causes`, by game; with None for that, they raise."""

    def __init__(
        self,
        player: Player,
        batch: Batch,
        causes: dict[int, str] | None,
        watch: Callable[[int], AbstractContextManager[object]],
        barred_for: str | None,
    ) -> None:
        self.seconds, self.decisions, self._is_warm = 0.0, 0, False
        self._name, self._batch, self._causes, self._watch = player.name, batch, causes, watch
        self._barred_for = barred_for or "has no agent"
        agent = player.agent if barred_for is None else None
        self._runner = None if agent is None else AgentRunner(agent, batch, holds_results=True)
        self._clock = time.perf_counter if agent is not None and runs_users_code(agent) else time.process_time

    def ask(self, rows: Longs) -> Longs:
        if self._runner is None:
            return self._fail(rows, self._barred_for)
        return self._ask(self._runner, rows)

    def tell_results(self, shares: Doubles) -> None:
        if self._runner is None or not self._runner.agent.has_memory:
            return
        try:
            with self._watch(0):
                self._runner.tell_results(shares)
        except Exception as error:
            fault = f"the agent '{self._name}' {_raised(error)}, when told the results"
            if self._causes is None:
                raise AgentError(fault) from error
            warnings.warn(f"{fault}; they stand", stacklevel=2)

    def _ask(self, runner: AgentRunner, rows: Longs) -> Longs:
        errors: dict[int, BaseException] = {}
        try:
            with self._timed(len(rows)):
                chosen = runner.choose(rows, None if self._causes is None else errors)
            actions = np.array(integers("the agent's actions", chosen, len(rows), IllegalActionError))
        except Exception as error:
            if self._causes is None or runner.has_memory or len(rows) == 1:
                return self._fail(rows, _raised(error), error)
            cause = _raised(error)
        else:
            if self._causes is not None or self._batch.game.options.on_illegal == "raise":
                self._fail_illegal(rows, actions, errors)
            return actions
        # An agent with no memory is asked about each half of the games in turn, to find those that set it off.
        actions = np.concatenate([self._ask(runner, half) for half in np.array_split(rows, 2)])
        if FORFEIT not in actions:  # a failure that does not come again still costs one game
            actions[:1] = self._fail(rows[:1], cause)
        return actions

    def _fail_illegal(self, rows: Longs, actions: Longs, errors: Mapping[int, BaseException]) -> None:
        exists = (actions >= 0) & (actions < self._batch.num_actions)
        legal = exists & (self._batch.latest.action_mask[rows, actions * exists] != 0)
        for place in (~legal).nonzero()[0].tolist():
            name = self._batch.action_name(actions[place]) if exists[place] else "no such action"
            advice = "; the action mask marks the legal ones" if self._causes is None else ""
            error = errors.get(int(rows[place]))
            cause = f"played the illegal action {actions[place]} ({name}){advice}" if error is None else _raised(error)
            (actions[place],) = self._fail(rows[place : place + 1], cause)

    def _fail(self, rows: Longs, cause: str, error: Exception | None = None) -> Longs:
        if self._causes is None:
            raise AgentError(f"the agent '{self._name}' {cause}") from error
        self._causes.update(dict.fromkeys(rows.tolist(), cause))
        return np.full(len(rows), FORFEIT)

    @contextmanager
    def _timed(self, decisions: int) -> Iterator[None]:
        with self._watch(decisions):
            start = self._clock()
            try:
                yield
            finally:
                if self._is_warm:
                    self.seconds += self._clock() - start
                    self.decisions += decisions
                self._is_warm = True


def _raised(error: BaseException) -> str:
    cause = f"raised {describe_error(error)}".removesuffix(": ")
    return printable(" ".join(cause[: 2 * _LONGEST_CAUSE].split()))[:_LONGEST_CAUSE]


class _ActionLog:
    def __init__(self, games: int, record: bool) -> None:
        self.decisions = np.zeros(games, np.int64)
        self._record = record
        self._steps: list[tuple[NDArray[np.int32], NDArray[np.int16]]] = []

    def add(self, rows: Longs, actions: Longs) -> None:
        self.decisions[rows] += 1
        if self._record:
            self._steps.append((rows.astype(np.int32), actions.astype(np.int16)))

    def by_game(self) -> NDArray[np.int16]:
        starts = np.cumsum(self.decisions) - self.decisions
        actions = np.zeros(self.decisions.sum() if self._record else 0, np.int16)
        for number, (rows, played) in enumerate(self._steps):
            actions[starts[rows] + number] = played
        return actions
