"""Allocates the memory of a batch, after making sure that there is enough."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from freaks_env._engine.kernels import ON_ILLEGAL, Arrays, Settings, Slot
from freaks_env._engine.threads import new_control
from freaks_env.core.game import AnyGame
from freaks_env.core.intrinsics import CACHE_LINE
from freaks_env.core.legal import Legal
from freaks_env.core.records import dtype_of, new_records
from freaks_env.core.table import EVENT_WIDTH, Table
from freaks_env.errors import BatchTooLargeError

OUTPUTS = ("observation", "action_mask", "current_player", "rewards", "terminated", "truncated")
_ALWAYS_FITS = 16 << 20
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def _per_game(game: AnyGame) -> dict[str, np.dtype[Any]]:
    return {
        "states": dtype_of(game.state_type),
        "finals": dtype_of(game.state_type),
        "slots": dtype_of(Slot),
        "legal": dtype_of(Legal),
        "rows": np.dtype(np.int64),
        "actions": np.dtype(np.int64),
        "observation": np.dtype((np.float32, (game.layout.size,))),
        "action_mask": np.dtype((np.int8, (game.num_actions,))),
        "current_player": np.dtype(np.int64),
        "rewards": np.dtype((np.float32, (game.num_players,))),
        "terminated": np.dtype(np.bool_),
        "truncated": np.dtype(np.bool_),
    }


def bytes_per_game(game: AnyGame) -> tuple[int, int]:
    """The memory that each game of a batch takes: for its outputs, and for everything else."""
    sizes = {name: dtype.itemsize for name, dtype in _per_game(game).items()}
    outputs = sum(sizes[name] for name in OUTPUTS)
    return outputs, sum(sizes.values()) - outputs


def _free_memory() -> float:
    try:
        limit = float(int(_CONTAINER_LIMIT.read_text()))
    except (OSError, ValueError):
        limit = math.inf
    return min(limit, psutil.virtual_memory().available)


def _aligned_zeros(count: int, dtype: np.dtype[Any]) -> Any:
    """Starts on a cache line, so that two threads' chunks share none."""
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray((count,), dtype, memory, -memory.ctypes.data % CACHE_LINE)


def new_log(rows: int) -> Any:
    return np.zeros((rows, 1 + EVENT_WIDTH), np.int32)


def allocate(game: AnyGame, num_envs: int, threads: int, copy: bool) -> Arrays:
    outputs, rest = bytes_per_game(game)
    needed = num_envs * (rest + outputs * (2 if copy else 1))
    if needed > _ALWAYS_FITS and needed > (free := _free_memory()):
        raise BatchTooLargeError(
            f"{num_envs:,} games of {game.name} need {needed / 2**30:,.1f} GiB, and {free / 2**30:,.1f} GiB "
            f"is free; at most {int(num_envs * free / needed):,} would fit"
        )
    settings = new_records(Settings, 1)
    settings["shaped"] = game.options.reward_mode == "shaped"
    settings["on_illegal"] = ON_ILLEGAL[game.options.on_illegal]
    return Arrays(
        settings=settings,
        setups=game.setups,
        blank=new_records(game.state_type, 1),
        tables=new_records(Table, threads),
        control=new_control(threads),
        log=new_log(0),
        **{name: _aligned_zeros(num_envs, dtype) for name, dtype in _per_game(game).items()},
    )
