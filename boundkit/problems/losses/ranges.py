"""The range of a function of r, from its stationary points. sympy's own solvers can miss a root, or never return."""

import math
from fractions import Fraction
from functools import lru_cache

import sympy as sp
from flint import arb, fmpq_poly

from boundkit import limits
from boundkit.arithmetic.exact import Exact, ends, precision, rational
from boundkit.problems.losses.base import Range, r

_GROWTH = sp.Dummy("growth", positive=True)  # stands for exp(rate·r)

GIVING_UP = (NotImplementedError, ValueError, TypeError, ArithmeticError, AttributeError, StopIteration, KeyError)


@lru_cache(maxsize=256)
def pieces(function: sp.Expr) -> list[tuple[sp.Expr, sp.Set]]:
    """The formula on each interval, and at each single point that has one of its own, from left to right."""
    function = sp.piecewise_fold(function)
    cases = function.as_expr_set_pairs() if isinstance(function, sp.Piecewise) else [(function, sp.S.Reals)]
    parts = [(value, part) for value, where in cases for part in (where.args if where.is_Union else [where])]
    return sorted(parts, key=lambda piece: piece[1].inf)


def has_pole(formula: sp.Expr, part: sp.Interval) -> bool | None:
    """Whether it divides by 0, or takes a root or a logarithm of 0, on the closed interval. None if that is unknown."""
    bases = {each.base for each in formula.atoms(sp.Pow) if not (each.exp.is_Integer and each.exp > 0)}
    bases |= {each.args[0] for each in formula.atoms(sp.log)}
    with precision(128):
        found = [_zeros(_in_exponentials(base), part) for base in bases]
    return any(found) or (None if None in found else False)


@lru_cache(maxsize=64)
def range_of(function: sp.Expr) -> Range | None:
    """Numbers below and above every value on the line, or None if they cannot be derived."""
    bounds = []
    try:
        for formula, part in pieces(function):
            formula = _in_exponentials(formula)
            with precision(128):
                stationary = _zeros(formula.diff(r), part)
                if stationary is None or has_pole(formula, part) is not False:
                    return None
                bounds += [_value(formula, point) for point in (*stationary, part.inf, part.sup)]
    except GIVING_UP:
        return None
    return min(low for low, _ in bounds), max(high for _, high in bounds)


def _in_exponentials(formula: sp.Expr) -> sp.Expr:
    return formula.rewrite([sp.cosh, sp.sinh, sp.tanh], sp.exp)


def _value(formula: sp.Expr, point: sp.Expr | arb) -> Range:
    if isinstance(point, arb):
        value = Exact({r.name: point})(formula)
    else:
        exact = sp.limit(formula, r, point) if point.is_infinite else formula.subs(r, point)
        if exact in (sp.oo, -sp.oo):
            return float(exact), float(exact)
        value = Exact({})(exact)
    if not isinstance(value, arb) or value.is_zero():
        return ends(value)
    if not 1e-300 < abs(value).upper() < 1e300:
        raise OverflowError
    with precision(64):
        return ends(value)


def _zeros(formula: sp.Expr, part: sp.Interval) -> list[sp.Expr | arb] | None:
    """Every isolated zero on the interval, as a sympy number or a ball. None unless each factor is simple enough."""
    formula, rate = _with_growth(formula)
    if formula is None:
        return None
    zeros = []
    for factor in sp.Mul.make_args(sp.factor(sp.numer(sp.together(formula)))):
        factor = factor.base if factor.is_Pow else factor
        if factor.is_number or factor.is_positive or factor.is_negative:
            continue
        roots = _roots(factor)
        if roots is None:
            return None
        if factor.has(_GROWTH):
            if not all(root > 0 or root < 0 for root in roots):
                return None
            logarithms = (root.log() if isinstance(root, arb) else sp.log(root) for root in roots if root > 0)
            roots = [each / (rational(rate) if isinstance(each, arb) else rate) for each in logarithms]
        zeros += roots
    return [zero for zero in zeros if not _outside(zero, part)]


def _with_growth(formula: sp.Expr) -> tuple[sp.Expr | None, Fraction]:
    """The formula with each exp(a·r + b) written as a whole power of one exp(rate·r), and that rate."""
    slopes = {each: slope for each in formula.atoms(sp.exp) if (slope := each.exp.diff(r)).is_Rational and slope}
    rate = Fraction(
        math.gcd(*(each.p for each in slopes.values())) or 1, math.lcm(*(each.q for each in slopes.values()))
    )
    if any(abs(slope / rate) > limits.LOSS_DEGREE for slope in slopes.values()):
        return None, rate
    return formula.xreplace({each: each.subs(r, 0) * _GROWTH ** (slope / rate) for each, slope in slopes.items()}), rate


def _roots(factor: sp.Expr) -> list[sp.Expr | arb] | None:
    """The real roots of a polynomial in one symbol."""
    symbol, *others = factor.free_symbols
    if others or not factor.is_polynomial(symbol):
        return None
    coefficients = sp.Poly(factor, symbol).all_coeffs()
    if len(coefficients) == 2:
        return [-coefficients[1] / coefficients[0]]
    if not all(each.is_Rational for each in coefficients):
        return None
    roots = fmpq_poly([*map(rational, reversed(coefficients))]).complex_roots()
    return [root.real for root, _ in roots if root.imag.contains(0)]


def _outside(point: sp.Expr | arb, part: sp.Interval) -> bool:
    exact = Exact({})
    point = point if isinstance(point, arb) else exact(point)
    return bool((part.inf.is_finite and point < exact(part.inf)) or (part.sup.is_finite and point > exact(part.sup)))
