"""Where a derivative in a positive x changes its sign. Nothing here searches, so all of it ends quickly."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from boundkit import limits
from boundkit.calculus.isolating import collected, isolated
from boundkit.calculus.signs import sign


class Turn(NamedTuple):
    """The sign of a slope that has one. Otherwise 0, and the one point where it turns from − to +."""

    direction: int
    root: sp.Expr | None = None


def turn(slope: sp.Expr, x: sp.Symbol, positive: Sequence[sp.Expr]) -> Turn | None:
    """On an interval where the slope is continuous and each formula of `positive` is above 0."""

    def side(formula: sp.Expr) -> int:
        return sign(formula, positive) or 0

    terms = collected(slope, x)
    if (signs := {side(part) * side(weight) for part, weight in terms.items()}) in ({1}, {-1}):
        return Turn(signs.pop())
    if powers(slope, x) is None:
        rises = all(side(sp.powsimp(weight * part.diff(x))) == 1 for part, weight in terms.items() if part != 1)
        principal = all(side(each.base) == 1 for each in slope.atoms(sp.Pow) if each.base.has(x))
        if rises and principal and signs == {1, -1} and (found := isolated(slope, sp.S.Zero, x)) is not None:
            return Turn(0, found)
        if slope.is_rational_function(x) and _is_tame(slope, x):
            slope = sp.Mul(*(side(each) or each for each in sp.Mul.make_args(sp.factor(slope))))
    weights = powers(slope, x) or {}
    # Descartes' rule: one change of sign among the coefficients means one positive root.
    runs = [each for each, _ in itertools.groupby(sign(weights[power], ()) or 0 for power in sorted(weights))]
    if runs in ([1], [-1]):
        return Turn(runs[0])
    return Turn(0, found) if runs == [-1, 1] and (found := root(weights)) is not None else None


def powers(formula: sp.Expr, x: sp.Symbol) -> dict[sp.Rational, sp.Expr] | None:
    """The coefficient of each power of x, if the formula is a sum of such."""
    found = {}
    for part, weight in collected(sp.expand_mul(formula), x).items():
        base, power = (x, sp.S.Zero) if part == 1 else part.as_base_exp()
        if base != x or not power.is_Rational:
            return None
        found[power] = sp.factor_terms(weight)
    return found


def root(terms: Mapping[sp.Rational, sp.Expr]) -> sp.Expr | None:
    """The positive root of two powers, or of three that make a quadratic, whose signs change once."""
    exponents = sorted(terms)
    weights = [terms[power] for power in exponents]
    if len(exponents) == 2:
        return sp.factor_terms(-weights[0] / weights[1]) ** (1 / (exponents[1] - exponents[0]))
    if len(exponents) == 3 and exponents[0] + exponents[2] == 2 * exponents[1]:
        c, b, a = weights if sign(weights[2], ()) == 1 else (-each for each in weights)
        return ((sp.sqrt(b**2 - 4 * a * c) - b) / (2 * a)) ** (1 / (exponents[1] - exponents[0]))
    return None


def degree(formula: sp.Expr, x: sp.Symbol) -> int:
    """How many brackets in x multiplying out would meet. A long power stays as it is, and counts once."""
    if not formula.has(x) or formula.as_base_exp()[0] == x:
        return 0
    parts = [degree(each, x) for each in formula.args]
    if formula.is_Pow and formula.exp.is_Integer and abs(formula.exp) <= limits.CLOSED_FORM_DEGREE:
        return parts[0] * abs(int(formula.exp))
    return max(1, *parts) if formula.is_Add else sum(parts)


def _is_tame(formula: sp.Expr, x: sp.Symbol) -> bool:
    """Whether sympy factors it quickly."""
    exponents = [abs(each.exp) for each in formula.atoms(sp.Pow) if each.has(x)]
    brackets = {each for each in formula.atoms(sp.Add) if each.has(x)}
    return max(exponents, default=0) <= limits.CLOSED_FORM_DEGREE and len(brackets) <= limits.CLOSED_FORM_DEGREE
