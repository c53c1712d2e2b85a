"""No point has a smaller risk than a minimiser. A proof may use one only if the theorem says that it exists."""

import sympy as sp

from boundkit.notation.operators import L_S, L, L_inf, dist, w_S, w_star
from boundkit.statements.assumptions import PolyakLojasiewicz, StronglyConvex
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import SAMPLE
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule


@rule
def least_on_sample(frame: Frame, a: sp.Expr) -> Fact:
    need(frame.scope.setting.has_minimiser(w_S), "w_S to exist")
    return Fact(L_S(a) - L_S(w_S))


@rule
def quadratic_growth(frame: Frame, a: sp.Expr, mu: sp.Expr) -> Fact:
    """0 is a subgradient at the minimiser, whichever one a run would take there."""
    Subject(frame, SAMPLE).need(mu, StronglyConvex)
    return Fact(L_S(a) - L_S(w_S) - mu / 2 * dist(a, w_S) ** 2)


@rule
def above_infimum(frame: Frame, a: sp.Expr) -> Fact:
    setting = frame.scope.setting
    need(setting.names(L_inf) or setting.assumed.of_type(PolyakLojasiewicz), "L_inf to be finite")
    return Fact(L_S(a) - L_inf)


@rule
def least_on_population(frame: Frame, a: sp.Expr) -> Fact:
    need(frame.scope.setting.has_minimiser(w_star), "w_star to exist")
    return Fact(L(a) - L(w_star))
