"""Corollary B.9: Theorem B.8 at the corollary's parameters, which meet its conditions."""

from fractions import Fraction

import boundkit as bk
from boundkit.notation import Eq, alpha, eta, gamma, log, mu, n, t

from .common import HERE, cite
from .theorem_b_8 import theorem as parent

log_factor = log(n) ** Fraction(2, 3)
steps = 2 * log(n) / (eta * mu)

theorem = parent.replace(
    id="vr-B.9",
    title="Rate of SAGA, strongly convex",
    source=cite("Corollary B.9"),
    where=[n >= 3, Eq(eta, 1 / (2 * mu * n + 12 * alpha)), Eq(gamma, mu * n / log_factor), t >= steps],
    printed=r"\mathbb{E}[L(w_t) - L(w^*)] \lesssim \frac{\log^{2/3} n}{\mu n}",
    rate=bk.Rate(log_factor / (mu * n), choice={"t": steps}, literal={"t": n * log(n)}),
    note="Theorem B.8 at the corollary's parameters. It needs t ≥ 2·log(n)/(ημ):"
    " the order n·log(n) alone is too weak, since t sits in an exponent.",
    proof=HERE / "vr-B.9.proof.json",
)
