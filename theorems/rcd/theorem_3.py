"""Theorem 3 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import E_A, G1, alpha, alpha_coord, dist, eta, i, j, mu, mu_coord, n, neighbour, t, w

from .common import EXPANDS, HERE, LETTERS, assumptions, cite

theorem = bk.Theorem(
    "rcd-3",
    title="Stability of RCD, strongly convex",
    source=cite("Theorem 3"),
    letters=LETTERS,
    algorithm=bk.RCD(step=eta),
    assumes=assumptions(1, 3, 4),
    where=[eta[j] <= 1 / alpha_coord],
    claim=E_A(dist(w(t + 1), neighbour(w(t + 1), i))) <= 4 * G1 / (n * mu_coord),
    note=EXPANDS,
    witness=HERE / "rcd-3.json",
)

repaired = theorem.replace(
    id="rcd-3-repaired",
    repairs="rcd-3",
    assumes=[*assumptions(1, 3), bk.StronglyConvex(mu)],
    where=[eta[j] <= 1 / alpha],
    claim=theorem.claim.subs(mu_coord, mu),
    note="Ordinary μ-strong convexity takes the place of σ, and the steps are at most 1/L.",
    proof=HERE / "rcd-3-repaired.proof.json",
)
