"""Walks a sympy expression. A subclass supplies the kind of number, and the values of points."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

import sympy as sp
from sympy.core.numbers import Exp1, Pi
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import BooleanTrue

from boundkit.errors import ConditionError
from boundkit.notation.operators import average
from boundkit.notation.parameters import j

FUNCTIONS = (sp.exp, sp.log, sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.tanh, sp.cosh, sp.sinh, sp.sin, sp.cos, sp.atan)
RELATIONS = (sp.Le, sp.Lt, sp.Ge, sp.Gt, sp.Eq, sp.Ne)
# All that a claim or a loss may hold beside numbers, symbols, sums and the notation's operators.
OPERATIONS = frozenset(
    {sp.Add, sp.Mul, sp.Pow, sp.Min, sp.Max, sp.Piecewise, ExprCondPair, sp.And, sp.Or, BooleanTrue, Exp1, Pi}
    | {*FUNCTIONS, *RELATIONS}
)


class Evaluator:
    """Calls the method `_Name` for a node of class `Name`, or of a subclass.

    `values` maps a symbol's name to a number, to a list of numbers, or to a formula in `j` and the other names.
    """

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    def __call__(self, node: sp.Basic) -> Any:
        kinds: tuple[type, type] = type(self), type(node)
        return _method(*kinds)(self, node)

    def at(self, bindings: dict[str, Any], node: sp.Basic) -> Any:
        """The node's value with some names bound anew."""
        outer = self.values
        self.values = {**outer, **bindings}
        try:
            return self(node)
        finally:
            self.values = outer

    def whole(self, node: sp.Basic) -> Any:
        """The value of an index or a count, as an integer."""
        raise NotImplementedError

    def bindings(self, limits: Sequence[sp.Tuple]) -> Iterator[dict[str, int]]:
        """Every value of the indices. The first range is the innermost, and a reversed range is empty."""
        index, low, high = limits[-1]
        for value in range(self.whole(low), self.whole(high) + 1):
            if len(limits) == 1:
                yield {index.name: value}
                continue
            inner = copy.copy(self)
            inner.values = {**self.values, index.name: value}
            for rest in inner.bindings(limits[:-1]):
                yield {index.name: value, **rest}

    def member(self, name: str, sequence: Sequence[Any], index: Any) -> Any:
        """The member of a list, counted from 1."""
        if not 1 <= index <= len(sequence):
            raise too_short(name, len(sequence), index)
        return sequence[index - 1]

    def _Symbol(self, node: sp.Symbol) -> Any:
        value = self.values[node.name]
        if isinstance(value, sp.Basic):
            return self(value)
        return self.member(node.name, value, self.whole(j)) if isinstance(value, list) else value

    def _Indexed(self, node: sp.Expr) -> Any:
        return self.at({j.name: self.whole(node.args[1])}, node.args[0])

    def _Named(self, node: sp.Expr) -> Any:
        return self(node.args[1])

    def _average(self, node: average) -> Any:
        return self(_as_sum(node))

    def _Add(self, node: sp.Expr) -> Any:
        return reduce(operator.add, map(self, node.args))

    def _Mul(self, node: sp.Expr) -> Any:
        return reduce(operator.mul, map(self, node.args))

    def _BooleanTrue(self, node: sp.Basic) -> Any:
        return True


def too_short(name: str, length: int, index: int) -> ConditionError:
    return ConditionError(f"{name}[{index}] is needed, and the list holds {name}[1] to {name}[{length}].")


@lru_cache(maxsize=4096)
def free_names(node: sp.Basic) -> frozenset[str]:
    return frozenset(symbol.name for symbol in node.free_symbols)


@lru_cache(maxsize=256)
def _as_sum(node: average) -> sp.Expr:
    return sp.Sum(node.function, *node.limits) / sp.Sum(1, *node.limits)


@cache
def _method(evaluator: type, node: type) -> Any:
    return next(
        getattr(evaluator, f"_{each.__name__}") for each in node.__mro__ if hasattr(evaluator, f"_{each.__name__}")
    )
