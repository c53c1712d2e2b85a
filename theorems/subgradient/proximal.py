"""The proximal subgradient method needs no bound on the slope of the regulariser, which may be a constraint."""

import boundkit as bk
from boundkit.notation import G2, L_S, average, dist, eta, k, t, w, w_S

theorem = bk.Theorem(
    "subgradient-proximal",
    title="The proximal subgradient method",
    algorithm=bk.methods.ProximalGradient(step=eta),
    assumes=[bk.Composite(), bk.Convex(), bk.Lipschitz(G2)],
    claim=L_S(average(w(k + 1), (k, 1, t))) - L_S(w_S) <= dist(w(1), w_S) ** 2 / (2 * eta * t) + 2 * eta * G2**2,
)
