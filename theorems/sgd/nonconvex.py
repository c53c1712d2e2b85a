"""SGD finds small gradients of a smooth risk that need not be convex, if their variance is bounded."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha, eta, grad_norm, k, sigma, t, w

theorem = bk.Theorem(
    "sgd-nonconvex",
    title="SGD, smooth and not convex",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Smooth(alpha, of="risk"), bk.BoundedVariance(sigma)],
    where=[eta <= 1 / alpha],
    claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * (L_S(w(1)) - L_inf) / (eta * t) + eta * alpha * sigma**2,
    proof=Path(__file__).with_name("sgd-nonconvex.proof.json"),
)
