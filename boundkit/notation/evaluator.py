"""The value of a formula. A subclass supplies the kind of number, and the values of points."""

from __future__ import annotations

import copy
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, ClassVar, TypeAlias

import sympy as sp
from sympy.core.numbers import Exp1, Pi
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanTrue

from boundkit.errors import ConditionError, InputError
from boundkit.notation.operators import Geometric, Measurement, Named, average
from boundkit.notation.parameters import Indexed, j
from boundkit.notation.walker import Operations, Value, Walker, rule

if TYPE_CHECKING:
    import numpy as np
    from flint import arb, fmpq

FUNCTIONS = (sp.exp, sp.log, sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.tanh, sp.cosh, sp.sinh, sp.sin, sp.cos, sp.atan)
RELATIONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
# All that a claim or a loss may hold beside numbers, symbols, sums and the notation's operators.
OPERATIONS = frozenset(
    {sp.Add, sp.Mul, sp.Pow, sp.Min, sp.Max, sp.Piecewise, ExprCondPair, sp.And, sp.Or, BooleanTrue, Exp1, Pi}
    | {*FUNCTIONS, sp.Le, sp.Lt, sp.Ge, sp.Gt, sp.Eq, sp.Ne}
)

# A name stands for a number, a formula in j and the other names, an array (a sweep), or a list (one for each step).
Given: TypeAlias = "float | fmpq | arb | sp.Expr | np.ndarray | list"
Values: TypeAlias = "Mapping[str, Given]"


def fold(operation: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    """The operation on any number of operands."""
    return lambda *operands: reduce(operation, operands)


class Evaluator(Walker[Value]):
    operations: ClassVar[Operations] = {
        sp.Add: fold(operator.add),
        sp.Mul: fold(operator.mul),
        BooleanTrue: lambda: True,
    }

    def __init__(self, values: Values) -> None:
        self.values = values

    def at(self, bindings: Values, node: sp.Basic) -> Value:
        """The node's value with some names bound anew."""
        outer = self.values
        self.values = {**outer, **bindings}
        try:
            return self(node)
        finally:
            self.values = outer

    def number(self, value: Given, symbol: sp.Symbol) -> Value:
        """A symbol's value as this kind of number."""
        raise NotImplementedError

    def whole(self, node: sp.Basic) -> int | np.ndarray:
        """The value of an index or a count: integers, where the numbers are arrays."""
        raise NotImplementedError

    def member(self, name: str, sequence: list, index: int | np.ndarray) -> Given:
        return members(name, sequence, int(index), int(index))[0]

    def bindings(self, limits: Sequence[sp.Tuple]) -> Iterator[dict[str, int]]:
        """Every value of the indices. The first range is the innermost, and a reversed range is empty."""
        index, low, high = limits[-1]
        for value in range(int(self.whole(low)), int(self.whole(high)) + 1):
            if len(limits) == 1:
                yield {index.name: value}
                continue
            inner = copy.copy(self)
            inner.values = {**self.values, index.name: value}
            for rest in inner.bindings(limits[:-1]):
                yield {index.name: value, **rest}

    @rule(sp.Symbol)
    def symbol(self, node: sp.Symbol) -> Value:
        value = self.values[node.name]
        if isinstance(value, list):
            value = self.member(node.name, value, self.whole(j))
        return self(value) if isinstance(value, sp.Basic) else self.number(value, node)

    @rule(Measurement)
    def _measured(self, node: Measurement) -> Value:
        """One that is known at the start is among the values, under its text."""
        if (name := _text(node)) not in self.values:
            raise InputError(f"{name} has no value here: {type(self).__name__} has no rule for it.")
        return self(sp.Symbol(name))

    @rule(Indexed)
    def _at_step(self, node: Indexed) -> Value:
        return self.at({j.name: self.whole(node.args[1])}, node.args[0])

    @rule(Named, Geometric, average)
    def defined(self, node: Named | Geometric | average) -> Value:
        return self(_definition(node))


@lru_cache(maxsize=4096)
def free_names(node: sp.Basic) -> frozenset[str]:
    return frozenset(symbol.name for symbol in node.free_symbols)


def needed_names(node: sp.Basic, values: Values) -> set[str]:
    """Every name that a formula depends on, also through the formulas among the values."""
    inner = (value for name in free_names(node) if isinstance(value := values.get(name), sp.Basic))
    return set(free_names(node)).union(*(needed_names(each, values) for each in inner))


def members(name: str, sequence: list, first: int, last: int) -> list:
    """Those from `first` to `last`, counted from 1."""
    if first < 1 or last > len(sequence):
        holds = f"the list holds {name}[1] to {name}[{len(sequence)}]"
        raise ConditionError(f"{name}[{first if first < 1 else last}] is needed, and {holds}.")
    return sequence[first - 1 : last]


@lru_cache(maxsize=1024)
def _definition(node: Named | Geometric | average) -> sp.Expr:
    if isinstance(node, average):
        return sp.Sum(node.function, *node.limits) / sp.Sum(1, *node.limits)
    if isinstance(node, Named):
        return node.args[1]
    ratio, count = node.args
    return sp.Piecewise((count, sp.Eq(ratio, 1)), ((ratio**count - 1) / (ratio - 1), True))


_text = lru_cache(maxsize=256)(str)
