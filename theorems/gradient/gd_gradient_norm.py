"""On a smooth convex risk it is the last gradient that is small, and not only the least one so far."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import L_S, alpha, grad_norm, t, w, w_S

theorem = bk.Theorem(
    "gd-gradient-norm",
    title="Gradient descent, the last gradient",
    algorithm=bk.GD(step=1 / alpha),
    assumes=[bk.Convex(of="risk"), bk.Smooth(alpha, of="risk")],
    claim=grad_norm(w(t + 1)) ** 2 <= 2 * alpha * (L_S(w(1)) - L_S(w_S)) / (2 * t + 1),
    proof=Path(__file__).with_name("gd-gradient-norm.proof.json"),
)
