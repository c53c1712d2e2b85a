"""What is assumed of the sample as a whole: a bounded variance, and the Polyak–Łojasiewicz inequality."""

import sympy as sp

from boundkit.notation.operators import L_S, L_inf, grad_norm, noise
from boundkit.statements.assumptions import BoundedVariance, PolyakLojasiewicz, Smooth
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import SAMPLE
from boundkit.trusted.general.rules.fact import Fact, Subject, need, rule


@rule
def variance(frame: Frame, a: sp.Expr, sigma: sp.Expr) -> Fact:
    Subject(frame, SAMPLE).need(sigma, BoundedVariance)
    return Fact(sigma**2 - noise(a))


@rule
def polyak_lojasiewicz(frame: Frame, a: sp.Expr, mu: sp.Expr) -> Fact:
    Subject(frame, SAMPLE).need(mu, PolyakLojasiewicz)
    need(not frame.scope.setting.is_composite, "no regulariser")
    return Fact(grad_norm(a) ** 2 - 2 * mu * (L_S(a) - L_inf))


@rule
def constant_risk(frame: Frame, a: sp.Expr, alpha: sp.Expr, mu: sp.Expr) -> Fact:
    """2μ(L_S − L_inf) ≤ ‖∇L_S‖² ≤ 2α(L_S − L_inf), so if μ > α then L_S is L_inf everywhere."""
    polyak_lojasiewicz(frame, a, mu)
    Subject(frame, SAMPLE).need(alpha, Smooth)
    frame.scope.require(frame.scope.number(mu - alpha), "μ − α", strict=True)
    return Fact(L_S(a) - L_inf, is_equation=True)
