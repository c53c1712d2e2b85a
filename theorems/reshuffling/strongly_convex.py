"""After t epochs of random reshuffling the noise enters with the square of the step, where SGD has the step itself."""

import boundkit as bk
from boundkit.notation import E_A, alpha, dist, eta, mu, n, noise, t, w, w_S

theorem = bk.Theorem(
    "reshuffling-strongly-convex",
    title="Random reshuffling, strongly convex",
    algorithm=bk.methods.ReshuffledSGD(step=eta),
    assumes=[bk.StronglyConvex(mu), bk.Smooth(alpha)],
    where=[eta <= 1 / alpha],
    claim=E_A(dist(w(n * t + 1), w_S) ** 2)
    <= (1 - eta * mu) ** (n * t) * dist(w(1), w_S) ** 2 + eta**2 * alpha * n * noise(w_S) / (2 * mu),
)
