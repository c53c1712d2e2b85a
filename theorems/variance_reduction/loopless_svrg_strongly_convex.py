"""Loopless SVRG, which renews its anchor with chance p, shrinks a Lyapunov function at a linear rate."""

from pathlib import Path

from sympy import Expr

import boundkit as bk
from boundkit.notation import E_A, Max, alpha, dist, eta, grad, i, mean, mu, p, state, t, w, w_S


def lyapunov(time: Expr) -> Expr:
    staleness = mean(dist(grad(state("anchor")(time), i), grad(w_S, i)) ** 2)
    return E_A(dist(w(time), w_S) ** 2 + 4 * eta**2 / p * staleness)


theorem = bk.Theorem(
    "loopless-svrg-linear",
    title="Loopless SVRG, strongly convex",
    algorithm=bk.methods.LooplessSVRG(step=eta, chance=p),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu, of="risk")],
    where=[eta <= 1 / (6 * alpha), p <= 1],
    claim=lyapunov(t + 1) <= Max(1 - eta * mu, 1 - p / 2) * lyapunov(t),
    proof=Path(__file__).with_name("loopless-svrg-linear.proof.json"),
)
