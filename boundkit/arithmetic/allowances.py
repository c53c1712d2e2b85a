"""Values of expressions in floats, each with an allowance for rounding."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import ClassVar

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray
from boundkit.arithmetic.floats import (
    EPSILON,
    FUNCTIONS,
    RANGE_FOLDS,
    TINY,
    Floats,
    Real,
    Whole,
    first_true,
    float_of,
    has_like_terms,
    real,
    truth_of,
)
from boundkit.notation.evaluator import RELATIONS, Evaluator, Given, free_names
from boundkit.notation.operators import Scalar, least
from boundkit.notation.walker import Operations, rule

_TWO, _NUMPY = sp.Integer(2), (np.ndarray, np.float64)


class Rounded:
    """A value, and how far from it the true one may lie. Both may be arrays."""

    __slots__ = ("error", "value")

    def __init__(self, value: Real | float, error: Real | float = 0.0) -> None:
        self.value: Real = value if isinstance(value, _NUMPY) else real(value)  # type: ignore[assignment]
        self.error: Real = error if isinstance(error, _NUMPY) else real(error)  # type: ignore[assignment]

    def __add__(self, other: Rounded) -> Rounded:
        value = self.value + other.value
        return Rounded(value, self.error + other.error + EPSILON * abs(value))

    def __sub__(self, other: Rounded) -> Rounded:
        value = self.value - other.value
        return Rounded(value, self.error + other.error + EPSILON * abs(value))

    def __mul__(self, other: Rounded) -> Rounded:
        value = self.value * other.value
        # As much of the work as can be is on the smaller array.
        large, small = (self, other) if self.value.size >= other.value.size else (other, self)
        size = abs(small.value)
        carried = large.error * (size + small.error) + abs(large.value) * small.error
        return Rounded(value, carried + (EPSILON * abs(value) + TINY))

    def __abs__(self) -> Rounded:
        return Rounded(abs(self.value), self.error)

    def apply(self, function: Callable[[Real], Real], floor: float = -np.inf) -> Rounded:
        """A function that is monotone over so short a range. It is defined from `floor` up."""
        low, middle, high = (function(each if floor == -np.inf else _larger(each, floor)) for each in self.spread())
        return Rounded(middle, _larger(abs(low - middle), abs(high - middle)) + (EPSILON * abs(middle) + TINY))

    def spread(self) -> tuple[Real, Real, Real]:
        """The low end, the value and the high end. With an error that is not finite, the value is NaN."""
        return self.value - self.error, self.value + 0 * self.error, self.value + self.error

    def total(self) -> Rounded:
        """The sum over the axis of indices."""
        error = self.error + 16 * EPSILON * abs(self.value)
        value = self.value if self.value.shape == error.shape else np.broadcast_to(self.value, error.shape)
        return Rounded(value.sum(-2, keepdims=True), error.sum(-2, keepdims=True))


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
        return Rounded(number := real(value), _of_rounding(number, bool(symbol.is_integer)))

    @rule(sp.Number, sp.NumberSymbol)
    def _literal(self, node: sp.Expr) -> Rounded:
        return _of_literal(node)

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> Rounded:
        base = self(node.base)
        if node.exp == _TWO:
            return base * base
        exponent = self(node.exp)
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

        return truth_of(case, of_relation)

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Rounded:
        cases, branches = [self.truth(case) for _, case in node.args], [self(value) for value, _ in node.args]
        value = first_true(cases, [each.value for each in branches])
        error = first_true(cases, [each.error for each in branches])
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
        if has_like_terms(node):
            _, low, high = node.limits[0]
            count = _larger(real(self.whole(high) - self.whole(low) + 1), 0)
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
        total = Rounded(np.full((1, 1, 1), RANGE_FOLDS[node.func][1]))
        for terms in self.stretches(node.function, node.limits):
            if isinstance(node, least):
                ends = [each.min(1, keepdims=True) for each in terms.spread()]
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
        terms = self.at(bound, body)
        shape = np.broadcast(terms.value, *bound.values()).shape
        return terms if terms.value.shape == shape else Rounded(np.broadcast_to(terms.value, shape), terms.error)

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


@lru_cache(maxsize=4096)
def _of_literal(node: sp.Expr) -> Rounded:
    return Rounded(number := float_of(node), _of_rounding(number, node.is_Integer))


def _require_terms(terms: int) -> None:
    limits.require("The number of terms in a sum", terms, limits.STEPS)


@lru_cache(maxsize=4096)
def _of_integers(node: sp.Basic) -> bool:
    """Whether it is a formula in sizes and indices alone, so that a tie up to rounding is a tie."""
    return not node.has(Scalar) and all(each.is_integer for each in node.free_symbols)


def _of_rounding(number: Real, whole: bool) -> Real:
    """The error of the float that is nearest to a number."""
    size = abs(number)
    if not whole:
        return EPSILON * (size + TINY)
    return EPSILON * size * (size > 2**53) if (size.max(initial=0) if size.ndim else size) > 2**53 else real(0.0)


def _power(base: Rounded, exponent: Real, floor: float) -> Rounded:
    result = base.apply(lambda value: value**exponent, floor)
    at_pole = (exponent < 0) & (abs(base.value) <= base.error)
    # A root of what is certainly negative has no value.
    value = result.value if floor == -np.inf else _where(base.value + base.error < floor, np.nan, result.value)
    return Rounded(value, _where(at_pole, np.inf, result.error))


def _larger(first: Real, second: Real | float) -> Real:
    """`np.maximum`, which is slow on single numbers."""
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.maximum(first, second)
    return first if first >= second or first != first else real(second)


def _where(case: BoolArray, value: float, otherwise: Real) -> Real:
    """The same for `np.where`."""
    return np.where(case, value, otherwise) if case.ndim or case else otherwise


def _extreme(pick: np.ufunc, parts: Sequence[Rounded]) -> Rounded:
    low, middle, high = (reduce(pick, each) for each in zip(*(part.spread() for part in parts), strict=True))
    return Rounded(reduce(pick, (part.value for part in parts)), np.maximum(middle - low, high - middle))
