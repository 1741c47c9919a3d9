"""The parts of the docs that come from the code.

python -m tools.generate_docs tables [PAGE ...]     fills the marked part of each game's page, and of training.md
python -m tools.generate_docs pictures [GAME ...]   draws docs/pictures/GAME.png from the middle of a game
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from PIL.Image import Image

import freaks_agents
import freaks_env
from freaks_experiments.replays import Replay
from freaks_experiments.reports.descriptions import game_tables, settings_rows
from freaks_experiments.training import TrainConfig

DOCS = Path(__file__).parents[1] / "docs"
PAGES = {**{game: DOCS / "games" / f"{game}.md" for game in freaks_env.list_games()}, "training": DOCS / "training.md"}
BEGIN, END = "<!-- generated:begin -->", "<!-- generated:end -->"
PLAYERS_PICTURED = 4


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The last column is words, and the others are code."""
    lines = [header, ["---"] * len(header), *([*(f"`{cell}`" for cell in row[:-1]), row[-1]] for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def tables(page: str) -> str:
    if page == "training":
        return markdown(("setting", "default", "meaning"), settings_rows(TrainConfig))
    shown = game_tables(freaks_env.load_game(page))
    return "\n\n".join(f"**{table.caption}**\n\n{markdown(table.header, table.rows)}" for table in shown)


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
        case ["pictures", *games]:
            (DOCS / "pictures").mkdir(exist_ok=True)
            for game in games or freaks_env.list_games():
                picture(game).save(DOCS / "pictures" / f"{game}.png", optimize=True)
        case _:
            sys.exit(__doc__)
