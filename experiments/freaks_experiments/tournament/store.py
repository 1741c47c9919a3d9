"""A tournament's folder: its plan in tournament.json, and a row for each game in games.sqlite."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from freaks_env import FileFormatError, OptionError
from freaks_env.checks import whole_number
from freaks_env.core import Doubles, Flags, Longs, validate
from freaks_env.files import check_version
from freaks_experiments.evaluation.matches import Played
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.reports.summary import SUMMARIES
from freaks_experiments.tournament.plan import Block, Plan

DATABASE = "games.sqlite"
REPORTS = (*SUMMARIES, "report.html", "ratings.csv", "cross_play.csv", "games.csv")
FOLDER = WorkFolder("tournament", 1, (DATABASE, f"{DATABASE}-journal", *REPORTS))

_ACTION = np.dtype("<i2")
_SCHEMA = f"""
BEGIN;
CREATE TABLE games (
    number INTEGER PRIMARY KEY,
    seed INTEGER NOT NULL,
    seated TEXT NOT NULL,           -- JSON: for each seat, an index into its contest's entrants
    shares TEXT NOT NULL,           -- JSON: each seat's share of the win
    truncated INTEGER NOT NULL,
    forfeited_by INTEGER NOT NULL,  -- a seat, or -1
    cause TEXT,
    decisions INTEGER NOT NULL,
    actions BLOB NOT NULL           -- little-endian int16, compressed with zlib
);
PRAGMA user_version = {FOLDER.version};
COMMIT;
"""


class Rows(NamedTuple):
    """Consecutive games of one contest."""

    seeds: Longs
    seated: Longs
    shares: Doubles
    truncated: Flags
    forfeited_by: Longs
    causes: tuple[str | None, ...]
    decisions: Longs


class StoredGame(NamedTuple):
    """To replay it: `env = freaks_env.make(**spec)`, `env.reset(seed=seed)`, and a step for each action."""

    spec: dict[str, Any]
    seed: int
    actions: list[int]  # a forfeited game's last is -1
    agents: list[str]  # by seat
    forfeit: str | None  # who forfeited, and why


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def count(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM games").fetchone()[0])

    def holds(self, block: Block) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM games WHERE number = ?", (block.first_game,)).fetchone())

    def add(self, block: Block, seeds: Longs, played: Played) -> None:
        rows = zip(
            range(block.first_game, block.first_game + block.games),
            np.repeat(seeds, len(block.members)).tolist(),
            map(json.dumps, played.seated.tolist()),
            map(json.dumps, played.shares.tolist()),
            played.truncated.tolist(),
            played.forfeited_by.tolist(),
            map(played.causes.get, range(block.games)),
            played.decisions.tolist(),
            (
                zlib.compress(each.tobytes(), 1)
                for each in np.split(played.actions.astype(_ACTION), played.decisions.cumsum()[:-1])
            ),
            strict=True,
        )
        with self._connection:
            self._connection.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def rows(self, first: int, count: int) -> Rows:
        columns = "seed, seated, shares, truncated, forfeited_by, cause, decisions"
        query = f"SELECT {columns} FROM games WHERE number >= ? AND number < ? ORDER BY number"
        found = self._connection.execute(query, (first, first + count)).fetchall()
        if len(found) != count:
            raise sqlite3.DatabaseError(f"some of games {first} to {first + count - 1} are missing")
        seeds, seated, shares, truncated, forfeited_by, causes, decisions = zip(*found, strict=True)
        by_seat = [np.array(json.loads(f"[{','.join(column)}]")) for column in (seated, shares)]
        return Rows(
            np.array(seeds),
            by_seat[0],
            by_seat[1],
            np.array(truncated, np.bool_),
            np.array(forfeited_by),
            causes,
            np.array(decisions),
        )

    def actions(self, number: int) -> list[int] | None:
        found = self._connection.execute("SELECT actions FROM games WHERE number = ?", (number,)).fetchone()
        return found and list(np.frombuffer(zlib.decompress(found[0]), _ACTION).tolist())


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    path = folder / DATABASE
    try:
        address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
        with closing(sqlite3.connect(address, uri=True, timeout=60)) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if create and version == 0:
                connection.executescript(_SCHEMA)
            else:
                check_version(path, version, FOLDER.version)
            yield Store(connection)
    except (sqlite3.Error, zlib.error, json.JSONDecodeError) as error:
        raise FileFormatError(f"{path}: cannot be used: {error}") from None


def is_tournament(path: str | Path) -> bool:
    return FOLDER.plan_path(Path(path)).is_file()


def read_game(folder: str | Path, number: int) -> StoredGame:
    """One game of a tournament, by its number in games.csv."""
    path = Path(folder)
    if not is_tournament(path):
        raise FileFormatError(f"{path}: is not a tournament's folder: it has no {FOLDER.plan_path(path).name}")
    plan = validate(Plan, FOLDER.read_plan(path), FOLDER.plan_path(path), FileFormatError)
    number = whole_number("the game's number", number, 0, plan.games - 1)
    contest = next(each for index, each in enumerate(plan.contests) if number < plan.first_game(index + 1))
    with open_store(path) as store:
        actions = store.actions(number)
        if actions is None:
            raise OptionError(f"{path}: game {number} has not been played yet; run the tournament again to finish it")
        row = store.rows(number, 1)
    agents = [contest.names[index] for index in row.seated[0]]
    forfeit = row.causes[0] and f"{agents[row.forfeited_by[0]]} {row.causes[0]}"
    return StoredGame(contest.spec, int(row.seeds[0]), actions, agents, forfeit)
