"""The best iterate of the subgradient method, at the step that is tuned to the horizon."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import G2, L_S, dist, k, least, sqrt, t, w, w_S

D = dist(w(1), w_S)

theorem = bk.Theorem(
    "subgradient-tuned",
    title="The subgradient method, tuned step",
    algorithm=bk.GD(step=D / (G2 * sqrt(t))),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=least(L_S(w(k)), (k, 1, t)) - L_S(w_S) <= G2 * D / sqrt(t),
    proof=Path(__file__).with_name("subgradient-tuned.proof.json"),
)
