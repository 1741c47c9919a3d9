"""The instructions for threads that Numba lacks, each with its plain-Python meaning."""

import sys
import threading
import time
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from freaks_env._engine.instructions import instruction, item_address
from freaks_env.core.records import Longs

_PLAIN_LOCK = threading.Lock()


def atomic_add(cells: Longs, index: int, amount: int) -> int:
    """Adds to a cell that other threads use too, and returns what it held before."""
    with _PLAIN_LOCK:
        before = int(cells[index])
        cells[index] += amount
    return before


def atomic_read(cells: Longs, index: int) -> int:
    return int(cells[index])


def atomic_write(cells: Longs, index: int, value: int) -> None:
    with _PLAIN_LOCK:
        cells[index] = value


def yield_core() -> None:
    """Lets any other thread that wants this core have it. Returns at once if there is none."""
    time.sleep(0)


@instruction(atomic_add, lambda cells, index, amount: types.int64(cells, types.int64, types.int64))
def _atomic_add(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    cell = item_address(context, builder, signature.args[0], *values[:2])
    return builder.atomic_rmw("add", cell, values[2], "seq_cst")


@instruction(atomic_read, lambda cells, index: types.int64(cells, types.int64))
def _atomic_read(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load_atomic(item_address(context, builder, signature.args[0], *values), "acquire", 8)


@instruction(atomic_write, lambda cells, index, value: types.none(cells, types.int64, types.int64))
def _atomic_write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store_atomic(values[2], item_address(context, builder, signature.args[0], *values[:2]), "release", 8)
    return context.get_dummy_value()


@instruction(yield_core, lambda: types.none())
def _yield_core(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
    builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(cgutils.int32_t, []), name), [])
    return context.get_dummy_value()
