"""The first terms of a formula for large n, among the powers, logarithms and exponentials of n.

Here n is whichever parameter grows.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from itertools import accumulate
from typing import NamedTuple

import sympy as sp

from boundkit.calculus.signs import sign
from boundkit.errors import InputError
from boundkit.notation.operators import Geometric
from boundkit.notation.printing import text
from boundkit.notation.walker import Walker, rule

# n, log n, log log n, and so on. Each outgrows every power of the next.
SCALES = tuple(sp.Symbol(f"log^{level} n", positive=True) for level in range(5))
N = SCALES[0]
ROUNDING = sp.Symbol("rounding", positive=True)  # what floor and ceiling take off or add


class UnknownOrder(InputError):
    """The order cannot be found."""


class Cancelled(UnknownOrder):
    """All the terms that were kept cancel."""


class Term(NamedTuple):
    """factor·exp(growth). The growth is a formula in `SCALES` that goes to ±∞, or 0."""

    factor: sp.Expr
    growth: sp.Expr


@dataclass(frozen=True)
class Series:
    terms: tuple[Term, ...]  # the largest first
    error: sp.Expr | None = None  # the growth of what was dropped

    @property
    def leading(self) -> Term:
        if not self.terms and self.error is not None:
            raise Cancelled("The order cannot be found: too many of the first terms cancel.")
        return self.terms[0] if self.terms else Term(sp.S.Zero, sp.S.Zero)

    @property
    def size(self) -> sp.Expr | None:
        """The growth of the whole, or None for 0."""
        return self.terms[0].growth if self.terms else self.error


class Expansion(Walker[Series]):
    """Turns a formula in `N` into a series of at most `length` terms. Every other symbol is a constant."""

    def __init__(self, length: int, positive: Sequence[sp.Expr]) -> None:
        self.length, self.positive = length, positive

    def __call__(self, node: sp.Basic) -> Series:
        return super().__call__(node) if node.has(*SCALES) else self._series([Term(node, sp.S.Zero)])

    def sign(self, constant: sp.Expr) -> int:
        found = sign(constant, self.positive)
        if found is None:
            names = ", ".join(sorted(each.name for each in constant.free_symbols))
            raise UnknownOrder(f"The order depends on the sign of {text(constant)}. Give values to {names}.")
        return found

    def compare(self, first: sp.Expr, second: sp.Expr) -> int:
        """Whether exp(first) is of lower (−1), the same (0) or higher (1) order than exp(second)."""
        parts = _parts(first - second)
        top = max(parts, key=_speed, default=None)
        return 0 if top is None else self.sign(parts[top])

    def _eventual_order(self, first: sp.Expr, second: sp.Expr) -> int:
        """The sign of first − second for large n."""
        return self.sign(self(first - second).leading.factor)

    def _series(self, terms: Iterable[Term], errors: Iterable[sp.Expr | None] = ()) -> Series:
        order = cmp_to_key(self.compare)
        error = max((each for each in errors if each is not None), key=order, default=None)
        left = [term for term in terms if term.factor != 0 and (error is None or self.compare(term.growth, error) > 0)]
        kept: list[Term] = []
        while left:
            top = max((term.growth for term in left), key=order)
            if len(kept) == self.length:
                return Series(tuple(kept), top)
            same = [term for term in left if self.compare(term.growth, top) == 0]
            left = [term for term in left if term not in same]
            factor = sp.Add(*(term.factor for term in same))
            factor = min(sp.factor(factor), factor, key=sp.count_ops) if len(same) > 1 else factor
            kept += [Term(factor, top)] if factor != 0 else []
        return Series(tuple(kept), error)

    def _sum(self, parts: Sequence[Series]) -> Series:
        return self._series((term for part in parts for term in part.terms), (part.error for part in parts))

    def _times(self, a: Series, b: Series) -> Series:
        terms = (Term(x.factor * y.factor, x.growth + y.growth) for x in a.terms for y in b.terms)
        pairs = (a.error, b.size), (b.error, a.size)
        return self._series(terms, (error + size for error, size in pairs if error is not None and size is not None))

    def _taylor(self, small: Series, coefficient: Callable[[int], sp.Expr]) -> Series:
        """The sum of coefficient(k)·small^k, for a series that goes to 0."""
        parts, power = [], self(sp.S.One)
        for k in range(self.length + 1):
            parts.append(self._times(self(sp.sympify(coefficient(k))), power))
            power = self._times(power, small)
        return self._sum([*parts, Series((), power.size)])

    def _split(self, series: Series) -> tuple[Term, Series]:
        """The leading term, and x where the series is that term times 1 + x."""
        first = series.leading
        if first.factor == 0:
            raise UnknownOrder("The formula divides by 0, or takes its logarithm.")
        inverse = Series((Term(1 / first.factor, -first.growth),))
        return first, self._times(inverse, Series(series.terms[1:], series.error))

    def _exponential(self, series: Series) -> Series:
        if series.error is not None and self.compare(series.error, sp.S.Zero) >= 0:
            raise Cancelled("The order cannot be found: an exponent has too many large terms.")
        factor, growth, small = sp.S.One, sp.S.Zero, []
        for term in series.terms:
            side = self.compare(term.growth, sp.S.Zero)
            if side > 0:
                growth += term.factor * _monomial(term.growth)
            elif side == 0:
                factor = sp.exp(term.factor)
            else:
                small.append(term)
        rest = self._taylor(Series(tuple(small), series.error), lambda k: sp.Rational(1, math.factorial(k)))
        return self._times(Series((Term(factor, growth),)), rest)

    def _logarithm(self, series: Series) -> Series:
        first, small = self._split(series)
        if sign(first.factor, self.positive) == -1:
            raise UnknownOrder("In the limit the formula takes a logarithm or a power of a negative number.")
        rest = self._taylor(small, lambda k: sp.Rational((-1) ** (k + 1), k) if k else 0)
        # Splitting the positive factors off gives log(1/c) and −log(c) one form.
        powers = [each.as_base_exp() for each in sp.Mul.make_args(first.factor)]
        powers = [(base, power) for base, power in powers if sign(base, self.positive) == 1]
        others = first.factor / sp.Mul(*(base**power for base, power in powers))
        constant = sp.Add(sp.log(others), *(power * sp.log(base) for base, power in powers))
        return self._sum([self(constant), self(first.growth), rest])

    @rule(sp.Basic)
    def _unknown(self, node: sp.Basic) -> Series:
        raise UnknownOrder(f"rate cannot find the order of a {type(node).__name__} that varies.")

    @rule(sp.Symbol)
    def _scale(self, node: sp.Symbol) -> Series:
        if node == SCALES[-1]:
            raise UnknownOrder("The logarithms are nested too deeply.")
        return Series((Term(sp.S.One, SCALES[SCALES.index(node) + 1]),))

    @rule(sp.Add, sp.Mul)
    def _combined(self, node: sp.Expr) -> Series:
        parts = [*map(self, node.args)]
        return self._sum(parts) if node.is_Add else reduce(self._times, parts)

    @rule(sp.exp, sp.log)
    def _transcendental(self, node: sp.Expr) -> Series:
        return (self._exponential if isinstance(node, sp.exp) else self._logarithm)(self(node.args[0]))

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> Series:
        base, exponent = self(node.base), node.exp
        if exponent.has(*SCALES):
            return self._exponential(self._times(self(exponent), self._logarithm(base)))
        if exponent.is_Integer and 0 < exponent < 10:
            return reduce(self._times, [base] * int(exponent))
        first, small = self._split(base)
        if not exponent.is_integer and sign(first.factor, self.positive) == -1:
            raise UnknownOrder("In the limit the formula takes a root of a negative number.")
        rest = self._taylor(small, lambda k: sp.Mul(*((exponent - i) / (i + 1) for i in range(k))))
        return self._times(Series((Term(first.factor**exponent, first.growth * exponent),)), rest)

    @rule(sp.Abs)
    def _absolute(self, node: sp.Expr) -> Series:
        return self(self._eventual_order(node.args[0], sp.S.Zero) * node.args[0])

    @rule(sp.floor, sp.ceiling)
    def _rounded(self, node: sp.Expr) -> Series:
        series, direction = self(node.args[0]), 1 if isinstance(node, sp.ceiling) else -1
        first = series.leading
        side = self.compare(first.growth, sp.S.Zero)
        if side > 0:
            return self._sum([series, self(direction * ROUNDING)])
        if side == 0 and not first.factor.is_integer:
            return self(node.func(first.factor))
        whole = first.factor if side == 0 else sp.S.Zero
        past = self._eventual_order(node.args[0], whole) == direction
        return self(whole + direction * int(past))

    @rule(sp.Min, sp.Max)
    def _extreme(self, node: sp.Expr) -> Series:
        return self((min if isinstance(node, sp.Min) else max)(node.args, key=cmp_to_key(self._eventual_order)))

    @rule(Geometric)
    def _geometric(self, node: sp.Expr) -> Series:
        ratio, count = node.args
        return self(count if sp.cancel(ratio - 1) == 0 else (ratio**count - 1) / (ratio - 1))

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Series:
        def holds(condition: sp.Rel) -> bool:
            return bool(condition.func(self._eventual_order(*condition.args), 0))

        for branch, condition in node.args:
            if condition.xreplace({each: holds(each) for each in condition.atoms(sp.Rel)}):
                return self(branch)
        raise UnknownOrder("No branch of a Piecewise holds in the limit.")


def _parts(growth: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """The constant factor of each product of scales in a growth, where it is not 0."""
    parts: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(growth):
        factor, rest = term.as_independent(*SCALES, as_Add=False)
        for monomial, inner in (_parts(rest) if rest.is_Add else {rest: 1}).items():
            parts[monomial] = parts.get(monomial, 0) + factor * inner
    return {monomial: factor for monomial, factor in parts.items() if sp.cancel(factor) != 0}


def _monomial(growth: sp.Expr) -> sp.Expr:
    """exp(growth) as a product of powers of the scales."""
    if not all(monomial in SCALES[1:] and power.is_number for monomial, power in _parts(growth).items()):
        raise UnknownOrder("rate cannot find the order of an exponent that is not a sum of powers and logarithms.")
    return _exponentiated(growth)


def _exponentiated(growth: sp.Expr) -> sp.Expr:
    bases = dict(zip(SCALES[1:], SCALES, strict=False))
    return sp.Mul(*(bases.get(monomial, sp.exp(monomial)) ** power for monomial, power in _parts(growth).items()))


def in_terms_of(growth: sp.Expr, large: sp.Expr) -> sp.Expr:
    """exp(growth), written with the number that is large and its logarithms. exp(n·log q) is written qⁿ."""
    logarithms = accumulate(SCALES[1:], lambda inner, _: sp.log(inner), initial=large)
    powers, found = {}, sp.S.One
    for monomial, power in _parts(growth).items():
        if monomial in SCALES[1:] or not power.has(sp.log):
            powers[monomial] = power
            continue
        times, logarithm = sp.factor_terms(power).as_independent(sp.log, as_Add=False)
        logarithm = sp.logcombine(logarithm, force=True)
        found *= (sp.exp(logarithm)) ** (times * monomial)
    found *= _exponentiated(sp.Add(*(monomial * power for monomial, power in powers.items())))
    return found.xreplace(dict(zip(SCALES, logarithms, strict=True)))


def steps_for(growth: sp.Expr, gap: sp.Expr) -> sp.Expr | None:
    """The order of the n at which exp(growth) has fallen to a small gap, if it falls as a power of n or faster."""
    parts = _parts(growth)
    top = max(parts, key=_speed)
    if top == SCALES[1]:
        logarithms = accumulate(SCALES[2:], lambda inner, _: sp.log(inner), initial=sp.log(1 / gap))
        powers = (-parts.get(scale, 0) / parts[top] for scale in SCALES[2:])
        return gap ** (1 / parts[top]) * sp.Mul(*map(sp.Pow, logarithms, powers))
    base, power = top.as_base_exp()
    return sp.log(1 / gap) ** (1 / power) if base == N else None


def _speed(monomial: sp.Expr) -> list[sp.Expr]:
    return [monomial.as_coeff_exponent(each)[1] for each in SCALES]
