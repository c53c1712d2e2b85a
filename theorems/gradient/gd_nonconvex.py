"""Gradient descent finds a small gradient of any smooth risk that is bounded below."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, L_inf, alpha, eta, grad_norm, k, least, t, w

theorem = bk.Theorem(
    "gd-nonconvex",
    title="Gradient descent, smooth and not convex",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Smooth(alpha, of="risk")],
    where=[eta <= 1 / alpha],
    claim=least(grad_norm(w(k)) ** 2, (k, 1, t)) <= 2 * (L_S(w(1)) - L_inf) / (eta * t),
    proof=Path(__file__).with_name("gd-nonconvex.proof.json"),
)
