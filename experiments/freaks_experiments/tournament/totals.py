"""Works out a tournament's results from its stored games, in constant memory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Estimate, Tally
from freaks_experiments.reports.curves import Curve
from freaks_experiments.tournament.cycles import find_cycles
from freaks_experiments.tournament.plan import Contest, LineUp, Plan
from freaks_experiments.tournament.ratings import RatingFit
from freaks_experiments.tournament.results import ContestResults, Forfeits, Pairing, Rating, Results, SeatScore
from freaks_experiments.tournament.store import Rows, Store

_SEEDS_AT_A_TIME = 500


@dataclass
class _LineUpTotals:
    truncated: int = 0
    first: Tally = field(default_factory=Tally)  # the first member's score


class _Totals:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        agents = len(contest.entries)
        self.seats = np.reshape(
            [np.bincount(each.members, minlength=agents) for each in contest.line_ups], (-1, agents)
        ).astype(np.float64)
        self.fit = RatingFit(self.seats)
        self.line_ups = [_LineUpTotals() for _ in contest.line_ups]
        self.by_seat = [Tally() for _ in range(contest.num_players)]
        self.forfeited = np.zeros(agents, np.int64)
        self.examples: dict[int, tuple[int, str]] = {}

    def add_seeds(self, store: Store, first_game: int, first_seed: int, count: int) -> None:
        seats, agents = self.contest.num_players, len(self.contest.entries)
        wins: dict[int, Doubles] = {}
        by_seat = np.zeros((count, seats))
        for index, line_up in enumerate(self.contest.line_ups):
            if first_seed < line_up.seeds:
                first = first_game + line_up.first_game + first_seed * seats
                rows = store.rows(first, count * seats, line_up.members)
                cells = rows.seated.reshape(count, -1) + agents * np.arange(count)[:, None]
                won = np.bincount(cells.ravel(), rows.shares.ravel(), count * agents)
                wins[index] = np.asarray(won, np.float64).reshape(count, agents)
                by_seat += rows.shares.reshape(count, seats, seats).mean(axis=1)
                self.line_ups[index].first.add(wins[index][:, line_up.members[0]] / seats)
                self.line_ups[index].truncated += int(rows.truncated.sum())
                self._note_forfeits(rows, first)
        self.fit.add(wins)
        for seat, tally in enumerate(self.by_seat):
            tally.add(by_seat[:, seat] / len(wins))

    def _note_forfeits(self, rows: Rows, first_game: int) -> None:
        for row in np.flatnonzero(rows.forfeited_by >= 0).tolist():
            agent = int(rows.seated[row, rows.forfeited_by[row]])
            self.forfeited[agent] += 1
            self.examples.setdefault(agent, (first_game + row, str(rows.causes[row])))

    def ratings(self, timings: Mapping[int, float], self_play: Mapping[int, tuple[int, int]]) -> list[Rating]:
        contest, present = self.contest, self.seats.T > 0
        games = present @ [each.seeds * contest.num_players for each in contest.line_ups]
        truncated = present @ [each.truncated for each in self.line_ups]
        fixed = {
            index: Estimate(each.rating, each.rating - each.rating_margin, each.rating + each.rating_margin)
            for index, each in enumerate(contest.entries)
            if each.rating is not None
        }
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

    def pairings(self) -> Iterator[Pairing]:
        for line_up, totals in zip(self.contest.line_ups, self.line_ups, strict=True):
            if line_up.is_solo:
                one, other = (self.contest.names[member] for member in line_up.members[:2])
                score, low, high = totals.first.estimate()
                counts = (line_up.seeds * len(line_up.members), totals.truncated)
                yield Pairing(one, other, score, low, high, *counts)
                if len(line_up.members) == 2:
                    yield Pairing(other, one, 1 - score, 1 - high, 1 - low, *counts)


def _stretches(line_ups: list[LineUp]) -> Iterator[tuple[int, int]]:
    """The first seed and length of stretches within which no line-up's games end."""
    for start, end in pairwise(sorted({0, *(each.seeds for each in line_ups)})):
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
    totals, options = _Totals(contest), dict(contest.spec)
    for first_seed, count in _stretches(contest.line_ups):
        totals.add_seeds(store, plan.first_game(index), first_seed, count)
    game, pack = options.pop("game"), options.pop("content")
    positions = len(options.pop("positions", ()))
    ratings = totals.ratings(store.seconds_per_decision(index), store.self_play(index)) if contest.games else []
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
        games=contest.games,
        truncated_games=sum(each.truncated for each in totals.line_ups),
        ratings=[_with_worst_result(each, pairings) for each in ratings],
        cross_play=pairings,
        seats=[SeatScore(seat, *tally.estimate()) for seat, tally in enumerate(totals.by_seat) if tally.count],
        forfeits=[
            Forfeits(contest.names[agent], int(totals.forfeited[agent]), *example)
            for agent, example in sorted(totals.examples.items())
        ],
        absent=contest.absent,
        curves=curves,
        cycles=find_cycles(ratings, pairings, 1 / contest.num_players) if ratings else [],
        withdrawn={name: withdrawn[at] for at, name in enumerate(contest.names) if at in withdrawn},
    )
