"""What convexity and smoothness give together.

A convex α-smooth f has f(a) − f(b) − ⟨∇f(b), a − b⟩ ≥ ‖∇f(a) − ∇f(b)‖²/(2α): bound f at a − (∇f(a) − ∇f(b))/α from
above at a, and from below at b. For a μ-strongly convex f, the same holds of f − μ‖·‖²/2 with α − μ.
"""

import sympy as sp

from boundkit.notation.operators import dist
from boundkit.statements.assumptions import Convex, Smooth, StronglyConvex
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule


@rule
def convex_smooth(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr) -> Fact:
    f = Subject(frame, name)
    need(f.is_(Convex, StronglyConvex), "a convex loss")
    f.need(alpha, Smooth)
    return f.fact(f.above_tangent(a, b) - dist(f.slope(a), f.slope(b)) ** 2 / (2 * alpha))


@rule
def strongly_convex_smooth(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr, mu: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(alpha, Smooth)
    f.need(mu, StronglyConvex)
    gap = f.above_tangent(a, b) - mu / 2 * dist(a, b) ** 2
    return f.fact((alpha - mu) * gap - dist(f.slope(a) - f.slope(b), mu * (a - b)) ** 2 / 2)
