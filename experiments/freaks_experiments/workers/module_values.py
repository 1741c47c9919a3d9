"""A worker imports a user's modules afresh. This carries over the values that a script has set in them."""

import os
import pickle
import secrets
import sys
from collections.abc import Iterator
from functools import cache
from pkgutil import resolve_name
from types import FunctionType, ModuleType
from typing import Any

from freaks_agents.factory import import_agent
from freaks_experiments.identity.survey import Survey
from freaks_experiments.identity.values import Digester, is_bookkeeping
from freaks_experiments.workers.interface import CannotTravelError
from freaks_experiments.workers.pickling import dumps, is_importable


class ModuleValues:
    """The values that an agent may use in the user's modules, and in their classes and functions, as they stand now.

    Args:
        agent: A function, a class or an object.
        label: What messages call it.
    """

    def __init__(self, agent: object, label: str) -> None:
        self._label, self._id, self._process = label, secrets.token_hex(8), os.getpid()
        self._values: dict[tuple[str, str], tuple[bytes, bytes | None]] = {}
        digester, pickles = _ByName(), dict[int, bytes | None]()
        for owner, name, value in _values_for(agent):
            if id(value) not in pickles:
                pickles[id(value)] = _pickled(value)
            self._values[owner, name] = digester.digest(value), pickles[id(value)]

    def restore(self) -> None:
        """In a worker, and once: replaces each value that its own import made differently."""
        if self._process == os.getpid() or self._id in _restored:
            return
        for module in dict.fromkeys(owner.partition(":")[0] for owner, _ in self._values):
            import_agent(f"{module}:__class__")  # as an agent's own module is, so it may lie in the working folder
        digester, load, changes = _ByName(), cache(pickle.loads), []
        for (owner, name), (digest, data) in self._values.items():
            own = vars(holder := resolve_name(owner))
            if name not in own or digester.digest(own[name]) != digest:
                if data is None:
                    cause = f"{owner.replace(':', '.').rstrip('.')}.{name} is another there, and cannot be pickled"
                    raise CannotTravelError(self._label, cause)
                changes.append((holder, name, load(data)))
        for change in changes:
            setattr(*change)
        _restored.add(self._id)


_restored = set[str]()


class _ByName(Digester):
    """A function or class counts by its name, since the values that it uses are compared on their own."""

    def _members(self, value: Any) -> list[Any]:
        if callable(value) and is_importable(value):
            return [f"{value.__module__}:{value.__qualname__}".encode()]
        return super()._members(value)


def _values_for(agent: object) -> Iterator[tuple[str, str, Any]]:
    """Each with its holder, as `resolve_name` takes it, and its name there."""
    survey = Survey(agent)
    mentioned = survey.names | survey.texts
    for module in sorted((survey.modules | survey.late_modules) & sys.modules.keys() - {"__main__"}):
        if getattr(sys.modules[module], "__spec__", None) is None:
            continue
        is_unread = module in survey.late_modules or survey.obstacle is not None
        holders: list[tuple[str, Any]] = [(f"{module}:", sys.modules[module])]
        for owner, holder in holders:
            for name, value in list(vars(holder).items()):
                is_own = isinstance(value, type | FunctionType) and value.__module__ == module and is_importable(value)
                if is_own and (path := f"{module}:{value.__qualname__}") not in dict(holders):
                    holders.append((path, value))
                is_used = is_unread or name in mentioned or holder is not sys.modules[module]
                if is_used and not is_bookkeeping(name, value) and not isinstance(value, ModuleType):
                    yield owner, name, value


def _pickled(value: object) -> bytes | None:
    try:
        return dumps(value)
    except Exception:
        return None
