"""A subgradient step may raise the risk, however short it is. A short one does come nearer to the minimiser."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import G2, L_S, dist, eta, t, w, w_S

belief = bk.Theorem(
    "subgradient-descends",
    title="False belief: the subgradient method descends",
    algorithm=bk.GD(step=eta),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=L_S(w(t + 1)) <= L_S(w(t)),
    note="At a kink, the negative of a subgradient need not point downhill.",
    witness=Path(__file__).with_name("subgradient-descends.json"),
)

theorem = belief.replace(
    id="subgradient-step",
    title="The basic inequality of the subgradient method",
    repairs="subgradient-descends",
    claim=dist(w(t + 1), w_S) ** 2 <= dist(w(t), w_S) ** 2 - 2 * eta * (L_S(w(t)) - L_S(w_S)) + eta**2 * G2**2,
    note="The distance to the minimiser takes the place of the risk.",
    proof=Path(__file__).with_name("subgradient-step.proof.json"),
)
