"""Theorem 5.1."""

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, l, m, t, w, w_S, x

from .common import CONVEX, HERE, M, cite

w_bar = average(x(l + 1, k), (k, 0, m - 1), (l, 1, t))

theorem = bk.Theorem(
    "vr-5.1",
    title="Optimization error of SVRG",
    source=cite("Theorem 5.1"),
    algorithm=bk.SVRG(step=eta, inner=m, option=1),
    assumes=CONVEX,
    where=[eta < 1 / (2 * alpha)],
    claim=E_A(L_S(w_bar) - L_S(w_S))
    <= (dist(w(1), w_S) ** 2 + 4 * alpha * m * eta**2 * (L_S(w(1)) - L_S(w_S))) / (2 * M * m * eta * t),
    proof=HERE / "vr-5.1.proof.json",
)
