"""PAGE has the rate of gradient descent on a smooth risk, though it takes a full gradient only with chance p."""

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha, eta, grad_norm, k, p, sqrt, t, w

b = bk.Parameter("b", integer=True)

theorem = bk.Theorem(
    "page-nonconvex",
    title="PAGE, not convex",
    algorithm=bk.methods.PAGE(step=eta, chance=p, batch=b),
    assumes=[bk.Smooth(alpha)],
    where=[p <= 1, eta <= 1 / (alpha * (1 + sqrt((1 - p) / (p * b))))],
    claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * (L_S(w(1)) - L_inf) / (eta * t),
)
