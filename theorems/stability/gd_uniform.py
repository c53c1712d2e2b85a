"""Replacing one example changes the loss of gradient descent at any test point by at most 2G²ηt/n."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import G2, alpha, eta, i, loss, n, neighbour, t, w, worst

theorem = bk.Theorem(
    "gd-uniform-stability",
    title="Uniform stability of gradient descent",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.Lipschitz(G2)],
    where=[eta <= 2 / alpha],
    claim=worst(loss(w(t + 1)) - loss(neighbour(w(t + 1), i))) <= 2 * G2**2 * eta * t / n,
    proof=Path(__file__).with_name("gd-uniform-stability.proof.json"),
)
