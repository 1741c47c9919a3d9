import json
import sys
from pathlib import Path

import pytest

import freaks_env
from freaks_experiments.bench import commands, installations, suite, tasks
from freaks_experiments.bench.timing import Contender, race
from freaks_experiments.cli import bench, main
from tools import performance

CHECKOUT = Path(freaks_env.__file__).parents[1]


def measured(capsys, kind, *flags):
    sizes = ["--num-envs=4", "--rounds=1", "--seconds=0"]
    with pytest.raises(SystemExit, match="0"):
        main(["bench", "creepy_freaks", "--kind", kind, *sizes, "--json", *flags])
    return json.loads(capsys.readouterr().out)


def copy_whose_command_is(program, folder):
    for package in ("freaks_env", "freaks_experiments"):
        (folder / package).mkdir()
        (folder / package / "__init__.py").touch()
    (folder / "freaks_experiments" / "__main__.py").write_text(program)
    return installations.release_at(folder)


def test_contenders_take_turns_and_the_first_round_does_not_count():
    order, seconds = [], iter([100, 100, 1, 8, 2, 4, 5, 2])

    def contender(name):
        return Contender(name, "game", "batch", 1, 1, lambda: (order.append(name) or 40, next(seconds)))

    rows = race([contender("a"), contender("b")], rounds=3, seconds=0, progress=lambda *_: None)
    assert order == ["a", "b"] * 4
    assert [row["steps_per_second"] for row in rows] == [20, 10]


@pytest.mark.parametrize(
    ("kind", "flags", "references"),
    [
        ("stepping", [], ["PettingZoo connect_four"]),
        ("scaling", [], ["4 games"]),
        ("copying", [], ["batch, 1 thread"]),
        ("agents", [f"--against={CHECKOUT}"], ["PettingZoo connect_four", "onnxruntime", "earlier release"]),
        ("training", ["--threads=1"], ["sb3-contrib"]),
        ("server", [], []),
    ],
)
def test_bench_reports_sizes_and_ratios(capsys, monkeypatch, kind, flags, references):
    monkeypatch.setattr(tasks, "_FEWEST_DECISIONS", 1)
    results = measured(capsys, kind, *flags)
    ours = [row for row in results["results"] if row["suite"] == "freaks-env"]
    page = performance.filled(performance.PAGE.read_text(encoding="utf-8"), [results])
    assert {row["num_actions"] for row in ours} == {73}
    for reference in references:
        assert f"× {reference} |" in page
        assert any(row.get("ratios", {}).get(reference, 0) > 0 for row in ours)
    if kind == "agents":
        assert {"ppo-v0", "ppo-v1", "td-v0", "expert-v1"} <= {row["interface"].split(",")[0] for row in ours}


def test_the_page_has_a_table_for_every_kind():
    page = performance.PAGE.read_text(encoding="utf-8")
    for kind in bench.Kind:
        assert f"<!-- {kind}:begin -->" in page
        assert (performance.AGAINST in performance.FLAGS[kind]) == (kind in bench._BESIDE_A_RELEASE)


def test_a_first_start_finds_no_cache_and_the_later_ones_find_what_it_left(monkeypatch, tmp_path):
    program = f"""
import os
at = os.environ["NUMBA_CACHE_DIR"]
print(os.path.isdir(at), file=open({str(tmp_path / "found")!r}, "a"))
os.makedirs(at, exist_ok=True)
"""
    monkeypatch.setattr(commands, "_FIRST_STEP", program)
    monkeypatch.setattr(commands, "peer_starts", list)
    rows = suite.start(suite.Plan([freaks_env.load_game("creepy_freaks")], 1, 1, 1, 0, None, lambda *_: None))
    assert [row["interface"] for row in rows] == ["first start", "later start", "freaks --help"]
    assert (tmp_path / "found").read_text().split() == ["False", "True", "True"]


def test_separate_runs_add_their_games_and_get_the_games_options(monkeypatch, tmp_path):
    program = f"import sys; print(*sys.argv[1:], file=open({str(tmp_path / 'asked')!r}, 'a'))"
    copy = copy_whose_command_is(program, tmp_path)
    monkeypatch.setattr(commands, "Installation", lambda: copy)
    monkeypatch.setattr(commands, "evaluate", lambda *_, **__: None)
    field = commands.tournaments(freaks_env.load_game("diaper_bird", num_players=3), jobs=2, seconds=0)
    assert [each.advance()[0] for each in field] == [4, 8]
    asked = [line.split(" --out ")[0] for line in (tmp_path / "asked").read_text().splitlines()]
    start = "tournament diaper_bird-v0 search heuristic --option=num_players=3 --games=4"
    assert asked == [f"{start} --jobs={jobs}" for jobs in (2, 1, 1)]


def test_a_training_run_is_stopped_at_the_score_and_one_that_falls_short_is_followed_by_the_next_seed(tmp_path):
    program = """
import json, pathlib, sys, time
score = {"--seed=0": 0.84, "--seed=1": 0.85}.get(sys.argv[-1], 0.1)
rows = [dict(steps=1, opponent=name, score=each, ci_low=0, ci_high=1, games=1, truncated_games=0)
        for name, each in (("random", 1), ("heuristic", score))]
draft = pathlib.Path(sys.argv[sys.argv.index("--out") + 1], "draft")
draft.write_text(json.dumps({"format": "freaks-curve", "format_version": 1, "rows": rows}))
draft.rename(draft.with_name("curve.json"))
time.sleep(3600 * (score == 0.85))
"""
    run = commands.training_run(copy_whose_command_is(program, tmp_path), freaks_env.load_game("creepy_freaks"))
    assert run.advance()[0] == 1
    with pytest.raises(freaks_env.FreaksError, match="3 runs of creepy_freaks all ended below"):
        run.advance()


def test_a_release_is_the_copy_that_was_named_and_not_the_one_we_stand_in(tmp_path, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    release = copy_whose_command_is("import freaks_env; print(freaks_env.__file__)", tmp_path)
    with release.running(*installations.FREAKS) as process:
        assert Path(installations.line_from(process).strip()).is_relative_to(tmp_path)
    assert installations.release_at(Path(sys.executable)).version == freaks_env.__version__
    assert installations.release_at(CHECKOUT).version == freaks_env.__version__
    with pytest.raises(freaks_env.OptionError, match="neither a Python"):
        installations.release_at(tmp_path / "freaks_experiments")


def test_the_page_shows_the_stored_measurements():
    page = performance.PAGE.read_text(encoding="utf-8")
    assert page == performance.filled(page, performance.stored_results()), "run: python -m tools.performance tables"
