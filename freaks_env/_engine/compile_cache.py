"""Numba's disk cache, for functions whose name is a digest of their code."""

import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, NullCache

LOG = logging.getLogger("freaks_env.compiler")


class _DiskCache(FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """The processor alone. Numba would add the pickled closure, which differs between a source and its .pyc."""
        return codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError, OSError):  # a crash cut the file short
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            LOG.info("Compiling. This can take half a minute, and happens once for each game and agent.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk
            super().save_overload(signature, compiled)


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> None:
        LOG.info("Compiling. To do that only once, set NUMBA_CACHE_DIR to a folder that can be written.")


def cache_for(function: Callable[..., Any]) -> Any:
    """A cache for Numba's dispatcher of this function, which logs when there is compiling to do."""
    try:
        return _DiskCache(function)
    except RuntimeError:  # no folder can be written
        return _NoCache()
