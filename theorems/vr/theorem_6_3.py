"""Theorem 6.3, in the explicit form that (A.26) to (A.29) give."""

import boundkit as bk
from boundkit.notation import E, L, alpha, e, eta, n, named, t, w, w_star

from .common import CONVEX, HERE, R_SQUARED, M, cite, excess_risk_bound
from .theorem_6_2 import w_bar

Opt = named("Opt", (R_SQUARED + 4 * alpha * n * eta**2 * L(w(1))) / (2 * M * eta * t))
Stab = named(
    "Stab", 8 * e * alpha * (4 + t / n) * eta**2 * t * (L(w_star) + Opt) / n + 16 * e * alpha * eta**2 * L(w(1))
)

theorem = bk.Theorem(
    "vr-6.3",
    title="Excess risk of SAGA",
    source=cite("Theorem 6.3"),
    algorithm=bk.SAGA(step=eta),
    assumes=CONVEX,
    where=[eta < 1 / (2 * alpha)],
    claim=E(L(w_bar)) - L(w_star) <= excess_risk_bound(Opt, Stab),
    printed=r"\mathbb{E}[L(\bar{w}_t)] - L(w^*) \lesssim"
    r" \frac{1}{\gamma} \bigl(L(w^*) + \frac{1}{\eta t} (\mathbb{E}_S\|w_1 - w_S\|^2 + n\eta^2 L(w_1))\bigr)"
    r" + \frac{(1 + \gamma)(1 + t/n)}{n} \eta^2"
    r" \bigl(t L(w^*) + \frac{1}{\eta} (\mathbb{E}_S\|w_1 - w_S\|^2 + n\eta^2 L(w_1))\bigr)"
    r" + (1 + \gamma) \eta^2 L(w_1) + \frac{1}{\eta t} (\mathbb{E}_S\|w_1 - w_S\|^2 + n\eta^2 L(w_1))",
    note="The explicit form comes from (A.26) to (A.29). The constant that the printed form hides depends on α and M.",
    proof=HERE / "vr-6.3.proof.json",
)
