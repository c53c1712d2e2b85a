"""Theorem 5 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import G2, G_coord, Sum, alpha, alpha_coord, eta, i, j, loss, n, neighbour, sqrt, t, w, worst

from .common import EXPANDS, HERE, LETTERS_T, assumptions, cite, compounded_steps

scale = 2 * G2 * G_coord / n

theorem = bk.Theorem(
    "rcd-5",
    title="Uniform stability of RCD",
    source=cite("Theorem 5"),
    letters=LETTERS_T,
    algorithm=bk.RCD(step=eta),
    assumes=assumptions(1, 2, 3, 5),
    where=[eta[j] <= 2 / alpha_coord],
    claim=worst(loss(w(t + 1)) - loss(neighbour(w(t + 1), i))) <= scale * Sum(eta[j], (j, 1, t)),
    note=f"{EXPANDS} The condition on the steps comes from the proof.",
    witness=HERE / "rcd-5.json",
)

repaired = theorem.replace(
    id="rcd-5-repaired",
    repairs="rcd-5",
    claim=theorem.lhs <= scale * compounded_steps(sqrt(alpha * alpha_coord)),
    note="Each step is multiplied by how far the later steps can move two points apart.",
    proof=HERE / "rcd-5-repaired.proof.json",
)
