"""Corollary 5.4: Theorem 5.3 at the corollary's parameters."""

import boundkit as bk
from boundkit.notation import Eq, L, ceiling, eta, gamma, m, n, sqrt, t, w

from .common import HERE, cite
from .theorem_5_3 import theorem as parent

theorem = parent.replace(
    id="vr-5.4",
    title="Rate of SVRG",
    source=cite("Corollary 5.4"),
    where=[
        Eq(t, ceiling(n / m)),
        Eq(eta, 1 / sqrt(n * L(w(1)))),
        Eq(gamma, sqrt(n * L(w(1)))),
        m <= n,
        n * L(w(1)) >= 1,
        *parent.where,
    ],
    printed=r"\mathbb{E}[L(\bar{w}_t) - L(w^*)] \lesssim \sqrt{L(w_1)/n}",
    rate=bk.Rate(sqrt(L(w(1)) / n)),
    note="Theorem 5.3 at the corollary's parameters. The proof also needs nL(w₁) ≥ 1 and η < 1/(2α).",
    proof=HERE / "vr-5.4.proof.json",
)
