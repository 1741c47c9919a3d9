"""How one agent scores against copies of another, and how sure that is."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from freaks_agents import AgentError
from freaks_agents.factory import AgentSpec
from freaks_agents.names import label_of, name_of
from freaks_env import OptionError, load_game
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import AnyGame, Doubles, Longs
from freaks_experiments.evaluation.blocks import (
    BlockJob,
    ProgressMeter,
    checked_time_limit,
    games_per_block,
    play_block,
)
from freaks_experiments.evaluation.intervals import Estimate
from freaks_experiments.evaluation.luck import Analyst
from freaks_experiments.evaluation.matches import MAX_GAMES, Played, ProgressCallback, agent_seed, game_seeds
from freaks_experiments.evaluation.order import by_order, first_seats
from freaks_experiments.evaluation.scores import LuckWeights, Scores
from freaks_experiments.evaluation.startup import failures_to_start
from freaks_experiments.workers import Fault, Jobs, open_workers
from freaks_experiments.workers.bundles import PortableAgent, portable


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`.

    Attributes:
        score: The agent's mean share of the win, from 0 to 1.
        ci_low: The lower end of the score's 95% confidence interval. The games on one seed count as one sample.
        ci_high: The upper end.
        games: How many games were played.
        truncated_games: How many of them were cut off at `max_turns`, and judged by the game's own rule.
        even_score: What an agent as strong as the opponent would score: 1 / num_players.
        seat_scores: The agent's score in each seat.
        order_scores: Its score when it plays first, second and so on, each with its interval.
        mean_turns: A game's mean length, in players' turns. A result that an earlier release stored has None.
        plain: If the scores above have the luck removed, the same games' result with it left in. Otherwise None.
    """

    score: float
    ci_low: float
    ci_high: float
    games: int
    truncated_games: int
    even_score: float
    seat_scores: tuple[float, ...]
    order_scores: tuple[Estimate, ...] = field(default=(), kw_only=True)
    mean_turns: float | None = field(default=None, kw_only=True)
    plain: "Evaluation | None" = field(default=None, kw_only=True)


def evaluate(
    game: str | AnyGame,
    agent: AgentSpec,
    opponent: AgentSpec,
    *,
    games: int = 2000,
    seed: int = 0,
    remove_luck: bool = False,
    judge: AgentSpec | None = None,
    progress: ProgressCallback | None = None,
    jobs: Jobs = 0,
    time_limit: float | None = None,
) -> Evaluation:
    """Scores `agent` against copies of `opponent`. The agent takes every seat in turn, on the same seeds.

    >>> result = evaluate("creepy_freaks", "heuristic", "random", games=200)
    >>> result.ci_low > result.even_score
    True

    Args:
        game: A game's name, or a game with options from `freaks_env.load_game`.
        agent: Anything that `freaks_agents.make` takes. An `Agent` is reseeded; worker processes play copies of it.
        opponent: Likewise, for all the other seats.
        games: How many to play, rounded up to a multiple of the player count.
        seed: The same seed gives the same result, with any number of `jobs`.
        remove_luck: Takes each draw's luck out of the scores. They mean the same, and need several times fewer games
            for the same interval. It costs some hundredths of a second a game.
        judge: Any agent with a `value`, to judge that luck in place of ours. A bad one biases nothing.
        progress: Is called with the games finished and the games in all.
        jobs: How many worker processes to play in, or "auto". By default all stays in this process.
        time_limit: Seconds for one decision. It needs a worker process, so it starts one.

    Raises:
        AgentError: An agent cannot be made, raises, plays illegally, goes over the limit or crashes its worker.
    """
    loaded = load_game(game)
    seats = loaded.num_players
    seeds = -(-whole_number("games", games, 1, MAX_GAMES) // seats)
    match = Match(loaded, [agent, opponent], [(0, 1)], seed, remove_luck, judge, jobs, time_limit)
    starts, meter = range(0, seeds, match.seeds_per_block), ProgressMeter(progress, seeds * seats)
    blocks = (range(first, min(seeds, first + starts.step)) for first in starts)
    plain, skill, weights, truncated, turns = Scores(seats), Scores(seats), LuckWeights(), 0, 0
    with closing(match.play(blocks, len(starts), meter.show)) as results:
        for job, played in results:
            own, firsts = match.own(played.expected_shares)[:, 0], first_seats(loaded, job.game_seeds)
            plain.add(own, by_order(own, firsts))
            if played.luck is not None:
                luck = match.own(played.luck)[:, 0]
                own = own - np.einsum("nsk,nk->ns", luck, weights.take(own.mean(axis=1), luck.mean(axis=1)))
                skill.add(own, by_order(own, firsts))
            truncated, turns = truncated + int(played.truncated.sum()), turns + int(played.turns.sum())
            meter.advance(own.size)

    def result(scores: Scores, beside: Evaluation | None = None) -> Evaluation:
        orders = zip(scores.by_order, plain.by_order, strict=True)
        return Evaluation(
            *scores.overall.estimate(plain.overall),
            seeds * seats,
            truncated,
            1 / seats,
            tuple((scores.by_seat / seeds).clip(0, 1).tolist()),
            order_scores=tuple(tally.estimate(with_luck) for tally, with_luck in orders),
            mean_turns=turns / (seeds * seats),
            plain=beside,
        )

    return result(skill, result(plain)) if remove_luck else result(plain)


class Match:
    """Some agents, ready to be played in blocks. The arguments that are not listed are those of `evaluate`.

    Args:
        agents: All who play.
        pairings: Each is an agent and its opponent, as indices. On every seed the agent takes each seat in turn.

    Attributes:
        games_per_seed: In all the pairings.
        seeds_per_block: The most that a block should have.
    """

    def __init__(
        self,
        game: AnyGame,
        agents: Sequence[AgentSpec],
        pairings: Sequence[tuple[int, int]],
        seed: int,
        remove_luck: bool,
        judge: AgentSpec | None,
        jobs: Jobs,
        time_limit: float | None,
    ) -> None:
        self._game, self._seed, self._time_limit = game, checked_seed(seed), checked_time_limit(time_limit)
        self._jobs, self._removes_luck = jobs or int(time_limit is not None), remove_luck
        if judge is not None and not remove_luck:
            raise OptionError("a judge is for removing luck: ask for that too, or leave the judge out")
        for name, cause in failures_to_start([(label_of(each), each, game) for each in agents], time_limit).items():
            raise AgentError(f"the agent '{name}' {cause}")
        if judge is not None:
            Analyst(game, judge)  # so that one which cannot judge fails before any game is paid for
        packed = {id(each): self._packed(each) for each in agents}
        self._agents, self._judge = (
            [packed[id(each)] for each in agents],
            None if judge is None else self._packed(judge),
        )
        is_own = np.eye(game.num_players, dtype=np.bool_)
        self._seatings: Longs = np.concatenate([np.where(is_own, *pairing) for pairing in pairings])
        self.games_per_seed = len(self._seatings)
        self.seeds_per_block = max(1, min(map(games_per_block, agents)) // self.games_per_seed)

    def _packed(self, agent: AgentSpec) -> PortableAgent:
        if self._jobs or name_of(agent):
            return portable(agent, self._game, stays=not self._jobs)
        return PortableAgent(label_of(agent), agent)

    def play(
        self, blocks: Iterable[range], count: int, on_progress: Callable[[float], object]
    ) -> Generator[tuple[BlockJob, Played], None, None]:
        """Yields each of `count` blocks, which are ranges of the seeds' numbers, with its results. Close it to stop."""
        is_timed = self._time_limit is not None
        with (
            open_workers(self._jobs, guarded=is_timed, timed=is_timed) as workers,
            closing(workers.run(play_block, map(self._job, blocks), count, on_progress)) as results,
        ):
            for job, played in results:
                if isinstance(played, Fault):
                    culprit, cause = job.explain(played)
                    raise AgentError(f"the agent '{self._agents[culprit].label}' {cause}")
                yield job, played

    def _job(self, block: range) -> BlockJob:
        *own_seeds, global_seed = (agent_seed(self._seed, index, block.start) for index in range(len(self._agents) + 1))
        seatings, seeds = np.tile(self._seatings, (len(block), 1, 1)), game_seeds(self._seed, block.start, len(block))
        return BlockJob(
            self._game,
            self._agents,
            own_seeds,
            global_seed,
            seatings,
            seeds,
            self._time_limit,
            removes_luck=self._removes_luck,
            judge=self._judge,
        )

    def own(self, by_game: Doubles) -> Doubles:
        """From figures by game and seat, those of each pairing's agent: by seed, pairing and the seat that it had."""
        seats = self._game.num_players
        games = by_game.reshape(-1, self.games_per_seed // seats, seats, *by_game.shape[1:])
        return games[:, :, range(seats), range(seats)]
