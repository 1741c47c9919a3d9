import json
import signal
import sqlite3
import subprocess
import sys
import tracemalloc
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import freaks_env
from freaks_env import FileFormatError, OptionError
from freaks_env.files import write_document
from freaks_experiments.evaluation.intervals import Tally
from freaks_experiments.tournament import read_game, run_tournament
from tests import toy
from tests.experiments import measuring as bots
from tests.experiments.measuring import bot, rows_of, run_command, tournament, untrained_agent


@pytest.fixture(autouse=True)
def _boast():
    with toy.registered():
        yield


def by_seat(row, what):
    return [row[f"{what}_{seat}"] for seat in range(6) if row.get(f"{what}_{seat}")]


def replayed_shares(game):
    env = freaks_env.make(**game.spec)
    env.reset(seed=game.seed)
    for action in game.actions:
        env.step(action)
    assert all(env.terminations.values()) or all(env.truncations.values())
    return env.unwrapped.position.shares[: len(game.agents)].tolist()


@pytest.mark.parametrize(
    ("players", "line_ups", "count"), [(2, "all", 3), (3, "all", 7), (4, "all", 12), (6, "solo", 6)]
)
def test_every_line_up_plays_through_every_seat_on_the_same_seeds(tmp_path, players, line_ups, count):
    config = tournament(
        "random", "heuristic", bot(bots.noisy), options={"num_players": players}, line_ups=line_ups, games=23
    )
    run_tournament(config, tmp_path)
    tables = defaultdict(lambda: defaultdict(list))
    for row in rows_of(tmp_path / "games.csv"):
        tables[tuple(sorted(by_seat(row, "agent")))][row["seed"]].append(by_seat(row, "agent"))
    assert len(tables) == count
    assert len({tuple(seeds) for seeds in tables.values()}) == 1
    for members, seeds in tables.items():
        assert len(seeds) == 24 // players
        assert all(tuple(sorted(seat)) == members for games in seeds.values() for seat in zip(*games, strict=True))


def test_the_report_agrees_with_the_stored_games(tmp_path):
    agents = ("random", "heuristic", {"agent": "tests.experiments.measuring:noisy", "name": "noisy", "games": 90})
    config = tournament(*agents, options={"num_players": 3, "max_turns": 19}, games=1800)
    (found,) = run_tournament(config, tmp_path).contests
    rows = rows_of(tmp_path / "games.csv")
    assert (found.games, found.truncated_games) == (len(rows), sum(int(row["truncated"]) for row in rows))
    assert 0 < found.truncated_games < found.games
    assert len(found.cross_play) == 6
    for pairing in found.cross_play:
        by_seed = defaultdict(list)
        for row in rows:
            if Counter(by_seat(row, "agent")) == {pairing.agent: 1, pairing.opponent: 2}:
                by_seed[row["seed"]].append(float(by_seat(row, "share")[by_seat(row, "agent").index(pairing.agent)]))
        assert pairing.games == 3 * len(by_seed) == (90 if "noisy" in (pairing.agent, pairing.opponent) else 1800)
        expected = Tally().add(np.mean(list(by_seed.values()), axis=1)).estimate()
        assert (pairing.score, pairing.ci_low, pairing.ci_high) == pytest.approx(expected)
    for rating in found.ratings:
        assert rating.games == sum(rating.agent in by_seat(row, "agent") for row in rows)


def test_a_seats_advantage_is_found(tmp_path):
    config = tournament(bot(bots.trusting), "twin=tests.experiments.measuring:trusting", options={"coins": 1})
    (found,) = run_tournament(config, tmp_path).contests
    assert [seat.score for seat in found.seats] == [place.score for place in found.order] == [1, 0]
    assert [each.rating for each in found.ratings] == pytest.approx([0, 0], abs=1e-6)


def test_every_game_replays_forfeited_ones_and_a_users_pack_included(tmp_path):
    pack = {"format_version": 1, "game": "boast", "name": "Sixes", "lucky_faces": [6]}
    run_tournament(
        tournament("random", "heuristic", bot(bots.panicking), options={"content": pack}, games=20), tmp_path
    )
    rows = rows_of(tmp_path / "games.csv")
    assert any(row["cause"] for row in rows)
    for row in rows:
        game = read_game(tmp_path, int(row["game"]))
        assert (game.seed, game.agents) == (int(row["seed"]), by_seat(row, "agent"))
        assert game.forfeit == ("panicking raised RuntimeError: nearly out" if row["cause"] else None)
        assert replayed_shares(game) == [float(share) for share in by_seat(row, "share")]


@pytest.mark.parametrize("faulty", [bots.broken, bots.quitting, bots.illegal, bots.out_of_range, bots.misshapen])
def test_a_faulty_agent_forfeits_all_its_seats_and_the_rest_play_on(tmp_path, faulty):
    config = tournament("random", "heuristic", bot(faulty), options={"num_players": 3}, line_ups="solo")
    (found,) = run_tournament(config, tmp_path / "with").contests
    assert [(each.agent, each.games) for each in found.forfeits] == [(faulty.__name__, 240)]
    assert {each.score for each in found.cross_play if each.agent == faulty.__name__} == {0}
    assert {each.score for each in found.cross_play if each.opponent == faulty.__name__} == {1}
    without = tournament("random", "heuristic", options={"num_players": 3})
    assert set(run_tournament(without, tmp_path / "without").contests[0].cross_play) < set(found.cross_play)


def test_only_the_games_in_which_an_agent_fails_are_forfeited(tmp_path):
    for name in ("doubting", "panicking"):
        run_tournament(
            tournament(bot(bots.trusting), f"it=tests.experiments.measuring:{name}", games=200), tmp_path / name
        )
    pairs = list(zip(*(rows_of(tmp_path / name / "games.csv") for name in ("doubting", "panicking")), strict=True))
    spared = [sound == faulty for sound, faulty in pairs if not faulty["cause"]]
    assert 0 < len(spared) < len(pairs)
    assert all(spared)


def test_a_failure_that_does_not_repeat_is_still_reported(tmp_path):
    (found,) = run_tournament(tournament("random", bot(bots.hiccuping), games=6000), tmp_path).contests
    assert 1 <= found.forfeits[0].games <= 3


def test_a_killed_tournament_resumes_with_no_game_lost_or_counted_twice(tmp_path):
    script = """
import os, sys
from freaks_experiments.tournament import run_tournament, store
from tests import toy
from tests.experiments.measuring import tournament

class Dying(list):
    def __iter__(self):
        for row in super().__iter__():
            if row[0] == 1500:  # in the middle of the second block's transaction
                os.kill(os.getpid(), 9)
            yield row

add = store.Store.add
store.Store.add = lambda self, encoded: add(self, {table: Dying(rows) for table, rows in encoded.items()})
with toy.registered():
    run_tournament(tournament("random", "heuristic", games=3000), sys.argv[1])
"""
    killed = subprocess.run([sys.executable, "-c", script, tmp_path / "killed"], cwd=Path(__file__).parents[2])
    assert killed.returncode == -signal.SIGKILL
    with pytest.raises(OptionError, match="game 1000 has not been played yet"):
        read_game(tmp_path / "killed", 1000)
    config, done = tournament("random", "heuristic", games=3000), []
    resumed = run_tournament(config, tmp_path / "killed", progress=lambda count, _: done.append(count))
    assert resumed == run_tournament(config, tmp_path / "whole")
    assert (done[0], done[-1]) == (1000, 3000)
    for name in ("games.csv", "cross_play.csv"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_memory_does_not_grow_with_the_games(tmp_path):
    peaks = []
    for games in (10, 2000, 8000):
        tracemalloc.start()
        run_tournament(tournament("random", "heuristic", options={"coins": 2}, games=games), tmp_path / str(games))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_other_results_are_never_mixed_in_or_overwritten_unasked(tmp_path):
    run_tournament(tournament("random", "heuristic"), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before = (tmp_path / "games.sqlite").read_bytes()
    with pytest.raises(OptionError, match=r"different tournament \(seed: was 0, is now 1\)"):
        run_tournament(tournament("random", "heuristic", seed=1), tmp_path)
    with pytest.raises(freaks_env.FreaksError, match="unknown agent"):
        run_tournament(tournament("random", "nobody"), tmp_path, overwrite=True)
    assert (tmp_path / "games.sqlite").read_bytes() == before
    assert run_tournament(tournament("random", "heuristic", games=10), tmp_path, overwrite=True).contests[0].games == 10
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "games.csv").write_text("mine")
    with pytest.raises(OptionError, match="holds other files"):
        run_tournament(tournament("random", "heuristic"), tmp_path, overwrite=True)


def test_a_folder_in_use_is_refused(tmp_path):
    config = tournament("random", "heuristic")
    with pytest.raises(OptionError, match="another process"):
        run_tournament(config, tmp_path, progress=lambda *_: run_tournament(config, tmp_path))


def test_an_agent_that_has_changed_is_not_resumed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    source = tmp_path / "edited_bot.py"
    source.write_text("def act(observations, masks): return masks.argmax(axis=1)")
    config = tournament("bot=edited_bot:act", "net=" + untrained_agent(tmp_path / "net", "boast"))
    run_tournament(config, tmp_path / "out")
    untrained_agent(tmp_path / "net", "boast", seed=1)
    with pytest.raises(OptionError, match="net, digest"):
        run_tournament(config, tmp_path / "out")
    source.write_text("def act(observations, masks): return masks.argmin(axis=1)")
    with pytest.raises(OptionError, match="bot, digest"):
        run_tournament(config, tmp_path / "out")


def test_damaged_and_newer_stores_are_refused(tmp_path):
    run_tournament(tournament("random", "heuristic"), tmp_path)
    with pytest.raises(OptionError, match="from 0 to 59"):
        read_game(tmp_path, 60)
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(FileFormatError, match="upgrade"):
        read_game(tmp_path, 0)
    (tmp_path / "games.sqlite").write_text("not a database" * 100)
    with pytest.raises(FileFormatError, match="cannot be used"):
        read_game(tmp_path, 0)
    with pytest.raises(FileFormatError, match="not a tournament"):
        read_game(tmp_path / "elsewhere", 0)


@pytest.mark.parametrize(
    "damage",
    [
        "shares = '[9, 9]'",
        "shares = '[2, -1]'",
        "shares = '[NaN, 1]'",
        "shares = '[1]'",
        "expected_shares = '[9, 9]'",
        "seated = '[0, 0]'",
        "seated = 'x'",
        "forfeited_by = 5",
        "cause = 'no seat'",
        "seed = 'x'",
    ],
)
def test_a_stored_game_that_could_not_have_been_played_is_refused(tmp_path, damage):
    config = tournament("random", "heuristic", games=4)
    run_tournament(config, tmp_path)
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as database, database:
        database.execute(f"UPDATE games SET {damage} WHERE number = 2")
    for use in (lambda: run_tournament(config, tmp_path), lambda: read_game(tmp_path, 2)):
        with pytest.raises(FileFormatError, match="damaged"):
            use()


def test_the_folder_may_be_under_home_or_have_a_name_that_no_uri_could_hold(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    run_tournament(tournament("random", "heuristic", games=2), "~/cup?mode=ro#%20")
    assert len(read_game(f"/{tmp_path}/cup?mode=ro#%20", 1).agents) == 2


def test_the_command_plays_several_games_and_says_who_sat_out(tmp_path, capsys):
    net = "net=" + untrained_agent(tmp_path / "net", "creepy_freaks")
    arguments = (
        "tournament",
        "boast,creepy_freaks",
        "random",
        "heuristic",
        net,
        "--games",
        10,
        "--out",
        tmp_path / "out",
    )
    status, out, _ = run_command(capsys, *arguments)
    assert status == 0
    assert "Left out: net" in out
    boast, creepy = json.loads(run_command(capsys, *arguments, "--json")[1])["contests"]
    assert (boast["games"], creepy["games"], creepy["ratings"][0]["agent"]) == (10, 30, "heuristic")
    last = read_game(tmp_path / "out", 39)
    assert (last.spec["game"], sorted(last.agents)) == ("creepy_freaks-v0", ["heuristic", "net"])
    assert replayed_shares(last)[last.agents.index("heuristic")] == 1


def test_overwriting_leaves_a_folder_whose_plan_is_someone_elses(tmp_path):
    (tmp_path / "tournament.json").write_text("{}")
    (tmp_path / "games.csv").write_text("precious")
    with pytest.raises(FileFormatError):
        run_tournament(tournament("random", "heuristic"), tmp_path, overwrite=True)
    assert (tmp_path / "games.csv").read_text() == "precious"


@pytest.mark.parametrize(("old", "new"), [('"game": "boast-v0"', '"game": 4'), ('"content"', '"contents"')])
def test_a_plan_whose_game_was_edited_is_refused(tmp_path, old, new):
    run_tournament(tournament("random", "heuristic", games=2), tmp_path)
    plan = tmp_path / "tournament.json"
    plan.write_text(plan.read_text().replace(old, new))
    with pytest.raises(FileFormatError, match="the game's name and its content"):
        read_game(tmp_path, 0)


def test_a_run_whose_curve_was_edited_is_refused_before_any_game(tmp_path):
    agent = untrained_agent(tmp_path / "run/best", "boast")
    row = {"steps": 10**400, "opponent": "random", "score": 0.5, "ci_low": 0.4, "ci_high": 0.6, "games": 2}
    write_document(tmp_path / "run/curve.json", "curve", 1, {"rows": [row | {"truncated_games": 0}]})
    with pytest.raises(FileFormatError, match="steps"):
        run_tournament(tournament("random", agent), tmp_path / "cup")
    assert not (tmp_path / "cup").exists()
