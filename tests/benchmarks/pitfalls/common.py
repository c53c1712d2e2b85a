"""What the statements share."""

from dataclasses import dataclass

import boundkit as bk
from boundkit.notation import L_S, alpha, dist, mu, t, w, w_S

STRONG = [bk.StronglyConvex(mu), bk.Smooth(alpha)]
CONVEX = [bk.Convex(), bk.Smooth(alpha)]
DISTANCE, LAST, KAPPA = dist(w(1), w_S), w(t + 1), alpha / mu
PARABOLA = bk.Problem([[1]], [1], bk.losses.LeastSquares())
COIN = bk.Problem([[1], [1]], [1, -1], bk.losses.LeastSquares())


def gap(point):
    return L_S(point) - L_S(w_S)


@dataclass(frozen=True)
class Pitfall:
    """A theorem, and the arguments of `bk.check` at which it fails."""

    theorem: bk.Theorem
    problem: bk.Problem
    at: dict
    sample: list | None = None
    ghost: list | None = None

    def check(self):
        return bk.check(self.theorem, self.problem, self.at, self.sample, self.ghost, workers=1)
