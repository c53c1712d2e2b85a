"""Values of expressions in floats, over arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import ClassVar, TypeAlias

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.errors import ConditionError
from boundkit.notation.evaluator import RELATIONS, Evaluator, Given, Values, fold, free_names, members, needed_names
from boundkit.notation.operators import Geometric, Iterate, Named, least, unnamed
from boundkit.notation.walker import Operations, rule

Real: TypeAlias = FloatArray  # one number is numpy's scalar, which acts as an array with no axes
Whole: TypeAlias = "IntArray | int"

EPSILON = 2.0**-51
TINY = 2.0**-1022  # below it floats lose digits, so it bounds the error of an underflow
FUNCTIONS = {
    sp.exp: np.exp, sp.log: np.log, sp.Abs: np.abs, sp.sign: np.sign, sp.floor: np.floor, sp.ceiling: np.ceil,
    sp.tanh: np.tanh, sp.cosh: np.cosh, sp.sinh: np.sinh, sp.sin: np.sin, sp.cos: np.cos, sp.atan: np.arctan,
}  # fmt: skip
_FOLDS: dict[type, tuple[Callable[[Real, Real], Real], np.ufunc]] = {
    sp.Add: (operator.add, np.add), sp.Mul: (operator.mul, np.multiply),
    sp.Min: (np.minimum, np.minimum), sp.Max: (np.maximum, np.maximum),
}  # fmt: skip
RANGE_FOLDS: dict[type, tuple[np.ufunc, float]] = {
    sp.Sum: (np.add, 0.0), sp.Product: (np.multiply, 1.0), least: (np.minimum, np.inf),
}  # fmt: skip
_SAME = 2e-15  # the share by which two numbers may differ, and count as equal
_LONG = 10_000  # members of an array that is worth reusing


class Floats(Evaluator[Real]):
    """Plain floats, as fast as numpy. Any value may be an array, and the index of a range runs along a new first axis.

    What is undefined is NaN, so call it under `np.errstate`. A number near 1 goes through its distance from 1, so that
    (1 + 1/t)**t is e at any large t.
    """

    operations: ClassVar[Operations] = {
        **FUNCTIONS,
        sp.floor: lambda value: np.floor(snapped(value)),
        sp.ceiling: lambda value: np.ceil(snapped(value)),
        sp.And: fold(np.logical_and),
        sp.Or: fold(np.logical_or),
    }

    def __init__(self, values: Values) -> None:
        self.values = self._given = values
        self._known: dict[sp.Basic, Real] = {}

    def number(self, value: Given, symbol: sp.Symbol) -> Real:
        return real(value)

    def whole(self, node: sp.Basic) -> Whole:
        value = self(node)
        if not _is_whole(value) and not _is_whole(value := snapped(value)):
            raise ConditionError(f"The index {node} must be a whole number.")
        return value.astype(np.int64) if value.ndim else int(value)

    def member(self, name: str, sequence: list, index: Whole) -> Given:
        first = int(np.min(index))
        return np.array(members(name, sequence, first, int(np.max(index))), dtype=float)[index - first]

    def span(self, index: str, low: int, high: int, body: sp.Basic) -> IntArray:
        """An index of `body` from low to high, on an axis of its own."""
        shapes = {name: value.shape for name, value in self.values.items() if isinstance(value, np.ndarray)}
        others = np.broadcast_shapes(*(shapes.get(name, ()) for name in needed_names(body, self.values) - {index}))
        limits.require("An index of a sum with no closed form", max(-low, high), 2**53)
        _afford((high - low + 1) * math.prod(others))
        return np.arange(low, high + 1).reshape(-1, *[1] * max(map(len, shapes.values()), default=0))

    @rule(sp.Symbol, Named)
    def _remembered(self, node: sp.Symbol | Named) -> Real:
        known = self._known if self.values is self._given else {}
        if node not in known:
            known[node] = self.symbol(node) if node.is_Symbol else self.defined(node)
        return known[node]

    @rule(sp.Number, sp.NumberSymbol)
    def _literal(self, node: sp.Expr) -> Real:
        return float_of(node)

    @rule(*_FOLDS)
    def _folded(self, node: sp.Expr) -> Real:
        """Single numbers go first, and an array that nothing else holds is reused: both save passes over memory."""
        (operation, on_arrays), operands = _FOLDS[node.func], [*map(self, node.args)]
        if max([each.size for each in operands]) < _LONG:
            return reduce(operation, operands)
        unused = (each.is_Add or each.is_Mul or each.is_Pow for each in node.args)
        (total, spare), *rest = sorted(zip(operands, unused, strict=True), key=lambda operand: operand[0].size)
        for value, free in rest:
            shape = np.broadcast(total, value).shape
            spares = (each for each, usable in ((total, spare), (value, free)) if usable and each.shape == shape)
            total, spare = on_arrays(total, value, out=next(spares, None) if shape else None), True
        return total

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> Real:
        exponent = self(node.exp)
        if (abs(exponent).max() if exponent.ndim else abs(exponent)) < 100:
            return self(node.base) ** (exponent if exponent.ndim else float(exponent))
        return self._near_one(node.base, lambda x: np.exp(exponent * np.log1p(x)), lambda base: base**exponent)

    @rule(sp.log)
    def _log(self, node: sp.log) -> Real:
        return self._near_one(node.args[0], np.log1p, np.log)

    @rule(Geometric)
    def _geometric(self, node: Geometric) -> Real:
        count = self(node.args[1])
        return self._near_one(
            node.args[0],
            lambda x: np.where(x == 0, count, np.expm1(count * np.log1p(x)) / x),
            lambda ratio: (ratio**count - 1) / (ratio - 1),
        )

    def _near_one(self, node: sp.Expr, of_excess: Callable[[Real], Real], of_value: Callable[[Real], Real]) -> Real:
        excess = self(_excess(node))
        near = abs(excess) < 0.5
        if near.all() if near.ndim else near:
            return of_excess(excess)
        far = of_value(self(node))
        return np.where(near, of_excess(excess), far) if near.ndim and near.any() else far

    @rule(sp.Rel)
    def _relation(self, node: sp.Rel) -> BoolArray:
        return related(self(node.lhs), node.rel_op, self(node.rhs))

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Real:
        def truth(relation: sp.Rel) -> Real:
            left, right = map(self, relation.args)
            return np.where(np.isnan(left - right), np.nan, related(left, relation.rel_op, right))

        return first_true([truth_of(case, truth) for _, case in node.args], [self(value) for value, _ in node.args])

    @rule(sp.Sum, sp.Product, least)
    def _ranged(self, node: sp.Sum | sp.Product) -> Real:
        *inner, (index, *ends) = node.limits
        operation, empty = RANGE_FOLDS[node.func]
        if has_like_terms(node):
            count = np.maximum(self(ends[1]) - self(ends[0]) + 1, 0)
            return self(node.function) * count if operation is np.add else self(node.function) ** count
        body = node.func(node.function, *inner) if inner else node.function
        low, high = (np.asarray(self.whole(end)) for end in ends)
        if low.min() > high.max():
            return np.full(np.broadcast(low, high).shape, empty)[()]
        indices = self.span(index.name, int(low.min()), int(high.max()), body)
        terms = np.broadcast_arrays(self.at({index.name: indices}, body), indices)[0]
        if low.size > 1 and high.size > 1:
            _afford(np.broadcast(terms, low, high).size)
            return operation.reduce(np.where((low <= indices) & (indices <= high), terms, empty))
        if low.size == high.size == 1:
            return operation.reduce(terms)
        # One end is fixed, so running totals from it serve every value of the other.
        totals = operation.accumulate(terms if low.size == 1 else terms[::-1])
        last = (high - low).reshape(*[1] * (totals.ndim - (high - low).ndim), *(high - low).shape)
        return np.where(last < 0, empty, np.take_along_axis(totals, np.maximum(last, 0), axis=0))[0]


def real(value: Given) -> Real:
    """One number as numpy's scalar, whose arithmetic is ten times quicker than that of an array with no axes."""
    if type(value) is np.float64:
        return value  # type: ignore[return-value]
    return np.asarray(value, dtype=float)[()]


def snapped(value: Real) -> Real:
    """The whole number that the value is up to rounding, if any: in floats, 49·(1/49) is less than 1."""
    near = abs(value - (nearest := np.rint(value))) <= _SAME * abs(nearest)
    if not near.ndim:
        return nearest if near else real(value)
    return np.where(near, nearest, value) if near.any() else value


def _is_whole(value: Real) -> bool:
    return not (value - np.rint(value)).any() if value.ndim else float(value).is_integer()


def related(left: Real, relation: str, right: Real) -> BoolArray:
    """Whether the relation holds. Sides that differ by rounding alone are equal."""
    slack = np.minimum(abs(left if left.size < right.size else right), 1e308) * _SAME
    if relation in ("==", "!="):
        return (abs(left - right) <= slack) == (relation == "==")
    shift = slack if relation in ("<=", ">") else -slack
    return RELATIONS[relation](*((left - shift, right) if left.size < right.size else (left, right + shift)))


def truth_of(case: sp.Basic, of_relation: Callable[[sp.Rel], Real]) -> Real:
    """1, 0, or NaN where it is unknown. One false part settles an `And`, and one true part an `Or`."""
    if not isinstance(case, sp.And | sp.Or):
        return of_relation(case) if case.is_Relational else np.asarray(float(bool(case)))
    parts = np.array(np.broadcast_arrays(*(truth_of(each, of_relation) for each in case.args)))
    settles = float(isinstance(case, sp.Or))
    return np.where((parts == settles).any(axis=0), settles, parts.mean(axis=0))


def first_true(truths: Sequence[Real], branches: Sequence[Real]) -> Real:
    """The first branch whose case is true; NaN if none is, or if an earlier case is unknown."""
    taken = [np.where(truth == 1, branch, np.nan) for truth, branch in zip(truths, branches, strict=True)]
    return np.select([truth != 0 for truth in truths], taken, np.nan)[()]


def _afford(terms: int) -> None:
    limits.require("The number of terms that have no closed form", terms, limits.SUM_TERMS)


@lru_cache(maxsize=1024)
def _excess(node: sp.Expr) -> sp.Expr:
    """node − 1, with the 1 cancelled on paper where it can be."""
    value = unnamed(node)
    if sp.S.One in sp.Add.make_args(value):
        return value - 1
    above, below = sp.fraction(value)
    return (above - below) / below


@lru_cache(maxsize=4096)
def has_like_terms(node: sp.Expr) -> bool:
    """Iterates are left out, since they can be had only by going through the range."""
    (index, _, _), *others = node.limits
    return not others and index.name not in free_names(node.function) and not node.has(Iterate, least)


@lru_cache(maxsize=4096)
def float_of(node: sp.Expr) -> Real:
    return np.asarray(float(node))[()]
