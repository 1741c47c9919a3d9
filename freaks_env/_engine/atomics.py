"""The instructions for threads that Numba lacks, each with its plain-Python meaning."""

import sys
import threading
import time
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from freaks_env.core.intrinsics import cell_address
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


def _atomic_add(_: Any, cells: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("add", cell_address(context, builder, signature, values), values[2], "seq_cst")

    return types.int64(cells, types.int64, types.int64), generate


def _atomic_read(_: Any, cells: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(cell_address(context, builder, signature, values), "acquire", 8)

    return types.int64(cells, types.int64), generate


def _atomic_write(_: Any, cells: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store_atomic(values[2], cell_address(context, builder, signature, values), "release", 8)
        return context.get_dummy_value()

    return types.none(cells, types.int64, types.int64), generate


def _yield_core(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(cgutils.int32_t, []), name), [])
        return context.get_dummy_value()

    return types.none(), generate


_add, _read, _write, _wait = map(intrinsic, (_atomic_add, _atomic_read, _atomic_write, _yield_core))
_OPTIONS = {"_nrt": False, "forceinline": True}
overload(atomic_add, _OPTIONS)(lambda cells, index, amount: lambda cells, index, amount: _add(cells, index, amount))
overload(atomic_read, _OPTIONS)(lambda cells, index: lambda cells, index: _read(cells, index))
overload(atomic_write, _OPTIONS)(lambda cells, index, value: lambda cells, index, value: _write(cells, index, value))
overload(yield_core, _OPTIONS)(lambda: lambda: _wait())
