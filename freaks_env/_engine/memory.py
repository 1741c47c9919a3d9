"""Allocates the memory of a batch as one block, after making sure that there is enough."""

import itertools
import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freaks_env._engine.arrays import OUTPUTS, Arrays, Settings, Slot
from freaks_env._engine.threads import control_size
from freaks_env.checks import free_memory
from freaks_env.core.game import AnyGame
from freaks_env.core.intrinsics import CACHE_LINE
from freaks_env.core.legal import Legal
from freaks_env.core.records import Ints, dtype_of
from freaks_env.core.table import EVENT_WIDTH, Table
from freaks_env.errors import BatchTooLargeError

_ALWAYS_FITS = 16 << 20
_PAGE = 4096
# Each batch starts at another place in a page, since a copy between like places in two pages is slower.
_STARTS = itertools.count(0, 25 * CACHE_LINE)

Block = NDArray[np.uint8]


class BlockPlan(NamedTuple):
    """Where each array lies in the block."""

    places: list[tuple[tuple[int, ...], np.dtype[Any], int]]  # shape, dtype and offset
    size: int
    undone: int  # restoring this many of the first bytes undoes a step

    def views(self, game: AnyGame, block: Block, log: Ints) -> Arrays:
        views: list[Any] = [np.ndarray(shape, dtype, block, offset) for shape, dtype, offset in self.places]
        return Arrays(game.setups, log, *views)


def _per_game(game: AnyGame) -> dict[str, tuple[np.dtype[Any], tuple[int, ...]]]:
    return {
        **dict.fromkeys(("states", "finals"), (dtype_of(game.state_type), ())),
        "slots": (dtype_of(Slot), ()),
        "legal": (dtype_of(Legal), ()),
        **dict.fromkeys(("game_ids", "event_starts", "current_player", "rows", "actions"), (np.dtype(np.int64), ())),
        "observation": (np.dtype(np.float32), (game.layout.size,)),
        "action_mask": (np.dtype(np.int8), (game.num_actions,)),
        "rewards": (np.dtype(np.float32), (game.num_players,)),
        **dict.fromkeys(("terminated", "truncated"), (np.dtype(np.bool_), ())),
    }


def bytes_per_game(game: AnyGame) -> tuple[int, int]:
    """The memory that each game of a batch takes: for its outputs, and for everything else."""
    sizes = {name: dtype.itemsize * math.prod(shape) for name, (dtype, shape) in _per_game(game).items()}
    outputs = sum(sizes[name] for name in OUTPUTS)
    return outputs, sum(sizes.values()) - outputs


@lru_cache(maxsize=64)
def plan_block(game: AnyGame, num_envs: int, threads: int) -> BlockPlan:
    """Each array starts on a cache line, so that two threads' chunks share none."""
    arrays = {name: (dtype, (num_envs, *shape)) for name, (dtype, shape) in _per_game(game).items()}
    arrays["settings"], arrays["tables"] = (dtype_of(Settings), (1,)), (dtype_of(Table), (threads,))
    arrays["control"] = (np.dtype(np.int64), (control_size(threads),))
    places, size = {}, 0
    for name in Arrays._fields[Arrays._fields.index("settings") :]:
        dtype, shape = arrays[name]
        places[name] = (shape, dtype, size)
        size += -(-dtype.itemsize * math.prod(shape) // CACHE_LINE) * CACHE_LINE
    return BlockPlan(list(places.values()), size, places["finals"][2])


def new_block(game: AnyGame, num_envs: int, plan: BlockPlan, copies_outputs: bool) -> Block:
    if plan.size > _ALWAYS_FITS:
        needed = plan.size + copies_outputs * num_envs * bytes_per_game(game)[0]
        if needed > (free := free_memory()):
            raise BatchTooLargeError(
                f"{num_envs:,} games of {game.name} need {needed / 2**30:,.1f} GiB, and {free / 2**30:,.1f} GiB "
                f"is free; at most {int(num_envs * free / needed):,} would fit"
            )
    if num_envs == 1:
        return np.zeros(plan.size, np.uint8)
    memory = np.zeros(plan.size + _PAGE, np.uint8)
    start = (next(_STARTS) - memory.ctypes.data) % _PAGE
    return memory[start : start + plan.size]


def new_log(rows: int) -> Ints:
    return np.zeros((rows, 1 + EVENT_WIDTH), np.int32)
