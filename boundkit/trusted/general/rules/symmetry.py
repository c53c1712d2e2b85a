"""Equations between expectations, from the independence of i, of the examples, and of the method's choices.

The point `a` must be one of the run on S, so that it depends on neither i nor S′.
"""

import sympy as sp

from boundkit.notation import operators as op
from boundkit.trusted.general import language as say
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import EXAMPLE, GHOST, POPULATION, REPLACED, SAMPLE, TWIN, over, slope, value
from boundkit.trusted.general.rules.fact import Fact, need, rule


def _is_of_run(frame: Frame, point: sp.Basic) -> bool:
    if isinstance(point, say.part):
        return frame.scope.setting.program.kinds.get(str(point.args[0])) == "vector"
    if isinstance(point, sp.Add | sp.Mul | sp.Sum | op.average):
        return all(_is_of_run(frame, each) for each in point.args)
    return isinstance(point, op.Iterate) or point in (op.w_S, op.w_star) or not say.is_measured(point)


def _need_uniform(frame: Frame, a: sp.Expr) -> None:
    setting = frame.scope.setting
    need(setting.is_index_uniform and setting.mode != "worst", "a mean over i")
    need(_is_of_run(frame, a), "a point of the run on S")


def _need_drawn(frame: Frame, a: sp.Expr) -> None:
    need(frame.scope.setting.mode == "E", "an expectation over the sample")
    need(_is_of_run(frame, a), "a point of the run on S")


def _equal(left: sp.Expr, right: sp.Expr) -> Fact:
    return Fact(left - right, is_equation=True, on_each_run=False)


@rule
def uniform_index(frame: Frame, a: sp.Expr) -> Fact:
    """The mean over i of ℓ(a; z_i) is L_S(a)."""
    _need_uniform(frame, a)
    return _equal(over(REPLACED, value(EXAMPLE, a)), value(SAMPLE, a))


@rule
def uniform_replacement(frame: Frame, a: sp.Expr) -> Fact:
    """The mean over i of ℓ(a; z_i′) is L_S′(a)."""
    _need_uniform(frame, a)
    return _equal(over(REPLACED, value(TWIN, a)), value(GHOST, a))


@rule
def fresh_ghost(frame: Frame, a: sp.Expr) -> Fact:
    """S′ is independent of a."""
    _need_drawn(frame, a)
    return _equal(value(GHOST, a), value(POPULATION, a))


@rule
def fresh_example(frame: Frame, a: sp.Expr) -> Fact:
    """z_i is independent of the neighbour, which has the law of a."""
    _need_drawn(frame, a)
    return _equal(over(REPLACED, value(EXAMPLE, op.neighbour(a))), value(POPULATION, a))


@rule
def exchange(frame: Frame, a: sp.Expr) -> Fact:
    """To exchange z_i and z_i′ exchanges the two runs, and changes no law."""
    _need_drawn(frame, a)
    return _equal(over(REPLACED, value(TWIN, op.neighbour(a))), over(REPLACED, value(EXAMPLE, a)))


@rule
def fixed_point(frame: Frame, a: sp.Expr) -> Fact:
    """E L_S(a) = L(a) at a point that does not depend on S."""
    _need_drawn(frame, a)
    need(a in (op.w(1), op.w_star), "w(1) or w_star")
    return _equal(value(SAMPLE, a), value(POPULATION, a))


@rule
def alike_gradients(frame: Frame, a: sp.Expr) -> Fact:
    """Given all else, g = ∇ℓ(a; z_i) and g′ = ∇ℓ(a′; z_i′) are independent with one law, so E⟨g, g′⟩ = ‖E g‖²."""
    _need_drawn(frame, a)
    return Fact(over(REPLACED, op.inner(slope(EXAMPLE, a), slope(TWIN, op.neighbour(a)))), on_each_run=False)
