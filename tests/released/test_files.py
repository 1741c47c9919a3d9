"""Files that each release wrote open, replay and resume. Its `expected.json` holds what that release made of them."""

import gzip
import hashlib
import json
import pickle
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.exploit import run_exploit
from freaks_experiments.replays import Replay
from freaks_experiments.sweep import load_sweep, run_sweep
from freaks_experiments.tournament import load_benchmark, load_tournament, read_game, run_tournament
from freaks_experiments.training import load_config, read_curve, resume, train
from tests.conftest import IN_FULL
from tests.experiments.conftest import freaks  # noqa: F401

RELEASES = {
    path.parents[1].name: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*/files/expected.json")
}


def each_of(key):
    """Runs a test for each entry that any release has under this key of its `expected.json`."""
    cases = [(release, entry) for release, expected in RELEASES.items() for entry in expected.get(key, ())]
    return pytest.mark.parametrize(("release", "entry"), sorted(cases))


@pytest.fixture(params=sorted(RELEASES))
def release(request):
    return request.param


@pytest.fixture(autouse=True)
def original(release, tmp_path, monkeypatch):
    """The release's own folder. Each test works in a copy."""
    folder = Path(__file__).with_name(release) / "files"
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return folder


def assert_holds(found, stored):
    """All that was stored is found again; more may have joined it."""
    if isinstance(stored, dict):
        for key in stored.keys() - {"release", "format_version", "seconds_per_decision"}:
            assert_holds(found[key], stored[key])
    elif isinstance(stored, list):
        for pair in zip(found, stored, strict=True):
            assert_holds(*pair)
    else:
        assert found == pytest.approx(stored, abs=1e-6)


def test_a_pack_opens():
    assert freaks_env.load_game("diaper_bird-v0", content="pack.toml").pack.middles == 20


def test_an_agent_plays_the_same_games(release):
    assert_holds(asdict(evaluate("diaper_bird-v0", "./agent", "random", games=40, seed=1)), RELEASES[release]["agent"])


def test_a_recipe_trains():
    assert read_curve(train(load_config("recipe.toml"), "again"))[-1]["steps"] == 1024


def test_a_finished_run_is_left_as_it_is(original):
    before = freaks_agents.make("./finished_run", "diaper_bird-v0").weights
    assert_holds(read_curve(resume("finished_run")), read_curve(original / "finished_run"))
    np.testing.assert_equal(freaks_agents.make("./finished_run", "diaper_bird-v0").weights, before)


@pytest.mark.parametrize("flags", ["", "--config unfinished_run/config.toml"])
def test_an_unfinished_run_resumes(freaks, flags, original):  # noqa: F811
    assert freaks(f"train --out unfinished_run --resume {flags}").status == 0
    curve = read_curve("unfinished_run")
    assert_holds(curve[:2], read_curve(original / "unfinished_run"))
    assert [row["steps"] for row in curve] == [512, 512, 1024, 1024]


def test_a_saved_game_replays_and_goes_on(freaks, release):  # noqa: F811
    before = Replay.read("saved_game.json")
    assert before.play_out().view() == RELEASES[release]["saved_game"]
    assert freaks("play --resume saved_game.json", ["1", "1", "1", "quit"]).status == 0
    after = Replay.read("saved_game.json").actions
    assert after[: len(before.actions)] == before.actions != after


@pytest.mark.parametrize("folder", ["finished_tournament", "unfinished_tournament"])
def test_a_tournament_resumes_to_the_same_games_and_ratings(freaks, folder, original):  # noqa: F811
    assert freaks(f"replay {folder} 0").status == 0
    shutil.copytree(original / "finished_tournament", "stored")
    results = run_tournament(load_tournament("tournament.toml"), folder)
    stored = json.loads(Path("stored/report.json").read_text())
    assert_holds(asdict(results)["contests"], stored["contests"])
    for number in range(results.contests[0].games):
        assert read_game(folder, number)[1:] == read_game("stored", number)[1:]


def test_a_sweep_resumes(original):
    first, second = run_sweep(load_sweep("sweep.toml"), "unfinished_sweep").scores[0].runs
    stored = json.loads((original / "unfinished_sweep" / first.folder / "scores.json").read_text())
    assert (first.score, second.seed) == (stored["scores"]["heuristic"]["score"], 1)


def test_an_exploit_is_taken_up():
    stored = json.loads(Path("exploit/report.json").read_text())["exploits"]
    small = {"steps": 256, "num_envs": 16, "rollout_steps": 16, "batch_size": 128, "hidden_sizes": [2], "threads": 1}
    settings = small | {"checkpoints": 1, "pool_size": 1, "eval_games": 10, "precision": "float32"}
    (found,) = run_exploit(["diaper_bird-v0"], "heuristic", "exploit", eval_games=10, settings=settings)
    assert (found.score, found.steps) == (stored[0]["score"], 256)


@each_of("pickles")
def test_pickles_carry_on(release, entry):
    env, batch = pickle.loads(gzip.decompress(Path(f"pickles/{entry}.pickle.gz").read_bytes()))
    for _ in env.agent_iter(20):
        env.step(int(env.last()[0]["action_mask"].argmax()))
    for _ in range(20):
        step = batch.step(batch.random_actions())
    legal = [np.flatnonzero(mask).tolist() for mask in step.action_mask]
    found = {"view": env.view(), "events": len(env.events), "rewards": list(env.rewards.values()), "legal": legal}
    assert_holds(found, RELEASES[release]["pickles"][entry])


@each_of("benchmark-v0")
def test_the_first_benchmark_gives_the_same_games(release, entry):
    results = run_tournament(load_benchmark("benchmark-v0").changed(only=[entry], games=2), "benchmark")
    games = [read_game("benchmark", number) for number in range(results.contests[0].games)]
    digests = [hashlib.sha256(json.dumps([each.seed, each.actions]).encode()).hexdigest()[:8] for each in games]
    found = [
        f"{' '.join(game.agents).replace('-v0', '')}: {len(game.actions)} actions, {digest}"
        for game, digest in zip(games, digests, strict=True)
    ]
    assert found == RELEASES[release]["benchmark-v0"][entry]


@pytest.mark.parametrize(
    ("release", "game", "name"),
    [
        (release, game, name)
        for release, expected in sorted(RELEASES.items())
        for game, digests in expected.get("play", {}).items()
        for name in digests
    ],
)
def test_every_versioned_agent_keeps_its_play(release, game, name):
    if name == "opener-v0" and not IN_FULL:
        pytest.skip("it practises for half a minute: set FREAKS_FULL_TESTS=1")
    batch, played = freaks_env.make_batch(game, 4, seed=3), []
    batch.reset()
    agent = freaks_agents.make(name, batch, seed=4)
    for _ in range(200):
        played.append(agent.act(batch).tolist())
        batch.step(played[-1])
    assert hashlib.sha256(json.dumps(played).encode()).hexdigest()[:12] == RELEASES[release]["play"][game][name]
