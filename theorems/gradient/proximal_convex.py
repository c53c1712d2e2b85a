"""A convex regulariser costs the proximal gradient method nothing. This covers ISTA and projected gradient descent."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, eta, t, w, w_S

theorem = bk.Theorem(
    "proximal-convex",
    title="Proximal gradient (ISTA), convex",
    algorithm=bk.methods.ProximalGradient(step=eta),
    assumes=[bk.Composite(), bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    where=[eta <= 1 / alpha],
    claim=L_S(w(t + 1)) - L_S(w_S) <= dist(w(1), w_S) ** 2 / (2 * eta * t),
    proof=Path(__file__).with_name("proximal-convex.proof.json"),
)
