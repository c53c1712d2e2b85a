"""Compiles a user's function so that its integers are Python's: where 64 bits would wrap round, it raises."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder, StateDict
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering, NopythonRewrites

from boundkit.arithmetic.arrays import FloatArray

# The ways to write an operation that can overflow, by the operation on floats that tells whether it does.
_SPELLINGS = {
    np.add: (operator.add, operator.iadd, np.add),
    np.subtract: (operator.sub, operator.isub, np.subtract),
    np.multiply: (operator.mul, operator.imul, np.multiply),
    np.power: (operator.pow, operator.ipow, pow, np.power),
    np.exp2: (operator.lshift, operator.ilshift, np.left_shift),
    np.square: (np.square,),
    np.prod: (np.prod, np.cumprod, "array.prod", "array.cumprod"),
}
_IN_FLOATS = {spelling: operation for operation, spellings in _SPELLINGS.items() for spelling in spellings}


def _integer_bits(kind: types.Type) -> int:
    number = kind.dtype if isinstance(kind, types.Array) else kind
    return number.bitwidth if isinstance(number, types.Integer) else 0


@cache
def _test(operation: Callable[..., FloatArray], bits: int) -> Callable[..., None]:
    limit = 2.0 ** (bits - 1)
    shifts, unary = operation is np.exp2, operation in (np.square, np.prod)

    def test(a: FloatArray, b: FloatArray) -> None:
        if not np.all(np.asarray(np.abs(operation(a * 1.0, b * 1.0)) < limit)):
            raise OverflowError("whole numbers overflow")

    def test_power(a: FloatArray, b: FloatArray) -> None:
        if not np.all(np.asarray((np.abs(np.power(a * 1.0, b)) < limit) & ((b >= 0) | (np.abs(a) == 1)))):
            raise OverflowError("a power of whole numbers overflows, or is not whole")

    def test_one(a: FloatArray, b: FloatArray) -> None:
        if not np.all(np.asarray(np.abs(operation(a * 1.0)) < limit)):
            raise OverflowError("whole numbers overflow")

    def test_shift(a: FloatArray, b: FloatArray) -> None:
        if not np.all(np.asarray(np.abs(a * np.exp2(b * 1.0)) < limit)):
            raise OverflowError("whole numbers overflow")

    return test_shift if shifts else test_one if unary else test_power if operation is np.power else test


class _Lower(Lower):
    def lower_expr(self, result: types.Type, expression: ir.Expr) -> object:
        if bits := _integer_bits(result):
            spelling, operands = self._parts(expression)
            if operands and spelling in _IN_FLOATS:
                pair = operands[0], operands[-1]
                signature = types.void(*(types.unliteral(self.typeof(each.name)) for each in pair))
                values = [self.loadvar(each.name) for each in pair]
                self.context.compile_internal(self.builder, _test(_IN_FLOATS[spelling], bits), signature, values)
        return super().lower_expr(result, expression)

    def _parts(self, expression: ir.Expr) -> tuple[object, list[ir.Var]]:
        if expression.op in ("binop", "inplace_binop"):
            return expression.fn, [expression.lhs, expression.rhs]
        if expression.op != "call":
            return None, []
        function = self.typeof(expression.func.name)
        bound = [expression.func] if isinstance(function, types.BoundFunction) else []  # it is held as its array
        return getattr(function, "typing_key", None), [
            self.func_ir.get_definition(each).value for each in bound
        ] or expression.args[:2]


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name, lowering_class = "boundkit_checked_lowering", _Lower


@register_pass(mutates_CFG=True, analysis_only=False)
class _Fusing(NopythonRewrites):
    """Fusing arithmetic on arrays of integers would hide it from the tests."""

    _name = "boundkit_fusing_of_floats"

    def run_pass(self, state: StateDict) -> bool:
        results = (
            each.return_type for node, each in state.calltypes.items() if getattr(node, "op", "") in ("binop", "call")
        )
        return not any(isinstance(each, types.Array) and _integer_bits(each) for each in results) and super().run_pass(
            state
        )


class CheckedIntegers(CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        own = {NativeLowering: _Lowering, NopythonRewrites: _Fusing}
        passes.passes = [(own.get(each, each), description) for each, description in passes.passes]
        passes.finalize()
        return [passes]
