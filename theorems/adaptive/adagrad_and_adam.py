"""AdaGrad's mean regret vanishes like 1/√t. Adam forgets its large gradients, and may settle at the wrong point."""

from pathlib import Path

import boundkit as bk
from boundkit.notation import E_A, G2, L_S, R, Sum, d, eta, k, max_norm, named, sqrt, t, w, w_S

beta1, beta2 = bk.Parameter("beta1", at_least=0, below=1), bk.Parameter("beta2", at_least=0, below=1)
D = named("D", R + max_norm(w_S))  # no iterate is further from the minimiser along any coordinate

belief = bk.Theorem(
    "adam-regret",
    title="False belief: Adam has AdaGrad's regret",
    algorithm=bk.methods.Adam(step=eta / sqrt(t), beta1=beta1, beta2=beta2, eps=0),
    assumes=[bk.Convex(), bk.Lipschitz(G2), bk.CoordinateBounded(R)],
    where=[beta1**2 <= beta2],
    claim=Sum(E_A(L_S(w(k)) - L_S(w_S)), (k, 1, t)) / t <= (D**2 / (2 * eta) + eta) * G2 * sqrt(d / t),
    note="A rare large gradient is scaled down and then forgotten, so that frequent small ones outvote it. "
    "The witness has β₁ = β₂ = 0, where the runs are few enough to list.",
    witness=Path(__file__).with_name("adam-regret.json"),
)

theorem = belief.replace(
    id="adagrad-regret",
    title="The regret of AdaGrad",
    repairs="adam-regret",
    algorithm=bk.methods.AdaGrad(step=eta),
    where=[],
    note="AdaGrad sums the squared gradients, so that no coordinate's step ever grows.",
)
