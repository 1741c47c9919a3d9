"""A tournament's results as tables, JSON, CSV, Markdown and one HTML page."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, fields
from pathlib import Path

from freaks_agents.factory import agent_folder
from freaks_env.registry import game_class
from freaks_experiments.reports.curves import Curve, curves_from
from freaks_experiments.reports.page import write_page
from freaks_experiments.reports.sheets import write_csv
from freaks_experiments.reports.summary import write_summary
from freaks_experiments.reports.tables import Heading, ReportItem, ReportTable, rate, with_interval
from freaks_experiments.tournament.plan import Block, Plan
from freaks_experiments.tournament.results import ContestResults, Pairing, Rating, Results
from freaks_experiments.tournament.store import Store
from freaks_experiments.training import read_curve
from freaks_experiments.training.folder import CURVE

_UNKNOWN = "–"
_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth")
_CONDUCT_CAPTION = (
    "Each agent's rated games, its mean time for a decision, and how often a table of its own copies is cut off:"
)


def curves_of(plan: Plan) -> dict[str, list[Curve]]:
    """For each contest, the learning curves of the agents that came from run folders."""
    curves: dict[str, list[Curve]] = {contest.name: [] for contest in plan.contests}
    for contest in plan.contests:
        for entry in contest.entries:
            folder = agent_folder(entry.agent)
            if folder and (folder.absolute().parent / CURVE).is_file():
                curves[contest.name] += curves_from(entry.name, read_curve(folder.absolute().parent))
    return curves


def describe(contest: ContestResults) -> str:
    """A sentence on the game, its unusual options, and how many games were played, of what length."""
    options = game_class(contest.game).options_type.model_validate(contest.options)
    unusual = options.model_dump(mode="json", exclude_defaults=True, exclude={"num_players", "on_illegal"})
    changed = [f"{key}={json.dumps(value)}" for key, value in unusual.items()]
    setting = [contest.game, f"{contest.num_players} players", *changed]
    setting += [f"the pack '{contest.content}'"] if contest.content else []
    setting += [f"from {contest.positions:,} given positions"] if contest.positions else []
    if not contest.games:
        return f"{', '.join(setting)}: not played."
    cut_off = rate(contest.truncated_games, contest.games)
    length = f" A game took {contest.mean_turns:,.0f} turns on average." if contest.mean_turns else ""
    return f"{', '.join(setting)}: {contest.games:,} games, of which {cut_off} were cut off and judged.{length}"


def who_played(contest: ContestResults) -> str:
    """A sentence on the version, folder or code behind each name that does not say it. It may be empty."""
    pairs = [f"{each.agent} is {each.played_by}" for each in contest.ratings if each.played_by not in ("", each.agent)]
    return f"Here {', '.join(pairs)}." if pairs else ""


def warnings(contest: ContestResults) -> Iterator[str]:
    """All that a reader should know before trusting the ratings."""
    for usage in contest.models:
        yield " ".join(usage.sentences())
    for cycle in contest.cycles:
        chain = ", which beats ".join([*cycle[1:], cycle[0]])
        yield f"Cycle: {cycle[0]} beats {chain}. No one rating describes them: read the cross-play table."
    for name, reason in contest.absent.items():
        yield f"Left out: {name}, because {reason}"
    for name, cause in contest.withdrawn.items():
        yield f"Withdrawn: {name} {cause}, and forfeits the rest of its games in this contest."
    for each in contest.forfeits:
        example = f"In game {each.example_game} it {each.example_cause}"
        yield f"Forfeits: {each.agent} lost {each.games:,} of its games by a fault. {example}"


def ratings_table(contest: ContestResults) -> ReportTable:
    """Each agent's rating, beside its worst result."""
    rows = []
    for each in contest.ratings:
        interval = f"{_points(each.ci_low)} to {_points(each.ci_high)}"
        interval = "anchor" if each.agent == contest.anchor else "fixed" if each.is_baseline else interval
        worst = [_UNKNOWN, _UNKNOWN]
        if each.worst_opponent is not None:
            worst = [with_interval(each.worst_score or 0, each.worst_ci_low or 0, each.worst_ci_high or 0)]
            worst.append(each.worst_opponent)
        rows.append([each.agent, _points(each.rating), interval, *worst])
    caption = (
        f"Elo points above {contest.anchor}, and the worst score against any one opponent "
        f"({1 / contest.num_players:.3g} is even):"
    )
    return ReportTable(caption, ("agent", "rating", "interval", "worst score", "against"), rows)


def differences_table(contest: ContestResults) -> ReportTable:
    """How far apart the newcomers are."""
    rows = [
        [each.agent, each.other, _points(each.difference), f"{_points(each.ci_low)} to {_points(each.ci_high)}"]
        for each in contest.differences
    ]
    caption = "Elo points between newcomers. Where the interval holds 0, these games do not tell them apart:"
    return ReportTable(caption, ("agent", "above", "difference", "interval"), rows, names=2)


def order_table(contest: ContestResults) -> ReportTable:
    """What playing first is worth, and each later place."""
    scores = [with_interval(each.score, each.ci_low, each.ci_high, "\n") for each in contest.order]
    places = [_PLACES[each.place - 1] for each in contest.order]
    return ReportTable("Share of the win by order of play, between equals:", places, [scores], names=0)


def _points(rating: float) -> str:
    return f"{round(rating):+}" if round(rating) else "0"


def conduct_table(contest: ContestResults) -> ReportTable:
    """How each agent plays: whether it stalls, fails or is slow."""
    rows = [
        [
            each.agent,
            f"{each.games:,}",
            rate(each.truncated_games, each.games),
            rate(each.forfeited_games, each.games),
            _duration(each.seconds_per_decision),
            _stalls(each.self_play_truncated_games, each.self_play_games),
        ]
        for each in contest.ratings
    ]
    return ReportTable(
        _CONDUCT_CAPTION, ("agent", "games", "cut off", "forfeited", "thinking", "self-play cut off"), rows
    )


def _stalls(truncated: int, games: int) -> str:
    return f"{truncated / games:.1%} of {games:,}" if games else _UNKNOWN


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return _UNKNOWN
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def cross_play_caption(contest: ContestResults) -> str:
    """What the cross-play table shows."""
    others = "the column's" if contest.num_players == 2 else f"{contest.num_players - 1} copies of the column's"
    return f"The row's share of the win against {others} agent; {1 / contest.num_players:.3g} is even."


def grid(contest: ContestResults) -> dict[str, list[Pairing | None]]:
    """The cross-play table: each agent's pairing with each, in the order of the ratings."""
    pairings = {(each.agent, each.opponent): each for each in contest.cross_play}
    order = [each.agent for each in contest.ratings]
    return {agent: [pairings.get((agent, opponent)) for opponent in order] for agent in order}


def report_items(results: Results) -> Iterator[ReportItem]:
    """The report, for the terminal or Markdown."""
    yield f"{results.title}: freaks-env {results.release}, seed {results.seed}, 95% intervals."
    for contest in results.contests:
        yield Heading(contest.name)
        yield f"{describe(contest)} {who_played(contest)}".strip()
        if not contest.games:
            yield from warnings(contest)
            continue
        yield ratings_table(contest)
        if contest.differences:
            yield differences_table(contest)
        yield conduct_table(contest)
        rows = [
            [agent, *(with_interval(each.score, each.ci_low, each.ci_high, "\n") if each else "" for each in pairings)]
            for agent, pairings in grid(contest).items()
        ]
        yield ReportTable(
            cross_play_caption(contest), ("agent", *(each.agent for each in contest.ratings)), rows, is_grid=True
        )
        yield order_table(contest)
        yield from warnings(contest)


def write_reports(folder: Path, results: Results) -> None:
    """Writes every report but games.csv."""
    write_summary(folder, "tournament", asdict(results), report_items(results))
    for table, kind in (("ratings", Rating), ("cross_play", Pairing)):
        header = ["contest", *(field.name for field in fields(kind)), "in_cycle"]
        rows = (
            (contest.name, *astuple(row), _is_in_cycle(row, contest.cycles))
            for contest in results.contests
            for row in getattr(contest, table)
        )
        write_csv(folder / f"{table}.csv", header, rows)
    tables = (ratings_table, differences_table, conduct_table, order_table, grid)
    by_name = {each.__name__: each for each in (describe, who_played, warnings, cross_play_caption, *tables)}
    write_page(folder / "report.html", "tournament.html", title=results.title, results=results, **by_name)


def _is_in_cycle(row: Rating | Pairing, cycles: list[list[str]]) -> bool:
    agents = {row.agent, row.opponent} if isinstance(row, Pairing) else {row.agent}
    return any(agents <= set(cycle) for cycle in cycles)


def write_games(folder: Path, plan: Plan, store: Store, blocks: Iterable[Block]) -> None:
    """Writes games.csv, with a row for each rated game of these stored blocks."""
    seats = max(contest.num_players for contest in plan.contests)
    by_seat = [f"{what}_{seat}" for what in ("agent", "share") for seat in range(seats)]
    header = ["game", "contest", "seed", *by_seat, "truncated", "decisions", "forfeited_by", "cause", "turns"]
    header += [f"expected_share_{seat}" for seat in range(seats)]
    rows = (row for block in blocks if block.games for row in _game_rows(plan, store, block, seats))
    write_csv(folder / "games.csv", header, rows)


def _game_rows(plan: Plan, store: Store, block: Block, seats: int) -> Iterator[list[object]]:
    contest, rows = plan.contests[block.contest], store.rows(block.first_game, block.games, block.members)
    empty_seats = [None] * (seats - contest.num_players)
    numbers = (rows.seeds, rows.seated, rows.shares, rows.truncated, rows.decisions, rows.forfeited_by)
    games = zip(*(column.tolist() for column in numbers), rows.causes, strict=True)
    for at, (seed, seated, shares, truncated, decisions, forfeited_by, cause) in enumerate(games):
        names, turns = [contest.names[each] for each in seated], rows.turns[at]
        ending = [int(truncated), decisions, cause and names[forfeited_by], cause, int(turns) if turns >= 0 else None]
        ending += [*rows.expected_shares[at].tolist(), *empty_seats]
        yield [block.first_game + at, contest.name, seed, *names, *empty_seats, *shares, *empty_seats, *ending]
