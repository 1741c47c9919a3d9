import json

import pytest

import freaks_env
from freaks_experiments.bench import start
from freaks_experiments.bench.timing import Contender, race
from freaks_experiments.cli import main
from tools import performance


def test_contenders_take_turns_and_the_first_round_does_not_count():
    order, seconds = [], iter([100, 100, 1, 8, 2, 4, 5, 2])

    def contender(name):
        return Contender(name, "game", "batch", 1, 1, lambda: (order.append(name) or 40, next(seconds)))

    rows = race([contender("a"), contender("b")], rounds=3, seconds=0, progress=lambda *_: None)
    assert order == ["a", "b"] * 4
    assert [row["steps_per_second"] for row in rows] == [20, 10]


@pytest.mark.parametrize(
    ("kind", "reference"),
    [
        ("stepping", "PettingZoo connect_four"),
        ("scaling", "4 games"),
        ("copying", "batch, 1 thread"),
        ("agents", "PettingZoo connect_four"),
        ("training", "sb3-contrib"),
    ],
)
def test_bench_reports_sizes_and_ratios(capsys, kind, reference):
    with pytest.raises(SystemExit, match="0"):
        main(["bench", "creepy_freaks", "--kind", kind, "--num-envs", "4", "--rounds", "1", "--seconds", "0", "--json"])
    results = json.loads(capsys.readouterr().out)
    ours = [row for row in results["results"] if row["suite"] == "freaks-env"]
    assert f"× {reference} |" in performance.filled(performance.PAGE.read_text(encoding="utf-8"), [results])
    assert {row["num_actions"] for row in ours} == {73}
    assert any(row.get("ratios", {}).get(reference, 0) > 0 for row in ours)


def test_a_first_start_finds_no_cache_and_the_later_one_finds_what_it_left(tmp_path, monkeypatch):
    program = (
        "import os; os.makedirs(at := os.environ['NUMBA_CACHE_DIR'], exist_ok=True); open(at + '/n', 'a').write('x')"
    )
    monkeypatch.setattr(start, "_OURS", program)
    starts = start.our_starts(freaks_env.load_game("creepy_freaks"), tmp_path / "cache")
    rows = race(list(starts), rounds=2, seconds=0, progress=lambda *_: None, warm_ups=0)
    assert [(row["interface"], len(row["rounds"])) for row in rows] == [("first start", 2), ("later start", 2)]
    assert (tmp_path / "cache" / "n").read_text() == "xx"


def test_the_page_shows_the_stored_measurements():
    page = performance.PAGE.read_text(encoding="utf-8")
    assert page == performance.filled(page, performance.stored_results()), "run: python -m tools.performance tables"
