"""Values of expressions in floats, over arrays, each with an allowance for rounding."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp

from boundkit.errors import ConditionError
from boundkit.notation.evaluator import Evaluator, free_names, too_short

EPSILON = 2.0**-51
_NUMPY_NAMES = {"Abs": "abs", "ceiling": "ceil", "atan": "arctan"}
_RELATIONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


class Rounded:
    """A value, and how far from it the true one may lie. Both may be arrays."""

    __slots__ = ("error", "value")

    def __init__(self, value: Any, error: Any = 0.0) -> None:
        self.value, self.error = value, error

    def __add__(self, other: Rounded) -> Rounded:
        value = self.value + other.value
        return Rounded(value, self.error + other.error + EPSILON * abs(value))

    def __sub__(self, other: Rounded) -> Rounded:
        return self + Rounded(-other.value, other.error)

    def __mul__(self, other: Rounded) -> Rounded:
        value = self.value * other.value
        carried = (abs(self.value) + self.error) * other.error + abs(other.value) * self.error
        return Rounded(value, carried + EPSILON * abs(value))

    def apply(self, function: Callable[[Any], Any], floor: float = -np.inf) -> Rounded:
        """A function that is monotone over so short a range. It is defined from `floor` up."""
        low, middle, high = (function(np.maximum(self.value + side * self.error, floor)) for side in (-1, 0, 1))
        return Rounded(middle, np.maximum(abs(low - middle), abs(high - middle)) + EPSILON * abs(middle))

    def total(self) -> Rounded:
        """The sum over the axis of indices."""
        value, error = np.broadcast_arrays(self.value, self.error + 16 * EPSILON * abs(self.value))
        return Rounded(value.sum(-2, keepdims=True), error.sum(-2, keepdims=True))


class Floats(Evaluator):
    """Plain floats. Any parameter may be an array; they broadcast."""

    def whole(self, node: sp.Basic) -> Any:
        value = Floats(self.values)(node)
        if np.any(value % 1):
            raise ConditionError(f"The index {node} must be a whole number.")
        return np.asarray(value, dtype=np.int64) if np.ndim(value) else int(value)

    def member(self, name: str, sequence: Sequence[Any], index: Any) -> Any:
        for end in (np.min(index), np.max(index)):
            if not 1 <= end <= len(sequence):
                raise too_short(name, len(sequence), end)
        return np.array([sequence[each - 1] for each in np.ravel(index)]).reshape(np.shape(index))

    def _Symbol(self, node: sp.Symbol) -> Any:
        return np.multiply(super()._Symbol(node), 1.0)

    def _Expr(self, node: sp.Expr) -> Any:
        return _constant(node)

    def _Pow(self, node: sp.Pow) -> Any:
        return self(node.base) ** self(node.exp)

    def _Function(self, node: sp.Function) -> Any:
        return _numpy_function(node)(self(node.args[0]))

    def _Max(self, node: sp.Max) -> Any:
        return reduce(np.maximum, map(self, node.args))

    def _Min(self, node: sp.Min) -> Any:
        return reduce(np.minimum, map(self, node.args))

    def _Relational(self, node: sp.Rel) -> Any:
        return _RELATIONS[node.rel_op](Floats(self.values)(node.lhs), Floats(self.values)(node.rhs))

    def _And(self, node: sp.And) -> Any:
        return reduce(np.logical_and, map(self, node.args))

    def _Or(self, node: sp.Or) -> Any:
        return reduce(np.logical_or, map(self, node.args))

    def _Piecewise(self, node: sp.Piecewise) -> Any:
        return np.select([self(case) for _, case in node.args], [self(value) for value, _ in node.args], np.nan)

    def _Sum(self, node: sp.Sum) -> Any:
        return self._ranged(node)

    def _Product(self, node: sp.Product) -> Any:
        return self._ranged(node)

    def _ranged(self, node: sp.Expr) -> Any:
        (index, low, high), *others = node.limits
        if not others and index.name not in free_names(node.function):
            count = np.maximum(self(high) - self(low) + 1, 0)
            return self(node.function) * count if isinstance(node, sp.Sum) else self(node.function) ** count
        arrays = {name: value for name in free_names(node) if isinstance(value := self.values.get(name), np.ndarray)}

        def one(*values: float) -> float:
            scalars = {**self.values, **dict(zip(arrays, values, strict=True))}
            return float(np.ravel(Allowances(scalars)(node).value)[0])

        return np.vectorize(one, otypes=[float])(*arrays.values()) if arrays else np.float64(one())


class Allowances(Floats):
    """`Rounded` values. Arrays have the axes (run, index, coordinate), and a sum is taken a stretch at a time."""

    stretch = 1 << 15

    def _Symbol(self, node: sp.Symbol) -> Rounded:
        value = Evaluator._Symbol(self, node)
        if isinstance(value, Rounded):
            return value
        value = np.multiply(value, 1.0)
        return Rounded(value, 0.0 if node.is_integer else EPSILON * abs(value))

    def _Expr(self, node: sp.Expr) -> Rounded:
        return Rounded(_constant(node), 0.0 if node.is_Integer else EPSILON * abs(_constant(node)))

    def _Pow(self, node: sp.Pow) -> Rounded:
        base, exponent = self(node.base), self(node.exp)
        if node.exp == 2:
            return base * base
        return _power(base, exponent.value, floor=-np.inf if node.exp.is_integer else 0)

    def _Function(self, node: sp.Function) -> Rounded:
        argument = self(node.args[0])
        if isinstance(node, sp.Abs):
            return Rounded(abs(argument.value), argument.error)
        return argument.apply(_numpy_function(node))

    def _Max(self, node: sp.Max) -> Rounded:
        return _extreme(np.maximum, [self(each) for each in node.args])

    def _Min(self, node: sp.Min) -> Rounded:
        return _extreme(np.minimum, [self(each) for each in node.args])

    def _Relational(self, node: sp.Rel) -> Any:
        return _RELATIONS[node.rel_op](self(node.lhs).value, self(node.rhs).value)

    def _Piecewise(self, node: sp.Piecewise) -> Rounded:
        cases, values = [self(case) for _, case in node.args], [self(value) for value, _ in node.args]
        return Rounded(
            *(np.select(cases, [getattr(each, part) for each in values], np.nan) for part in ("value", "error"))
        )

    def _ranged(self, node: sp.Expr) -> Rounded:
        (index, low, high), *others = node.limits
        if not others and index.name not in free_names(node.function):
            count = np.maximum(self.whole(high) - self.whole(low) + 1, 0)
            term = self(node.function)
            return _power(term, count, -np.inf) if isinstance(node, sp.Product) else term * Rounded(count)
        return self.for_each_outer_index(node, lambda: self._accumulate(node))

    def for_each_outer_index(self, node: sp.Expr, evaluate: Callable[[], Rounded]) -> Rounded:
        """An inner range needs the axis of indices for itself, so the outer indices take one value at a time."""
        outer = self.values
        arrays = {name: value for name in free_names(node) if isinstance(value := outer.get(name), np.ndarray)}
        if not arrays:
            return evaluate()
        parts = []
        try:
            for values in zip(*map(np.ravel, arrays.values()), strict=True):
                self.values = {**outer, **dict(zip(arrays, values, strict=True))}
                part = evaluate()
                parts += [part.value + np.zeros((1, 1, 1)), part.error + np.zeros((1, 1, 1))]
        finally:
            self.values = outer
        parts = list(np.broadcast_arrays(*parts))
        return Rounded(np.concatenate(parts[::2], axis=1), np.concatenate(parts[1::2], axis=1))

    def _accumulate(self, node: sp.Expr) -> Rounded:
        total = Rounded(1.0 if isinstance(node, sp.Product) else 0.0)
        for terms in self.stretches(node.function, node.limits):
            if not isinstance(node, sp.Product):
                total += terms.total()
            else:
                value = terms.value.prod(1, keepdims=True)
                total *= Rounded(value, abs((abs(terms.value) + terms.error).prod(1, keepdims=True) - abs(value)))
        return total

    def stretches(self, body: sp.Expr, limits: Sequence[sp.Tuple]) -> Iterator[Rounded]:
        """The body's values over the ranges, with the indices along axis 1."""
        for bound in self.index_arrays(limits):
            yield self.terms(body, bound)

    def terms(self, body: sp.Expr, bound: dict[str, Any]) -> Rounded:
        terms, shape = self.at(bound, body), np.shape(next(iter(bound.values())))
        return Rounded(np.broadcast_to(terms.value, np.broadcast_shapes(np.shape(terms.value), shape)), terms.error)

    def index_arrays(self, limits: Sequence[sp.Tuple]) -> Iterator[dict[str, Any]]:
        names = [index.name for index, _, _ in limits]
        if any(name in free_names(end) for name in names for limit in limits[:-1] for end in limit[1:]):
            for outer in self.bindings(limits[-1:]):  # the inner ranges depend on the outer index
                inner = Allowances({**self.values, **outer})
                inner.stretch = self.stretch
                for bound in inner.index_arrays(limits[:-1]):
                    yield {**bound, **outer}
            return
        lows = [self.whole(low) for _, low, _ in limits]
        counts = [max(self.whole(high) - low + 1, 0) for (_, _, high), low in zip(limits, lows, strict=True)]
        total = reduce(operator.mul, counts)
        for first in range(0, total, self.stretch):
            flat = np.arange(first, min(first + self.stretch, total)).reshape(1, -1, 1)
            offsets = np.unravel_index(flat, counts, order="F") if len(counts) > 1 else [flat]
            yield {name: low + offset for name, low, offset in zip(names, lows, offsets, strict=True)}


def _power(base: Rounded, exponent: Any, floor: float) -> Rounded:
    result = base.apply(lambda value: value**exponent, floor)
    # A root of what is certainly negative has no value.
    return Rounded(np.where(base.value + base.error < floor, np.nan, result.value), result.error)


def _extreme(pick: Any, parts: list[Rounded]) -> Rounded:
    low, middle, high = (reduce(pick, (part.value + side * part.error for part in parts)) for side in (-1, 0, 1))
    return Rounded(reduce(pick, (part.value for part in parts)), np.maximum(middle - low, high - middle))


def _numpy_function(node: sp.Function) -> Any:
    name = type(node).__name__
    return getattr(np, _NUMPY_NAMES.get(name, name))


@lru_cache(maxsize=4096)
def _constant(node: sp.Expr) -> np.float64:
    return np.float64(float(node))
