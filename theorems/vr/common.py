"""What the statements of this paper share."""

from pathlib import Path

import sympy as sp

import boundkit as bk
from boundkit.notation import E, L, Min, alpha, dist, eta, gamma, m, mu, named, w, w_S, w_star

HERE = Path(__file__).parent  # the proofs lie beside the statements

CONVEX = [bk.Nonnegative(), bk.Convex(), bk.Smooth(alpha)]
STRONGLY_CONVEX = [bk.Nonnegative(), bk.StronglyConvex(mu), bk.Smooth(alpha)]

# A lemma on one example's loss is stated for L_S, since S may be copies of that example.
ONE_EXAMPLE = {"L_S": r"\ell", "u": "w", "v": "w'"}

M = named("M", Min(1, 2 * (1 - 2 * alpha * eta)))  # (5.1)
c = named("c", m * eta * mu)
R_SQUARED = E(dist(w(1), w_S) ** 2)


def cite(result: str) -> str:
    return f'{result} of "Learning Theory of the SVRG: Generalization and Convergence Analysis"'


def excess_risk_bound(optimization: sp.Expr, stability: sp.Expr) -> sp.Expr:
    """Lemma 3.5, given bounds on the optimization error and on the squared distance to the neighbour."""
    return alpha / gamma * (L(w_star) + optimization) + optimization + (alpha + gamma) * stability / 2
