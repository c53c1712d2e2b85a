"""The best iterate of the subgradient method, for any sequence of steps."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import G2, L_S, Sum, dist, eta, k, least, t, w, w_S

theorem = bk.Theorem(
    "subgradient-any-steps",
    title="The subgradient method, any steps",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=least(L_S(w(k)), (k, 1, t)) - L_S(w_S)
    <= (dist(w(1), w_S) ** 2 + G2**2 * Sum(eta[k] ** 2, (k, 1, t))) / (2 * Sum(eta[k], (k, 1, t))),
    proof=Path(__file__).with_name("subgradient-any-steps.proof.json"),
)
