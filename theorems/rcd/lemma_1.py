"""Lemma 1, parts (a) and (b)."""

import boundkit as bk
from boundkit.notation import G2, L_S, Abs, E, L, alpha, dist, eta, gamma, neighbour, t, w

from .common import HERE, LETTERS, NONNEGATIVE, assumptions, cite

output = w(t + 1)
drift = dist(output, neighbour(output))
ANY_ALGORITHM = "The lemma is about any algorithm. RCD stands in here, and any other can replace it."

part_a = bk.Theorem(
    "rcd-1a",
    title="Stability gives generalization, Lipschitz",
    source=cite("Lemma 1(a)"),
    letters=LETTERS,
    algorithm=bk.RCD(step=eta),
    assumes=assumptions(1),
    claim=Abs(E(L_S(output) - L(output))) <= G2 * E(drift),
    note=ANY_ALGORITHM,
    proof=HERE / "rcd-1a.proof.json",
)

part_b = bk.Theorem(
    "rcd-1b",
    title="Stability gives generalization, smooth",
    source=cite("Lemma 1(b)"),
    letters=LETTERS,
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, bk.Smooth(alpha)],
    claim=E(L(output) - L_S(output)) <= E(L_S(output)) / gamma + alpha * (1 + gamma) * E(drift**2) / 2,
    note=ANY_ALGORITHM,
    proof=HERE / "rcd-1b.proof.json",
)
