"""Without convexity a step may stretch the distance between two runs by 1 + αη, and the bound grows exponentially."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, G2, alpha, dist, eta, i, n, neighbour, t, w

theorem = bk.Theorem(
    "sgd-stability-nonconvex",
    title="Stability of SGD, not convex",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Smooth(alpha), bk.Lipschitz(G2)],
    claim=E_A(dist(w(t + 1), neighbour(w(t + 1), i))) <= 2 * G2 / (alpha * n) * ((1 + alpha * eta) ** t - 1),
    proof=Path(__file__).with_name("sgd-stability-nonconvex.proof.json"),
)
