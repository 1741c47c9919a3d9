"""Numba's compiler, arranged to optimise each rule once.

Left alone, Numba optimises every function together with all that it calls, and makes machine code of each. A helper
five calls deep is then optimised five times. Here a rule is only translated, and the work is done for the whole of
an entry point: a kernel, or a rule that is called by its address.
"""

from types import CodeType
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes, WithLifting

from freaks_env._engine.code_digest import MARK

RULE, INLINE, UNALIASED = "rule", "inline", "unaliased"  # what a function may be marked with
_ENVIRONMENT = "_ZN08NumbaEnv"


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _RuleLibrary(_Library):
    """Holds one rule's own code. What it calls is linked in only when something other than a rule asks for it."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        *callees, whole = _modules_of(self, set())
        whole = whole.clone()
        for callee in reversed(callees):  # the linker takes only what is called already
            whole.link_in(callee, preserve=True)
        return whole


def _modules_of(library: Any, seen: set[Any]) -> list[Any]:
    """The code of a library and of all that it calls, with every callee before its callers."""
    seen.add(library)
    if not isinstance(library, _RuleLibrary):
        return [library._get_module_for_linking()]
    callees = [module for each in library._linking_libraries if each not in seen for module in _modules_of(each, seen)]
    return [*callees, JITCodeLibrary._get_module_for_linking(library)]


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Linked rules become private: then they inline freely, and no two games' can be taken for each other."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        for variable in self._final_module.global_variables:  # each rule has one, slow to load, which goes if unused
            if variable.name.startswith(_ENVIRONMENT) and self.name not in variable.name:
                variable.linkage = Linkage.linkonce_odr
        # Short loops are unrolled once they are inlined, and then only the SLP pass can make vector code of them.
        built = self._codegen._module_pass_manager(slp_vectorize=True)
        passes, *builder = built if isinstance(built, tuple) else (built,)  # a pair from Numba 0.62
        passes.run(self._final_module, *builder)


@register_pass(mutates_CFG=False, analysis_only=False)
class _LowerRule(NativeLowering):  # type: ignore[misc]
    _name = "lower_rule"

    def run_pass(self, state: Any) -> bool:
        state.library = _RuleLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        # Set after typing, because Numba compiles a rule again for each set of flags that its callers have.
        state.flags.no_compile, state.flags.forceinline = True, getattr(state.func_id.func, MARK, "") == INLINE
        super().run_pass(state)
        state["cr"] = state["cr"]._replace(cfunc=object().__dir__)  # a key, which must be built in and is never called
        state.targetctx.insert_user_function(state["cr"].cfunc, state["cr"].fndesc, [state.library])
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _LowerEntry(NativeLowering):  # type: ignore[misc]
    _name = "lower_entry"

    def run_pass(self, state: Any) -> bool:
        state.library = _EntryLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.flags.noalias = getattr(state.func_id.func, MARK) == UNALIASED
        return bool(super().run_pass(state))


class RuleCompiler(CompilerBase):  # type: ignore[misc]
    """The `pipeline_class` of a rule."""

    lowering: type = _LowerRule

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        needless = {NopythonRewrites, WithLifting}  # for array expressions and `with`, which no rule has
        if not any(isinstance(each, CodeType) for each in self.state.func_id.code.co_consts):
            needless.add(InlineClosureLikes)
        pipeline.passes = [
            (self.lowering if each is NativeLowering else each, what)
            for each, what in pipeline.passes
            if each not in needless
        ]
        pipeline.finalize()
        return [pipeline]


class EntryCompiler(RuleCompiler):
    """The `pipeline_class` of an entry point."""

    lowering = _LowerEntry
