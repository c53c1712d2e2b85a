"""Jensen's inequality: a convex measurement of a weighted mean of points is at most the mean of the measurements."""

from __future__ import annotations

import sympy as sp

from boundkit.notation import operators as op
from boundkit.statements.assumptions import Convex, StronglyConvex
from boundkit.trusted.general import language as say
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.spans import limits_of


def as_mean(mean: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Expr, list[sp.Tuple]]:
    """The scale, weight, point and ranges for which it is scale·Σ weight·point."""
    if isinstance(mean, op.average):
        return 1 / sp.Sum(1, *mean.limits), sp.S.One, mean.function, limits_of(mean)
    scale, total = _apart(mean)
    need(isinstance(total, sp.Sum), "a mean of points")
    return scale, *_apart(total.function), limits_of(total)


def _apart(product: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    factors = sp.Mul.make_args(product)
    return sp.Mul(*(x for x in factors if not say.is_measured(x))), sp.Mul(*filter(say.is_measured, factors))


def _require_weights(scope: Scope, weight: sp.Expr, limits: list[sp.Tuple]) -> None:
    scope = scope.inside(limits)
    scope.require(scope.number(weight), "a weight")


@rule
def jensen(frame: Frame, measurement: sp.Expr) -> Fact:
    """For L_S(mean), L(mean), dist(mean, point)² and dist(mean, neighbour(mean))²."""
    is_square = measurement.is_Pow and isinstance(measurement.base, op.dist) and measurement.exp == 2
    plain = measurement.base if is_square else measurement
    need(isinstance(plain, op.L_S | op.L | op.dist), "a risk, a distance or its square")
    scale, weight, point, limits = as_mean(plain.args[0])
    need(frame.scope.number(scale * sp.Sum(weight, *limits)).integer == 1, "weights that add up to 1")
    frame.scope.require(frame.scope.number(scale), "the scale of the weights")
    _require_weights(frame.scope, weight, limits)
    if isinstance(plain, op.dist):
        other = plain.args[1]
        if isinstance(other, op.neighbour) and other.args[0] == plain.args[0]:
            other = op.neighbour(point)
        else:
            need(not other.has(*(limit[0] for limit in limits)), "a second point that does not name the index")
        term = op.dist(point, other) ** (2 if is_square else 1)
    else:
        f = Subject(frame, say.SAMPLE if isinstance(plain, op.L_S) else say.POPULATION)
        need(f.is_(Convex, StronglyConvex), "a convex loss")
        term = plain.func(point)
    return Fact(scale * sp.Sum(weight * term, *limits) - measurement, on_each_run=False)


@rule
def least_below_mean(frame: Frame, least: sp.Expr, weight: sp.Expr) -> Fact:
    """The least of some numbers is at most any weighted mean of them."""
    need(isinstance(least, op.least), "least(...)")
    limits = limits_of(least)
    _require_weights(frame.scope, weight, limits)
    return Fact(sp.Sum(weight * least.function, *limits) - sp.Sum(weight, *limits) * least, on_each_run=False)
