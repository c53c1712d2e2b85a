"""Bounds on gradients and iterates. They are assumed only on a convex set that holds the run, as far as the claim
looks, and the points u and v. So they are not taken at w_S, or at any other point.
"""

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import d
from boundkit.statements.assumptions import Bounded, CoordinateLipschitz, Lipschitz, LipschitzL1
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import coordinate, part, write
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.spans import limits_of


def _is_covered(scope: Scope, point: sp.Expr) -> bool:
    setting = scope.setting
    match point:
        case op.Point():
            return point in (op.u, op.v) and setting.claim.has(point)
        case op.neighbour():
            return (setting.mode == "E" or setting.claim.has(op.neighbour)) and _is_covered(scope, point.args[0])
        case op.average():
            return _is_covered(scope.inside(limits_of(point)), point.function)
        case op.Iterate():
            return point == op.w(1) or scope.is_in_run(scope.whole(setting.locate(point).point.args[1]))
        case part(args=(name, steps)):
            return name == setting.moving_part and scope.is_in_run(scope.whole(steps))
    return False


def _need_covered(frame: Frame, *points: sp.Expr) -> None:
    for point in points:
        need(_is_covered(frame.scope, point), f"a point of the run that the claim looks at, not {write(point)}")


@rule
def gradient_square(frame: Frame, name: sp.Basic, a: sp.Expr, bound: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(bound, Lipschitz, LipschitzL1)
    _need_covered(frame, a)
    return f.fact(bound**2 - op.norm(f.slope(a)) ** 2)


@rule
def gradient_length(frame: Frame, name: sp.Basic, a: sp.Expr, bound: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(bound, Lipschitz, LipschitzL1)
    _need_covered(frame, a)
    return f.fact(bound - op.norm(f.slope(a)))


@rule
def value_change(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr, bound: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(bound, Lipschitz, LipschitzL1)
    _need_covered(frame, a, b)
    return f.fact(bound * op.dist(a, b) - f.value(a) + f.value(b))


@rule
def coordinate_length(frame: Frame, name: sp.Basic, a: sp.Expr, bound: sp.Expr) -> Fact:
    f = Subject(frame, name)
    f.need(bound, CoordinateLipschitz)
    _need_covered(frame, a)
    return f.fact(bound - op.norm(op.along(f.slope(a), coordinate)))


@rule
def mean_coordinate_length(frame: Frame, name: sp.Basic, a: sp.Expr, bound: sp.Expr) -> Fact:
    """The mean size of a coordinate is the 1-norm over d."""
    f = Subject(frame, name)
    f.need(bound, LipschitzL1)
    _need_covered(frame, a)
    need(frame.scope.setting.mode != "worst", "a mean over the coordinate")
    return f.fact(bound / d - op.norm(op.along(f.slope(a), coordinate)))._replace(on_each_run=False)


@rule
def bounded(frame: Frame, a: sp.Expr, radius: sp.Expr) -> Fact:
    need(radius in frame.scope.setting.assumed.constants(Bounded), f"the assumption Bounded({write(radius)})")
    _need_covered(frame, a)
    return Fact(radius**2 - op.norm(a) ** 2)
