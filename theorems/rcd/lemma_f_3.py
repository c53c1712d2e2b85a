"""Lemma F.3."""

import boundkit as bk
from boundkit.notation import G2, P_A, G_coord, R, Sum, d, delta, eta, grad, inner, j, log, max_norm, sqrt, t, w, w_ref

from .common import LETTERS_T, assumptions, cite

coordinate_gradient = (w(j) - w(j + 1)) / eta
xi = inner(w_ref - w(j), coordinate_gradient) - inner(w_ref - w(j), grad(w(j))) / d  # (F.2)
reach = R + max_norm(w_ref)
bound = reach * (G2 * sqrt(t * log(1 / delta) / d) + G_coord * log(1 / delta)) * 2

theorem = bk.Theorem(
    "rcd-F.3",
    title="Concentration of the coordinate noise",
    source=cite("Lemma F.3"),
    letters={**LETTERS_T, "w_ref": "w"},
    algorithm=bk.RCD(step=eta),
    assumes=[*assumptions(1, 5), bk.CoordinateBounded(R)],
    claim=P_A(Sum(xi, (j, 1, t)) > bound) <= delta,
)
