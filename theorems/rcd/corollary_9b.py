"""Corollary 9(b): Theorem 8 with a constant step and γ = 1, and its repair."""

import boundkit as bk
from boundkit.notation import Eq, alpha, alpha_coord, d, eta, gamma, n, sqrt, t

from . import theorem_8
from .common import BOTH_LIMITS, HERE, OSCILLATES, cite

conditions = [Eq(gamma, 1), theorem_8.small_steps(t * eta**2)]

theorem = theorem_8.theorem.replace(
    id="rcd-9b",
    title="Rate of RCD, low noise",
    source=cite("Corollary 9(b)"),
    where=[eta <= 2 / alpha_coord, *conditions],
    claim=theorem_8.claim(eta, t * eta, t * eta**2),
    printed=r"\mathbb{E}_{S,A}[F(w_T) - F_S(w^*)] = O(d^{1/2} n^{-1})",
    rate=bk.Rate(sqrt(d) / n, choice={"t": n * sqrt(d), "best_risk": sqrt(d) * alpha / n}),
    note=f"{OSCILLATES} The explicit form is that of Theorem 8.",
    witness=HERE / "rcd-9b.json",
)

repaired = theorem.replace(
    id="rcd-9b-repaired",
    repairs="rcd-9b",
    where=[eta <= 1 / alpha_coord, eta <= 2 / alpha, *conditions],
    rate=theorem.rate,
    note=BOTH_LIMITS,
    proof=HERE / "rcd-9b-repaired.proof.json",
)
