"""Theorem B.6, and a sharper constant."""

import boundkit as bk
from boundkit.notation import L_S, E, L, Sum, alpha, dist, eta, k, mu, n, named, neighbour, t, w

from .common import HERE, STRONGLY_CONVEX, cite

q = named("q", 1 + 1 / t - eta * mu)

theorem = bk.Theorem(
    "vr-B.6",
    title="Stability of SAGA, strongly convex",
    source=cite("Theorem B.6"),
    algorithm=bk.SAGA(step=eta),
    assumes=STRONGLY_CONVEX,
    where=[n >= 3, eta <= 1 / (2 * mu * n), eta <= (n - 2) / (6 * alpha * (n - 1))],
    claim=E(dist(w(t + 1), neighbour(w(t + 1))) ** 2)
    <= 8 * alpha * (6 + t / n) / n * eta**2 * Sum(q ** (t - k) * E(L_S(w(k))), (k, 1, t))
    + 32 * alpha * eta**2 * q**t * L(w(1)),
    note="The condition n ≥ 3 is implicit in the paper.",
    proof=HERE / "vr-B.6.proof.json",
)

sharpened = theorem.replace(
    id="vr-B.6-sharpened",
    sharpens="vr-B.6",
    claim=theorem.lhs <= theorem.rhs / 2,
    note="The right side is halved: the two gradients in (4.16) are independent and identically distributed.",
    proof=HERE / "vr-B.6-sharpened.proof.json",
)
