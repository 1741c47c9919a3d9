import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"
pytest.register_assert_rewrite("tests.checker", "tests.playing", "tests.referees")
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_generate_tests(metafunc):
    """Runs each of the shared checks once for each of its class's `variants`."""
    if "variant" in metafunc.fixturenames:
        variants = metafunc.cls.variants
        names = [",".join(f"{key}={value}" for key, value in each.items())[:60] or "default" for each in variants]
        metafunc.parametrize("variant", variants, ids=names)
