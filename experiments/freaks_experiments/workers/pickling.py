"""Cloudpickle, and the everyday parts of a script that it leaves behind: caches, dispatchers and locks."""

import io
import sys
import threading
from collections.abc import Callable
from functools import cached_property, lru_cache, singledispatch
from types import FunctionType
from typing import Any

import cloudpickle

_CACHED = type(lru_cache(repr))
_DISPATCHING = singledispatch(repr).__code__  # type: ignore[attr-defined]
_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}


def dumps(value: object) -> bytes:
    """A pickle for another process. There a cache starts empty, and a lock free."""
    with io.BytesIO() as file:
        _Pickler(file).dump(value)
        return file.getvalue()


def is_importable(value: Any) -> bool:
    """Whether another process finds this very function or class under its own name."""
    module = getattr(value, "__module__", None)
    if module in (None, "__main__") or module in cloudpickle.list_registry_pickle_by_value():
        return False
    found: Any = sys.modules.get(module)
    for part in str(getattr(value, "__qualname__", "?")).split("."):
        found = getattr(found, part, None)
    return found is value


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is threading.local:
            return kind, (), dict(vars(value))
        if kind is cached_property:
            return kind, (value.func,), {"attrname": value.attrname}
        if kind is _CACHED and not is_importable(value):
            own = {name: each for name, each in vars(value).items() if name != "cache_parameters"}
            return _cached, (value.__wrapped__, value.cache_parameters()), own
        if kind is FunctionType and value.__code__ is _DISPATCHING and not is_importable(value):
            return _dispatching, (dict(value.registry),)
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _dispatching(registry: dict[type, Callable[..., Any]]) -> Any:
    dispatcher = singledispatch(registry[object])
    for kind, function in registry.items():
        dispatcher.register(kind, function)
    return dispatcher
