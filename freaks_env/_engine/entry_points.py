"""Compiles an entry point, or loads it from the cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from freaks_env._engine import instructions, pipeline
from freaks_env._engine.code_digest import code_digest
from freaks_env._engine.compile_cache import cache_for
from freaks_env._engine.garbage import collector_paused

# Rules never allocate, so they go without reference counting, which would cost more than they do.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILER = b"".join(Path(module.__file__ or "").read_bytes() for module in (instructions, pipeline))


def compile_entry(function: Callable[..., Any], signature: Any, **options: Any) -> Any:
    """Numba's result for one signature. The machine code lives as long as the result is kept."""
    # Numba names cache files and symbols after the function, and watches only that function's own file.
    settings = repr((signature, options, bool(numba.config.BOUNDSCHECK)))
    function.__qualname__ = f"{function.__name__}_{code_digest(function, settings, _COMPILER)}"
    dispatcher = numba.njit(function, pipeline_class=pipeline.EntryCompiler, **OPTIONS, **options)
    dispatcher._cache = cache_for(function)
    with collector_paused():  # the compiler makes millions of objects, and frees few
        dispatcher.compile(signature)
    (compiled,) = dispatcher.overloads.values()
    for environment in compiled._find_referenced_environments():  # a rule that prints needs its own, or it hangs
        compiled.codegen.set_env(environment.env_name, environment)
    return compiled
