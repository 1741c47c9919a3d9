import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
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
        ("experiments/freaks_experiments", ("tests", "tools")),
        ("tools", ("tests",)),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    imports = [(path, name) for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)]
    assert imports
    assert [(path, name) for path, name in imports if name.startswith(forbidden)] == []


@pytest.mark.parametrize("folder", ["freaks_env/games", "agents", "experiments", "examples", "tools"])
def test_what_is_built_on_the_core_uses_its_public_face(folder):
    names = {(path, name) for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)}
    inside = re.compile(r"freaks_env\.(_[a-z]|\w+\._|(core|drawing)\.\w+\.)")
    assert [(path, name) for path, name in names if inside.match(name)] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports within a function or for type checking count too."""
    roots = [ROOT / "freaks_env", ROOT / "agents/freaks_agents", ROOT / "experiments/freaks_experiments"]
    modules = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for root in roots
        for path in root.rglob("*.py")
    }
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imported_by(path)}
        for module, path in modules.items()
    }
    graph["freaks_env.open_spiel.state"].remove("freaks_env.open_spiel.game")  # for one annotation
    TopologicalSorter(graph).prepare()


def test_no_file_of_a_game_imports_its_class():
    paths = list(ROOT.glob("freaks_env/games/*/*.py"))
    assert paths
    assert [path for path in paths for name in imported_by(path) if re.match(r".*games\.\w+\.game\b", name)] == []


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
