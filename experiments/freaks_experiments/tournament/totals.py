"""Works out a tournament's results from its stored games, in constant memory."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

import numpy as np

from freaks_env import load_game
from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Estimate, Tally
from freaks_experiments.evaluation.matches import game_seeds
from freaks_experiments.evaluation.order import by_order, first_seats
from freaks_experiments.reports.curves import Curve
from freaks_experiments.tournament.cycles import find_cycles
from freaks_experiments.tournament.order_advantage import OrderTally
from freaks_experiments.tournament.plan import Block, Contest, Plan, is_solo
from freaks_experiments.tournament.ratings import RatingFit
from freaks_experiments.tournament.results import (
    ContestResults,
    Difference,
    Forfeits,
    OrderScore,
    Pairing,
    Rating,
    Results,
    SeatScore,
)
from freaks_experiments.tournament.store import Rows, Store

_SEEDS_AT_A_TIME = 500


@dataclass
class _LineUpTotals:
    games: int = 0
    truncated: int = 0
    turns: Tally = field(default_factory=Tally)
    first: Tally = field(default_factory=Tally)  # the first member's score


def _mean_turns(line_ups: Collection[_LineUpTotals]) -> float | None:
    games = sum(each.turns.count for each in line_ups)
    return sum(each.turns.total for each in line_ups) / games if games else None


class _Totals:
    def __init__(self, contest: Contest, seed: int) -> None:
        self.contest, self.game, self.seed = contest, load_game(**contest.spec), seed
        agents = len(contest.entries)
        self.seats = np.reshape([np.bincount(each, minlength=agents) for each in contest.line_ups], (-1, agents))
        self.fit = RatingFit(self.seats.astype(np.float64))
        self.line_ups = {members: _LineUpTotals() for members in contest.line_ups}
        self.places = {members: index for index, members in enumerate(contest.line_ups)}
        self.fixed = {
            index: Estimate(each.rating, each.rating - each.rating_margin, each.rating + each.rating_margin)
            for index, each in enumerate(contest.entries)
            if each.rating is not None
        }
        self.by_seat = [Tally() for _ in range(contest.num_players)]
        self.by_order = OrderTally(self.seats.astype(np.float64), contest.num_players)
        self.forfeited = np.zeros(agents, np.int64)
        self.examples: dict[int, tuple[int, str]] = {}

    def add_seeds(self, store: Store, stretches: list[Block], first_seed: int, count: int) -> None:
        seats, agents = self.contest.num_players, len(self.contest.entries)
        wins: dict[int, Doubles] = {}
        by_seat = np.zeros((count, seats))
        for stretch in stretches:
            if 0 <= (skipped := first_seed - stretch.first_seed) < stretch.seeds:
                first, totals = stretch.first_game + skipped * seats, self.line_ups[stretch.members]
                rows = store.rows(first, count * seats, stretch.members)
                cells = rows.seated.reshape(count, -1) + agents * np.arange(count)[:, None]
                won = np.bincount(cells.ravel(), rows.expected_shares.ravel(), count * agents).reshape(count, agents)
                wins[self.places[stretch.members]] = np.asarray(won, np.float64)
                by_seat += rows.expected_shares.reshape(count, seats, seats).mean(axis=1)
                totals.first.add(won[:, stretch.members[0]] / seats)
                totals.games += count * seats
                totals.truncated += int(rows.truncated.sum())
                totals.turns.add(rows.turns[~np.isnan(rows.turns)])
                self._note_forfeits(rows, first)
        self.fit.add(wins)
        self.by_order.add(wins, by_order(by_seat, first_seats(self.game, game_seeds(self.seed, first_seed, count))))
        for seat, tally in enumerate(self.by_seat):
            tally.add(by_seat[:, seat] / len(wins))

    def _note_forfeits(self, rows: Rows, first_game: int) -> None:
        for row in np.flatnonzero(rows.forfeited_by >= 0).tolist():
            agent = int(rows.seated[row, rows.forfeited_by[row]])
            self.forfeited[agent] += 1
            self.examples.setdefault(agent, (first_game + row, str(rows.causes[row])))

    def ratings(self, timings: Mapping[int, float], self_play: Mapping[int, tuple[int, int]]) -> list[Rating]:
        contest, present, fixed = self.contest, self.seats.T > 0, self.fixed
        games = present @ [each.games for each in self.line_ups.values()]
        truncated = present @ [each.truncated for each in self.line_ups.values()]
        estimates = self.fit.ratings_against(fixed) if fixed else self.fit.ratings(contest.names.index(contest.anchor))
        ratings = [
            Rating(
                entry.name,
                *estimates[index],
                games=int(games[index]),
                truncated_games=int(truncated[index]),
                forfeited_games=int(self.forfeited[index]),
                self_play_games=self_play.get(index, (0, 0))[0],
                self_play_truncated_games=self_play.get(index, (0, 0))[1],
                seconds_per_decision=timings.get(index),
                is_baseline=index in fixed,
                played_by=entry.agent,
                digest=entry.digest,
            )
            for index, entry in enumerate(contest.entries)
        ]
        return sorted(ratings, key=lambda each: -each.rating)

    def differences(self, ratings: list[Rating]) -> list[Difference]:
        """Between each two newcomers, who never meet."""
        pairs = list(combinations([each.agent for each in ratings if self.fixed and not each.is_baseline], 2))
        indices = [(self.contest.names.index(one), self.contest.names.index(other)) for one, other in pairs]
        found = self.fit.differences(self.fixed, indices) if pairs else []
        return [Difference(*pair, *estimate) for pair, estimate in zip(pairs, found, strict=True)]

    def pairings(self) -> Iterator[Pairing]:
        for members, totals in self.line_ups.items():
            if is_solo(members):
                one, other = (self.contest.names[member] for member in members[:2])
                score, low, high = totals.first.estimate()
                counts = (totals.games, totals.truncated, _mean_turns([totals]))
                yield Pairing(one, other, score, low, high, *counts)
                if len(members) == 2:
                    yield Pairing(other, one, 1 - score, 1 - high, 1 - low, *counts)


def _runs_of_seeds(stretches: list[Block]) -> Iterator[tuple[int, int]]:
    """The first seed and length of runs within which no stretch begins or ends."""
    for start, end in pairwise(sorted({0, *(each.first_seed + each.seeds for each in stretches)})):
        for first in range(start, end, _SEEDS_AT_A_TIME):
            yield first, min(_SEEDS_AT_A_TIME, end - first)


def _with_worst_result(rating: Rating, pairings: list[Pairing]) -> Rating:
    if rating.is_baseline:  # it met the newcomers alone
        return rating
    worst = min((each for each in pairings if each.agent == rating.agent), key=lambda each: each.score)
    return replace(
        rating,
        worst_opponent=worst.opponent,
        worst_score=worst.score,
        worst_ci_low=worst.ci_low,
        worst_ci_high=worst.ci_high,
    )


def summarise(plan: Plan, store: Store, curves: Mapping[str, list[Curve]]) -> Results:
    """The results of a tournament whose games are all stored. `curves` are by contest."""
    contests = [_summarise_contest(plan, index, store, curves[each.name]) for index, each in enumerate(plan.contests)]
    return Results(plan.title, plan.release, plan.seed, contests)


def _summarise_contest(plan: Plan, index: int, store: Store, curves: list[Curve]) -> ContestResults:
    contest = plan.contests[index]
    totals, options = _Totals(contest, plan.seed), dict(contest.spec)
    stretches = [each for each in plan.stretches() if each.contest == index and each.games]
    for first_seed, count in _runs_of_seeds(stretches):
        totals.add_seeds(store, stretches, first_seed, count)
    games = sum(each.games for each in stretches)
    game, pack = options.pop("game"), options.pop("content")
    positions = len(options.pop("positions", ()))
    ratings = totals.ratings(store.seconds_per_decision(index), store.self_play(index)) if games else []
    pairings = list(totals.pairings())
    withdrawn = store.withdrawn(index)
    return ContestResults(
        name=contest.name,
        game=game,
        options=options,
        content=pack and pack["name"],
        positions=positions,
        num_players=contest.num_players,
        anchor=contest.anchor,
        games=games,
        truncated_games=sum(each.truncated for each in totals.line_ups.values()),
        ratings=[_with_worst_result(each, pairings) for each in ratings],
        cross_play=pairings,
        differences=totals.differences(ratings),
        mean_turns=_mean_turns(totals.line_ups.values()),
        seats=[SeatScore(seat, *tally.estimate()) for seat, tally in enumerate(totals.by_seat) if tally.count],
        order=[OrderScore(place, *each) for place, each in enumerate(totals.by_order.estimates(), 1)] if games else [],
        forfeits=[
            Forfeits(contest.names[agent], int(totals.forfeited[agent]), *example)
            for agent, example in sorted(totals.examples.items())
        ],
        absent=contest.absent,
        curves=curves,
        cycles=find_cycles(ratings, pairings, 1 / contest.num_players) if ratings else [],
        withdrawn={name: withdrawn[at] for at, name in enumerate(contest.names) if at in withdrawn},
    )
