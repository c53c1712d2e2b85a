"""On strongly convex losses, the stability of SGD does not depend on how long it runs."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, G2, alpha, dist, eta, i, mu, n, neighbour, t, w

theorem = bk.Theorem(
    "sgd-stability-strongly-convex",
    title="Stability of SGD, strongly convex",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.StronglyConvex(mu), bk.Smooth(alpha), bk.Lipschitz(G2)],
    where=[eta <= 1 / alpha],
    claim=E_A(dist(w(t + 1), neighbour(w(t + 1), i))) <= 2 * G2 / (mu * n),
    proof=Path(__file__).with_name("sgd-stability-strongly-convex.proof.json"),
)
