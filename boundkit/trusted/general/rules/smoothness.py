"""A function with an α-Lipschitz gradient stays within α‖a − b‖²/2 of its tangent at b."""

import sympy as sp

from boundkit.notation.operators import dist
from boundkit.statements.assumptions import CoordinateSmooth, Smooth
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule


@rule
def smooth_above(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(alpha, Smooth)
    return f.fact(alpha / 2 * dist(a, b) ** 2 - f.above_tangent(a, b))


@rule
def smooth_below(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(alpha, Smooth)
    return f.fact(alpha / 2 * dist(a, b) ** 2 + f.above_tangent(a, b))


@rule
def smooth_gradient(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(alpha, Smooth)
    return f.fact(alpha**2 * dist(a, b) ** 2 - dist(f.slope(a), f.slope(b)) ** 2)


@rule
def smooth_coordinate(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr) -> Fact:
    """The bound from above, for two points that differ in one coordinate."""
    f = Subject(frame, name)
    f.need(alpha, CoordinateSmooth)
    for move in frame.vectors(a - b):
        directions = {(atom.kind, atom.place) for atom, _ in move}
        need(len(directions) <= 1 and all(kind == "along" for kind, _ in directions), "a move along one coordinate")
    return f.fact(alpha / 2 * dist(a, b) ** 2 - f.above_tangent(a, b))
