"""The parts of the docs that come from the code.

python -m tools.generate_docs tables [PAGE ...]     fills the marked part of each game's page, training and strength
python -m tools.generate_docs pictures [GAME ...]   draws docs/pictures/GAME.png from the middle of a game
python -m tools.generate_docs ratings               draws the README's chart from the newest benchmark's stored ratings
"""

import json
import sys
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from matplotlib.figure import Figure
from PIL.Image import Image

import freaks_agents
import freaks_env
from freaks_env.core import BaseOptions
from freaks_env.positions import position_schema
from freaks_env.registry import game_class
from freaks_experiments.replays import Replay
from freaks_experiments.reports.descriptions import game_tables, settings_rows
from freaks_experiments.reports.tables import ReportTable, as_markdown
from freaks_experiments.tournament import load_benchmark
from freaks_experiments.training import TrainConfig

DOCS = Path(__file__).parents[1] / "docs"
PAGES = {game: DOCS / "games" / f"{game}.md" for game in freaks_env.list_games()}
PAGES |= {page: DOCS / f"{page}.md" for page in ("training", "strength")}
BEGIN, END = "<!-- generated:begin -->", "<!-- generated:end -->"
PLAYERS_PICTURED = 4
SHARED_OPTIONS = {*BaseOptions.model_fields, "content", "positions"} - {"num_players"}  # docs/api.md explains these


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The last column is words, and the others are code."""
    lines = [header, ["---"] * len(header), *([*(f"`{cell}`" for cell in row[:-1]), row[-1]] for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def tables(page: str) -> str:
    if page == "training":
        return markdown(("setting", "default", "meaning"), settings_rows(TrainConfig))
    if page == "strength":
        return as_markdown([ratings_table()]).strip()
    options, *encodings = game_tables(freaks_env.load_game(page))
    shown = [options._replace(rows=[row for row in options.rows if row[0] not in SHARED_OPTIONS]), *encodings]
    example = game_class(page).default_pack_path().with_name("position.example.json").read_text(encoding="utf-8")
    return "\n\n".join(
        [
            *(f"**{table.caption}**\n\n{markdown(table.header, table.rows)}" for table in shown),
            f"**A [position](../positions.md)**, whose fields are in [its JSON Schema]({page}.schema.json)",
            f"```json\n{example}```",
        ]
    )


def schema(game: str) -> str:
    return json.dumps(position_schema(freaks_env.load_game(game)), indent=1) + "\n"


def baselines() -> dict[str, dict[str, tuple[float, float]]]:
    """By contest and agent, the newest benchmark's ratings with their margins, but for the anchor and the rungs."""
    benchmark = load_benchmark()
    return {
        contest.load()[0]: {
            each.name: (each.rating, each.rating_margin)
            for each in contest.agents
            if each.rating is not None and each.name != benchmark.anchor and not each.name.startswith("noisy")
        }
        for contest in benchmark.contests
    }


def elo(rating: float) -> str:
    """The stored ratings have one decimal, so a half goes away from zero, and not to the even side."""
    return f"{Decimal(str(rating)).quantize(1, ROUND_HALF_UP):+}"


def ranked(ratings: dict[str, tuple[float, float]]) -> list[str]:
    return sorted(ratings, key=ratings.__getitem__, reverse=True)


def ratings_table() -> ReportTable:
    contests = baselines()
    agents = ranked(next(iter(contests.values())))
    rows = []
    for name, ratings in contests.items():
        cells = {agent: f"{elo(rating)} ±{margin:.0f}" for agent, (rating, margin) in ratings.items()}
        rows.append([name, *(cells.get(agent, "") for agent in agents)])
    return ReportTable(f"The baselines of {load_benchmark().title}:", ("contest", *agents), rows)


def ratings_chart() -> Figure:
    """A panel for each game, all on one scale. Random play would squeeze that scale, so it is given as a number."""
    contests, games = baselines(), freaks_env.list_games()
    figure = Figure(figsize=(10, 2.2), layout="constrained")
    everyone = [agent for agent in ranked(contests[f"{games[0]}-2p"]) if agent != "random"]
    for game, axes in zip(games, figure.subplots(1, len(games), sharex=True, sharey=True), strict=True):
        ratings = contests[f"{game}-2p"]
        axes.set_yticks(range(len(everyone)), everyone)
        for row, (point, margin) in ((row, ratings[agent]) for row, agent in enumerate(everyone) if agent in ratings):
            axes.barh(row, point, xerr=margin, height=0.6, color="#56b4e9", error_kw={"linewidth": 1})
            axes.text(max(point + margin, 0) + 15, row, elo(point), va="center", fontsize=9)
        axes.text(15, len(everyone), f"random: {elo(ratings['random'][0])}", va="center", fontsize=9, color="dimgrey")
        axes.axvline(0, color="dimgrey", linewidth=0.8)
        axes.set_title(freaks_env.load_game(game).title, fontsize=10, loc="left")
        axes.set_ylim(len(everyone) + 0.5, -0.6)
        axes.margins(x=0.18)
        axes.tick_params(left=False)
        axes.spines[["top", "right", "left"]].set_visible(False)
    caption = f"Elo points above the heuristic, with two players and 95% intervals ({load_benchmark().title})"
    figure.supxlabel(caption, fontsize=10)
    return figure


def filled(page: str) -> str:
    text = PAGES[page].read_text(encoding="utf-8")
    assert text.count(BEGIN) == text.count(END) == 1, f"{PAGES[page]} needs {BEGIN} and {END}, once each"
    return f"{text.partition(BEGIN)[0]}{BEGIN}\n{tables(page)}\n{END}{text.partition(END)[2]}"


def picture(game: str) -> Image:
    """The position halfway through a game between heuristics."""
    env = freaks_env.make(game, record_events=True, num_players=PLAYERS_PICTURED)
    env.reset(seed=1)
    agent = freaks_agents.make("heuristic", env, seed=0)
    for _ in env.agent_iter():
        env.step(agent.act(env))
    halfway = env.position.turns // 2
    return next(each for each in Replay.from_env(env).positions() if each.position.turns >= halfway).picture()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["tables", *pages]:
            for page in pages or PAGES:
                PAGES[page].write_text(filled(page), encoding="utf-8")
                if page in freaks_env.list_games():
                    PAGES[page].with_suffix(".schema.json").write_text(schema(page), encoding="utf-8")
        case ["pictures", *games]:
            (DOCS / "pictures").mkdir(exist_ok=True)
            for game in games or freaks_env.list_games():
                picture(game).save(DOCS / "pictures" / f"{game}.png", optimize=True)
        case ["ratings"]:
            ratings_chart().savefig(DOCS / "pictures" / "ratings.png", dpi=150)
        case _:
            sys.exit(__doc__)
