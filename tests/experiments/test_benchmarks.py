"""The published benchmarks, their page of results, and the script that publishes one."""

import json
import re
from pathlib import Path

import pytest

from freaks_env import FreaksError
from freaks_experiments.tournament import config as configs
from freaks_experiments.tournament import load_benchmark, load_tournament
from tests import toy
from tests.experiments.measuring import run_command
from tools.publish_benchmark import BENCHMARKS, PAGE, ROOT, publish

DRAFT = """
title = "benchmark-v1"
seed = "fresh"
games = 80
agents = ["random", "heuristic=heuristic-v0"]
[[contests]]
game = "boast"
agents = [{ agent = "search-v0:2", games = 8 }]
"""


def assert_page_shows(benchmark, page):
    introduction, *sections = page.read_text(encoding="utf-8").split("\n## ")
    assert f"{benchmark.title}: freaks-env" in introduction
    for contest, section in zip(benchmark.contests, sections, strict=True):
        assert section.startswith(contest.load()[0])
        for entry in (each for each in contest.agents if each.rating is not None):
            shown = re.search(rf"^\| {re.escape(entry.name)} \| ([-+\d]+) ", section, re.MULTILINE)
            assert int(shown[1]) == pytest.approx(entry.rating, abs=0.6)


def test_the_page_of_results_is_the_newest_benchmarks():
    assert_page_shows(load_benchmark(), ROOT / PAGE)


@pytest.mark.parametrize(
    "file",
    [*sorted((ROOT / BENCHMARKS).glob("*.toml")), ROOT / "configs/benchmark-v2.toml"],
    ids=lambda each: each.stem,
)
def test_a_benchmark_covers_every_game_and_names_every_version(file):
    benchmark = load_tournament(file)
    games = [each.load()[1] for each in benchmark.contests]
    assert (benchmark.title, benchmark.anchor) == (file.stem, "heuristic")
    assert {game.name for game in games} >= {"creepy_freaks", "diaper_bird", "creature_features", "horrorclix"}
    assert [each.game for each in benchmark.contests] == [game.versioned_name() for game in games]
    for entry in (entry for part in (benchmark, *benchmark.contests) for entry in part.agents):
        assert re.fullmatch(r"random|\w+-v\d+(:\d+)?", entry.agent)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project whose only benchmark is a v0 of the toy game."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(configs, "_BENCHMARKS", tmp_path / BENCHMARKS)
    for folder in (BENCHMARKS, PAGE.parent):
        folder.mkdir(parents=True)
    (BENCHMARKS / "benchmark-v0.toml").write_text(DRAFT.replace("-v1", "-v0").replace('"fresh"', "0"))
    Path("draft.toml").write_text(DRAFT)
    with toy.registered():
        yield tmp_path


def test_publishing_gives_fixed_baselines_on_fresh_seeds_and_a_page_that_can_be_played_again(project, capsys):
    def report(*arguments):
        capsys.readouterr()
        return json.loads(run_command(capsys, "tournament", "benchmark", *arguments, "--jobs=0", "--json")[1])

    report("--out=older")
    publish("draft.toml", project, scale=0.5, jobs=0)
    assert_page_shows(load_benchmark(), PAGE)
    fixed = {each.name: each.rating for each in load_benchmark().contests[0].agents}
    rated, seed = report("mine=heuristic", "--out=rated"), re.search(r"--seed (\d+)", PAGE.read_text("utf-8"))[1]
    assert {each["agent"]: each["rating"] for each in rated["contests"][0]["ratings"] if each["is_baseline"]} == fixed
    assert (rated["title"], rated["contests"][0]["games"]) == ("benchmark-v1", 40 + 40 + 4)
    assert rated["seed"] != int(seed)
    report(f"--seed={seed}", "--out=again")
    assert Path("again/games.csv").read_bytes() == Path("results/benchmark-v1/games.csv").read_bytes()
    assert report("--out=older")["title"] == "benchmark-v0"
    with pytest.raises(FreaksError, match="exists already"):
        publish("draft.toml", project)


def test_nothing_is_published_if_a_baseline_cannot_play_a_contest(project):
    Path("draft.toml").write_text(DRAFT.replace('"random"', '"ppo-v0"') + '[[contests]]\ngame = "diaper_bird"')
    with pytest.raises(FreaksError, match="the baseline ppo-v0 cannot play boast-2p"):
        publish("draft.toml", project)
    assert load_benchmark().title == "benchmark-v0"
