"""At a constant step, the mean of loopless SVRG's iterates has the rate 1/t with no floor of noise."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, p, t, w, w_S

theorem = bk.Theorem(
    "loopless-svrg-convex",
    title="Loopless SVRG, convex",
    algorithm=bk.methods.LooplessSVRG(step=eta, chance=p),
    assumes=[bk.Convex(), bk.Smooth(alpha)],
    where=[eta <= 1 / (6 * alpha), p <= 1],
    claim=E_A(L_S(average(w(k), (k, 1, t))) - L_S(w_S))
    <= (dist(w(1), w_S) ** 2 + 4 * alpha * eta**2 / p * (L_S(w(1)) - L_S(w_S))) / (2 * eta * t),
    proof=Path(__file__).with_name("loopless-svrg-convex.proof.json"),
)
