"""Measures the built-in agents, and fills the tables of their scores in the manual. For maintainers.

python -m tools.publish_agents measure [TABLE ...] [GAME ...]   measures what docs/figures/agents.json lacks
python -m tools.publish_agents fill                             writes the tables from that file

Delete a game's entries there when its agents change. Several processes can measure at once.
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

import freaks_agents
import freaks_env
from freaks_env.core import AnyGame
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.exploit import run_exploit
from freaks_experiments.evaluation.rivals import count_trades
from freaks_experiments.tournament.config import ContestConfig
from freaks_experiments.training import load_config, train

DOCS = Path(__file__).parents[1] / "docs"
FIGURES = DOCS / "figures" / "agents.json"
PAGES = [DOCS / f"{name}.md" for name in ("strength", "exploitability", "training")]
Figures = dict[str, Any]
SEED = 3_000_000  # used in no training, tuning or choice of an agent
GAMES = CREEPY, BIRD, FEATURES, CLIX = "creepy_freaks", "diaper_bird", "creature_features", "horrorclix"


class Row(NamedTuple):
    """One measurement in each of some games. `shown` formats its result."""

    label: str
    measure: Callable[..., Figures]
    arguments: tuple[Any, ...]
    options: dict[str, Any] = {}  # noqa: RUF012
    games: tuple[str, ...] = GAMES
    shown: str = "{score:.3f} ±{margin:.3f}"

    def key(self, game: str) -> str:
        return " ".join(map(str, (game, self.measure.__name__, *self.arguments, json.dumps(self.options))))


def match(game: AnyGame, agent: str | Path, opponent: str, games: int) -> Figures:
    return asdict(evaluate(game, agent, opponent, games=games, seed=SEED))


def trades(game: AnyGame, agent: str, opponent: str, games: int) -> Figures:
    return count_trades(game, agent, opponent, games=games, seed=SEED)._asdict()


def thinking(game: AnyGame, agent: str, decisions: int) -> Figures:
    """Processor milliseconds for each decision, in one game at a time."""
    batch, player, times = freaks_env.make_batch(game, 1, seed=SEED), freaks_agents.make(agent, game, SEED), []
    batch.reset()
    for _ in range(50 + decisions):
        began = time.process_time()
        actions = player.act(batch)
        times.append(1000 * (time.process_time() - began))
        batch.step(actions)
    return {"mean": np.mean(times[50:]), "longest": max(times[50:])}


def best_response(game: AnyGame, agent: str, steps: int) -> Figures:
    contest = ContestConfig(game=game.name, options=game.options.model_dump(mode="json", exclude_defaults=True))
    with tempfile.TemporaryDirectory() as folder:
        settings = {"steps": steps, "threads": 1}
        (found,) = run_exploit([contest], agent, folder, eval_games=4000, settings=settings)
    return {key: getattr(found, key) for key in ("score", "ci_low", "ci_high", "games", "truncated_games")}


def default_training(game: AnyGame) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        run = train(load_config(game=game.name, threads=1), folder)
        return {"seconds": time.process_time() - began, **match(game, run, "heuristic-v0", 4000)}


def versus(agent: str, opponent: str, count: int = 4000, label: str | None = None, **more: Any) -> Row:
    return Row(label or f"`{agent}` against `{opponent}`", match, (agent, opponent, count), **more)


def both_ways(label: str, options: dict[str, Any], games: tuple[str, ...], count: int = 4000) -> Iterator[Row]:
    """One agent among heuristics, and with more than two players one heuristic among agents."""
    yield versus("ppo-v1", "heuristic-v0", count, f"{label}: one `ppo-v1`", options=options, games=games)
    if options.get("num_players", 2) > 2:
        yield versus("heuristic-v0", "ppo-v1", count, f"{label}: one heuristic", options=options, games=games)


def players(count: int) -> dict[str, Any]:
    return {"num_players": count}


SPEED_GAMES: dict[int, dict[str, Any]] = {
    1: {"deal_titles": True},
    2: {"wealth_target": 9_000_000},
    3: {"round_limit": 22},
}
TABLES = {
    "duels": [
        *(versus("ppo-v1", opponent) for opponent in ("random", "heuristic-v0", "ppo-v0")),
        versus("ppo-v0", "heuristic-v0"),
        versus("easy-v0", "random"),
        versus("medium-v0", "easy-v0"),
        versus("hard-v0", "medium-v0", 200),
        versus("expert-v0", "search-v0", 1000),
        Row(
            "`expert-v0`: mean and longest thought", thinking, ("expert-v0", 600), shown="{mean:.1f}, {longest:.0f} ms"
        ),
    ],
    "players": [
        row
        for count in range(3, 7)
        for row in both_ways(f"{count} players (even: {1 / count:.3f})", players(count), GAMES[count != 4 :])
    ],
    "speed_games": [
        row
        for number, options in SPEED_GAMES.items()
        for count in (2, 4)
        for row in both_ways(f"Speed Game {number}, {count} players", options | players(count), (FEATURES,))
    ],
    "teams": [
        versus("ppo-v0", "heuristic-v0", 4000, "`ppo-v0`, teams of 4", options={"teams": "random"}, games=(CREEPY,)),
        *(
            versus(agent, "heuristic-v0", count, f"`{agent}`, teams of {size}", options=options, games=(CREEPY,))
            for agent, counts in (("ppo-v1", {4: 4000, 6: 4000, 10: 1000, 16: 1000}), ("expert-v0", {4: 100, 8: 40}))
            for size, count in counts.items()
            for options in [{"teams": "random", "team_size": size}]
        ),
    ],
    "cut_off": [
        versus(agent, agent, 1000, f"{count} copies of `{agent}`", options=players(count), shown="{cut_off:.1%}")
        for agent in ("ppo-v1", "ppo-v0")
        for count in (2, 4)
    ],
    "rivals": [
        versus(
            f"{rival}@{agent}", agent, 1000, f"`{rival}`, {count} players, on `{agent}`", options=options, games=games
        )
        for rival, games, counts in (
            ("trader", (FEATURES,), (2, 4)),
            ("beggar", (FEATURES,), (2, 4)),
            ("opener", (CREEPY,), (2,)),
        )
        for count in counts
        for options in [players(count)]
        for agent in ("ppo-v1",)
    ],
    "trades": [
        Row(
            f"among `{opponent}`",
            trades,
            ("ppo-v1", opponent, 1000),
            players(4),
            (FEATURES,),
            "sends {sent:.2f}, of which {sent_and_accepted:.2f} are accepted; accepts {received_and_accepted:.2f} of "
            "{received:.2f}; gives away {gifts:.3f}",
        )
        for opponent in ("ppo-v1", "heuristic-v0")
    ],
    "best_responses": [
        Row(f"`{agent}`, {count} players (even: {1 / count})", best_response, (agent, 6_000_000), players(count), games)
        for agent, count, games in (
            ("ppo-v1", 2, GAMES),
            ("ppo-v1", 4, GAMES),
            ("ppo-v0", 2, (CREEPY,)),
            ("ppo-v0", 4, (FEATURES,)),
        )
    ],
    "default_training": [
        Row("processor time", default_training, (), shown="{seconds:.0f} s"),
        Row("score against `heuristic-v0`", default_training, ()),
    ],
}


def figures() -> Figures:
    return dict(json.loads(FIGURES.read_text(encoding="utf-8")))


def measure(names: list[str]) -> None:
    for table in [name for name in names if name in TABLES] or TABLES:
        for row in TABLES[table]:
            for name in [each for each in row.games if each in names or not set(names) & set(GAMES)]:
                if row.key(name) not in figures():
                    game = freaks_env.load_game(name, **row.options, **({"magic_card": False} if name == CLIX else {}))
                    result = {row.key(name): row.measure(game, *row.arguments)}
                    with FileLock(Path(tempfile.gettempdir(), "freaks-figures.lock")):
                        lines = [f"{json.dumps(key)}: {json.dumps(each)}" for key, each in (figures() | result).items()]
                        FIGURES.write_text("{\n" + ",\n".join(sorted(lines)) + "\n}\n", encoding="utf-8")
                    print(name, row.label, cell(row, name), flush=True)


def cell(row: Row, game: str) -> str:
    result = figures().get(row.key(game))
    if result is None:
        return "not measured" if game in row.games else ""
    if "score" in result:
        result |= {"margin": (result["ci_high"] - result["ci_low"]) / 2}
        result |= {"cut_off": result["truncated_games"] / result["games"]}
    return row.shown.format(**result)


def markdown(table: str) -> str:
    games = [game for game in GAMES if any(game in row.games for row in TABLES[table])]
    titles = [freaks_env.load_game(game).title.removesuffix(" Physical Challenge") for game in games]
    rows = [[row.label, *(cell(row, game) for game in games)] for row in TABLES[table]]
    return "".join("| " + " | ".join(line) + " |\n" for line in (["", *titles], ["---"] * (1 + len(games)), *rows))


def filled(page: Path) -> str:
    marked = r"(<!-- scores:(\w+) -->\n).*?(<!-- scores:end -->)"
    return re.sub(marked, lambda each: each[1] + markdown(each[2]) + each[3], page.read_text("utf-8"), flags=re.DOTALL)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", *names] if set(names) <= {*TABLES, *GAMES}:
            measure(names)
        case ["fill"]:
            for page in PAGES:
                page.write_text(filled(page), encoding="utf-8")
        case _:
            sys.exit(__doc__)
