"""Theorem 10 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import G1, G2, E, L, alpha, alpha_coord, d, eta, log, mu, mu_coord, n, t, w, w_star

from .common import HERE, LETTERS_T, NONNEGATIVE, assumptions, cite

convex = [NONNEGATIVE, *assumptions(1, 2, 3)]

theorem = bk.Theorem(
    "rcd-10",
    title="Excess risk of RCD, strongly convex",
    source=cite("Theorem 10"),
    letters=LETTERS_T,
    algorithm=bk.RCD(step=eta),
    assumes=convex + assumptions(4),
    where=[eta <= 1 / alpha_coord],
    claim=E(L(w(t + 1))) - L(w_star) <= 4 * G1 * G2 / (n * mu_coord) + (1 - eta * mu_coord / d) ** t * L(w(1)),
    rate=bk.Rate(1 / (n * mu_coord), choice={"t": d / mu_coord * log(1 / (n * mu_coord))}),
    note="The proof uses Theorem 3, and takes σ for the constant of ordinary strong convexity."
    " The printed number of steps is negative once nσ > 1.",
    witness=HERE / "rcd-10.json",
)

repaired = theorem.replace(
    id="rcd-10-repaired",
    repairs="rcd-10",
    assumes=[*convex, bk.StronglyConvex(mu)],
    where=[eta <= 1 / alpha],
    claim=theorem.claim.subs(mu_coord, mu),
    rate=bk.Rate(1 / (n * mu), choice={"t": d / (eta * mu) * log(n * mu)}),
    note="Ordinary μ-strong convexity takes the place of σ, the step is at most 1/L,"
    " and the rate needs (d/(ημ))·log(nμ) steps.",
    proof=HERE / "rcd-10-repaired.proof.json",
)
