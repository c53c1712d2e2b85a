"""Theorem 7 as printed, and its repair."""

import boundkit as bk
from boundkit.notation import G1, G2, E, L, alpha, alpha_coord, d, dist, eta, n, sqrt, t, w, w_star

from .common import BOTH_LIMITS, HERE, LETTERS_T, NONNEGATIVE, OSCILLATES, assumptions, cite

theorem = bk.Theorem(
    "rcd-7",
    title="Excess risk of RCD, Lipschitz",
    source=cite("Theorem 7"),
    letters=LETTERS_T,
    algorithm=bk.RCD(step=eta),
    assumes=[NONNEGATIVE, *assumptions(1, 2, 3)],
    where=[eta <= 2 / alpha_coord],
    claim=E(L(w(t))) - L(w_star)
    <= 2 * G1 * G2 * t * eta / (n * d) + d * dist(w(1), w_star) ** 2 / (2 * t * eta) + d * L(w(1)) / t,
    rate=bk.Rate(1 / sqrt(n), choice={"t": d * sqrt(n)}),
    note=OSCILLATES,
    witness=HERE / "rcd-7.json",
)

repaired = theorem.replace(
    id="rcd-7-repaired",
    repairs="rcd-7",
    where=[eta <= 1 / alpha_coord, eta <= 2 / alpha],
    rate=theorem.rate,
    note=BOTH_LIMITS,
    proof=HERE / "rcd-7-repaired.proof.json",
)
