"""For compiled agents: one kernel that serves every game, and calls its rules by their addresses.

Each rule is then compiled once, whichever kernels use it. Our own stepping, heuristic and search work this way.

    @AnyGameKernel
    def count_choices(links, states, setups, legal, counts):
        for row in range(len(states)):
            clear(legal[0])
            call(links[0].list_actions, (states[row], setups[0], legal[0]))
            counts[row] = count_allowed(legal[0])

    count_choices(link(game, "list_actions"), batch.states, game.setups, new_records(Legal, 1), counts)
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import types

from freaks_env._engine.any_game import UNCOMPILED_RULES, call, call_for_float, call_for_int, copy_record
from freaks_env._engine.code_digest import MARK
from freaks_env._engine.entry_points import compile_entry
from freaks_env._engine.pipeline import UNALIASED
from freaks_env.core.compiler import Kernel
from freaks_env.core.game import AnyGame
from freaks_env.core.legal import Legal
from freaks_env.core.records import Record, Records, dtype_of, new_records
from freaks_env.core.rewards import share_estimator
from freaks_env.core.state import BaseSetup, BaseState
from freaks_env.core.table import Table

__all__ = ["AnyGameKernel", "Links", "call", "call_for_float", "call_for_int", "copy_record", "link"]


class AnyGameKernel(Kernel):
    """A `Kernel` that is compiled once for all games. Of a state or a setup, it knows only the base class's fields."""

    _heads = (dtype_of(BaseState), dtype_of(BaseSetup))


class Links(Record):
    """The addresses of one game's rules, or 0 for those not linked. Each takes `(state, setup, ...)` as in `Rules`.

    Attributes:
        begin: For `call`, with a table.
        list_actions: For `call`, with a cleared `Legal`.
        apply: For `call`, with a table and an action.
        observe: For `call`, with a seat and a zeroed vector.
        redraw_secrets: For `call`, with a table and a seat.
        check_invariants: For `call`.
        likely_share: For `call_for_float`, with a seat: see `share_estimator`.
        script: For `call_for_int`, with a table and a `Legal`: a scripted player's action.
    """

    begin: int
    list_actions: int
    apply: int
    observe: int
    redraw_secrets: int
    check_invariants: int
    likely_share: int
    script: int


@cache
def _type_of(record: type[Record]) -> Any:
    return numba.from_dtype(dtype_of(record))


_TABLE, _LEGAL = _type_of(Table), _type_of(Legal)
# What each returns, and then what it takes after the state and the setup.
_SIGNATURES = {
    "begin": (types.none, _TABLE),
    "list_actions": (types.none, _LEGAL),
    "apply": (types.none, _TABLE, types.int64),
    "observe": (types.none, types.int64, types.float32[::1]),
    "redraw_secrets": (types.none, _TABLE, types.int64),
    "check_invariants": (types.none,),
    "likely_share": (types.float64, types.int64),
    "script": (types.int64, _TABLE, _LEGAL),
}


def link(game: AnyGame, *names: str, **others: Callable[..., Any]) -> Records:
    """Compiles some of a game's rules, or loads them from the cache.

    Args:
        game: A loaded game. Of its options and pack, only `observation` matters: `observe` writes that kind.
        *names: Fields of `Links`, to be filled with the game's own rules.
        **others: Fields to be filled with other rules, such as `script=choose`.

    Returns:
        A read-only vector of one `Links`, for an `AnyGameKernel`.
    """
    records: Any = (game.state_type, game.setup_type)
    if "observe" in names and game.raw_rules and game.options.observation == "raw":
        names, others = (
            tuple(name for name in names if name != "observe"),
            {"observe": game.raw_rules.observe, **others},
        )
    return _links(records, game.rules, names, tuple(others.items()))


@cache
def _links(records: Any, rules: Any, names: tuple[str, ...], others: Any) -> Records:
    own, links = {**rules._asdict(), "likely_share": share_estimator(rules)}, new_records(Links, 1)
    for name, function in (*((name, own[name]) for name in names), *others):
        links[name] = _compiled(records, name, function)[0]
    links.flags.writeable = False
    return links


@cache
def _compiled(records: Any, name: str, function: Callable[..., Any]) -> tuple[int, Any]:
    """The address, and what keeps the code there alive."""
    if numba.config.DISABLE_JIT:
        UNCOMPILED_RULES.append(function)
        return len(UNCOMPILED_RULES) - 1, None

    def entry(arguments: tuple[Any, ...]) -> Any:
        return function(*arguments)

    def entry_with_no_result(arguments: tuple[Any, ...]) -> None:
        function(*arguments)

    result, *others = _SIGNATURES[name]
    chosen = entry_with_no_result if result == types.none else entry
    chosen.__name__ = name
    setattr(chosen, MARK, UNALIASED)  # no two arguments overlap, so a write to one costs no reload from another
    signature = result(types.Tuple([*map(_type_of, records), *others]))
    compiled = compile_entry(chosen, signature, no_cpython_wrapper=True)
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name), compiled
