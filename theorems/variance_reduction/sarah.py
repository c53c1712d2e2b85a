"""SARAH has the rate of gradient descent on a smooth risk, with a full gradient in every m steps and a step of 1/√m."""

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha, eta, grad_norm, k, m, sqrt, t, w

theorem = bk.Theorem(
    "sarah-nonconvex",
    title="SARAH, not convex",
    algorithm=bk.methods.SARAH(step=eta, inner=m),
    assumes=[bk.Smooth(alpha)],
    where=[eta <= 2 / (alpha * (1 + sqrt(1 + 4 * m)))],
    claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * (L_S(w(1)) - L_inf) / (eta * t),
)
