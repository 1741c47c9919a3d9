"""Plays a great many games, checking every position's invariants. Too long for the test suite.

    python -m tools.soak GAME GAMES RANDOMNESS OPTIONS...

The games are spread evenly over the OPTIONS, each given as JSON. RANDOMNESS is the share of actions that are
random; the heuristic picks the rest. A game that is stuck raises, or never lets this end.
"""

import json
import sys
from typing import Any

import numpy as np

import freaks_env
from tools.mixed_player import MixedPlayer


def soak(game: str, games: int, randomness: float, options: dict[str, Any]) -> tuple[int, int]:
    """Returns how many games were played to their end, and how many of those were truncated."""
    batch = freaks_env.make_batch(game, min(256, games), seed=0, copy=False, auto_reset=False, **options)
    player = MixedPlayer(batch, randomness=randomness)
    batch.reset()
    begun, ended, truncated, rows = batch.num_envs, 0, 0, batch.checked_rows(None)
    while len(rows):
        actions = player.random.act(batch, rows) if randomness == 1 else player.act(batch)[rows]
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
