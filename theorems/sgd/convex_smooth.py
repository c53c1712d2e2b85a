"""On smooth convex losses, SGD needs no bound on the gradients: only their noise at the minimiser counts."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, noise, t, w, w_S

theorem = bk.Theorem(
    "sgd-convex-smooth",
    title="SGD, convex and smooth",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    where=[eta <= 1 / (4 * alpha)],
    claim=E_A(L_S(average(w(k), (k, 1, t))) - L_S(w_S)) <= dist(w(1), w_S) ** 2 / (eta * t) + 2 * eta * noise(w_S),
    proof=Path(__file__).with_name("sgd-convex-smooth.proof.json"),
)
