"""How lucky each draw was: a position's value after it, less the mean over the draws that could have come.

That difference has a mean of zero whatever gives the values, so taking it from a score leaves the score unbiased. It
needs only the true odds. So the other draws are made in the true position, with every player's secrets kept: a world
sampled for one seat would forget what the others' choices say about their secrets.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

import freaks_agents
from freaks_agents import Agent, AgentError
from freaks_agents.factory import AgentSpec
from freaks_agents.games import find, heuristic_of
from freaks_agents.networks.standings import standings
from freaks_agents.players.judge import Judge
from freaks_agents.players.scratch import Scratch
from freaks_env import Batch, load_game, make_batch
from freaks_env.checks import MAX_SEED
from freaks_env.core import PLAYING, AnyGame, Doubles, Longs, Records, Table, new_records

NETWORK = "ppo-v1"
STANDINGS = "the standings"

_SAMPLES = 64  # of a step's draws. Their noise adds 1 part in so many of the luck's variance
_TRIALS = 4  # a step is taken to draw nothing if so many samples of it are judged alike
_ROUNDING = 1e-6
_ROWS_AT_ONCE = 2048
_OUTCOMES = 6  # of each step of a look-ahead
_STEPS_A_TURN = 3


def expected_shares(game: AnyGame, states: Records) -> Doubles:
    """Each seat's share of these finished games, with a lottery at the very end counted by its odds."""
    count = None if game.positions else find(game, "luck", "expected_shares")  # a position may fix the lottery
    return np.array((count(states) if count else states["shares"])[:, : game.num_players], np.float64)


def default_player(game: AnyGame, seed: int = 0) -> tuple[str, Agent]:
    """The agent that plays for any seat in an analysis, and what judges by default: the network, if it fits."""
    with suppress(AgentError):
        return NETWORK, freaks_agents.make(NETWORK, game, seed)
    return STANDINGS, freaks_agents.make("heuristic" if heuristic_of(game) else "random", game, seed)


def copy_with_new_dice(target: Batch, source: Batch, from_rows: Longs, to_rows: Longs, seed: int) -> None:
    """As `copy_games`, with every secret kept but the dice to come. The source's chance may be explicit."""
    target.copy_games(source, from_rows, to_rows, seen_by=source.latest.current_player[from_rows], seed=seed)
    _words(target)[to_rows] = _words(source)[from_rows]  # the deciders see no change, so the outputs still hold


def _words(batch: Batch) -> NDArray[np.int32]:
    return batch.states.view(np.int32).reshape(batch.num_envs, -1)


def in_pieces(count: int, cost: int) -> Iterator[slice]:
    """Slices of `count` things that each need `cost` rows of a scratch batch, small enough to stay in the cache."""
    size = max(1, _ROWS_AT_ONCE // cost)
    return (slice(start, start + size) for start in range(0, count, size))


class Analyst:
    """Judges positions and draws, for scores, reviews and puzzles.

    Args:
        game: The game with its options.
        judge: Any agent with a `value`. By default it is `NETWORK`, or the standings where that does not fit.
        seed: Fixes all its samples.
        players: The agents of the games to be judged. The suite's quick ones play for themselves in a look-ahead.

    Attributes:
        game: As given, with no observation.
        judge_name: Of the default judge.
        player: Plays on for any other seat.
        rng: For samples.
    """

    def __init__(
        self, game: AnyGame, judge: AgentSpec | None = None, seed: int = 0, players: Sequence[Agent | None] = ()
    ) -> None:
        self.game, self.rng = load_game(game, observation="none"), np.random.default_rng(seed)
        self.judge_name, self.player = default_player(game, seed)
        agent = self.player if judge is None else freaks_agents.make(judge, game, seed)
        self._judge = standings if judge is None and self.judge_name == STANDINGS else Judge(agent).value
        self._players = [each if each and each.is_trusted and not each.is_slow else self.player for each in players]
        self._look_ahead_turns: int = find(game, "luck", "LOOK_AHEAD_TURNS", 0)
        self._shuffle_unseen = None if game.positions else find(game, "luck", "shuffle_unseen")
        self._has_lottery = find(game, "luck", "expected_shares") is not None
        self._dice = new_records(Table, 1)
        self._dice["stream"] = self.new_seed()
        self._samples, self._branches = Scratch("none"), (Scratch("none"), Scratch("none"))
        self._hash = 1 + 2 * self.rng.integers(2**62, size=self._samples.batch_for(self.game, 1).states.itemsize // 4)

    def new_seed(self) -> int:
        """The next of its seeds."""
        return int(self.rng.integers(MAX_SEED))

    def value(self, batch: Batch, rows: Longs) -> Doubles:
        """The judge's estimate of each seat's share in these games, of shape `(n, num_players)`."""
        values = self._judge(batch, rows)
        if self._has_lottery and (is_over := batch.states["status"][rows] != PLAYING).any():
            values[is_over] = expected_shares(self.game, batch.states[rows[is_over]])
        return values

    def outlook(self, batch: Batch, rows: Longs, seated: Longs | None = None) -> Doubles:
        """As `value`, but after the game's look-ahead. `seated` has an index into `players` for each row and seat."""
        if not self._look_ahead_turns:
            return self.value(batch, rows)
        values = np.zeros((len(rows), batch.num_players))
        for some in in_pieces(len(rows), _OUTCOMES**self._look_ahead_turns):
            values[some] = self._look_ahead(batch, rows[some], None if seated is None else seated[some])
        return values

    def _look_ahead(self, batch: Batch, rows: Longs, seated: Longs | None) -> Doubles:
        values, origins, weights = np.zeros((len(rows), batch.num_players)), np.arange(len(rows)), np.ones(len(rows))
        last_turn = batch.states["turns"][rows] + self._look_ahead_turns
        for steps_left in reversed(range(_STEPS_A_TURN * self._look_ahead_turns + 1)):
            goes_on = (batch.states["status"][rows] == PLAYING) & (batch.states["turns"][rows] < last_turn[origins])
            goes_on &= steps_left > 0
            if not goes_on.all():
                np.add.at(values, origins[~goes_on], weights[~goes_on, None] * self.value(batch, rows[~goes_on]))
            if not goes_on.any():
                break
            rows, origins, weights = rows[goes_on], origins[goes_on], weights[goes_on]
            actions = self._choose(batch, rows, None if seated is None else seated[origins])
            source, batch = batch, self._branches[steps_left % 2].batch_for(self.game, _OUTCOMES * len(rows))
            found = batch.copy_successors(source, rows, actions, most=_OUTCOMES, seed=self.new_seed())
            rows, origins = np.arange(len(found.origins)), origins[found.origins]
            weights = weights[found.origins] * found.probabilities
        return values

    def _choose(self, batch: Batch, rows: Longs, seated: Longs | None) -> Longs:
        if seated is None:
            return self.player.choose(batch, rows)
        actions, deciders = np.zeros_like(rows), seated[np.arange(len(rows)), batch.latest.current_player[rows]]
        for index in np.unique(deciders):
            actions[deciders == index] = self._players[index].choose(batch, rows[deciders == index])
        return actions

    def could_follow(
        self, batch: Batch, rows: Longs, actions: Longs, seated: Longs | None = None
    ) -> tuple[Longs, Doubles]:
        """Which of these actions lead to a draw that matters, as indices; and a sample of the `outlook` after each.

        The sample has the shape `(len(indices), samples, num_players)`.
        """
        is_drawn = np.zeros(len(rows), np.bool_)
        for some in in_pieces(len(rows), _TRIALS):
            worlds, distinct, alike = self._sample(batch, rows[some], actions[some], _TRIALS)
            is_drawn[some] = np.ptp(self.value(worlds, distinct)[alike], axis=1).max(axis=1) > _ROUNDING
        drawn = np.flatnonzero(is_drawn)
        values = np.zeros((len(drawn), _SAMPLES, batch.num_players))
        for some in in_pieces(len(drawn), _SAMPLES):
            at = drawn[some]
            worlds, distinct, alike = self._sample(batch, rows[at], actions[at], _SAMPLES)
            seats = None if seated is None else seated[at[distinct // _SAMPLES]]
            values[some] = self.outlook(worlds, distinct, seats)[alike]
        return drawn, values

    def redraw(self, worlds: Batch, batch: Batch, rows: Longs) -> None:
        """Copies these games to the first rows of `worlds`, with all that no player knows drawn afresh."""
        copy_with_new_dice(worlds, batch, rows, np.arange(len(rows)), self.new_seed())
        if self._shuffle_unseen:
            self._shuffle_unseen(worlds.states[: len(rows)], self._dice)

    def _sample(self, batch: Batch, rows: Longs, actions: Longs, samples: int) -> tuple[Batch, Longs, Longs]:
        """Plays each action many times. Gives the rows that differ, and which of those each sample is the same as."""
        count = len(rows) * samples
        worlds, places = self._samples.batch_for(self.game, count), np.arange(count)
        self.redraw(worlds, batch, rows.repeat(samples))
        worlds.step(actions.repeat(samples), places)
        digests = _words(worlds)[:count] @ self._hash + places // samples
        _, distinct, alike = np.unique(digests, return_index=True, return_inverse=True)
        return worlds, distinct, alike.reshape(-1, samples)

    def luck_in(
        self, seeds: Longs, seated: Longs, actions: NDArray[Any], decisions: Longs, on_step: Callable[[int], object]
    ) -> Doubles:
        """Replays stored games, and adds up each seat's luck. The set-up is left out, since seats take turns with it.

        Args:
            seeds: Each game's seed.
            seated: An index into `players` for each game and seat.
            actions: Every game's, one game after another.
            decisions: How many of them each game has.
            on_step: Is told after each step how many games are done.

        Returns:
            Shape `(games, num_players, 2)`: the luck in a seat's value v, and in v(1 - v). The second lets a score
            allow for a stronger side, which gains little by luck when it is ahead, and much when it is behind.
        """
        batch = make_batch(self.game, len(seeds), seed=0, auto_reset=False, copy=False)
        batch.reset(game_seeds=seeds)
        luck, starts = np.zeros((*seated.shape, 2)), np.cumsum(decisions) - decisions
        for step in range(decisions.max()):
            live = np.flatnonzero(decisions > step)
            played = actions[starts[live] + step].astype(np.int64)
            drawn, possible = self.could_follow(batch, live, played, seated[live])
            batch.step(played, live)
            if len(rows := live[drawn]):
                luck[rows] += _variates(self.outlook(batch, rows, seated[rows])) - _variates(possible).mean(axis=1)
            on_step(int((decisions <= step + 1).sum()))
        return luck


def _variates(values: Doubles) -> Doubles:
    return np.stack([values, values * (1 - values)], axis=-1)
