"""Theorem B.3, in the explicit form that (B.19) to (B.21) give."""

import boundkit as bk
from boundkit.notation import E, L, alpha, eta, m, n, named, t, w, w_star

from .common import HERE, STRONGLY_CONVEX, c, cite, excess_risk_bound

Opt = named("Opt", L(w(1)) / 2 ** (t - 1))
Stab = named(
    "Stab",
    8 * alpha * m * (4 + m * t / n) * eta**2 * (2 * L(w_star) + t * Opt) / n
    + 32 * alpha * m * eta**2 * L(w(1)) / (2**t * n),
)

theorem = bk.Theorem(
    "vr-B.3",
    title="Excess risk of SVRG, strongly convex",
    source=cite("Theorem B.3"),
    algorithm=bk.SVRG(step=eta, inner=m, option=2),
    assumes=STRONGLY_CONVEX,
    where=[n >= 3, c >= 3, eta <= 1 / (18 * alpha), eta <= (n - 2) / (2 * alpha * (1 + c) * (n - 1))],
    claim=E(L(w(t))) - L(w_star) <= excess_risk_bound(Opt, Stab),
    printed=r"\mathbb{E}[L(w_t) - L(w^*)] \lesssim \frac{1}{\gamma} \bigl(L(w^*) + \frac{L(w_1)}{2^t}\bigr)"
    r" + \frac{(1 + \gamma) m (1 + mt/n)}{n} \eta^2 \bigl(L(w^*) + \frac{t L(w_1)}{2^t}\bigr)"
    r" + \frac{(1 + \gamma) m\eta^2 L(w_1)}{2^t n} + \frac{L(w_1)}{2^t}",
    note="The explicit form comes from (B.19) to (B.21). The constant that the printed form hides depends on α.",
    proof=HERE / "vr-B.3.proof.json",
)
