"""The mean of SGD's iterates on convex Lipschitz losses. A step of order 1/√t gives the rate 1/√t."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, G2, L_S, average, dist, eta, k, t, w, w_S

theorem = bk.Theorem(
    "sgd-convex-lipschitz",
    title="SGD, convex and Lipschitz",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=E_A(L_S(average(w(k), (k, 1, t))) - L_S(w_S)) <= dist(w(1), w_S) ** 2 / (2 * eta * t) + eta * G2**2 / 2,
    proof=Path(__file__).with_name("sgd-convex-lipschitz.proof.json"),
)
