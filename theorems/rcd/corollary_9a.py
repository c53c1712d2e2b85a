"""Corollary 9(a): Theorem 8 with a constant step and γ = n√d/(TL), and its repair."""

from fractions import Fraction

import boundkit as bk
from boundkit.notation import Eq, alpha, alpha_coord, d, eta, gamma, n, sqrt, t

from . import theorem_8
from .common import BOTH_LIMITS, HERE, OSCILLATES, cite

conditions = [Eq(gamma, n * sqrt(d) / (t * alpha)), theorem_8.small_steps(t * eta**2)]

theorem = theorem_8.theorem.replace(
    id="rcd-9a",
    title="Rate of RCD, smooth",
    source=cite("Corollary 9(a)"),
    where=[eta <= 2 / alpha_coord, *conditions],
    claim=theorem_8.claim(eta, t * eta, t * eta**2),
    printed=r"\mathbb{E}_{S,A}[F(w_T) - F_S(w^*)] = O(d^{1/4} n^{-1/2})",
    rate=bk.Rate(d ** Fraction(1, 4) / sqrt(n), choice={"t": sqrt(n) * d ** Fraction(3, 4)}),
    note=f"{OSCILLATES} The explicit form is that of Theorem 8.",
    witness=HERE / "rcd-9a.json",
)

repaired = theorem.replace(
    id="rcd-9a-repaired",
    repairs="rcd-9a",
    where=[eta <= 1 / alpha_coord, eta <= 2 / alpha, *conditions],
    rate=theorem.rate,
    note=BOTH_LIMITS,
    proof=HERE / "rcd-9a-repaired.proof.json",
)
