"""The Python in the pages about users' agents and other libraries."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("page", "needs", "printed"),
    [
        ("your-own-agent", "freaks_agents", "won a share of"),
        ("open-spiel", "pyspiel", "Cut off"),
        ("other-trainers", "supersuit", "player_1"),
    ],
)
def test_the_python_of_a_page_runs(page, needs, printed, capsys):
    pytest.importorskip(needs)
    text = (Path(__file__).parents[2] / f"docs/{page}.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {"__name__": "manual"})
    assert printed in capsys.readouterr().out
