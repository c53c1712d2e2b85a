"""On smooth convex Lipschitz losses, the generalization gap of SGD grows only with the sum of its steps."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import G2, L_S, E, L, Sum, alpha, eta, j, n, t, w

theorem = bk.Theorem(
    "sgd-generalization",
    title="Generalization of SGD, convex",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.Lipschitz(G2)],
    where=[eta[j] <= 2 / alpha],
    claim=E(L(w(t + 1)) - L_S(w(t + 1))) <= 2 * G2**2 / n * Sum(eta[j], (j, 1, t)),
    proof=Path(__file__).with_name("sgd-generalization.proof.json"),
)
