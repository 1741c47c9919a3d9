import sys
from pathlib import Path

import pytest

import freaks_env
from freaks_env import FreaksError
from freaks_experiments.tournament import load_benchmark, load_tournament
from freaks_experiments.tournament.config import Entry
from freaks_experiments.tournament.planning import make_plan
from tests import toy
from tests.experiments.measuring import run_command, tournament, untrained_agent

CONFIG = """
format_version = 1
games = 40
agents = ["random", { agent = "heuristic", name = "script", games = 10 }, "net=./net"]

[[contests]]
game = "boast"
options = { content = "sixes.toml" }

[[contests]]
game = "boast"
games = 90
options = { num_players = 3 }
agents = [{ agent = "heuristic", name = "script", games = 30 }]
"""


@pytest.fixture(autouse=True)
def _boast():
    with toy.registered():
        yield


@pytest.fixture
def config_file(tmp_path):
    untrained_agent(tmp_path / "net", "boast")
    (tmp_path / "sixes.toml").write_text('format_version = 1\ngame = "boast"\nname = "Sixes"\nlucky_faces = [6]')
    (tmp_path / "cup.toml").write_text(CONFIG)
    return tmp_path / "cup.toml"


def test_a_file_sets_games_by_contest_and_agent_and_its_paths_count_from_itself(config_file):
    two, three = make_plan(load_tournament(config_file)).contests
    assert [(each.name, each.games) for each in two.entries] == [("random", 40), ("script", 10), ("net", 40)]
    assert [(each.name, each.games) for each in three.entries] == [("random", 90), ("script", 30)]
    assert (two.name, two.anchor, two.spec["content"]["name"], list(three.absent)) == (
        "boast-2p",
        "script",
        "Sixes",
        ["net"],
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_the_same(config_file, encoding):
    clean = load_tournament(config_file)
    config_file.write_text(CONFIG.replace("games =", "Games ="), encoding, newline="\r\n")
    assert load_tournament(config_file) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version = 1", "format_version = 4", "upgrade"),
        ("games = 40", "gmaes = 40", "did you mean 'games'"),
        ("games = 40", 'seed = "frsh"', 'or "fresh"'),
        ('"random"', "7", "an agent is a name"),
        ("games = 40", "games = 0", "greater than or equal to 1"),
        ("games = 40", 'anchor = "scirpt"', "did you mean 'script'"),
        ('"random"', '"random", "random"', "two agents are named 'random'"),
        ('"random"', '"=random"', "a name has 1 to"),
        ("./net", "./nett", "no such run"),
        ("num_players = 3", "num_players = 2", "two contests are named 'boast-2p'"),
        ('"random", ', "", "boast-3p needs at least two agents"),
    ],
)
def test_mistakes_are_named(config_file, old, new, message):
    config_file.write_text(CONFIG.replace(old, new))
    with pytest.raises(FreaksError, match=message):
        make_plan(load_tournament(config_file))


def test_too_many_line_ups_are_refused():
    with pytest.raises(FreaksError, match=r'12,364 line-ups .* "solo"'):
        make_plan(tournament(*(f"{name}=random" for name in range(12)), options={"num_players": 6}))


def test_names_and_paths_may_hold_an_equals_sign(tmp_path):
    (folder := tmp_path / "rate=1").mkdir()
    for text, name, agent in (
        (f"{folder}", f"{folder}", f"{folder}"),
        (f"a=b={folder}", "a=b", f"{folder}"),
        ("=1+1=ppo", "=1+1", "ppo"),
    ):
        assert Entry.model_validate(text) == Entry(name=name, agent=agent)


def test_the_first_benchmark_rates_the_four_baselines_on_every_game_and_takes_one_more():
    benchmark = load_benchmark("benchmark-v0").changed(add=["mine=my_bot:act"])
    assert [each.name for each in benchmark.agents] == ["random", "heuristic", "ppo", "mine"]
    games = [each.load()[1] for each in benchmark.contests]
    searched = {game.name for game, each in zip(games, benchmark.contests, strict=True) if each.agents}
    assert searched == set(freaks_env.list_games()) - {"boast"}
    assert [each.game for each in benchmark.contests] == [game.versioned_name() for game in games]
    assert [each.load()[0] for each in benchmark.changed(only=["horrorclix"]).contests] == [
        "horrorclix-2p",
        "horrorclix-4p",
    ]
    with pytest.raises(FreaksError, match="did you mean 'horrorclix-2p'"):
        benchmark.changed(only=["horror-2p"])
    with pytest.raises(FreaksError, match="it has benchmark-v0"):
        load_benchmark("benchmark-v9")


def test_an_option_need_fit_only_the_contests_that_are_kept():
    (kept,) = load_benchmark().changed(only=["creepy_freaks-2p"], options={"team_size": 6}).contests
    assert kept.load()[1].options.team_size == 6
    assert tournament().changed(only=["boast-3p"], options={"num_players": 3}).contests


def test_the_example_config_is_playable():
    assert make_plan(load_tournament(Path(__file__).parents[2] / "configs/tournament.toml")).games > 0


def test_ray_without_its_extra_says_what_to_install(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    status, _, error = run_command(
        capsys, "tournament", "boast", "random", "heuristic", "--out", tmp_path, "--ray", "auto"
    )
    assert status == 1
    assert "'ray' extra" in error
