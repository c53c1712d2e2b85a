"""Polyak's step has the rate of the tuned subgradient method. It needs the least risk, and no other constant."""

import boundkit as bk
from boundkit.notation import G2, L_S, dist, k, least, sqrt, t, w, w_S

theorem = bk.Theorem(
    "polyak-step-lipschitz",
    title="Polyak's step, convex and Lipschitz",
    algorithm=bk.methods.PolyakStep(optimum=L_S(w_S)),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=least(L_S(w(k)), (k, 1, t)) - L_S(w_S) <= G2 * dist(w(1), w_S) / sqrt(t),
)
