"""Equation (6) of Lemma 6 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import E_A, L_S, Sum, alpha_coord, d, dist, eta, j, t, w, w_ref

from .common import HERE, LETTERS, NONINCREASING, NONNEGATIVE, OSCILLATES, assumptions, cite

theorem = bk.Theorem(
    "rcd-6a",
    title="Optimization error of RCD",
    source=cite("Lemma 6, equation (6),"),
    letters={**LETTERS, "w_ref": "w"},
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, *assumptions(2, 3)],
    where=[eta[j] <= 2 / alpha_coord, NONINCREASING],
    claim=E_A(L_S(w(t)) - L_S(w_ref))
    <= d / (2 * Sum(eta[j], (j, 1, t))) * (dist(w(1), w_ref) ** 2 + 2 * eta[1] * L_S(w(1))),
    note=OSCILLATES,
    witness=HERE / "rcd-6a.json",
)

repaired = theorem.replace(
    id="rcd-6a-repaired",
    repairs="rcd-6a",
    where=[eta[j] <= 1 / alpha_coord, NONINCREASING],
    note="The steps are at most 1/L̃, as (E.1) needs.",
    proof=HERE / "rcd-6a-repaired.proof.json",
)
