"""How one agent scores against copies of another, and how sure that is."""

from dataclasses import dataclass, field

import numpy as np

from freaks_agents.factory import AgentSpec
from freaks_env import load_game
from freaks_env.checks import whole_number
from freaks_env.core import AnyGame
from freaks_experiments.chat_models import ModelUsage
from freaks_experiments.evaluation.blocks import ProgressMeter
from freaks_experiments.evaluation.intervals import Estimate
from freaks_experiments.evaluation.match import Match
from freaks_experiments.evaluation.matches import MAX_GAMES, ProgressCallback
from freaks_experiments.evaluation.order import by_order, first_seats
from freaks_experiments.evaluation.scores import LuckWeights, Scores
from freaks_experiments.workers import Jobs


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
        models: Each chat model's settings, and the counts of its failures and tokens.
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
    models: tuple[ModelUsage, ...] = field(default=(), kw_only=True)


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
    plain, skill, weights, truncated, turns = Scores(seats), Scores(seats), LuckWeights(), 0, 0
    with Match("evaluate", loaded, [agent, opponent], [(0, 1)], seed, remove_luck, judge, jobs, time_limit) as match:
        match.tell_cost(seeds)
        starts, meter = range(0, seeds, match.seeds_per_block), ProgressMeter(progress, seeds * seats)
        blocks = (range(first, min(seeds, first + starts.step)) for first in starts)
        for deals, played in match.play(blocks, len(starts), meter.show):
            own, firsts = match.own(played.expected_shares)[:, 0], first_seats(loaded, deals)
            plain.add(own, by_order(own, firsts))
            if played.luck is not None:
                luck = match.own(played.luck)[:, 0]
                own = own - np.einsum("nsk,nk->ns", luck, weights.take(own.mean(axis=1), luck.mean(axis=1)))
                skill.add(own, by_order(own, firsts))
            truncated, turns = truncated + int(played.truncated.sum()), turns + int(played.turns.sum())
            meter.advance(own.size)
    models = match.usage()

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
            models=models,
        )

    return result(skill, result(plain)) if remove_luck else result(plain)
