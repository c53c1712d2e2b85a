"""With a constant momentum, Nesterov's linear rate depends on the root of the condition number."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, mu, named, sqrt, t, w, w_S

q = named("q", sqrt(mu / alpha))

theorem = bk.Theorem(
    "nesterov-strongly-convex",
    title="Nesterov's method, strongly convex",
    source="PEPit 0.5.1, the example accelerated_gradient_strongly_convex",
    algorithm=bk.methods.Nesterov(step=1 / alpha, momentum=(1 - q) / (1 + q)),
    assumes=[bk.StronglyConvex(mu, of="risk"), bk.Smooth(alpha, of="risk")],
    claim=L_S(w(t + 1)) - L_S(w_S) <= (1 - q) ** t * (L_S(w(1)) - L_S(w_S) + mu / 2 * dist(w(1), w_S) ** 2),
    proof=Path(__file__).with_name("nesterov-strongly-convex.proof.json"),
)
