"""Theorem 5.3, in the explicit form that (5.14) to (5.16) give."""

import boundkit as bk
from boundkit.notation import E, L, alpha, e, eta, m, n, named, t, w, w_star

from .common import CONVEX, HERE, R_SQUARED, M, cite, excess_risk_bound
from .theorem_5_1 import w_bar

Opt = named("Opt", (R_SQUARED + 4 * alpha * m * eta**2 * L(w(1))) / (2 * M * m * eta * t))
Stab = named(
    "Stab",
    8 * e * alpha * (4 + m * t / n) * eta**2 * m * t * (L(w_star) + Opt) / n
    + 16 * e * alpha * m * eta**2 * L(w(1)) / n,
)

theorem = bk.Theorem(
    "vr-5.3",
    title="Excess risk of SVRG",
    source=cite("Theorem 5.3"),
    algorithm=bk.SVRG(step=eta, inner=m, option=1),
    assumes=CONVEX,
    where=[eta < 1 / (2 * alpha)],
    claim=E(L(w_bar)) - L(w_star) <= excess_risk_bound(Opt, Stab),
    printed=r"\mathbb{E}[L(\bar{w}_t)] - L(w^*) \lesssim"
    r" \frac{1}{\gamma} \bigl(L(w^*) + \frac{1}{m\eta t} (\mathbb{E}_S\|w_1 - w_S\|^2 + m\eta^2 L(w_1))\bigr)"
    r" + \frac{(1 + \gamma)(1 + mt/n)}{n} \eta^2"
    r" \bigl(mt L(w^*) + \frac{1}{\eta} (\mathbb{E}_S\|w_1 - w_S\|^2 + m\eta^2 L(w_1))\bigr)"
    r" + \frac{(1 + \gamma) m\eta^2}{n} L(w_1) + \frac{1}{m\eta t} (\mathbb{E}_S\|w_1 - w_S\|^2 + m\eta^2 L(w_1))",
    note="The explicit form comes from (5.14) to (5.16). The constant that the printed form hides depends on α and M.",
    proof=HERE / "vr-5.3.proof.json",
)
