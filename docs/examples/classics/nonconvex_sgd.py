"""SGD finds small gradients of a smooth risk that need not be convex, if their variance is bounded."""

import boundkit as bk
from boundkit.notation import E_A, L_S, L_inf, Sum, alpha, eta, grad_norm, k, sigma, t, w

gradients = Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t
descent = 2 * (L_S(w(1)) - L_inf) / (eta * t)

theorem = bk.Theorem(
    "nonconvex-sgd",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Smooth(alpha, of="risk"), bk.BoundedVariance(sigma)],
    where=[eta <= 1 / alpha],
    claim=gradients <= descent + eta * alpha * sigma**2,
)

wrong = theorem.replace(id="nonconvex-sgd-without-noise", claim=gradients <= descent)


def on_real_data():
    problem = bk.Problem.from_dataset("breast_cancer", bk.losses.GemanMcClure(), normalize=True)
    return bk.check(theorem, problem, {"t": 300, "eta": 0.1}, sample=range(problem.size))
