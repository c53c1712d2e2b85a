"""Each step of SAGA contracts a Lyapunov function of the iterate and the table of gradients."""

from pathlib import Path

from sympy import Expr

import boundkit as bk
from boundkit.notation import E_A, Max, alpha, dist, eta, grad, i, mean, mu, n, state, t, w, w_S


def lyapunov(time: Expr) -> Expr:
    staleness = mean(dist(state("table")(time)[i], grad(w_S, i)) ** 2)
    return E_A(dist(w(time), w_S) ** 2 + 4 * n * eta**2 * staleness)


theorem = bk.Theorem(
    "saga-contraction",
    title="The Lyapunov function of SAGA",
    algorithm=bk.SAGA(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu, of="risk")],
    where=[eta <= 1 / (6 * alpha)],
    claim=lyapunov(t + 1) <= Max(1 - eta * mu, 1 - 1 / (2 * n)) * lyapunov(t),
    proof=Path(__file__).with_name("saga-contraction.proof.json"),
)
