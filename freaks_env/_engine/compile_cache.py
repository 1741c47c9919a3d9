"""A disk cache of compiled functions whose name is a digest of their code. It trusts no file that it finds."""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from freaks_env.files import write_atomically

LOG = logging.getLogger("freaks_env.compiler")

_COMPILERS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PRIVATE = (llvm.Linkage.internal, llvm.Linkage.private)


class _DiskCache(NullCache):  # type: ignore[misc]
    """One file for each entry, and no index that could disagree with it. A file is a checksum and then the code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._format = function.__qualname__, CompileResultCacheImpl(function)

    def _path(self, codegen: Any) -> Path:
        """Machines of several kinds may share a folder, so the name holds all that machine code depends on."""
        maker = repr((codegen.magic_tuple(), _COMPILERS, numba.config.OPT))
        name = f"{self._name}-{hashlib.sha256(maker.encode()).hexdigest()[:16]}.nbc"
        return Path(self._format.locator.get_cache_path(), name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            stored = (path := self._path(context.codegen())).read_bytes()
            code = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == _checksum(path, code):
                (_, _, (_, outline)), *_ = entry = pickle.loads(code)
                if _lacks_symbols(llvm.parse_bitcode(outline)):
                    context.refresh()  # imports all of Numba's implementations, and SciPy's: half a second
                return self._format.rebuild(context, entry)
        LOG.info("Compiling. This can take half a minute, and happens once for each game and agent.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._format.check_cachable(compiled):
            (name, kind, (machine_code, bitcode)), *rest = self._format.reduce(compiled)
            outline = _outline(llvm.parse_bitcode(bitcode)).as_bitcode()
            path, code = self._path(compiled.codegen), dumps(((name, kind, (machine_code, outline)), *rest))
            with suppress(OSError):  # a full disk
                write_atomically(path, _checksum(path, code) + code)


def _outline(module: Any) -> Any:
    """Only a module's names: those it offers as variables, and those it needs as functions.

    Numba would keep its whole code, to inline it into callers, and no entry point has any.
    """
    outline = ir.Module()
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.linkage not in _PRIVATE:
            ir.GlobalVariable(outline, ir.IntType(8), symbol.name).initializer = ir.IntType(8)(0)
        elif symbol.is_declaration and not symbol.name.startswith("llvm."):
            ir.Function(outline, ir.FunctionType(ir.VoidType(), []), symbol.name)
    return llvm.parse_assembly(str(outline))


def _lacks_symbols(outline: Any) -> bool:
    names = (each.name for each in outline.functions if each.is_declaration and not each.name.startswith("llvm."))
    return not all(map(llvm.address_of_symbol, names))


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> None:
        LOG.info("Compiling. To do that only once, set NUMBA_CACHE_DIR to a folder that can be written.")


def cache_for(function: Callable[..., Any]) -> Any:
    """A cache for Numba's dispatcher of this function, which logs when there is compiling to do."""
    try:
        return _DiskCache(function)
    except RuntimeError:  # no folder can be written
        return _NoCache()
