"""Theorem 4 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import E_A, G1, alpha, alpha_coord, d, dist, eta, i, n, neighbour, sqrt, t, w

from .common import HERE, LETTERS, assumptions, cite, compounded_steps

theorem = bk.Theorem(
    "rcd-4",
    title="Stability of RCD, nonconvex",
    source=cite("Theorem 4"),
    letters=LETTERS,
    algorithm=bk.RCD(step=eta),
    assumes=assumptions(1, 3),
    claim=E_A(dist(w(t + 1), neighbour(w(t + 1), i))) <= 2 * G1 / (n * d) * compounded_steps(alpha_coord / sqrt(d)),
    note="The proof bounds the change in a partial derivative by that in its own coordinate,"
    " but it depends on the other coordinates too.",
    witness=HERE / "rcd-4.json",
)

repaired = theorem.replace(
    id="rcd-4-repaired",
    repairs="rcd-4",
    claim=theorem.claim.subs(alpha_coord, alpha),
    note="L takes the place of L̃.",
    proof=HERE / "rcd-4-repaired.proof.json",
)
