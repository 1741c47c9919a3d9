"""Boast: a tiny game with a secret, a decision out of turn and eliminations. The core is tested on it."""

from contextlib import contextmanager
from unittest import mock

import gymnasium
import pettingzoo

import freaks_env
from freaks_env import registry


@contextmanager
def registered(entry_point=f"{__name__}.game:Boast"):
    """Makes "boast" a game for a while, so that no other test finds it among the suite's own."""
    with (
        mock.patch.dict(registry._ENTRY_POINTS),
        mock.patch.dict(getattr(pettingzoo, "aec_registry", {})),
        mock.patch.dict(gymnasium.registry),
    ):
        freaks_env.register_game("boast-v0", entry_point)
        yield
