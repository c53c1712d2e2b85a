"""Values of expressions in floats, over arrays, each with an allowance for rounding."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import ClassVar, TypeAlias

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.errors import ConditionError
from boundkit.notation.evaluator import RELATIONS, Evaluator, Given, Values, fold, free_names, members, needed_names
from boundkit.notation.operators import Geometric, Iterate, Named, Scalar, least, unnamed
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
_RANGES: dict[type, tuple[np.ufunc, float]] = {
    sp.Sum: (np.add, 0.0), sp.Product: (np.multiply, 1.0), least: (np.minimum, np.inf),
}  # fmt: skip
_SAME = 2e-15  # the share by which two numbers may differ, and count as equal
_LONG = 10_000  # members of an array that is worth reusing


class Rounded:
    """A value, and how far from it the true one may lie. Both may be arrays."""

    __slots__ = ("error", "value")

    def __init__(self, value: Real | float, error: Real | float = 0.0) -> None:
        self.value: Real = np.asarray(value)
        self.error: Real = np.asarray(error)

    def __add__(self, other: Rounded) -> Rounded:
        value = self.value + other.value
        return Rounded(value, self.error + other.error + EPSILON * abs(value))

    def __sub__(self, other: Rounded) -> Rounded:
        return self + Rounded(-other.value, other.error)

    def __mul__(self, other: Rounded) -> Rounded:
        value = self.value * other.value
        carried = (abs(self.value) + self.error) * other.error + abs(other.value) * self.error
        return Rounded(value, carried + (EPSILON * abs(value) + TINY))

    def __abs__(self) -> Rounded:
        return Rounded(abs(self.value), self.error)

    def apply(self, function: Callable[[Real], Real], floor: float = -np.inf) -> Rounded:
        """A function that is monotone over so short a range. It is defined from `floor` up."""
        low, middle, high = (function(np.maximum(self.value + side * self.error, floor)) for side in (-1, 0, 1))
        return Rounded(middle, np.maximum(abs(low - middle), abs(high - middle)) + EPSILON * abs(middle) + TINY)

    def total(self) -> Rounded:
        """The sum over the axis of indices."""
        value, error = np.broadcast_arrays(self.value, self.error + 16 * EPSILON * abs(self.value))
        return Rounded(value.sum(-2, keepdims=True), error.sum(-2, keepdims=True))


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
        return np.asarray(value, dtype=float)[()]

    def whole(self, node: sp.Basic) -> Whole:
        value = self(node)
        if np.any(value % 1) and np.any((value := snapped(value)) % 1):
            raise ConditionError(f"The index {node} must be a whole number.")
        return np.asarray(value, dtype=np.int64) if np.ndim(value) else int(value)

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
        return _constant(node)

    @rule(*_FOLDS)
    def _folded(self, node: sp.Expr) -> Real:
        """Single numbers go first, and an array that nothing else holds is reused: both save passes over memory."""
        (operation, on_arrays), operands = _FOLDS[node.func], [*map(self, node.args)]
        if all(each.size < _LONG for each in operands):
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
        if near.all():
            return of_excess(excess)
        return np.where(near, of_excess(excess), of_value(self(node))) if near.any() else of_value(self(node))

    @rule(sp.Rel)
    def _relation(self, node: sp.Rel) -> BoolArray:
        return related(self(node.lhs), node.rel_op, self(node.rhs))

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Real:
        def truth(relation: sp.Rel) -> Real:
            left, right = map(self, relation.args)
            return np.where(np.isnan(left - right), np.nan, related(left, relation.rel_op, right))

        return _chosen([_truth(case, truth) for _, case in node.args], [self(value) for value, _ in node.args])

    @rule(sp.Sum, sp.Product, least)
    def _ranged(self, node: sp.Sum | sp.Product) -> Real:
        *inner, (index, *ends) = node.limits
        operation, empty = _RANGES[node.func]
        if _has_like_terms(node):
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


class Allowances(Evaluator[Rounded]):
    """`Rounded` values. Arrays have the axes (run, index, coordinate), and a sum is taken a stretch at a time."""

    stretch = 1 << 15
    operations: ClassVar[Operations] = {
        sp.Abs: abs,
        sp.Max: lambda *parts: _extreme(np.maximum, parts),
        sp.Min: lambda *parts: _extreme(np.minimum, parts),
    }

    def whole(self, node: sp.Basic) -> Whole:
        return Floats(self.values).whole(node)

    def member(self, name: str, sequence: list, index: Whole) -> Given:
        return Floats({}).member(name, sequence, index)

    def number(self, value: Given | Rounded, symbol: sp.Symbol) -> Rounded:
        if isinstance(value, Rounded):
            return value
        number = np.asarray(value, dtype=float)[()]
        return Rounded(number, _of_rounding(number, bool(symbol.is_integer)))

    @rule(sp.Number, sp.NumberSymbol)
    def _literal(self, node: sp.Expr) -> Rounded:
        return Rounded(_constant(node), _of_rounding(_constant(node), node.is_Integer))

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> Rounded:
        base, exponent = self(node.base), self(node.exp)
        if node.exp == 2:
            return base * base
        if node.exp.is_integer:
            return _power(base, exponent.value, -np.inf)
        result = _power(base, exponent.value, 0)
        by_exponent = exponent.apply(lambda value: abs(base.value) ** value).error
        return Rounded(result.value, result.error + by_exponent)

    @rule(*FUNCTIONS.keys() - {sp.Abs})
    def _function(self, node: sp.Function) -> Rounded:
        if isinstance(node, sp.floor | sp.ceiling) and _of_integers(node):
            return Rounded(Floats(self.values)(node))
        found = (argument := self(node.args[0])).apply(FUNCTIONS[node.func])
        if isinstance(node, sp.sin | sp.cos):  # they are not monotone, and their slope is at most 1
            return Rounded(found.value, np.minimum(argument.error, 2) + EPSILON * abs(found.value))
        return found

    def truth(self, case: sp.Basic) -> Real:
        """1 where a condition is true of the values, with no allowance; 0 where it is false; NaN if they overflow."""

        def of_relation(relation: sp.Rel) -> Real:
            left, right = (self(side).value for side in relation.args)
            holds = Floats(self.values)(relation) if _of_integers(relation) else RELATIONS[relation.rel_op](left, right)
            return np.where(np.isfinite(left - right), holds, np.nan)

        return _truth(case, of_relation)

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Rounded:
        cases, branches = [self.truth(case) for _, case in node.args], [self(value) for value, _ in node.args]
        value = _chosen(cases, [each.value for each in branches])
        error = _chosen(cases, [each.error for each in branches])
        on_edge = reduce(np.logical_or, (self.on_edge(case) for _, case in node.args))
        jump = reduce(np.fmax, (abs(each.value - value) + each.error for each in branches))
        return Rounded(value, np.where(on_edge, jump, error))

    def on_edge(self, case: sp.Basic) -> BoolArray:
        """Whether rounding may have chosen the case."""
        if not isinstance(case, sp.Rel):
            return reduce(np.logical_or, map(self.on_edge, case.args), np.asarray(False))
        gap = self(case.lhs) - self(case.rhs)
        return ~(abs(gap.value) > gap.error) & (not _of_integers(case))

    @rule(sp.Sum, sp.Product, least)
    def _ranged(self, node: sp.Expr) -> Rounded:
        if _has_like_terms(node):
            _, low, high = node.limits[0]
            count = np.maximum(self.whole(high) - self.whole(low) + 1, 0)
            term = self(node.function)
            if isinstance(node, sp.Product):
                return _power(term, count, -np.inf)
            total = term * Rounded(count)
            return Rounded(total.value, total.error * (count > 0))  # an empty sum is 0 with no error
        return self._for_each_outer_index(node)

    def _for_each_outer_index(self, node: sp.Expr) -> Rounded:
        """An inner range needs the axis of indices for itself, so the outer indices take one value at a time."""
        arrays = {name: value for name in free_names(node) if isinstance(value := self.values.get(name), np.ndarray)}
        if not arrays:
            return self._accumulate(node)
        bounds = (dict(zip(arrays, each, strict=True)) for each in zip(*map(np.ravel, arrays.values()), strict=True))
        parts = [self.at(bound, node) for bound in bounds]
        columns = np.broadcast_arrays(
            *(each + np.zeros((1, 1, 1)) for part in parts for each in (part.value, part.error))
        )
        return Rounded(np.concatenate(columns[::2], axis=1), np.concatenate(columns[1::2], axis=1))

    def _accumulate(self, node: sp.Expr) -> Rounded:
        total = Rounded(np.full((1, 1, 1), _RANGES[node.func][1]))
        for terms in self.stretches(node.function, node.limits):
            if isinstance(node, least):
                ends = [(terms.value + side * terms.error).min(1, keepdims=True) for side in (-1, 0, 1)]
                lowest = Rounded(terms.value.min(1, keepdims=True), np.maximum(ends[1] - ends[0], ends[2] - ends[1]))
                total = _extreme(np.minimum, [total, lowest])
            elif isinstance(node, sp.Sum):
                total += terms.total()
            else:
                value = terms.value.prod(1, keepdims=True)
                largest = (abs(terms.value) * (1 + EPSILON) + terms.error).prod(1, keepdims=True)
                total *= Rounded(value, largest - abs(value) + TINY)
        return total

    def stretches(self, body: sp.Expr, limits: Sequence[sp.Tuple]) -> Iterator[Rounded]:
        """The body's values over the ranges, with the indices along axis 1."""
        for bound in self.index_arrays(limits):
            yield self.terms(body, bound)

    def terms(self, body: sp.Expr, bound: dict[str, Whole]) -> Rounded:
        terms, shape = self.at(bound, body), np.broadcast(*bound.values()).shape
        return Rounded(np.broadcast_to(terms.value, np.broadcast_shapes(np.shape(terms.value), shape)), terms.error)

    def index_arrays(self, limits: Sequence[sp.Tuple]) -> Iterator[dict[str, Whole]]:
        names = [index.name for index, _, _ in limits]
        if any(name in free_names(end) for name in names for limit in limits[:-1] for end in limit[1:]):
            for outer in self.bindings(limits[-1:]):  # the inner ranges depend on the outer index
                inner = Allowances({**self.values, **outer})
                inner.stretch = self.stretch
                for bound in inner.index_arrays(limits[:-1]):
                    yield {**outer, **bound}  # an inner index hides an outer one of its name
            return
        lows = [self.whole(low) for _, low, _ in limits]
        counts = [max(int(self.whole(high) - low) + 1, 0) for (_, _, high), low in zip(limits, lows, strict=True)]
        _require_terms(total := reduce(operator.mul, counts))
        for first in range(0, total, self.stretch):
            flat = np.arange(first, min(first + self.stretch, total))
            # On a long array of several axes, numpy 2.4's unravel_index is wrong.
            offsets = np.unravel_index(flat, counts, order="F") if len(counts) > 1 else [flat]
            ranges = reversed([*zip(names, lows, offsets, strict=True)])
            yield {name: low + offset[None, :, None] for name, low, offset in ranges}


def snapped(value: Real) -> Real:
    """The whole number that the value is up to rounding, if any: in floats, 49·(1/49) is less than 1."""
    return np.where(related(np.asarray(value), "==", np.round(value)), np.round(value), value)[()]


def related(left: Real, relation: str, right: Real) -> BoolArray:
    """Whether the relation holds. Sides that differ by rounding alone are equal."""
    slack = np.minimum(abs(left if left.size < right.size else right), 1e308) * _SAME
    if relation in ("==", "!="):
        return (abs(left - right) <= slack) == (relation == "==")
    shift = slack if relation in ("<=", ">") else -slack
    return RELATIONS[relation](*((left - shift, right) if left.size < right.size else (left, right + shift)))


def _truth(case: sp.Basic, of_relation: Callable[[sp.Rel], Real]) -> Real:
    """1, 0, or NaN where it is unknown. One false part settles an `And`, and one true part an `Or`."""
    if not isinstance(case, sp.And | sp.Or):
        return of_relation(case) if case.is_Relational else np.asarray(float(bool(case)))
    parts = np.array(np.broadcast_arrays(*(_truth(each, of_relation) for each in case.args)))
    settles = float(isinstance(case, sp.Or))
    return np.where((parts == settles).any(axis=0), settles, parts.mean(axis=0))


def _chosen(truths: Sequence[Real], branches: Sequence[Real]) -> Real:
    """The first branch whose case is true; NaN if none is, or if an earlier case is unknown."""
    taken = [np.where(truth == 1, branch, np.nan) for truth, branch in zip(truths, branches, strict=True)]
    return np.select([truth != 0 for truth in truths], taken, np.nan)[()]


def _require_terms(terms: int) -> None:
    limits.require("The number of terms in a sum", terms, limits.STEPS)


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
def _of_integers(node: sp.Basic) -> bool:
    """Whether it is a formula in sizes and indices alone, so that a tie up to rounding is a tie."""
    return not node.has(Scalar) and all(each.is_integer for each in node.free_symbols)


@lru_cache(maxsize=4096)
def _has_like_terms(node: sp.Expr) -> bool:
    """Iterates are left out, since they can be had only by going through the range."""
    (index, _, _), *others = node.limits
    return not others and index.name not in free_names(node.function) and not node.has(Iterate, least)


def _of_rounding(number: Real, whole: bool) -> Real:
    """The error of the float that is nearest to a number."""
    return EPSILON * abs(number) * (abs(number) > 2**53) if whole else EPSILON * (abs(number) + TINY)


def _power(base: Rounded, exponent: Real, floor: float) -> Rounded:
    result = base.apply(lambda value: value**exponent, floor)
    at_pole = (exponent < 0) & (abs(base.value) <= base.error)
    # A root of what is certainly negative has no value.
    value = np.where(base.value + base.error < floor, np.nan, result.value)
    return Rounded(value, np.where(at_pole, np.inf, result.error))


def _extreme(pick: np.ufunc, parts: Sequence[Rounded]) -> Rounded:
    low, middle, high = (reduce(pick, (part.value + side * part.error for part in parts)) for side in (-1, 0, 1))
    return Rounded(reduce(pick, (part.value for part in parts)), np.maximum(middle - low, high - middle))


@lru_cache(maxsize=4096)
def _constant(node: sp.Expr) -> Real:
    return np.asarray(float(node))[()]
