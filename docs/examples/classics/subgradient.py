"""The best iterate of the subgradient method, at the step that is tuned to the horizon."""

import boundkit as bk
from boundkit.notation import G2, L_S, dist, k, least, sqrt, t, w, w_S

D = dist(w(1), w_S)
gap = least(L_S(w(k)), (k, 1, t)) - L_S(w_S)

theorem = bk.Theorem(
    "subgradient",
    algorithm=bk.GD(step=D / (G2 * sqrt(t))),
    assumes=[bk.Convex(), bk.Lipschitz(G2)],
    claim=gap <= G2 * D / sqrt(t),
)

wrong = theorem.replace(id="subgradient-without-root", claim=gap <= G2 * D / t)


def on_real_data():
    machine = bk.Problem.from_dataset("breast_cancer", bk.losses.Hinge(), normalize=True)
    return bk.check(theorem, machine, {"t": 1000}, sample=range(machine.size))
