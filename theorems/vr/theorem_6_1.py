"""Theorem 6.1, and a sharper constant."""

import boundkit as bk
from boundkit.notation import L_S, E, L, Sum, alpha, dist, e, eta, k, n, neighbour, t, w

from .common import CONVEX, HERE, cite

theorem = bk.Theorem(
    "vr-6.1",
    title="Stability of SAGA",
    source=cite("Theorem 6.1"),
    algorithm=bk.SAGA(step=eta),
    assumes=CONVEX,
    where=[eta <= 1 / (2 * alpha)],
    claim=E(dist(w(t + 1), neighbour(w(t + 1))) ** 2)
    <= 8 * e * alpha * (4 + t / n) / n * eta**2 * Sum(E(L_S(w(k))), (k, 1, t)) + 16 * e * alpha * eta**2 * L(w(1)),
    proof=HERE / "vr-6.1.proof.json",
)

sharpened = theorem.replace(
    id="vr-6.1-sharpened",
    sharpens="vr-6.1",
    claim=theorem.lhs <= theorem.rhs.subs(e, 1),
    note="The factor e is dropped: Cauchy–Schwarz takes the place of Young's inequality in each step.",
    proof=HERE / "vr-6.1-sharpened.proof.json",
)
