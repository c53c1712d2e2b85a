"""Equation (7) of Lemma 6 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha_coord, d, eta, j, mu, t, w, w_S

from .common import HERE, LETTERS, NONINCREASING, OSCILLATES, assumptions, cite

theorem = bk.Theorem(
    "rcd-6b",
    title="Linear convergence of RCD",
    source=cite("Lemma 6, equation (7),"),
    letters={**LETTERS, "mu": r"\sigma"},
    algorithm=bk.RCD(step=eta),
    assumes=[*assumptions(2, 3), bk.StronglyConvex(mu)],
    where=[eta[j] <= 2 / alpha_coord, NONINCREASING],
    claim=E_A(L_S(w(t + 1)) - L_S(w_S)) <= (1 - eta[t] * mu / d) * E_A(L_S(w(t)) - L_S(w_S)),
    note=OSCILLATES,
    witness=HERE / "rcd-6b.json",
)

repaired = theorem.replace(
    id="rcd-6b-repaired",
    repairs="rcd-6b",
    where=[eta[j] <= 1 / alpha_coord, NONINCREASING],
    note="The steps are at most 1/L̃, as (E.1) needs.",
    proof=HERE / "rcd-6b-repaired.proof.json",
)
