"""Theorem 2(a) as printed, and its repair."""

import boundkit as bk
from boundkit.notation import G1, E, Sum, alpha, alpha_coord, d, dist, eta, j, k, n, neighbour, t, w

from .common import EXPANDS, HERE, LETTERS, assumptions, cite

theorem = bk.Theorem(
    "rcd-2a",
    title="Stability of RCD",
    source=cite("Theorem 2(a)"),
    letters=LETTERS,
    algorithm=bk.RCD(step=eta),
    assumes=assumptions(1, 2, 3),
    where=[eta[j] <= 2 / alpha_coord],
    claim=E(dist(w(t + 1), neighbour(w(t + 1)))) <= 2 * G1 / (n * d) * Sum(eta[k], (k, 1, t)),
    note=EXPANDS,
    witness=HERE / "rcd-2a.json",
)

repaired = theorem.replace(
    id="rcd-2a-repaired",
    repairs="rcd-2a",
    where=[eta[j] <= 2 / alpha],
    note="The steps are at most 2/L. Averaged over the coordinate, such a step moves no two points apart.",
    proof=HERE / "rcd-2a-repaired.proof.json",
)
