"""With strong convexity and steps that fall like 1/j, a weighted mean of the iterates has the rate 1/t."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import G2, L_S, Sum, j, k, mu, t, w, w_S

weighted = Sum(k * w(k), (k, 1, t)) / Sum(k, (k, 1, t))

theorem = bk.Theorem(
    "subgradient-strongly-convex",
    title="The subgradient method, strongly convex",
    algorithm=bk.GD(step=2 / (mu * (j + 1))),
    assumes=[bk.StronglyConvex(mu), bk.Lipschitz(G2)],
    claim=L_S(weighted) - L_S(w_S) <= 2 * G2**2 / (mu * (t + 1)),
    proof=Path(__file__).with_name("subgradient-strongly-convex.proof.json"),
)
