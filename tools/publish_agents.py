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
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

import freaks_env
from freaks_env.core import AnyGame
from freaks_env.files import write_atomically
from freaks_experiments.evaluation import Evaluation, evaluate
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
RETRAINED = (CREEPY, BIRD, FEATURES)
SCORE = "{score:.3f} ±{margin:.3f}"


class Row(NamedTuple):
    """One measurement in each of some games. `shown` formats its result."""

    label: str
    measure: Callable[..., Figures]
    arguments: tuple[Any, ...]
    options: dict[str, Any] = {}  # noqa: RUF012
    games: tuple[str, ...] = GAMES
    shown: str = SCORE

    def key(self, game: str) -> str:
        """A bare `ppo` stands for each game's newest."""
        named = (re.sub(r"ppo$", "ppo-v2" if game in RETRAINED else "ppo-v1", str(each)) for each in self.arguments)
        return " ".join((game, self.measure.__name__, *named, json.dumps(self.options)))


def scored(result: Evaluation) -> Figures:
    return {key: getattr(result, key) for key in ("score", "ci_low", "ci_high", "games", "truncated_games")}


def match(game: AnyGame, agent: str | Path, opponent: str, games: int) -> Figures:
    return scored(evaluate(game, agent, opponent, games=games, seed=SEED))


def match_without_luck(game: AnyGame, agent: str, opponent: str, games: int) -> Figures:
    return scored(evaluate(game, agent, opponent, games=games, seed=SEED, remove_luck=True))


def first_player(game: AnyGame, agent: str, games: int) -> Figures:
    result = evaluate(game, agent, agent, games=games, seed=SEED)
    score, low, high = result.order_scores[0]
    return scored(result) | {"score": score, "ci_low": low, "ci_high": high, "turns": result.mean_turns}


def trades(game: AnyGame, agent: str, opponent: str, games: int) -> Figures:
    return count_trades(game, agent, opponent, games=games, seed=SEED)._asdict()


def exploit(game: AnyGame, agent: str) -> Figures:
    contest = ContestConfig(game=game.name, options=game.options.model_dump(mode="json", exclude_defaults=True))
    with tempfile.TemporaryDirectory() as folder:
        (found,) = run_exploit([contest], agent, folder, settings={"threads": 1})
    return scored(found) | {"found_by": found.found_by, "trained_score": found.trained_score}


def default_training(game: AnyGame) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        run = train(load_config(game=game.name, threads=1), folder)
        return {"seconds": time.process_time() - began, **match(game, run, "heuristic-v0", 4000)}


def versus(agent: str, opponent: str, count: int = 4000, label: str | None = None, **more: Any) -> Row:
    return Row(label or f"`{agent}` against `{opponent}`", match, (agent, opponent, count), **more)


def both_ways(label: str, options: dict[str, Any], games: tuple[str, ...], count: int = 4000) -> Iterator[Row]:
    """One agent among heuristics, and with more than two players one heuristic among agents."""
    yield versus("ppo", "heuristic-v0", count, f"{label}: one `ppo`", options=options, games=games)
    if options.get("num_players", 2) > 2:
        yield versus("heuristic-v0", "ppo", count, f"{label}: one heuristic", options=options, games=games)


def players(count: int) -> dict[str, Any]:
    return {"num_players": count}


SPEED_GAMES: dict[str, dict[str, Any]] = {
    "`deal_titles=true`": {"deal_titles": True},
    "`wealth_target=9000000`": {"wealth_target": 9_000_000},
    "`round_limit=22`": {"round_limit": 22},
}
TABLES = {
    "duels": [
        *(versus("ppo", opponent) for opponent in ("random", "heuristic-v0")),
        versus("ppo-v2", "ppo-v1", games=RETRAINED),
        versus("ppo-v1", "ppo-v0"),
        versus("easy-v1", "random", 1000),
        versus("medium-v1", "easy-v1", 1000),
        versus("hard-v1", "medium-v1", 100),
    ],
    "order": [
        Row("the first player's score", first_player, ("ppo", 4000)),
        Row("turns in a game", first_player, ("ppo", 4000), shown="{turns:.0f}"),
    ],
    "players": [
        row
        for count in range(3, 7)
        for row in both_ways(f"{count} players (even: {1 / count:.3f})", players(count), GAMES[count != 4 :])
    ],
    "speed_games": [
        row
        for name, options in (SPEED_GAMES | {"`round_limit=15`": {"round_limit": 15}}).items()
        for count in (2, 4)
        for row in both_ways(f"{name}, {count} players", options | players(count), (FEATURES,))
    ],
    "teams": [
        versus("ppo", "heuristic-v0", count, f"teams of {size}", options=options, games=(CREEPY,))
        for size, count in {4: 4000, 6: 4000, 10: 1000, 16: 1000}.items()
        for options in [{"teams": "random", "team_size": size}]
    ],
    "cut_off": [
        versus(agent, agent, 1000, f"{count} copies of `{agent}`", options=players(count), shown="{cut_off:.1%}")
        for agent in ("ppo", "ppo-v0")
        for count in (2, 4)
    ],
    "rivals": [
        Row(
            f"`{rival}`, {count} players{name and ', '}{name}",
            match_without_luck if rival == "haggler" else match,
            (f"{rival}@ppo", "ppo", 200 if rival == "haggler" else 600),
            options | players(count),
            (FEATURES,),
        )
        for rival in ("haggler", "trader", "beggar")
        for name, options in [("", dict[str, Any]()), *SPEED_GAMES.items()]
        for count in (2, 4)
    ],
    "opener": [
        versus(f"opener@{agent}", agent, 1000, f"`opener` on `{agent}`", options=players(2), games=(CREEPY,))
        for agent in ("ppo-v2", "ppo-v1")
    ],
    "trades": [
        Row(
            f"{count} players, among `{opponent}`",
            trades,
            ("ppo", opponent, 400),
            players(count),
            (FEATURES,),
            "sends {sent:.2f}, of which {sent_and_accepted:.2f} are accepted; cancels {cancelled:.2f}; accepts "
            "{received_and_accepted:.2f} of {received:.2f}; gives away {gifts:.2f}",
        )
        for count in (2, 4)
        for opponent in ("ppo", "heuristic-v0")
    ],
    "exploits": [
        Row(f"`{agent}`", exploit, (agent,), games=games, shown="{score:.3f} ±{margin:.3f}, by {found_by}")
        for agent, games in [("ppo-v1", (FEATURES,)), ("ppo-v2", (CREEPY, FEATURES))]
    ],
    "default_training": [
        Row("processor time", default_training, (), shown="{seconds:.0f} s"),
        Row("score against `heuristic-v0`", default_training, ()),
    ],
}


def figures(path: Path = FIGURES) -> Figures:
    return dict(json.loads(path.read_text(encoding="utf-8")))


def store(results: Figures, path: Path = FIGURES) -> None:
    """Adds them to a file of figures, which has a line for each."""
    with FileLock(Path(tempfile.gettempdir(), "freaks-figures.lock")):
        lines = [f"{json.dumps(key)}: {json.dumps(each)}" for key, each in (figures(path) | results).items()]
        write_atomically(path, ("{\n" + ",\n".join(sorted(lines)) + "\n}\n").encode())


def scored_game(name: str, options: dict[str, Any]) -> AnyGame:
    return freaks_env.load_game(name, **options, **({"magic_card": False} if name == CLIX else {}))


def title_of(game: str) -> str:
    return freaks_env.load_game(game).title.removesuffix(" Physical Challenge")


def by_game(games: Sequence[str], rows: list[list[str]]) -> str:
    """A Markdown table with a column for each game."""
    lines = (["", *map(title_of, games)], ["---"] * (1 + len(games)), *rows)
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def shown(result: Figures, form: str = SCORE) -> str:
    if "score" in result:
        margin, cut_off = (result["ci_high"] - result["ci_low"]) / 2, result["truncated_games"] / result["games"]
        return form.format(**result, margin=margin, cut_off=cut_off)
    return form.format(**result)


def measure(names: list[str]) -> None:
    for table in [name for name in names if name in TABLES] or TABLES:
        for row in TABLES[table]:
            for name in [each for each in row.games if each in names or not set(names) & set(GAMES)]:
                if row.key(name) not in figures():
                    store({row.key(name): row.measure(scored_game(name, row.options), *row.arguments)})
                    print(name, row.label, cell(row, name), flush=True)


def cell(row: Row, game: str) -> str:
    result = figures().get(row.key(game))
    return shown(result, row.shown) if result else "not measured" if game in row.games else ""


def markdown(table: str) -> str:
    games = [game for game in GAMES if any(game in row.games for row in TABLES[table])]
    return by_game(games, [[row.label, *(cell(row, game) for game in games)] for row in TABLES[table]])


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
