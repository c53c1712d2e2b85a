"""Random reshuffling finds small gradients at the starts of t epochs, with a floor of order η² where SGD has η."""

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha, eta, grad_norm, k, n, sigma, t, w

theorem = bk.Theorem(
    "reshuffling-nonconvex",
    title="Random reshuffling, not convex",
    algorithm=bk.methods.ReshuffledSGD(step=eta),
    assumes=[bk.Smooth(alpha), bk.BoundedVariance(sigma)],
    where=[eta <= 1 / (2 * alpha * n)],
    claim=Sum(E_A(grad_norm(w(n * k + 1)) ** 2), (k, 0, t - 1)) / t
    <= 4 * (L_S(w(1)) - L_inf) / (eta * n * t) + 2 * eta**2 * alpha**2 * n * sigma**2,
)
