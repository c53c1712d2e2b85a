"""Gradient descent closes the gap of a smooth convex risk at the rate 1/t."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, eta, t, w, w_S

theorem = bk.Theorem(
    "gd-smooth-convex",
    title="Gradient descent, smooth and convex",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    where=[eta <= 1 / alpha],
    claim=L_S(w(t + 1)) - L_S(w_S) <= dist(w(1), w_S) ** 2 / (2 * eta * t),
    proof=Path(__file__).with_name("gd-smooth-convex.proof.json"),
)
