"""From 1 + y ≤ exp(y): if b ≥ 0, s ≥ 0 and (b − 1)·s ≤ x, then bˢ ≤ exp(x). One case is (1 + 1/t)ᵗ ≤ e."""

import sympy as sp

from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.rules.fact import Fact, rule


@rule
def exponential(frame: Frame, base: sp.Expr, times: sp.Expr, x: sp.Expr) -> Fact:
    for number in (base, times, x - (base - 1) * times):
        frame.scope.require(frame.scope.number(number), "{}")
    frame.scope.number(base**times)  # met first, so that this can be a bound on exp(x)
    return Fact(sp.exp(x) - base**times)
