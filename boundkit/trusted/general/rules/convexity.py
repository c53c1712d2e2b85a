"""A convex function lies above its tangents, and a nonnegative one above 0."""

import sympy as sp

from boundkit.notation.operators import dist, inner
from boundkit.statements.assumptions import Convex, Nonnegative, StronglyConvex
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import REGULARISER, slope, value
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule


@rule
def nonnegative(frame: Frame, name: sp.Basic, a: sp.Expr) -> Fact:
    f = Subject(frame, name)
    need(f.is_(Nonnegative), "a nonnegative loss")
    return f.fact(f.value(a))


@rule
def convex(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr) -> Fact:
    f = Subject(frame, name)
    need(f.is_(Convex, StronglyConvex), "a convex loss")
    return f.fact(f.above_tangent(a, b))


@rule
def strongly_convex(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, mu: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(mu, StronglyConvex)
    return f.fact(f.above_tangent(a, b) - mu / 2 * dist(a, b) ** 2)


@rule
def proximal(frame: Frame, a: sp.Expr, b: sp.Expr) -> Fact:
    """The regulariser is convex. The frame knows a subgradient at w_S, and at what a proximal map returned."""
    return Fact(value(REGULARISER, a) - value(REGULARISER, b) - inner(slope(REGULARISER, b), a - b))
