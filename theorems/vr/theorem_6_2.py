"""Theorem 6.2."""

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, n, t, w, w_S

from .common import CONVEX, HERE, M, cite

w_bar = average(w(k), (k, 1, t))

theorem = bk.Theorem(
    "vr-6.2",
    title="Optimization error of SAGA",
    source=cite("Theorem 6.2"),
    algorithm=bk.SAGA(step=eta),
    assumes=CONVEX,
    where=[eta < 1 / (2 * alpha)],
    claim=E_A(L_S(w_bar)) - L_S(w_S)
    <= (dist(w(1), w_S) ** 2 + 4 * n * alpha * eta**2 * (L_S(w(1)) - L_S(w_S))) / (2 * M * eta * t),
    proof=HERE / "vr-6.2.proof.json",
)
