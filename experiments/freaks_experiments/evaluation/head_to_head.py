"""How one agent scores against copies of another, and how sure that is."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from freaks_agents import AgentError
from freaks_agents.factory import AgentSpec
from freaks_agents.names import label_of, name_of
from freaks_env import load_game
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import AnyGame
from freaks_experiments.evaluation.blocks import (
    BlockJob,
    ProgressMeter,
    checked_time_limit,
    games_per_block,
    play_block,
)
from freaks_experiments.evaluation.intervals import Tally
from freaks_experiments.evaluation.matches import MAX_GAMES, ProgressCallback, agent_seed, game_seeds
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
    """

    score: float
    ci_low: float
    ci_high: float
    games: int
    truncated_games: int
    even_score: float
    seat_scores: tuple[float, ...]


def evaluate(
    game: str | AnyGame,
    agent: AgentSpec,
    opponent: AgentSpec,
    *,
    games: int = 2000,
    seed: int = 0,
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
        progress: Is called with the games finished and the games in all.
        jobs: How many worker processes to play in, or "auto". By default all stays in this process.
        time_limit: Seconds for one decision. It needs a worker process, so it starts one.

    Raises:
        AgentError: An agent cannot be made, raises, plays illegally, goes over the limit or crashes its worker.
    """
    loaded, seed, time_limit = load_game(game), checked_seed(seed), checked_time_limit(time_limit)
    seats, jobs = loaded.num_players, jobs or int(time_limit is not None)
    seeds = -(-whole_number("games", games, 1, MAX_GAMES) // seats)
    entries = [(label_of(each), each, loaded) for each in (agent, opponent)]
    for name, cause in failures_to_start(entries, time_limit).items():
        raise AgentError(f"the agent '{name}' {cause}")
    stride = min(games_per_block(agent), games_per_block(opponent)) // seats
    packed = {
        id(each): portable(each, loaded) if jobs or name_of(each) else PortableAgent(label_of(each), each)
        for each in (agent, opponent)
    }
    agents = [packed[id(agent)], packed[id(opponent)]]

    def blocks() -> Iterator[BlockJob]:
        for first in range(0, seeds, stride):
            count = min(stride, seeds - first)
            *own_seeds, global_seed = (agent_seed(seed, index, first) for index in range(3))
            seatings = np.tile(1 - np.eye(seats, dtype=np.int64), (count, 1, 1))
            yield BlockJob(loaded, agents, own_seeds, global_seed, seatings, game_seeds(seed, first, count), time_limit)

    tally, by_seat, truncated = Tally(), np.zeros(seats), 0
    meter = ProgressMeter(progress, seeds * seats)
    with (
        open_workers(jobs, guarded=time_limit is not None) as workers,
        closing(workers.run(play_block, blocks(), -(-seeds // stride), meter.show)) as results,
    ):
        for job, played in results:
            if isinstance(played, Fault):
                culprit, cause = job.explain(played)
                raise AgentError(f"the agent '{agents[culprit].label}' {cause}")
            own = played.shares.reshape(-1, seats, seats).diagonal(axis1=1, axis2=2)
            tally.add(own.mean(axis=1))
            by_seat += own.sum(axis=0)
            truncated += int(played.truncated.sum())
            meter.advance(own.size)
    return Evaluation(*tally.estimate(), seeds * seats, truncated, 1 / seats, tuple((by_seat / seeds).tolist()))
