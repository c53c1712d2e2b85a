"""Theorem B.5, and a sharper constant."""

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, eta, m, named, t, w, w_S

from .common import HERE, STRONGLY_CONVEX, c, cite

rho = named("rho", 1 / (c * (1 - 2 * alpha * eta)) + 2 * alpha * eta / (1 - 2 * alpha * eta))

theorem = bk.Theorem(
    "vr-B.5",
    title="Linear convergence of SVRG",
    source=cite("Theorem B.5"),
    algorithm=bk.SVRG(step=eta, inner=m, option=2),
    assumes=STRONGLY_CONVEX,
    where=[eta < 1 / (2 * alpha), rho < 1],
    claim=E_A(L_S(w(t)) - L_S(w_S)) <= rho ** (t - 1) * (L_S(w(1)) - L_S(w_S)),
    proof=HERE / "vr-B.5.proof.json",
)

sharpened = theorem.replace(
    id="vr-B.5-sharpened",
    sharpens="vr-B.5",
    claim=theorem.claim.subs(rho, named("rho_0", 1 / c + 2 * alpha * eta)),
    letters={"rho_0": r"\rho_0"},
    note="The factor 1/(1 − 2αη) is dropped from ρ: sum (5.6) over one epoch, and use (5.10) and strong convexity.",
    proof=HERE / "vr-B.5-sharpened.proof.json",
)
