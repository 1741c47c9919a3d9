import compileall
import os
import runpy
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # whoever imports onnxruntime first
for name in [name for name in os.environ if name.startswith("OPENAI_")]:  # no test may reach a real model
    del os.environ[name]
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run in parallel already
STARTUP = Path(__file__).with_name("startup")
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(STARTUP)]))
runpy.run_path(str(STARTUP / "sitecustomize.py"))
IN_FULL = bool(os.environ.get("FREAKS_FULL_TESTS"))
# Files with few tests and long ones.
LONG_FILES = ["test_ray", "test_bounds", "test_notebooks", "test_page", "test_workers", "test_scripts_in_workers"]
GAMES = sorted(path.name.partition("-")[0] for path in Path(__file__).with_name("transcripts").iterdir())
RIVALS_GAMES = dict.fromkeys(("trader", "beggar", "haggler"), "creature_features") | {"opener": "creepy_freaks"}
pytest_plugins = ["tests.entropy"]
pytest.register_assert_rewrite(
    "tests.checker", "tests.chance_checks", "tests.position_checks", "tests.playing", "tests.referees"
)
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def chat_server(tmp_path, monkeypatch):
    """A mock as the one endpoint that a chat model can reach, in an empty folder, with short waits between tries."""
    from tools.chat_server import serving

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("freaks_agents.chat.calls._FIRST_WAIT", 0.001)
    with serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.address)
        yield server


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would leave the groups with the fewest tests for last, however long
    if not hasattr(config, "workerinput"):  # where Python keeps no bytecode, every process would compile the source
        for package in ("freaks_env", "agents", "experiments"):
            compileall.compile_dir(config.rootpath / package, quiet=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Keeps each game's tests, and otherwise each file's, in one worker, so that a game is compiled once.

    The games go first, then the long files, and the smallest groups last, so that the workers finish together.
    """
    groups = {}
    for item in items:
        games = [game for game in GAMES if game in item.nodeid]
        groups[item] = games[0] if games else item.path.stem
        item.add_marker(pytest.mark.xdist_group(groups[item]))
    if hasattr(config, "workerinput"):
        sizes = Counter(groups.values())
        order = sorted(sizes, key=lambda group: (group not in GAMES, group not in LONG_FILES, -sizes[group]))
        items.sort(key=lambda item: order.index(groups[item]))


def pytest_generate_tests(metafunc):
    """Runs each of the shared checks once for each of its class's `variants`."""
    if "variant" in metafunc.fixturenames:
        variants = metafunc.cls.variants
        names = [",".join(f"{key}={value}" for key, value in each.items())[:60] or "default" for each in variants]
        metafunc.parametrize("variant", variants, ids=names)
