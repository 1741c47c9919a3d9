"""Numba's compiler, arranged to optimise each rule once.

Left alone, Numba optimises every function together with all that it calls, and makes machine code of each. A helper
five calls deep is then optimised five times. Here a rule is only translated, and the work is done for the whole of
an entry point: a kernel, or a rule that is called by its address.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

from freaks_env._engine.code_digest import MARK

INLINE, UNALIASED = "inline", "unaliased"  # what a function may be marked with


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Linked rules become private: then they inline freely, and no two games' can be taken for each other."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        # Short loops are unrolled once they are inlined, and then only the SLP pass can make vector code of them.
        built = self._codegen._module_pass_manager(slp_vectorize=True)
        passes, *builder = built if isinstance(built, tuple) else (built,)  # a pair from Numba 0.62
        passes.run(self._final_module, *builder)


@register_pass(mutates_CFG=True, analysis_only=False)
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


@register_pass(mutates_CFG=True, analysis_only=False)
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
        pipeline.passes = [(self.lowering if each is NativeLowering else each, what) for each, what in pipeline.passes]
        pipeline.finalize()
        return [pipeline]


class EntryCompiler(RuleCompiler):
    """The `pipeline_class` of an entry point."""

    lowering = _LowerEntry
