"""How one agent scores against copies of another, and how sure that is."""

from dataclasses import dataclass

import numpy as np

import freaks_agents
from freaks_agents import Agent
from freaks_agents.factory import AgentSpec
from freaks_env import load_game
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import AnyGame
from freaks_experiments.evaluation.intervals import Tally
from freaks_experiments.evaluation.matches import (
    GAMES_PER_BLOCK,
    MAX_GAMES,
    Player,
    Progress,
    agent_seed,
    game_seeds,
    play,
    seeded_globals,
)


@dataclass(frozen=True)
class Evaluation:
    score: float  # the agent's mean share of the win
    ci_low: float  # 95%, with the games on one seed as one sample
    ci_high: float
    games: int
    truncated_games: int
    even_score: float  # what the opponent would score against itself: 1 / num_players
    seat_scores: tuple[float, ...]


def evaluate(
    game: str | AnyGame,
    agent: AgentSpec,
    opponent: AgentSpec,
    *,
    games: int = 2000,
    seed: int = 0,
    progress: Progress | None = None,
) -> Evaluation:
    """Seats `agent` against copies of `opponent`, through every seat on the same seeds.

    Each is an `Agent`, which is reseeded, or anything that `freaks_agents.make` takes. `games` is rounded up to a
    multiple of the player count.
    """
    loaded, seed = load_game(game), checked_seed(seed)
    seats = loaded.num_players
    seeds = -(-whole_number("games", games, 1, MAX_GAMES) // seats)
    players = [
        Player(_name_of(each), freaks_agents.make(each, loaded, agent_seed(seed, index)))
        for index, each in enumerate((agent, opponent))
    ]
    seatings = 1 - np.eye(seats, dtype=np.int64)
    tally, by_seat, truncated = Tally(), np.zeros(seats), 0

    def show(finished: int) -> None:
        if progress:
            progress(tally.count * seats + finished, seeds * seats)

    with seeded_globals(agent_seed(seed, len(players))):
        while tally.count < seeds:
            count = min(GAMES_PER_BLOCK // seats, seeds - tally.count)
            played = play(loaded, players, seatings, game_seeds(seed, tally.count, count), on_finished=show)
            own = played.shares.reshape(count, seats, seats).diagonal(axis1=1, axis2=2)
            tally.add(own.mean(axis=1))
            by_seat += own.sum(axis=0)
            truncated += int(played.truncated.sum())
    return Evaluation(*tally.estimate(), seeds * seats, truncated, 1 / seats, tuple((by_seat / seeds).tolist()))


def _name_of(spec: AgentSpec) -> str:
    return type(spec).__name__ if isinstance(spec, Agent) else getattr(spec, "__name__", str(spec))
