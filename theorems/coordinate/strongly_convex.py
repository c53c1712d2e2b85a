"""Measured by the gap and the distance together, randomized coordinate descent has nearly twice the plain rate."""

from pathlib import Path

from sympy import Expr

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha_coord, d, dist, mu, t, w, w_S


def potential(point: Expr) -> Expr:
    return L_S(point) - L_S(w_S) + alpha_coord / 2 * dist(point, w_S) ** 2


theorem = bk.Theorem(
    "coordinate-strongly-convex",
    title="Coordinate descent, strongly convex",
    algorithm=bk.RCD(step=1 / alpha_coord),
    assumes=[bk.CoordinateSmooth(alpha_coord), bk.StronglyConvex(mu, of="risk")],
    where=[mu <= alpha_coord],
    claim=E_A(potential(w(t + 1))) <= (1 - 2 * mu / (d * (alpha_coord + mu))) ** t * potential(w(1)),
    proof=Path(__file__).with_name("coordinate-strongly-convex.proof.json"),
)
