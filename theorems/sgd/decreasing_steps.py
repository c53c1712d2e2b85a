"""With the Robbins–Monro steps 1/(μj), SGD converges to the minimiser of a strongly convex risk at the rate 1/t."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, G2, dist, j, mu, t, w, w_S

theorem = bk.Theorem(
    "sgd-robbins-monro",
    title="SGD with steps 1/(μj)",
    algorithm=bk.SGD(step=1 / (mu * j)),
    assumes=[bk.StronglyConvex(mu), bk.Lipschitz(G2)],
    claim=E_A(dist(w(t + 1), w_S) ** 2) <= G2**2 / (mu**2 * t),
    proof=Path(__file__).with_name("sgd-robbins-monro.proof.json"),
)
