"""No point has a smaller risk than a minimiser. A proof may use one only if the theorem says that it exists."""

import sympy as sp

from boundkit.notation.operators import L_S, L, L_inf, w_S, w_star
from boundkit.statements.assumptions import PolyakLojasiewicz
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.rules.fact import Fact, need, rule


@rule
def least_on_sample(frame: Frame, a: sp.Expr) -> Fact:
    need(frame.scope.setting.has_minimiser(w_S), "w_S to exist")
    return Fact(L_S(a) - L_S(w_S))


@rule
def above_infimum(frame: Frame, a: sp.Expr) -> Fact:
    setting = frame.scope.setting
    need(setting.names(L_inf) or setting.assumed.of_type(PolyakLojasiewicz), "L_inf to be finite")
    return Fact(L_S(a) - L_inf)


@rule
def least_on_population(frame: Frame, a: sp.Expr) -> Fact:
    need(frame.scope.setting.has_minimiser(w_star), "w_star to exist")
    return Fact(L(a) - L(w_star))
