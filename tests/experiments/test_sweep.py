import json
from pathlib import Path

import pytest

from freaks_env import FreaksError
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.intervals import interquartile_mean
from freaks_experiments.sweep import load_sweep, run_sweep
from freaks_experiments.tournament import run_tournament
from tests import toy
from tests.experiments.measuring import TINY_TRAINING, rows_of, run_command, tournament

TINY_FLAGS = [f"--set={key}={value}" for key, value in TINY_TRAINING.items()]


@pytest.fixture(autouse=True)
def _boast():
    with toy.registered():
        yield


def test_the_command_trains_each_setting_on_each_seed_and_reports_the_spread(tmp_path, capsys):
    arguments = ("boast", "--seeds", 3, "--vary", "hidden_sizes=[4],[4,4]", "--games", 50, "--out", tmp_path, "--json")
    status, out, _ = run_command(capsys, "sweep", *arguments, *TINY_FLAGS)
    report = json.loads(out)
    assert status == 0
    assert [(each["setting"], each["opponent"]) for each in report["scores"]] == [
        (f"hidden_sizes={sizes}", opponent) for sizes in ([4], [4, 4]) for opponent in ("random", "heuristic")
    ]
    for each in report["scores"]:
        assert [run["seed"] for run in each["runs"]] == [0, 1, 2]
        scores = [
            evaluate("boast", tmp_path / run["folder"], each["opponent"], games=50, seed=run["seed"]).score
            for run in each["runs"]
        ]
        assert (each["score"], each["ci_low"], each["ci_high"]) == interquartile_mean(scores)
    assert [curve["steps"] for curve in report["curves"]] == [[256, 512]] * 4
    assert (len(rows_of(tmp_path / "runs.csv")), len(rows_of(tmp_path / "summary.csv"))) == (12, 4)
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("data:image/svg+xml") == 2

    (contest,) = run_tournament(
        tournament("random", f"net={tmp_path}/runs/setting-1/seed-0"), tmp_path / "cup"
    ).contests
    assert [(curve.name, curve.opponent) for curve in contest.curves] == [("net", "random"), ("net", "heuristic")]
    assert "data:image/svg+xml" in (tmp_path / "cup/report.html").read_text(encoding="utf-8")


def test_an_interrupted_sweep_keeps_its_finished_runs(tmp_path):
    config, counts = load_sweep(game="boast", seeds=2, games=20, **TINY_TRAINING | {"checkpoints": 1}), []

    def interrupt(done, total, note):
        if done == 1 and note:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_sweep(config, tmp_path, progress=interrupt)
    results = run_sweep(config, tmp_path, progress=lambda done, *_: counts.append(done))
    assert (counts[0], counts[-1], len(results.scores[0].runs)) == (1, 2, 2)
    with pytest.raises(FreaksError, match="different sweep"):
        run_sweep(config.model_copy(update={"games": 30}), tmp_path)


def test_a_run_that_fails_is_reported_and_the_rest_go_on(tmp_path):
    settings = TINY_TRAINING | {"checkpoints": 1, "vary": {"learning_rate": [1e30, 0.001]}}
    config = load_sweep(game="boast", seeds=2, games=20, **settings)
    results = run_sweep(config, tmp_path / "here")
    assert [(each.setting, each.seed) for each in results.failures] == [
        ("learning_rate=1e+30", 0),
        ("learning_rate=1e+30", 1),
    ]
    assert {(each.setting, len(each.runs)) for each in results.scores} == {("learning_rate=0.001", 2)}
    assert "Failed: learning_rate=1e+30, seed 0" in (tmp_path / "here/report.html").read_text(encoding="utf-8")
    with pytest.raises(FreaksError, match="every run failed"):
        run_sweep(config.model_copy(update={"vary": {"learning_rate": [1e30]}}), tmp_path / "hopeless")


def test_a_file_is_a_training_recipe_with_a_sweep_table(tmp_path):
    text = 'game = "boast"\nsteps = 9\n[options]\ncoins = 3\n[sweep]\nseeds = 4\nvary.options.num_players = [2, 3]'
    (tmp_path / "sweep.toml").write_text(text)
    config = load_sweep(tmp_path / "sweep.toml", vary={"entropy": [0, 0.1]}, options={"max_turns": 7})
    last = config.settings()[-1].config
    assert (config.seeds, len(config.settings()), last.steps, last.entropy) == (4, 4, 9, 0.1)
    assert [last.options[key] for key in ("coins", "num_players", "max_turns")] == [3, 3, 7]


def test_a_flag_replaces_what_the_file_varies_and_varied_packs_count_from_the_file(tmp_path):
    text = 'game = "boast"\n[sweep.vary]\noptions.coins = [2, 3]\noptions.content = ["a.toml", "b.toml"]'
    (tmp_path / "sweep.toml").write_text(text)
    config = load_sweep(tmp_path / "sweep.toml", vary={"options.Coins": [4, 5], "network_arguments.nHeads": [1]})
    packs = [str(tmp_path / name) for name in ("a.toml", "b.toml")]
    assert config.vary == {"options.coins": [4, 5], "options.content": packs, "network_arguments.nHeads": [1]}


def test_the_example_config_loads():
    assert len(load_sweep(Path(__file__).parents[2] / "configs/sweep.toml").settings()) == 4


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--seeds=1", "greater than or equal to 2"),
        ("--vary=entrpy=0,1", "did you mean 'entropy'"),
        ("--vary=entropy=0,-1", "entropy=-1"),
        ("--vary=entropy=0,0", "a value twice"),
        ("--vary=entropy", "KEY=VALUE"),
        ("--set=vary=3", "valid dictionary"),
        ("--set=train=3", "unknown name 'train'"),
        ('--set=options={"num_players": 9}', "num_players"),
        ("--vary=seed=1,2", "varied already"),
        ("--vary=opponents=random,nobody", "unknown agent 'nobody'"),
        ("--vary=options.num_players=2,9", "num_players"),
    ],
)
def test_a_mistake_in_any_setting_shows_before_training(tmp_path, capsys, flag, message):
    status, _, error = run_command(capsys, "sweep", "boast", flag, "--out", tmp_path / "out")
    assert (status, (tmp_path / "out").exists()) == (1, False)
    assert message in error


@pytest.mark.parametrize(
    ("vary", "steps"),
    [
        ({"network": ["auto", "freaks_agents.networks.mlp:MLP"]}, 8_000_000),
        ({"init": [None, "ppo-v1"]}, 8_000_000),
        ({"gamma": [0.9, 1.0]}, 6_000_000),
    ],
)
def test_a_games_own_defaults_hold_for_all_the_settings_or_for_none(vary, steps):
    settings = load_sweep(game="creepy_freaks", entropy=0.5, vary=vary).settings()
    assert [(each.config.steps, each.config.entropy) for each in settings] == [(steps, 0.5)] * 2
