"""Compiles one of the package's own functions as a part of each kernel that calls it.

numba's `register_jitable` does the same job. But it optimises every function and turns it into machine code, and then
does so again within each caller.
"""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from functools import cache, wraps
from types import FunctionType

from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core.compiler import CompileResult, Flags, compile_extra
from numba.core.cpu import CPUContext
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import Signature
from numba.extending import lower_builtin, type_callable

from boundkit.jit.pipeline import Lean, Unfinished


def register(name: FunctionType, function: FunctionType) -> None:
    """Where compiled code calls the Python function `name`, it gets `function`."""

    @cache
    def compile_for(kinds: tuple[types.Type, ...], caller_allocates: bool) -> CompileResult:
        flags, target = Flags(), cpu_target.target_context
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
        flags.error_model, flags.boundscheck = "numpy", False
        flags.nrt = getattr(function, "allocating", caller_allocates)
        library = Unfinished(target.codegen(), function.__qualname__)
        return compile_extra(cpu_target.typing_context, target, function, kinds, None, flags, {}, library, Lean)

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
