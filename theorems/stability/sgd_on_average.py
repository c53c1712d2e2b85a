"""On average over the replaced example, SGD is the more stable the smaller its risks. No Lipschitz bound is needed."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, E, Sum, alpha, dist, e, eta, k, n, neighbour, t, w

theorem = bk.Theorem(
    "sgd-on-average-stability",
    title="On-average model stability of SGD",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Nonnegative(), bk.Convex(), bk.Smooth(alpha)],
    where=[eta <= 2 / alpha],
    claim=E(dist(w(t + 1), neighbour(w(t + 1))) ** 2)
    <= 8 * e * alpha * (1 + t / n) / n * eta**2 * Sum(E(L_S(w(k))), (k, 1, t)),
    proof=Path(__file__).with_name("sgd-on-average-stability.proof.json"),
)
