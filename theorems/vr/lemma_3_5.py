"""Lemma 3.5."""

import boundkit as bk
from boundkit.notation import L_S, E, L, alpha, dist, eta, gamma, neighbour, t, w

from .common import HERE, cite

output = w(t + 1)

theorem = bk.Theorem(
    "vr-3.5",
    title="Stability gives generalization",
    source=cite("Lemma 3.5"),
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Nonnegative(), bk.Smooth(alpha)],
    claim=E(L(output) - L_S(output))
    <= alpha / gamma * E(L_S(output)) + (alpha + gamma) * E(dist(output, neighbour(output)) ** 2) / 2,
    note="The lemma is about any algorithm. SGD stands in here, and any other can replace it.",
    proof=HERE / "vr-3.5.proof.json",
)
