"""Exact values of expressions: a fraction wherever that is possible, and otherwise a rigorous ball."""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache, reduce
from typing import ClassVar, TypeAlias

import sympy as sp
from flint import arb, ctx, fmpq

from boundkit import limits
from boundkit.arithmetic.identities import REMEMBERING, computed, is_zero
from boundkit.errors import ConditionError, LimitError
from boundkit.notation.evaluator import RELATIONS, Evaluator, Given, Values, fold, free_names
from boundkit.notation.operators import least
from boundkit.notation.parsing import fraction
from boundkit.notation.walker import Operations, rule

Number: TypeAlias = fmpq | arb

PRECISIONS = (192, REMEMBERING, 6144)  # bits of a ball, in the order in which they are tried
_LARGEST_POWER = 1_000_000  # bits of a power that is still taken as a fraction
_DEEPEST_ROOT = 1_000  # a deeper one, as a long decimal asks for, goes through the logarithm
_TRANSCENDENTAL = {
    sp.exp: arb.exp, sp.log: arb.log, sp.tanh: arb.tanh, sp.cosh: arb.cosh, sp.sinh: arb.sinh,
    sp.sin: arb.sin, sp.cos: arb.cos, sp.atan: arb.atan,
}  # fmt: skip


class Undecided(ArithmeticError):
    """The balls are too wide to answer at this precision."""


_precision = threading.RLock()


@contextmanager
def precision(bits: int = REMEMBERING) -> Iterator[None]:
    """A context in which balls have this many bits. flint has one precision for all threads, so they take turns."""
    with _precision, ctx.workprec(bits):
        yield


def rational(value: int | Fraction | sp.Rational) -> fmpq:
    """An integer, a `Fraction` or a sympy rational as an `fmpq`."""
    return fmpq(int(value.numerator), int(value.denominator))


def of_float(value: float) -> fmpq:
    """The float's own binary value, where `parsing.fraction` gives the decimal that was typed."""
    return fmpq(*float(value).as_integer_ratio())


def as_sympy(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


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


def sign(number: Number) -> int:
    """−1, 0 or 1. Raises `Undecided` for a ball around 0."""
    if number > 0 or number < 0 or number == 0:
        return (number > 0) - (number < 0)
    raise Undecided


def compare(a: Number, b: Number) -> int:
    """The sign of a − b. It is 0 only if they are proved equal: however near they are, no tolerance counts."""
    difference = a - b
    return 0 if difference == 0 or is_zero(difference) else sign(difference)


def larger(a: Number, b: Number) -> Number:
    return a if a >= b else b if b >= a else computed(arb(a).max(arb(b)), sp.Max, a, b)


def smaller(a: Number, b: Number) -> Number:
    return -larger(-a, -b)


def power(base: Number, exponent: Number, longest: int = _LARGEST_POWER) -> Number:
    """A fraction if it is one, of at most `longest` bits."""
    if not isinstance(exponent, fmpq) or (exponent.q > _DEEPEST_ROOT and base > 0):
        return computed(arb(base) ** arb(exponent), sp.Pow, base, exponent)
    if exponent.q > 1:
        base = _root(base, int(exponent.q))
    whole = int(exponent.p)
    if isinstance(base, fmpq) and base.height_bits() * abs(whole) > longest:
        return computed(arb(base) ** whole, sp.Pow, base, whole)
    if isinstance(base, arb) and 0 < whole <= 8:
        return reduce(operator.mul, [base] * whole)  # `**` gives NaN for a ball around 0
    return base**whole


def _root(value: Number, degree: int) -> Number:
    if value < 0:
        raise ConditionError("A root of a negative number is taken, and that is not a real number.")
    if value == 0:
        return fmpq(0)
    if degree > _DEEPEST_ROOT:
        raise Undecided
    if isinstance(value, fmpq) and (root := fmpq(value.p.root(degree), value.q.root(degree))) ** degree == value:
        return root
    ball = arb(value)
    root = ball.root(degree) if ball > 0 else arb(0).union(ball.upper().root(degree))
    return computed(root, sp.Pow, value, fmpq(1, degree))


def _floor(value: Number) -> fmpq:
    if isinstance(value, fmpq):
        return fmpq(value.floor())
    if not abs(value) < arb(2) ** ctx.prec:
        raise Undecided
    nearest = fmpq((value.mid().fmpq() + fmpq(1, 2)).floor())
    return nearest - 1 if compare(value, nearest) < 0 else nearest


def _ceiling(value: Number) -> fmpq:
    return -_floor(-value)


def at_most(terms: int) -> Callable[[float], None]:
    """A `spend` for `Exact` that refuses more terms than this in all."""
    spent = 0.0

    def spend(more: float) -> None:
        nonlocal spent
        limits.require("The number of terms that have no closed form", spent := spent + more, terms)

    return spend


class Exact(Evaluator[Number]):
    """`spend` is told how many terms a range has before they are taken, and may raise to refuse them."""

    longest = _LARGEST_POWER
    operations: ClassVar[Operations] = {
        sp.Abs: abs,
        sp.sign: lambda value: fmpq(compare(value, 0)),
        sp.floor: _floor,
        sp.ceiling: _ceiling,
        sp.Max: fold(larger),
        sp.Min: fold(smaller),
        type(sp.E): lambda: computed(arb.const_e(), sp.exp, 1),
        type(sp.pi): lambda: computed(arb.pi(), sp.acos, -1),
    }

    def __init__(self, values: Values, spend: Callable[[float], None] = lambda terms: None) -> None:
        super().__init__(values)
        self._spend = spend

    def number(self, value: Given, symbol: sp.Symbol) -> Number:
        if isinstance(value, float):
            return rational(fraction(value))
        return fmpq(value) if isinstance(value, int) else value

    def whole(self, node: sp.Basic) -> int:
        value = self(node)
        if isinstance(value, fmpq) and value.q == 1:
            return int(value.p)
        if compare(value, below := _floor(value)):
            raise ConditionError(f"The index {node} must be a whole number, and is {to_float(value):g}.")
        return int(below.p)

    @rule(sp.Rational)
    def _literal(self, node: sp.Rational) -> fmpq:
        return _constant(node)

    @rule(sp.Pow)
    def power(self, node: sp.Pow) -> Number:
        return power(self(node.base), self(node.exp), self.longest)

    @rule(*_TRANSCENDENTAL)
    def _transcendental(self, node: sp.Function) -> arb:
        argument = self(node.args[0])
        return computed(_TRANSCENDENTAL[node.func](arb(argument)), node.func, argument)

    @rule(sp.Rel)
    def _relation(self, node: sp.Rel) -> bool:
        return RELATIONS[node.rel_op](compare(self(node.lhs), self(node.rhs)), 0)

    @rule(sp.And, sp.Or)
    def _connective(self, node: sp.And | sp.Or) -> bool:
        return (all if isinstance(node, sp.And) else any)(map(self, node.args))

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Number:
        for value, condition in node.args:
            if self(condition):
                return self(value)
        raise ConditionError(f"No case of {node} applies.")

    @rule(sp.Sum, sp.Product)
    def _ranged(self, node: sp.Sum | sp.Product) -> Number:
        (limit, *others), adds = node.limits, isinstance(node, sp.Sum)
        if not others and limit[0].name not in free_names(node.function) and (count := self._count(limit)):
            return self(node.function) * count if adds else power(self(node.function), fmpq(count), self.longest)
        total = fmpq(not adds)
        for term in (self.at(each, node.function) for each in self.bindings(node.limits)):
            total = total + term if adds else total * term
            if isinstance(total, fmpq) and total.height_bits() > self.longest:
                total = arb(total)
        return total

    @rule(least)
    def _least(self, node: least) -> Number:
        if not (terms := [self.at(each, node.function) for each in self.bindings(node.limits)]):
            raise ConditionError(f"{node} is the least of no numbers here.")
        return reduce(smaller, terms)

    def bindings(self, limits: Sequence[sp.Tuple]) -> Iterator[dict[str, int]]:
        self._spend(self._count(limits[-1]))
        return super().bindings(limits)

    def _count(self, limit: sp.Tuple) -> int:
        return max(self.whole(limit[2]) - self.whole(limit[1]) + 1, 0)


_constant = lru_cache(maxsize=4096)(rational)


def to_digits(formula: sp.Basic, values: Values, digits: int, terms: int) -> sp.Float:
    """The value, right to so many digits: NaN if it has none, and 0 if its terms cancel to thousands of digits more."""
    wanted = math.ceil(digits * math.log2(10)) + 10
    for spare in (128, 1024, 4096, 16384):
        with precision(wanted + spare), suppress(Undecided):
            evaluate, value = Exact(values, at_most(terms)), arb.nan()
            evaluate.longest = 4 * ctx.prec
            try:
                value = arb(evaluate(formula))
            except ZeroDivisionError:
                return sp.nan
            if value.rel_accuracy_bits() >= wanted:
                break
    if value.is_nan():
        return sp.nan
    if not value.is_finite() or value.mid().man_exp()[1].bit_length() > 4 * limits.NUMBER_DIGITS:
        raise LimitError(f"An exponent may have at most {limits.NUMBER_DIGITS:,} digits.")
    mantissa, exponent = map(int, value.mid().man_exp() if value.rel_accuracy_bits() > 0 else (0, 0))
    return sp.Float(sp.Float(mantissa, digits + 5) * sp.Float(2, digits + 5) ** exponent, digits)
