"""The proximal gradient method converges linearly when the smooth part is strongly convex."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import alpha, dist, eta, mu, t, w, w_S

theorem = bk.Theorem(
    "proximal-strongly-convex",
    title="Proximal gradient, strongly convex",
    algorithm=bk.methods.ProximalGradient(step=eta),
    assumes=[bk.Composite(), bk.StronglyConvex(mu, of="risk"), bk.Smooth(alpha, of="risk")],
    where=[eta <= 1 / alpha],
    claim=dist(w(t + 1), w_S) ** 2 <= (1 - eta * mu) ** t * dist(w(1), w_S) ** 2,
    proof=Path(__file__).with_name("proximal-strongly-convex.proof.json"),
)
