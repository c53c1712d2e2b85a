"""Theorem 4.1, and a sharper constant."""

import boundkit as bk
from boundkit.notation import L_S, E, L, Sum, alpha, dist, e, eta, k, l, m, n, neighbour, t, w, x

from .common import CONVEX, HERE, cite

risks = Sum(E(L_S(x(l + 1, k))), (k, 0, m - 1), (l, 1, t))

theorem = bk.Theorem(
    "vr-4.1",
    title="Stability of SVRG",
    source=cite("Theorem 4.1"),
    algorithm=bk.SVRG(step=eta, inner=m, option=1),
    assumes=CONVEX,
    where=[eta <= 1 / (2 * alpha)],
    claim=E(dist(x(t + 1, m), neighbour(x(t + 1, m))) ** 2)
    <= 16 * e * alpha * m * eta**2 / n * L(w(1)) + 8 * e * alpha * (4 + m * t / n) / n * eta**2 * risks,
    proof=HERE / "vr-4.1.proof.json",
)

sharpened = theorem.replace(
    id="vr-4.1-sharpened",
    sharpens="vr-4.1",
    claim=theorem.lhs <= theorem.rhs.subs(e, 1),
    note="The factor e is dropped: Cauchy–Schwarz takes the place of Young's inequality in each step.",
    proof=HERE / "vr-4.1-sharpened.proof.json",
)
