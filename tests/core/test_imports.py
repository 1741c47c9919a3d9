import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("freaks_env/core", ("freaks_env.games",)),
        ("freaks_env", ("freaks_agents", "freaks_experiments", "tests", "torch", "stable_baselines3", "sb3_contrib")),
        ("agents/freaks_agents", ("freaks_experiments", "tests")),
        ("experiments/freaks_experiments", ("tests",)),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    imports = [(path, name) for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)]
    assert imports
    assert [(path, name) for path, name in imports if name.startswith(forbidden)] == []


def test_no_referee_imports_the_product():
    paths = [path for path in ROOT.glob("tests/referees/*.py") if not path.name.startswith(("test_", "driver"))]
    assert paths
    assert [(path, name) for path in paths for name in imported_by(path) if name.startswith("freaks_")] == []


def test_playing_a_game_loads_neither_torch_nor_a_drawing_library():
    program = (
        "import sys, freaks_env; env = freaks_env.make('creepy_freaks'); env.reset(); env.view(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "freaks_env.games.creepy_freaks.text" in loaded
    assert not {"torch", "PIL", "pygame", "matplotlib", "freaks_agents", "freaks_experiments"} & set(loaded)
