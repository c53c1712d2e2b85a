"""If one point minimises every example's loss, SGD converges linearly at the step of gradient descent."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, alpha, dist, eta, mu, t, w, w_S

theorem = bk.Theorem(
    "sgd-interpolation",
    title="SGD under interpolation",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu, of="risk"), bk.Interpolating()],
    where=[eta <= 1 / alpha],
    claim=E_A(dist(w(t + 1), w_S) ** 2) <= (1 - eta * mu) ** t * dist(w(1), w_S) ** 2,
    proof=Path(__file__).with_name("sgd-interpolation.proof.json"),
)
