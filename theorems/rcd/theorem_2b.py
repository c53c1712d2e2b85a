"""Theorem 2(b) as printed, and its repair."""

import boundkit as bk
from boundkit.notation import E_A, L_S, L_ghost, Sum, alpha, alpha_coord, d, dist, eta, j, n, neighbour, p, t, w

from .common import EXPANDS, HERE, LETTERS, NONNEGATIVE, assumptions, cite

risks = Sum((1 + p) ** (t - j) * eta[j] ** 2 * E_A(L_S(w(j)) + L_ghost(w(j))), (j, 1, t))

theorem = bk.Theorem(
    "rcd-2b",
    title="Stability of RCD, squared distance",
    source=cite("Theorem 2(b)"),
    letters=LETTERS,
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, *assumptions(2, 3)],
    where=[eta[j] <= 2 / alpha_coord],
    claim=E_A(dist(w(t + 1), neighbour(w(t + 1))) ** 2) <= 4 * alpha * (1 + 1 / p) / (n**2 * d) * risks,
    note=EXPANDS,
    witness=HERE / "rcd-2b.json",
)

repaired = theorem.replace(
    id="rcd-2b-repaired",
    repairs="rcd-2b",
    where=[eta[j] <= 2 / alpha],
    note="The steps are at most 2/L. Averaged over the coordinate, such a step moves no two points apart.",
    proof=HERE / "rcd-2b-repaired.proof.json",
)
