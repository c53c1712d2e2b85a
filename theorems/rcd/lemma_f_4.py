"""Lemma F.4 as printed, and the range of steps that its proof covers."""

import boundkit as bk
from boundkit.notation import (
    G2,
    L_S,
    P_A,
    G_coord,
    R,
    alpha_coord,
    average,
    d,
    delta,
    dist,
    eta,
    j,
    log,
    max_norm,
    sqrt,
    t,
    w,
    w_ref,
)

from .common import LETTERS_T, NONNEGATIVE, assumptions, cite

gap = L_S(average(w(j), (j, 1, t))) - L_S(w_ref)
descent = d / t * (L_S(w(1)) + dist(w(1), w_ref) ** 2 / (2 * eta))
noise = (R + max_norm(w_ref)) * (G2 * sqrt(d * log(1 / delta) / t) + G_coord * d * log(1 / delta) / t) * 2

theorem = bk.Theorem(
    "rcd-F.4",
    title="Optimization error of RCD, high probability",
    source=cite("Lemma F.4"),
    letters={**LETTERS_T, "w_ref": "w"},
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, *assumptions(1, 2, 3, 5), bk.Bounded(R)],
    where=[eta <= 2 / alpha_coord],
    claim=P_A(gap > descent + noise) <= delta,
    note="The proof has a gap: it uses (E.1), which needs η ≤ 1/L̃. No counterexample is known.",
)

repaired = theorem.replace(
    id="rcd-F.4-repaired",
    repairs="rcd-F.4",
    where=[eta <= 1 / alpha_coord],
    note="The step is at most 1/L̃, as (E.1) needs.",
)
