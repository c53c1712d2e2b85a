"""PAGE has the rate of gradient descent on a smooth risk. With batches of √n, a step costs some 3√n gradients."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha, eta, grad_norm, k, n, sqrt, t, w

b = bk.Parameter("b", integer=True)

theorem = bk.Theorem(
    "page-nonconvex",
    title="PAGE, not convex",
    algorithm=bk.methods.PAGE(step=eta, chance=b / (n + b), batch=b),
    assumes=[bk.Smooth(alpha)],
    where=[eta <= 1 / (alpha * (1 + sqrt(n) / b))],
    claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t <= 2 * (L_S(w(1)) - L_inf) / (eta * t),
    proof=Path(__file__).with_name("page-nonconvex.proof.json"),
)
