"""Programs written for b6c0608, kept as they were: the tutorial's game, and the examples."""

from pathlib import Path

import pytest

from freaks_experiments.evaluation import evaluate
from tests import toy
from tests.test_examples import example


def test_the_tutorial_game_plays_with_its_heuristic_and_search():
    with toy.registered("tests.released.b6c0608.boast.game:Boast"):
        assert evaluate("boast", "search:4", "heuristic", games=20).games == 20


@pytest.mark.parametrize("name", ["maskable_ppo", "batch_self_play"])
def test_an_example_trains_and_scores(name):
    script = example(name, Path(__file__).with_name("b6c0608") / "examples")
    script["evaluate"] = lambda *players: evaluate(*players, games=10)
    settings = {"processes": 0} if name == "maskable_ppo" else {}
    assert 0 <= script["main"]("creepy_freaks", steps=512, **settings) <= 1
