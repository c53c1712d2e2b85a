"""Exact values of expressions: a fraction wherever that is possible, and otherwise a rigorous ball."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from boundkit.errors import ConditionError
from boundkit.notation.evaluator import Evaluator, free_names

Number = Any  # an `fmpq` or an `arb`

# Bits of a ball. At the last, numbers that agree to some 200 digits count as equal.
PRECISIONS = (192, 2048)
_LARGEST_POWER = 1_000_000  # bits of a power that is still taken as a fraction
_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}


class Undecided(ArithmeticError):
    """The balls are too wide to answer at this precision."""


def precision(bits: int = PRECISIONS[-1]) -> Any:
    """A context in which balls have this many bits."""
    return ctx.workprec(bits)


def rational(value: Any) -> fmpq:
    """An integer, a `Fraction` or a sympy rational as an `fmpq`."""
    return fmpq(int(value.numerator), int(value.denominator))


def ends(value: Number) -> tuple[Fraction, Fraction]:
    """Fractions on either side of the value; both equal it if it is one."""
    low, high = (value.lower().fmpq(), value.upper().fmpq()) if isinstance(value, arb) else (fmpq(value),) * 2
    return Fraction(int(low.p), int(low.q)), Fraction(int(high.p), int(high.q))


def to_float(value: Number) -> float:
    """The nearest float, which may be infinite."""
    if isinstance(value, arb):
        return float(value)
    try:
        return int(value.numerator) / int(value.denominator)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def compare(a: Number, b: Number) -> int:
    """The sign of a − b."""
    difference = a - b
    if difference > 0 or difference < 0 or difference == 0:
        return (difference > 0) - (difference < 0)
    if ctx.prec >= PRECISIONS[-1] and difference.rad() < (abs(arb(a)) + 1) * arb(2) ** -(ctx.prec // 3):
        return 0
    raise Undecided


def larger(a: Number, b: Number) -> Number:
    return a if a >= b else b if b >= a else arb(a).max(arb(b))


def smaller(a: Number, b: Number) -> Number:
    return -larger(-a, -b)


def power(base: Number, exponent: Number) -> Number:
    if not isinstance(exponent, fmpq):
        return arb(base) ** exponent
    if exponent.q > 1:
        base = _root(base, int(exponent.q))
    whole = int(exponent.p)
    if isinstance(base, fmpq) and base.height_bits() * abs(whole) > _LARGEST_POWER:
        base = arb(base)
    if isinstance(base, arb) and 0 < whole <= 8:
        return reduce(lambda a, b: a * b, [base] * whole)  # `**` gives NaN for a ball around 0
    return base**whole


def _root(value: Number, degree: int) -> Number:
    if value < 0:
        raise ConditionError("A root of a negative number is taken.")
    if isinstance(value, fmpq):
        candidate = fmpq(value.p.root(degree), value.q.root(degree))
        if candidate**degree == value:
            return candidate
    ball = arb(value)
    return ball.root(degree) if ball > 0 else arb(0).union(ball.upper().root(degree))


class Exact(Evaluator):
    """`spend` is told how many terms a range has before they are taken, and may raise to refuse them."""

    def __init__(self, values: dict[str, Any], spend: Callable[[float], None] = lambda terms: None) -> None:
        super().__init__(values)
        self._spend = spend

    def whole(self, node: sp.Basic) -> int:
        value = self(node)
        if not isinstance(value, fmpq) or value.q != 1:
            raise ConditionError(f"The index {node} must be a whole number, and is {to_float(value):g}.")
        return int(value.p)

    def _Symbol(self, node: sp.Symbol) -> Any:
        value = super()._Symbol(node)
        return fmpq(value) if isinstance(value, int) else value

    def _Rational(self, node: sp.Rational) -> fmpq:
        return _constant(node)

    def _Exp1(self, node: sp.Expr) -> arb:
        return arb.const_e()

    def _Pi(self, node: sp.Expr) -> arb:
        return arb.pi()

    def _Pow(self, node: sp.Pow) -> Number:
        return power(self(node.base), self(node.exp))

    def _Function(self, node: sp.Function) -> Number:
        return getattr(arb(self(node.args[0])), type(node).__name__)()

    def _Abs(self, node: sp.Abs) -> Number:
        return abs(self(node.args[0]))

    def _sign(self, node: sp.sign) -> fmpq:
        return fmpq(compare(self(node.args[0]), 0))

    def _floor(self, node: sp.floor) -> fmpq:
        return _floor(self(node.args[0]))

    def _ceiling(self, node: sp.ceiling) -> fmpq:
        return -_floor(-self(node.args[0]))

    def _Max(self, node: sp.Max) -> Number:
        return reduce(larger, map(self, node.args))

    def _Min(self, node: sp.Min) -> Number:
        return reduce(smaller, map(self, node.args))

    def _Relational(self, node: sp.Rel) -> bool:
        return compare(self(node.lhs), self(node.rhs)) in _SIGNS[node.rel_op]

    def _And(self, node: sp.And) -> bool:
        return all(map(self, node.args))

    def _Or(self, node: sp.Or) -> bool:
        return any(map(self, node.args))

    def _Piecewise(self, node: sp.Piecewise) -> Number:
        for value, condition in node.args:
            if self(condition):
                return self(value)
        raise ConditionError(f"No case of {node} applies.")

    def _Sum(self, node: sp.Sum) -> Number:
        if (count := self._like_terms(node)) is not None:
            return self(node.function) * count if count else fmpq(0)
        return sum(self._terms(node), fmpq(0))

    def _Product(self, node: sp.Product) -> Number:
        if (count := self._like_terms(node)) is not None:
            return power(self(node.function), fmpq(count)) if count else fmpq(1)
        return math.prod(self._terms(node), start=fmpq(1))

    def _terms(self, node: sp.Expr) -> Iterator[Number]:
        return (self.at(each, node.function) for each in self.bindings(node.limits))

    def bindings(self, limits: Sequence[sp.Tuple]) -> Iterator[dict[str, int]]:
        self._spend(self._length(limits[-1]))
        return super().bindings(limits)

    def _length(self, limit: sp.Tuple) -> int:
        return max(self.whole(limit[2]) - self.whole(limit[1]) + 1, 0)

    def _like_terms(self, node: sp.Expr) -> int | None:
        """How many terms there are, if they are all the same."""
        limit, *others = node.limits
        return None if others or limit[0].name in free_names(node.function) else self._length(limit)


_constant = lru_cache(maxsize=4096)(rational)


def _floor(value: Number) -> fmpq:
    if isinstance(value, fmpq):
        return fmpq(value.floor())
    if not abs(value) < arb(2) ** ctx.prec:
        raise Undecided
    nearest = fmpq((value.mid().fmpq() + fmpq(1, 2)).floor())
    return nearest - 1 if compare(value, nearest) < 0 else nearest
