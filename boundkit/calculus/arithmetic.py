"""A formula's value on numpy arrays, whose members are floats or mpmath's numbers."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, reduce
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.errors import InputError, LimitError
from boundkit.notation.evaluator import Evaluator, free_names, too_short
from boundkit.notation.operators import unnamed
from boundkit.notation.parameters import Indexed
from boundkit.notation.parsing import read_value

_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
}


class Arithmetic(Evaluator):
    """`values` maps names to formulas and arrays. The index of a sum runs along a new first axis.

    What is undefined is NaN, so that a branch which is not taken does no harm. Call it under `np.errstate`.
    """

    most_terms: int
    rounding: Any  # two numbers that differ by less than this share are the same

    def __init__(self, values: dict[str, Any], shape: tuple[int, ...]) -> None:
        super().__init__(values)
        self.axes = len(shape)
        self.indices: dict[str, Any] = {}
        self.remembered: dict[sp.Basic, Any] = {}

    def numbers(self, array: Any) -> Any:
        """An array, or one sympy number, in this arithmetic."""
        raise NotImplementedError

    def function(self, name: str) -> Callable[..., Any]:
        """The elementwise function of this numpy name."""
        raise NotImplementedError

    def whole(self, node: sp.Basic) -> Any:
        value = np.asarray(self(node), dtype=float)
        limits.require("An index of a sum with no closed form", np.abs(value).max(), 2**53)
        if np.any(np.abs(value - np.rint(value)) > 1e-6):
            raise InputError(f"The index {node} is not a whole number.")
        return np.rint(value).astype(np.int64)

    @contextmanager
    def over(self, index: str, low: int, high: int, body: sp.Basic) -> Iterator[Any]:
        """Let an index of `body` run from low to high."""
        self.afford((high - low + 1) * math.prod(self._shape_of(body, index)))
        outer = self.indices
        self.indices = {**outer, index: np.arange(low, high + 1).reshape(-1, *[1] * self.axes)}
        self.axes += 1
        try:
            yield self.indices[index]
        finally:
            self.indices, self.axes = outer, self.axes - 1

    def afford(self, terms: int) -> None:
        limits.require("The number of terms that have no closed form", terms, self.most_terms)

    def _shape_of(self, body: sp.Basic, index: str) -> tuple[int, ...]:
        lists = {each.args[0].name for each in body.atoms(Indexed)}
        names = free_names(body) - lists - {index}
        return np.broadcast_shapes(*(np.shape(self(each)) for each in body.free_symbols if each.name in names))

    def _reduced(self, node: sp.Expr, operation: np.ufunc) -> Any:
        *inner, (index, *ends) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        low, high = map(self.whole, ends)
        empty = self.numbers(sp.Integer(operation.identity))
        if low.min() > high.max():
            return np.full(np.broadcast(low, high).shape, empty)
        with self.over(index.name, int(low.min()), int(high.max()), body) as indices:
            terms = np.broadcast_arrays(self(body), indices)[0]
        if low.size > 1 and high.size > 1:
            self.afford(np.broadcast(terms, low, high).size)
            return operation.reduce(np.where((low <= indices) & (indices <= high), terms, empty))
        if low.size == high.size == 1:
            return operation.reduce(terms)
        # One end is fixed, so running totals from it serve every value of the other.
        totals = operation.accumulate(terms if low.size == 1 else terms[::-1])
        last = (high - low).reshape(*[1] * (totals.ndim - (high - low).ndim), *(high - low).shape)
        return np.where(last < 0, empty, np.take_along_axis(totals, np.maximum(last, 0), axis=0))[0]

    def _remember(self, node: sp.Basic, compute: Callable[[], Any]) -> Any:
        if free_names(node) & self.indices.keys():
            return compute()
        if node not in self.remembered:
            self.remembered[node] = compute()
        return self.remembered[node]

    def _folded(self, operation: np.ufunc, node: sp.Basic) -> Any:
        """Single numbers go first, and an array that nothing else holds is reused: both save passes over memory."""
        operands = ((self(each), each.is_Add or each.is_Mul or each.is_Pow) for each in node.args)
        (total, spare), *rest = sorted(operands, key=lambda operand: np.size(operand[0]))
        for value, free in rest:
            shape = np.broadcast(total, value).shape
            spares = (each for each, unused in ((total, spare), (value, free)) if unused and np.shape(each) == shape)
            total, spare = operation(total, value, out=next(spares, None) if shape else None), True
        return total

    def _Symbol(self, node: sp.Symbol) -> Any:
        value = self.indices.get(node.name, self.values.get(node.name))
        return self._remember(node, lambda: self(value) if isinstance(value, sp.Basic) else self.numbers(value))

    def _Named(self, node: sp.Expr) -> Any:
        return self._remember(node, lambda: self(node.args[1]))

    def _Indexed(self, node: sp.Expr) -> Any:
        name, position = node.args[0].name, self.whole(node.args[1])
        for end in (position.min(), position.max()):
            if not 1 <= end <= len(self.values[name]):
                raise too_short(name, len(self.values[name]), end)
        return self.numbers(self.values[name][position - 1])

    def _Atom(self, node: sp.Expr) -> Any:
        return self.numbers(node)

    def _Add(self, node: sp.Expr) -> Any:
        return self._folded(np.add, node)

    def _Mul(self, node: sp.Expr) -> Any:
        return self._folded(np.multiply, node)

    def _Min(self, node: sp.Expr) -> Any:
        return self._folded(np.minimum, node)

    def _Max(self, node: sp.Expr) -> Any:
        return self._folded(np.maximum, node)

    def _Function(self, node: sp.Expr) -> Any:
        return self.function(type(node).__name__.lower())(self(node.args[0]))

    def _RoundFunction(self, node: sp.Expr) -> Any:
        value, floor = self(node.args[0]), self.function("floor")
        nearest = floor(np.add(value, 0.5))
        rounded = floor(value) if isinstance(node, sp.floor) else -floor(-value)
        return np.where(self.compare(value, "==", nearest), nearest, rounded)[()]

    def _Sum(self, node: sp.Sum) -> Any:
        return self._reduced(node, np.add)

    def _Product(self, node: sp.Product) -> Any:
        return self._reduced(node, np.multiply)

    def _Piecewise(self, node: sp.Piecewise) -> Any:
        value = self.numbers(sp.nan)
        for branch, condition in reversed(node.args):
            value = np.where(self(condition), self(branch), value)[()]
        return value

    def _And(self, node: sp.Basic) -> Any:
        return reduce(np.logical_and, map(self, node.args))

    def _Or(self, node: sp.Basic) -> Any:
        return reduce(np.logical_or, map(self, node.args))

    def _Relational(self, node: sp.Rel) -> Any:
        return self.compare(self(node.lhs), node.rel_op, self(node.rhs))

    def compare(self, left: Any, relation: str, right: Any) -> Any:
        """Whether the relation holds. Sides that differ by rounding alone are equal."""
        slack = np.multiply(np.abs(min(right, left, key=np.size)), self.rounding)
        if relation in ("==", "!="):
            return np.asarray(np.abs(np.subtract(left, right)) <= slack) == (relation == "==")
        shift = slack if relation in ("<=", ">") else -slack
        if np.size(left) < np.size(right):
            return np.asarray(_COMPARISONS[relation](np.asarray(np.subtract(left, shift)), right))
        return np.asarray(_COMPARISONS[relation](np.asarray(left), np.add(right, shift)))


class Floats(Arithmetic):
    """As fast as numpy. A number near 1 goes through its distance from 1, so (1 + 1/t)**t is e at any large t."""

    most_terms = limits.SUM_TERMS
    rounding = 2e-15

    def numbers(self, array: Any) -> Any:
        return np.asarray(array, dtype=float)[()]

    def function(self, name: str) -> Callable[..., Any]:
        return getattr(np, name)

    def _Pow(self, node: sp.Pow) -> Any:
        exponent = self(node.exp)
        if np.abs(exponent).max() < 100:
            return self(node.base) ** (exponent if np.ndim(exponent) else float(exponent))
        return self._near_one(node.base, lambda x: np.exp(exponent * np.log1p(x)), lambda base: base**exponent)

    def _log(self, node: sp.Expr) -> Any:
        return self._near_one(node.args[0], np.log1p, np.log)

    def _Geometric(self, node: sp.Expr) -> Any:
        count = self(node.args[1])
        return self._near_one(
            node.args[0],
            lambda x: np.where(x == 0, count, np.expm1(count * np.log1p(x)) / x),
            lambda ratio: (ratio**count - 1) / (ratio - 1),
        )

    def _near_one(self, node: sp.Expr, of_excess: Callable[[Any], Any], of_value: Callable[[Any], Any]) -> Any:
        excess = self(_excess(node))
        near = np.abs(excess) < 0.5
        if near.all():
            return of_excess(excess)
        return np.where(near, of_excess(excess), of_value(self(node))) if near.any() else of_value(self(node))


class Precise(Arithmetic):
    """mpmath at a given precision, with no overflow. A sum that cancels to rounding is exactly 0."""

    def __init__(self, values: dict[str, Any], shape: tuple[int, ...], digits: int, most_terms: int) -> None:
        super().__init__(values, shape)
        self.mp = _context(digits + 10)
        self.rounding = self.mp.mpf(10) ** -digits
        self.most_terms = most_terms

    def numbers(self, array: Any) -> Any:
        self.afford(np.size(array))
        return np.frompyfunc(self._number, 1, 1)(array)

    def function(self, name: str) -> Callable[..., Any]:
        def real(*arguments: Any) -> Any:
            if any(self.mp.isnan(each) for each in arguments):
                return self.mp.nan
            if name not in ("log", "abs", "sign") and self.mp.mag(arguments[-1]) > 4 * limits.NUMBER_DIGITS:
                raise LimitError(f"An exponent may have at most {limits.NUMBER_DIGITS:,} digits.")
            try:
                value = getattr(self.mp, "fabs" if name == "abs" else name)(*arguments)
            except ZeroDivisionError:
                return self.mp.nan
            return value if isinstance(value, self.mp.mpf) and self.mp.isfinite(value) else self.mp.nan

        return np.frompyfunc(real, 2 if name == "power" else 1, 1)

    def _number(self, value: Any) -> Any:
        value = value if isinstance(value, sp.Basic) else read_value(value)
        if value.is_Rational:
            return self.mp.mpf(value.p) / value.q
        return self.mp.nan if value is sp.nan else self.mp.mpf(value.evalf(self.mp.dps))

    def _total(self, terms: list[Any]) -> Any:
        total, size = reduce(np.add, terms), reduce(np.add, map(np.abs, terms))
        return np.where(np.abs(total) <= np.multiply(size, self.rounding), self.mp.zero, total)[()]

    def _Add(self, node: sp.Expr) -> Any:
        return self._total([*map(self, node.args)])

    def _Pow(self, node: sp.Pow) -> Any:
        return self.function("power")(*map(self, node.args))

    def _Geometric(self, node: sp.Expr) -> Any:
        ratio, count = map(self, node.args)
        power, excess = self.function("power"), self._total([ratio, -self.mp.one])
        total = np.multiply(np.subtract(power(ratio, count), 1), power(excess, -self.mp.one))
        return np.where(np.equal(excess, 0), count, total)[()]


@lru_cache(maxsize=32)
def _context(digits: int) -> Any:
    """A context of its own leaves the caller's mpmath as it was."""
    context = mpmath.mp.clone()
    context.dps = digits
    return context


@lru_cache(maxsize=1024)
def _excess(node: sp.Expr) -> sp.Expr:
    """node − 1, with the 1 cancelled on paper where it can be."""
    value = unnamed(node)
    if sp.S.One in sp.Add.make_args(value):
        return value - 1
    above, below = sp.fraction(value)
    return (above - below) / below
