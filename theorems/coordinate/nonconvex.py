"""Randomized coordinate descent finds small gradients in d times the steps of gradient descent, at a longer step."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha_coord, d, grad_norm, k, t, w

theorem = bk.Theorem(
    "coordinate-nonconvex",
    title="Coordinate descent, not convex",
    algorithm=bk.RCD(step=1 / alpha_coord),
    assumes=[bk.CoordinateSmooth(alpha_coord)],
    claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * d * alpha_coord * (L_S(w(1)) - L_inf) / t,
    proof=Path(__file__).with_name("coordinate-nonconvex.proof.json"),
)
