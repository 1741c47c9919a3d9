import json

import pytest

import freaks_env
from freaks_experiments.bench.start import our_starts
from freaks_experiments.bench.timing import Contender, race
from freaks_experiments.cli import main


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
        ("agents", "NumPy"),
        ("training", "sb3-contrib"),
    ],
)
def test_bench_reports_sizes_and_ratios(capsys, kind, reference):
    with pytest.raises(SystemExit, match="0"):
        main(["bench", "creepy_freaks", "--kind", kind, "--num-envs", "4", "--rounds", "1", "--seconds", "0", "--json"])
    ours = [row for row in json.loads(capsys.readouterr().out)["results"] if row["suite"] == "freaks-env"]
    assert {row["num_actions"] for row in ours} == {73}
    assert any(row.get("ratios", {}).get(reference, 0) > 0 for row in ours)


def test_a_start_is_timed_in_a_process_of_its_own():
    first, later = our_starts(freaks_env.load_game("creepy_freaks", num_players=4))
    starts, seconds = later.advance()
    assert (first.interface, starts, seconds > 0) == ("first start", 1, True)
