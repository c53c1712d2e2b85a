"""A batch of b examples divides the variance term of SGD by b, and leaves the other term as it is."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, sigma, t, w, w_S

b = bk.Parameter("b", integer=True)

theorem = bk.Theorem(
    "sgd-minibatch",
    title="Minibatch SGD, convex",
    algorithm=bk.methods.MinibatchSGD(step=eta, batch=b),
    assumes=[bk.Convex(of="risk"), bk.Smooth(alpha, of="risk"), bk.BoundedVariance(sigma)],
    where=[eta <= 1 / (2 * alpha)],
    claim=E_A(L_S(average(w(k + 1), (k, 1, t))) - L_S(w_S))
    <= dist(w(1), w_S) ** 2 / (2 * eta * t) + eta * sigma**2 / b,
    proof=Path(__file__).with_name("sgd-minibatch.proof.json"),
)
