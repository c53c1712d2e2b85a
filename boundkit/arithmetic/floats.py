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
from boundkit.notation.operators import Iterate, Scalar

EPSILON = 2.0**-51
_NUMPY_NAMES = {"Abs": "abs", "ceiling": "ceil", "atan": "arctan"}
RELATIONS = {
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
        if np.any(value % 1) and np.any((value := snapped(value)) % 1):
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
        argument = self(node.args[0])
        return numpy_function(node)(snapped(argument) if isinstance(node, sp.floor | sp.ceiling) else argument)

    def _Max(self, node: sp.Max) -> Any:
        return reduce(np.maximum, map(self, node.args))

    def _Min(self, node: sp.Min) -> Any:
        return reduce(np.minimum, map(self, node.args))

    def _Relational(self, node: sp.Rel) -> Any:
        left, right = map(Floats(self.values), node.args)
        return RELATIONS[node.rel_op](left, np.where(_close(left, right), left, right))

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
        if _has_like_terms(node):
            _, low, high = node.limits[0]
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
        if node.exp.is_integer:
            return _power(base, exponent.value, -np.inf)
        result = _power(base, exponent.value, 0)
        by_exponent = exponent.apply(lambda value: abs(base.value) ** value).error
        return Rounded(result.value, result.error + by_exponent)

    def _Function(self, node: sp.Function) -> Rounded:
        if isinstance(node, sp.floor | sp.ceiling) and _of_integers(node):
            return Rounded(Floats(self.values)(node))
        argument = self(node.args[0])
        if isinstance(node, sp.Abs):
            return Rounded(abs(argument.value), argument.error)
        return argument.apply(numpy_function(node))

    def _Max(self, node: sp.Max) -> Rounded:
        return _extreme(np.maximum, [self(each) for each in node.args])

    def _Min(self, node: sp.Min) -> Rounded:
        return _extreme(np.minimum, [self(each) for each in node.args])

    def _Relational(self, node: sp.Rel) -> Any:
        if _of_integers(node):
            return super()._Relational(node)
        return RELATIONS[node.rel_op](self(node.lhs).value, self(node.rhs).value)

    def _Piecewise(self, node: sp.Piecewise) -> Rounded:
        cases, branches = [self(case) for _, case in node.args], [self(value) for value, _ in node.args]
        value = np.select(cases, [each.value for each in branches], np.nan)
        error = np.select(cases, [each.error for each in branches], np.nan)
        on_edge = reduce(np.logical_or, (self._on_edge(case) for _, case in node.args))
        jump = reduce(np.fmax, (abs(each.value - value) + each.error for each in branches))
        return Rounded(value, np.where(on_edge, jump, error))

    def _on_edge(self, case: sp.Basic) -> Any:
        """Whether rounding may have chosen the case."""
        if not isinstance(case, sp.Rel):
            return reduce(np.logical_or, map(self._on_edge, case.args), False)
        gap = self(case.lhs) - self(case.rhs)
        return False if _of_integers(case) else abs(gap.value) <= gap.error

    def _ranged(self, node: sp.Expr) -> Rounded:
        if _has_like_terms(node):
            _, low, high = node.limits[0]
            count = np.maximum(self.whole(high) - self.whole(low) + 1, 0)
            term = self(node.function)
            return _power(term, count, -np.inf) if isinstance(node, sp.Product) else term * Rounded(count)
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
        total = Rounded(np.full((1, 1, 1), 1.0 if isinstance(node, sp.Product) else 0.0))
        for terms in self.stretches(node.function, node.limits):
            if not isinstance(node, sp.Product):
                total += terms.total()
            else:
                value = terms.value.prod(1, keepdims=True)
                largest = (abs(terms.value) * (1 + EPSILON) + terms.error).prod(1, keepdims=True)
                total *= Rounded(value, largest - abs(value))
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
            flat = np.arange(first, min(first + self.stretch, total))
            # On a long array of several axes, numpy 2.4's unravel_index is wrong.
            offsets = np.unravel_index(flat, counts, order="F") if len(counts) > 1 else [flat]
            yield {name: low + offset[None, :, None] for name, low, offset in zip(names, lows, offsets, strict=True)}


def snapped(value: Any) -> Any:
    """The whole number that the value is up to rounding, if any: in floats, 49·(1/49) is less than 1."""
    return np.where(_close(value, np.round(value)), np.round(value), value)[()]


def _close(a: Any, b: Any) -> Any:
    return abs(a - b) < 4 * EPSILON * np.minimum(abs(a), abs(b))


@lru_cache(maxsize=4096)
def _of_integers(node: sp.Basic) -> bool:
    """Whether it is a formula in sizes and indices alone, so that a tie up to rounding is a tie."""
    return not node.has(Scalar) and all(each.is_integer for each in node.free_symbols)


@lru_cache(maxsize=4096)
def _has_like_terms(node: sp.Expr) -> bool:
    """Iterates are left out, since they can be had only by going through the range."""
    (index, _, _), *others = node.limits
    return not others and index.name not in free_names(node.function) and not node.has(Iterate)


def _power(base: Rounded, exponent: Any, floor: float) -> Rounded:
    result = base.apply(lambda value: value**exponent, floor)
    at_pole = (exponent < 0) & (abs(base.value) <= base.error)
    # A root of what is certainly negative has no value.
    value = np.where(base.value + base.error < floor, np.nan, result.value)
    return Rounded(value, np.where(at_pole, np.inf, result.error))


def _extreme(pick: Any, parts: list[Rounded]) -> Rounded:
    low, middle, high = (reduce(pick, (part.value + side * part.error for part in parts)) for side in (-1, 0, 1))
    return Rounded(reduce(pick, (part.value for part in parts)), np.maximum(middle - low, high - middle))


def numpy_function(node: sp.Function) -> Any:
    name = type(node).__name__
    return getattr(np, _NUMPY_NAMES.get(name, name))


@lru_cache(maxsize=4096)
def _constant(node: sp.Expr) -> np.float64:
    return np.float64(float(node))
