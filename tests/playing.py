"""Ways to play games, and to build positions, for tests."""

import numpy as np

import freaks_env


def started(game, seed=0, **options):
    env = freaks_env.make(game, record_events=True, **options)
    env.reset(seed=seed)
    return env


def legal_names(env):
    return {env.action_name(action) for action in np.flatnonzero(env.last()[0]["action_mask"])}


def play(env, *names, dice=None):
    """Plays actions by name, with these dice next if any are given, and returns the events that followed."""
    seen = len(env.events)
    if dice is not None:
        env.batch.script_dice(dice)
    for name in names:
        env.step(env.game.action_names.index(name))
    env.batch.check_invariants()
    return env.events[seen:]


def same_position(first, second):
    """Field by field, because the padding between fields means nothing."""
    return all(np.array_equal(first[name], second[name]) for name in first.dtype.names)
