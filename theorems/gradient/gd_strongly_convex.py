"""At the best constant step, gradient descent shrinks the distance by (κ − 1)/(κ + 1), where κ = α/μ."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import alpha, dist, mu, t, w, w_S

theorem = bk.Theorem(
    "gd-strongly-convex",
    title="Gradient descent, strongly convex",
    algorithm=bk.GD(step=2 / (alpha + mu)),
    assumes=[bk.StronglyConvex(mu, of="risk"), bk.Smooth(alpha, of="risk")],
    claim=dist(w(t + 1), w_S) <= ((alpha - mu) / (alpha + mu)) ** t * dist(w(1), w_S),
    proof=Path(__file__).with_name("gd-strongly-convex.proof.json"),
)
