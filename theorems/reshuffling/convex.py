"""On smooth convex losses, the noise enters with the square of the step. The mean is over the ends of t epochs."""

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, n, noise, sqrt, t, w, w_S

theorem = bk.Theorem(
    "reshuffling-convex",
    title="Random reshuffling, convex",
    algorithm=bk.methods.ReshuffledSGD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    where=[eta <= 1 / (sqrt(2) * alpha * n)],
    claim=E_A(L_S(average(w(n * k + 1), (k, 1, t))) - L_S(w_S))
    <= dist(w(1), w_S) ** 2 / (2 * eta * n * t) + eta**2 * alpha * n * noise(w_S) / 4,
)
