"""FISTA has Nesterov's rate on a composite problem, such as the lasso."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, j, t, w, w_S

theorem = bk.Theorem(
    "fista-convex",
    title="FISTA",
    algorithm=bk.methods.FISTA(step=1 / alpha, momentum=(j - 1) / (j + 2)),
    assumes=[bk.Composite(), bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    claim=L_S(w(t + 1)) - L_S(w_S) <= 2 * alpha * dist(w(1), w_S) ** 2 / (t + 1) ** 2,
    proof=Path(__file__).with_name("fista-convex.proof.json"),
)
