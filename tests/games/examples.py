"""Each game's example position, and changed copies of it."""

import json
from functools import cache

import pytest

import freaks_env
from freaks_env import PositionError

_loaded = cache(freaks_env.load_game)


def example(game, changes=None):
    """`changes` maps paths, such as "players.0.cards", to their new values."""
    path = _loaded(game).default_pack_path().with_name("position.example.json")
    data = json.loads(path.read_text(encoding="utf-8"))
    for place, value in (changes or {}).items():
        *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
        parent = data
        for step in steps:
            parent = parent[step]
        parent[last] = value
    return data


def at_example(game, changes=None, seed=0, **options):
    env = freaks_env.make(game if options else _loaded(game), record_events=True, **options)
    env.reset(seed=seed, options={"position": example(game, changes)})
    return env


def assert_refused(game, changes, message, **options):
    with pytest.raises(PositionError) as refusal:
        at_example(game, changes, **options)
    assert message in str(refusal.value)
