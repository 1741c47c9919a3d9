import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # whoever imports onnxruntime first
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run in parallel already
GAMES = sorted(path.name.partition("-")[0] for path in Path(__file__).with_name("transcripts").iterdir())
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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps each game's tests, and otherwise each file's, in one worker, so that a game is compiled once."""
    for item in items:
        games = [game for game in GAMES if game in item.nodeid and item.path.name != "test_bounds.py"]
        item.add_marker(pytest.mark.xdist_group(games[0] if games else item.path.stem))


def pytest_generate_tests(metafunc):
    """Runs each of the shared checks once for each of its class's `variants`."""
    if "variant" in metafunc.fixturenames:
        variants = metafunc.cls.variants
        names = [",".join(f"{key}={value}" for key, value in each.items())[:60] or "default" for each in variants]
        metafunc.parametrize("variant", variants, ids=names)
