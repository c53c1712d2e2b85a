"""Theorem B.1, and a sharper constant."""

import boundkit as bk
from boundkit.notation import L_S, E, L, Sum, alpha, dist, eta, l, m, n, neighbour, t, w

from .common import HERE, STRONGLY_CONVEX, c, cite

risks = Sum(E(L_S(w(l + 1))) / (c - 1) ** (t - l), (l, 1, t))

theorem = bk.Theorem(
    "vr-B.1",
    title="Stability of SVRG, strongly convex",
    source=cite("Theorem B.1"),
    algorithm=bk.SVRG(step=eta, inner=m, option=2),
    assumes=STRONGLY_CONVEX,
    where=[n >= 3, c > 2, eta <= (n - 2) / (2 * alpha * (1 + c) * (n - 1))],
    claim=E(dist(w(t + 1), neighbour(w(t + 1))) ** 2)
    <= 16 * alpha * m * eta**2 / ((c - 1) ** t * n) * L(w(1)) + 8 * alpha * m * (4 + m * t / n) / n * eta**2 * risks,
    note="The condition n ≥ 3 is implicit in the paper.",
    proof=HERE / "vr-B.1.proof.json",
)

sharpened = theorem.replace(
    id="vr-B.1-sharpened",
    sharpens="vr-B.1",
    claim=theorem.lhs <= theorem.rhs / 2,
    note="The right side is halved: the two gradients in (4.16) are independent and identically distributed.",
    proof=HERE / "vr-B.1-sharpened.proof.json",
)
