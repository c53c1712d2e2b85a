"""Corollary B.4: Theorem B.3 at the corollary's parameters."""

import boundkit as bk
from boundkit.notation import Eq, alpha, ceiling, eta, gamma, log, m, mu, n, sqrt, t

from .common import HERE, cite
from .theorem_b_3 import theorem as parent

epochs = log(mu * n, 2)

theorem = parent.replace(
    id="vr-B.4",
    title="Rate of SVRG, strongly convex",
    source=cite("Corollary B.4"),
    where=[
        Eq(eta, 1 / (mu * n + 18 * alpha)),
        Eq(m, ceiling(3 / (eta * mu))),
        Eq(gamma, mu * n / sqrt(epochs)),
        mu * n >= 2,
        t >= epochs,
        *parent.where,
    ],
    printed=r"\mathbb{E}[L(w_t)] - L(w^*) \lesssim \frac{\sqrt{\log_2(\mu n)}}{\mu n}",
    rate=bk.Rate(sqrt(epochs) / (mu * n), choice={"t": epochs}),
    note="Theorem B.3 at the corollary's parameters. It needs μn ≥ 2 and t ≥ log₂(μn):"
    " the order of t alone is too weak, since t sits in an exponent.",
    proof=HERE / "vr-B.4.proof.json",
)
