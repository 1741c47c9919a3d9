"""A tournament's results as tables, JSON, CSV, Markdown and one HTML page."""

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple, fields
from pathlib import Path

import freaks_agents
from freaks_env.core import player_name
from freaks_env.registry import game_class
from freaks_experiments.evaluation.matches import GAMES_PER_BLOCK
from freaks_experiments.reports.curves import Curve, curves_from
from freaks_experiments.reports.page import write_page
from freaks_experiments.reports.sheets import write_csv
from freaks_experiments.reports.summary import write_summary
from freaks_experiments.reports.tables import Heading, Part, Table, rate, with_interval
from freaks_experiments.tournament.plan import Plan
from freaks_experiments.tournament.results import ContestResults, Pairing, Rating, Results
from freaks_experiments.tournament.store import Store
from freaks_experiments.training import read_curve
from freaks_experiments.training.folder import CURVE


def curves_of(plan: Plan) -> dict[str, list[Curve]]:
    """For each contest, the learning curves of the agents that came from run folders."""
    curves: dict[str, list[Curve]] = {contest.name: [] for contest in plan.contests}
    for contest in plan.contests:
        for entrant in contest.entrants:
            folder = freaks_agents.agent_folder(entrant.agent)
            if folder and (folder.absolute().parent / CURVE).is_file():
                curves[contest.name] += curves_from(entrant.name, read_curve(folder.absolute().parent))
    return curves


def describe(contest: ContestResults) -> str:
    options = game_class(contest.game).options_type.model_validate(contest.options)
    unusual = options.model_dump(mode="json", exclude_defaults=True, exclude={"num_players", "on_illegal"})
    changed = [f"{key}={json.dumps(value)}" for key, value in unusual.items()]
    setting = [contest.game, f"{contest.num_players} players", *changed]
    setting += [f"the pack '{contest.content}'"] if contest.content else []
    cut_off = rate(contest.truncated_games, contest.games)
    return f"{', '.join(setting)}: {contest.games:,} games, of which {cut_off} were cut off and judged."


def warnings(contest: ContestResults) -> list[str]:
    return [f"Left out: {name}, because {reason}" for name, reason in contest.absent.items()] + [
        f"Forfeits: {each.agent} lost {each.games:,} of its games by a fault. "
        f"In game {each.example_game} it {each.example_cause}"
        for each in contest.forfeits
    ]


def rating_row(contest: ContestResults, each: Rating) -> list[str]:
    interval = "anchor" if each.agent == contest.anchor else f"{round(each.ci_low):+} to {round(each.ci_high):+}"
    counts = [rate(count, each.games) for count in (each.truncated_games, each.forfeited_games)]
    return [each.agent, f"{round(each.rating):+}".replace("+0", "0"), interval, f"{each.games:,}", *counts]


def cross_play_caption(contest: ContestResults) -> str:
    others = "the column's" if contest.num_players == 2 else f"{contest.num_players - 1} copies of the column's"
    return f"The row's share of the win against {others} agent; {1 / contest.num_players:.3g} is even."


def grid(contest: ContestResults) -> dict[str, list[Pairing | None]]:
    pairings = {(each.agent, each.opponent): each for each in contest.cross_play}
    order = [each.agent for each in contest.ratings]
    return {agent: [pairings.get((agent, opponent)) for opponent in order] for agent in order}


def as_parts(results: Results) -> Iterator[Part]:
    yield f"{results.title}: freaks-env {results.release}, seed {results.seed}, 95% intervals."
    for contest in results.contests:
        yield Heading(contest.name)
        yield describe(contest)
        yield Table(
            f"Elo points above {contest.anchor}:",
            ("agent", "rating", "interval", "games", "cut off", "forfeited"),
            [rating_row(contest, each) for each in contest.ratings],
        )
        rows = [
            [agent, *(with_interval(each.score, each.ci_low, each.ci_high, "\n") if each else "" for each in pairings)]
            for agent, pairings in grid(contest).items()
        ]
        yield Table(cross_play_caption(contest), ("agent", *(each.agent for each in contest.ratings)), rows)
        seats = [
            f"{player_name(each.seat)} {with_interval(each.score, each.ci_low, each.ci_high)}" for each in contest.seats
        ]
        yield f"Share of the win by seat: {', '.join(seats)}."
        yield from warnings(contest)


def write_reports(folder: Path, plan: Plan, store: Store, results: Results) -> None:
    write_summary(folder, "tournament", asdict(results), as_parts(results))
    for table, kind in (("ratings", Rating), ("cross_play", Pairing)):
        rows = ((each.name, *astuple(row)) for each in results.contests for row in getattr(each, table))
        write_csv(folder / f"{table}.csv", ["contest", *(field.name for field in fields(kind))], rows)
    seats = max(contest.num_players for contest in plan.contests)
    by_seat = [f"{what}_{seat}" for what in ("agent", "share") for seat in range(seats)]
    header = ["game", "contest", "seed", *by_seat, "truncated", "decisions", "forfeited_by", "cause"]
    write_csv(folder / "games.csv", header, _game_rows(plan, store, seats))
    wording = {each.__name__: each for each in (describe, warnings, rating_row, cross_play_caption, grid)}
    write_page(folder / "report.html", "tournament.html", title=results.title, results=results, **wording)


def _game_rows(plan: Plan, store: Store, seats: int) -> Iterator[list[object]]:
    for index, contest in enumerate(plan.contests):
        end, empty_seats = plan.first_game(index + 1), [None] * (seats - contest.num_players)
        for first in range(plan.first_game(index), end, GAMES_PER_BLOCK):
            rows = store.rows(first, min(GAMES_PER_BLOCK, end - first))
            numbers = (rows.seeds, rows.seated, rows.shares, rows.truncated, rows.decisions, rows.forfeited_by)
            games = zip(*(column.tolist() for column in numbers), rows.causes, strict=True)
            for number, (seed, seated, shares, truncated, decisions, forfeited_by, cause) in enumerate(games, first):
                names = [contest.names[each] for each in seated]
                ending = [int(truncated), decisions, cause and names[forfeited_by], cause]
                yield [number, contest.name, seed, *names, *empty_seats, *shares, *empty_seats, *ending]
