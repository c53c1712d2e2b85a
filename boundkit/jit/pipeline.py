"""numba's compiler, without the work that the package's own functions do not need.

They define no function, hold no `with` block, use no negative index, and nearly all count no references.
"""

from __future__ import annotations

import llvmlite.binding as llvm
from numba import types
from numba.core import ir, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder, StateDict
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass

_WRAPPER = "_ZN7cpython"  # starts the name of the long code that unpacks Python's arguments, which runs once a call
_NEEDLESS = {
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
}


class Lean(CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        state = self.state
        if state.library is None:
            state.library = _Finished(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        passes = DefaultPassBuilder.define_nopython_pipeline(state)
        passes.passes = [each for each in passes.passes if each[0] not in _NEEDLESS]
        passes.add_pass_after(_UnsignedIndices, typed_passes.NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]


class _Finished(JITCodeLibrary):
    """Code that is optimised once, as a whole. numba does so function by function, and then twice over."""

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        """Only so far that there is less to copy into each caller."""
        module.data_layout, passes = self._codegen._data_layout, llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name.startswith(_WRAPPER) and not function.is_declaration:
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        passes, builder = self._codegen._module_pass_manager(opt=2)
        passes.run(self._final_module, builder)


class Unfinished(_Finished):
    """Code that is optimised and turned into machine code only as a part of its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    _name = "boundkit_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: StateDict) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or (isinstance(node, ir.Expr) and node.op == "getitem")
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(kind: types.Type) -> types.Type:
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([*map(_unsigned, kind)])
    return types.uintp if isinstance(kind, types.Integer) else kind
