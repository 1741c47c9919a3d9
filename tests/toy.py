"""The core is tested on Boast, the tutorial's game."""

from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import gymnasium
import pettingzoo

import freaks_env
from freaks_env import registry

FOLDER = Path(__file__).parents[1] / "examples" / "boast"


@contextmanager
def registered():
    """Makes "boast" a game for a while, so that no other test finds it among the suite's own."""
    with (
        mock.patch.dict(registry._ENTRY_POINTS),
        mock.patch.dict(getattr(pettingzoo, "aec_registry", {})),
        mock.patch.dict(gymnasium.registry),
    ):
        freaks_env.register_game("boast-v0", "examples.boast.game:Boast")
        yield
