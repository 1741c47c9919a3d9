"""Running the command with a person's answers, and keeping tiny runs quick."""

import builtins
from itertools import chain, islice, repeat
from typing import NamedTuple

import pytest

from freaks_experiments.cli import main
from freaks_experiments.reports.curves import draw_curve
from tests import toy

_PICTURES = []


@pytest.fixture(autouse=True)
def _drawn_once(monkeypatch):
    """Drawing the curve is much of a tiny run's time, so all runs share the first picture."""

    def remembered(game, rows):
        if not _PICTURES:
            _PICTURES.append(draw_curve(game, rows[:2]))
        return _PICTURES[0]

    monkeypatch.setattr("freaks_experiments.training.trainer.draw_curve", remembered)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def freaks(capsys, monkeypatch, tmp_path):
    """`freaks(line, answers)` in an empty folder, with Boast among the games.

    An answer is text, an exception, or a function that gives either. After the last comes the end of the input.
    """

    def run(line, answers=()):
        waiting = chain(islice(answers, 2000), repeat(EOFError))

        def answer(prompt):
            given = next(waiting)
            given = given() if callable(given) and not isinstance(given, type) else given
            print(prompt, end=f"{given}\n" if isinstance(given, str) else "")
            if not isinstance(given, str):
                raise given
            return given

        monkeypatch.setattr(builtins, "input", answer)
        with pytest.raises(SystemExit) as ending:
            main(line.split())
        return Ran(ending.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    with toy.registered():
        yield run
