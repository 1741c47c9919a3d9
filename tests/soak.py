"""Plays a great many games, checking every position's invariants. Too long for the test suite.

    python -m tests.soak GAME GAMES RANDOMNESS OPTIONS...

The games are spread evenly over the OPTIONS, each given as JSON. RANDOMNESS is the share of actions that are
random; the heuristic picks the rest. A game that is stuck raises, or never lets this end.
"""

import json
import sys

import numpy as np

import freaks_agents
import freaks_env
from tests.playing import MixedPlayer


def soak(game, games, randomness, options):
    """Returns how many games were played to their end, and how many of those were truncated."""
    batch = freaks_env.make_batch(game, min(256, games), seed=0, copy=False, auto_reset=False, **options)
    agent = freaks_agents.make("random", batch, seed=0) if randomness == 1 else None
    player = None if agent else MixedPlayer(batch, randomness=randomness)
    batch.reset()
    begun, ended, truncated, rows = batch.num_envs, 0, 0, batch.checked_rows(None)
    while len(rows):
        actions = agent.act(batch, rows) if agent else player.act(batch)[rows]
        step = batch.step(actions, rows)
        batch.check_invariants()
        over = np.flatnonzero(step.terminated | step.truncated)
        if len(over):
            ended, truncated = ended + len(over), truncated + int(step.truncated.sum())
            again, retired = np.split(over, [games - begun])
            batch.restart(again)
            begun += len(again)
            rows = np.setdiff1d(rows, retired) if len(retired) else rows
    return ended, truncated


if __name__ == "__main__":
    game, games, randomness, *variants = sys.argv[1:]
    for variant in variants:
        ended, truncated = soak(game, -(-int(games) // len(variants)), float(randomness), json.loads(variant))
        print(f"{variant}: {ended:,} games, {truncated:,} truncated ({truncated / ended:.3%})")
