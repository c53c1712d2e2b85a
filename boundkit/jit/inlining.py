"""Compiles one of the package's own functions as a part of each kernel that calls it.

numba's `register_jitable` does the same job. But it optimises every function and turns it into machine code, and then
does so again within each caller. It also tests every index for a negative value, which none of these functions uses.
"""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from functools import cache, wraps
from types import FunctionType

from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, CompileResult, DefaultPassBuilder, Flags, StateDict, compile_extra
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.cpu import CPUContext
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NoPythonSupportedFeatureValidation
from numba.core.typing import Signature
from numba.extending import lower_builtin, type_callable


def register(name: FunctionType, function: FunctionType) -> None:
    """Where compiled code calls the Python function `name`, it gets `function`."""

    @cache
    def compile_for(kinds: tuple[types.Type, ...], caller_allocates: bool) -> CompileResult:
        flags, target = Flags(), cpu_target.target_context
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
        flags.error_model, flags.boundscheck = "numpy", False
        flags.nrt = getattr(function, "allocating", caller_allocates)
        library = _Unfinished(target.codegen(), function.__qualname__)
        return compile_extra(
            cpu_target.typing_context, target, function, kinds, None, flags, {}, library, UnsignedPipeline
        )

    @wraps(name)
    def signature_for(*kinds: types.Type, **named: types.Type) -> Signature:
        in_order = inspect.signature(name).bind(*kinds, **named).args
        return compile_for(tuple(map(types.unliteral, in_order)), ConfigStack().top().nrt).signature

    def call(context: CPUContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]) -> Value:
        result = compile_for(tuple(signature.args), context.enable_nrt)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    type_callable(name)(lambda _: signature_for)
    lower_builtin(name, types.VarArg(types.Any))(call)


class _Unfinished(JITCodeLibrary):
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


class UnsignedPipeline(CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]
