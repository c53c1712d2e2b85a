"""Theorem B.8, in the explicit form that (B.40) to (B.42) give."""

import boundkit as bk
from boundkit.notation import E, L, alpha, eta, mu, n, named, t, w, w_star

from .common import HERE, R_SQUARED, STRONGLY_CONVEX, cite, excess_risk_bound
from .theorem_b_6 import q

C = named("C", alpha * (R_SQUARED + 2 * n * eta * L(w(1))) / 2)
Opt = named("Opt", C * (1 - eta * mu) ** (t - 1))
Stab = named(
    "Stab",
    8 * alpha * (6 + t / n) * eta**2 * (L(w_star) / (eta * mu - 1 / t) + C * t * q ** (t - 1)) / n
    + 32 * alpha * eta**2 * L(w(1)),
)

theorem = bk.Theorem(
    "vr-B.8",
    title="Excess risk of SAGA, strongly convex",
    source=cite("Theorem B.8"),
    algorithm=bk.SAGA(step=eta),
    assumes=STRONGLY_CONVEX,
    where=[n >= 3, eta <= 1 / (2 * mu * n + 12 * alpha), t > 1 / (eta * mu)],
    claim=E(L(w(t))) - L(w_star) <= excess_risk_bound(Opt, Stab),
    printed=r"\mathbb{E}[L(w_t)] - L(w^*) \lesssim \frac{1}{\gamma} \bigl(L(w^*) + (1 - \eta\mu)^t/\mu\bigr)"
    r" + \frac{(1 + \gamma)(1 + t/n)}{n} \eta^2 \bigl(\frac{L(w^*)}{\eta\mu - 1/t} + t (1 + 1/t - \eta\mu)^t/\mu\bigr)"
    r" + (1 + \gamma) \eta^2 L(w_1) + (1 - \eta\mu)^t/\mu",
    note="The explicit form comes from (B.40) to (B.42), and needs n ≥ 3."
    " The constant that the printed form hides depends on α and on the start.",
    proof=HERE / "vr-B.8.proof.json",
)
