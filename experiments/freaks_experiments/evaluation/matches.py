"""Plays a block of games to the end, with a chosen agent in every seat."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from freaks_agents import Agent, AgentError
from freaks_env import Batch, IllegalActionError, load_game, make_batch
from freaks_env.checks import integers
from freaks_env.core import AnyGame, Doubles, Flags, Longs

Progress = Callable[[int, int], object]  # is told how much is done, and of how much

MAX_GAMES = 1_000_000_000
GAMES_PER_BLOCK = 1000
FORFEIT = -1  # recorded in place of the action that an agent failed to give

# Streams that come from one seed, kept apart from each other and from every batch's own.
_GAMES, _AGENTS = 0x6D617463, 0x6167656E
_SEED_BITS = 48  # so that a seed survives a spreadsheet or JavaScript
_LONGEST_CAUSE = 300


class Player(NamedTuple):
    name: str
    agent: Agent


class Played(NamedTuple):
    """A row for each game."""

    seated: Longs  # which player had each seat
    shares: Doubles  # of the win, by seat
    truncated: Flags
    forfeited_by: Longs  # a seat, or -1
    causes: dict[int, str]  # why each forfeited game was lost, by row
    decisions: Longs
    actions: NDArray[np.int16]  # if recorded: every game's, one game after another


def game_seeds(seed: int, first: int, count: int) -> Longs:
    """A stretch of the endless list of games that `seed` stands for."""
    stream = np.random.PCG64([_GAMES, seed]).advance(first)
    return (stream.random_raw(count) >> np.uint64(64 - _SEED_BITS)).astype(np.int64)


def agent_seed(seed: int, *labels: int) -> int:
    return int(np.random.default_rng([_AGENTS, seed, *labels]).integers(2**_SEED_BITS))


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seeds `random` and `np.random` for a while, so that a user's function that draws from them repeats itself."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def play(
    game: AnyGame,
    players: Sequence[Player],
    seatings: Longs,
    seeds: Longs,
    *,
    forfeits: bool = False,
    record: bool = False,
    on_finished: Callable[[int], object] | None = None,
) -> Played:
    """Plays every seating (an index into `players` for each seat) on every seed; rows go seed by seed.

    `seatings` is one list for all seeds, or one for each.
    With `forfeits`, an agent that raises or plays illegally loses that game. Otherwise it is an `AgentError`,
    unless the game's own `on_illegal` deals with it.
    """
    if forfeits and game.options.on_illegal != "forfeit":
        game = load_game(game, on_illegal="forfeit")
    seated = np.broadcast_to(seatings, (len(seeds), *seatings.shape[-2:])).reshape(-1, game.num_players)
    batch = make_batch(game, len(seated), seed=0, auto_reset=False, copy=False)
    step = batch.reset(game_seeds=np.repeat(seeds, seatings.shape[-2]))
    truncated, forfeited_by = np.zeros(len(seated), np.bool_), np.full(len(seated), -1)
    causes: dict[int, str] = {}
    log = _ActionLog(len(seated), record)
    live = np.arange(len(seated))
    while len(live):
        deciders = seated[live, step.current_player[live]]
        actions = np.zeros(len(live), np.int64)
        for index, player in enumerate(players):
            if (own := deciders == index).any():
                ask = _ask_or_forfeit if forfeits else _ask_or_raise
                actions[own] = ask(player, batch, live[own], causes)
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
    return Played(seated, shares, truncated, forfeited_by, causes, log.decisions, log.by_game())


def _after_forfeit(shares: Doubles, innocent: Flags) -> Doubles:
    """An agent forfeits all its seats: else one copy's fault would hand the win to the other copies."""
    left = shares * innocent if (shares * innocent).any() else innocent
    return np.asarray(left / left.sum())


def _ask(agent: Agent, batch: Batch, rows: Longs) -> Longs:
    return np.array(integers("the agent's actions", agent.act(batch, rows), len(rows), IllegalActionError))


def _illegal_plays(batch: Batch, rows: Longs, actions: Longs) -> dict[int, str]:
    """The cause for each place in `actions` that holds an illegal one."""
    exists = (actions >= 0) & (actions < batch.num_actions)
    legal = exists & (batch.latest.action_mask[rows, actions * exists] != 0)
    return {
        place: f"played the illegal action {actions[place]} "
        f"({batch.action_name(actions[place]) if exists[place] else 'no such action'})"
        for place in np.flatnonzero(~legal).tolist()
    }


def _raised(error: BaseException) -> str:
    return " ".join(f"raised {type(error).__name__}: {error}".split())[:_LONGEST_CAUSE]


def _ask_or_raise(player: Player, batch: Batch, rows: Longs, _causes: dict[int, str]) -> Longs:
    try:
        actions = _ask(player.agent, batch, rows)
    except Exception as error:
        raise AgentError(f"the agent '{player.name}' {_raised(error)}") from error
    if batch.game.options.on_illegal == "raise":
        for cause in _illegal_plays(batch, rows, actions).values():
            raise AgentError(f"the agent '{player.name}' {cause}; the action mask marks the legal ones")
    return actions


def _ask_or_forfeit(player: Player, batch: Batch, rows: Longs, causes: dict[int, str]) -> Longs:
    """After a failed call, asks about each half of the games in turn, to find those that set it off."""
    try:
        actions = _ask(player.agent, batch, rows)
    except (Exception, SystemExit) as error:
        cause = _raised(error)
    else:
        for place, cause in _illegal_plays(batch, rows, actions).items():
            actions[place], causes[int(rows[place])] = FORFEIT, cause
        return actions
    actions = np.zeros(1, np.int64)
    if len(rows) > 1:
        actions = np.concatenate([_ask_or_forfeit(player, batch, half, causes) for half in np.array_split(rows, 2)])
    if FORFEIT not in actions:  # a failure that does not come again still costs one game
        actions[0], causes[int(rows[0])] = FORFEIT, cause
    return actions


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
