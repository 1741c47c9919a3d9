import pytest

from tests import toy


@pytest.fixture(autouse=True, scope="module")
def _toy_game():
    with toy.registered():
        yield
