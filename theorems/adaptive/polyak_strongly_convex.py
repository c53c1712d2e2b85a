"""Polyak's step converges linearly on a smooth strongly convex risk, without knowing either constant."""

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, mu, t, w, w_S

theorem = bk.Theorem(
    "polyak-step-strongly-convex",
    title="Polyak's step, strongly convex",
    algorithm=bk.methods.PolyakStep(optimum=L_S(w_S)),
    assumes=[bk.StronglyConvex(mu, of="risk"), bk.Smooth(alpha, of="risk")],
    claim=dist(w(t + 1), w_S) ** 2 <= (1 - mu / (4 * alpha)) ** t * dist(w(1), w_S) ** 2,
)
