"""45 worst cases that PEPit 0.5.1 computed, each as a theorem whose lhs/rhs is the quantity. 29 have a closed form."""

from fractions import Fraction
from typing import NamedTuple

import sympy as sp

import boundkit as bk
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    R,
    along,
    alpha,
    dist,
    eta,
    grad,
    grad_norm,
    i,
    j,
    k,
    least,
    mu,
    neighbour,
    noise,
    t,
    u,
    v,
    w,
    w_S,
)

beta = bk.Parameter("beta", at_least=0, below=1)


class HeavyBall(bk.Method):
    step: bk.Scalar
    momentum: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, last=w)

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w) + self.momentum * (s.w - s.last), last=s.w)


class Accelerated(bk.Method):
    """Nesterov's method; with a regulariser, FISTA; with no momentum, proximal gradient."""

    step: bk.Scalar
    momentum: bk.Scalar = (j - 1) / (j + 2)

    def start(self, f, w):
        return bk.State(w=w, y=w)

    def advance(self, f, s):
        w = f.prox(s.y - self.step * f.grad(s.y), self.step)
        return bk.State(w=w, y=w + self.momentum * (w - s.w))


class Case(NamedTuple):
    name: str
    theorem: bk.Theorem
    at: dict
    value: float
    closed_form: Fraction | None = None

    def times(self, factor):
        """The theorem with its bound multiplied."""
        return self.theorem.replace(claim=self.theorem.lhs <= sp.Rational(factor) * self.theorem.rhs)


SMOOTH = [bk.Convex(), bk.Smooth(alpha)]
GAP, START = L_S(w(t + 1)) - L_S(w_S), dist(w(1), w_S) ** 2


def theorem(name, algorithm, claim=GAP <= START, assumes=SMOOTH, where=()):
    return bk.Theorem(name, algorithm=algorithm, assumes=assumes, where=where, claim=claim)


def cases(statement, names, rows):
    """A row holds the parameters' values, PEPit's value, and the closed form if there is one."""
    for row in rows:
        at, (value, *closed) = dict(zip(names.split(), row, strict=False)), row[len(names.split()) :]
        label = " ".join([statement.id, *(f"{name}={each}" for name, each in at.items())])
        constants = {each.name: 1 for each in statement.constants}
        yield Case(label, statement, {**constants, **at}, value, *map(Fraction, closed))


GD = theorem("gd", bk.GD(step=eta / alpha))
STRONG = theorem(
    "strong", bk.GD(step=eta), dist(w(t + 1), w_S) ** 2 <= START, [bk.StronglyConvex(mu), bk.Smooth(alpha)]
)
NESTEROV = theorem("nesterov", Accelerated(1 / alpha))
HEAVY_BALL = theorem("heavy-ball", HeavyBall(eta, beta))
PROXIMAL = theorem("proximal", Accelerated(1 / alpha, 0), assumes=[*SMOOTH, bk.Composite()])
FISTA = PROXIMAL.replace(id="fista", algorithm=Accelerated(1 / alpha))
SUBGRADIENT = theorem(
    "subgradient",
    bk.GD(step=eta),
    least(L_S(w(k)) - L_S(w_S), (k, 1, t + 1)) <= 1,
    [bk.Convex(), bk.Lipschitz(G2)],
    [dist(w(1), w_S) <= R],
)
NONCONVEX = theorem(
    "nonconvex",
    bk.GD(step=1 / alpha),
    least(grad_norm(w(k)) ** 2, (k, 1, t + 1)) <= L_S(w(1)) - L_S(w(t + 1)),
    [bk.Smooth(alpha)],
)
SGD = theorem("sgd", bk.SGD(step=eta), E_A(GAP) <= START + noise(w_S))
APART = dist(w(t + 1), neighbour(w(t + 1), i))
STABILITY = theorem("stability", bk.SGD(step=eta), E_A(APART**2) <= 1, [*SMOOTH, bk.Lipschitz(G2)], [sp.Eq(i, 1)])
STABILITY_IN_NORM = STABILITY.replace(id="stability-in-norm", claim=E_A(APART) <= 1)
RCD = theorem("rcd", bk.RCD(step=1 / alpha), E_A(GAP) <= START)
STEP = theorem("step", None, dist(u - along(grad(u), 1), v - along(grad(v), 1)) ** 2 <= dist(u, v) ** 2)

CASES = [
    *cases(
        GD,
        "t eta alpha",
        [
            (1, 1, 1, 0.166666672, "1/6"),
            (2, 1, 1, 0.100000001, "1/10"),
            (5, 1, 1, 0.0454545456, "1/22"),
            (10, 1, 1, 0.0238095238, "1/42"),
            (3, 1, 3, 0.214285714, "3/14"),
            (4, "1/2", 1, 0.1, "1/10"),
            (1, "3/2", 1, 0.125000008, "1/8"),
            (3, "19/10", 1, 0.265720502, "531441/2000000"),
            (2, "5/2", 1, 2.53124984, "81/32"),
        ],
    ),
    *cases(
        STRONG,
        "t eta mu",
        [
            (1, 1, "1/10", 0.810000003, "81/100"),
            (5, 1, "1/10", 0.348678442, "3486784401/10000000000"),
            (3, "20/11", "1/10", 0.299984591, "531441/1771561"),
            (2, "19/10", "1/4", 0.656100001, "6561/10000"),
        ],
    ),
    *cases(NESTEROV, "t", [(2, 0.100000001, "1/10"), (5, 0.0357142859, "1/28"), (10, 0.0128205132, "1/78")]),
    *cases(HEAVY_BALL, "t eta beta", [(4, "1/2", "1/2", 0.0701754398), (5, 1, "3/4", 0.216447429)]),
    *cases(PROXIMAL, "t", [(1, 0.250000009, "1/4"), (5, 0.0500000018, "1/20")]),
    *cases(FISTA, "t", [(3, 0.0769230786, "1/13"), (5, 0.0384615401, "1/26")]),
    *cases(
        SUBGRADIENT,
        "t eta R",
        [(3, "1/2", 1, 0.500000002, "1/2"), (8, "1/3", 1, 0.333333334, "1/3"), (4, "1/10", 1, 0.601328447)],
    ),
    *cases(NONCONVEX, "t", [(1, 1.33333333, "4/3"), (4, 0.333333335, "1/3")]),
    *cases(SGD, "n t eta", [(2, 1, "1/2", 0.25), (2, 2, "1/2", 0.184713841), (3, 2, "1/2", 0.196035397)]),
    *cases(
        STABILITY,
        "n t eta",
        [(2, 2, "1/2", 1.50000001, "3/2"), (3, 2, "1/2", 0.888888973, "8/9"), (2, 3, "1/2", 3.0000003, "3")],
    ),
    *cases(STABILITY_IN_NORM, "n t eta", [(3, 2, "1/2", 0.666666697, "2/3")]),
    *cases(
        bk.theorem("vr-6.2"),
        "n t eta",
        [
            (2, 2, "1/4", 0.322967038),
            (2, 3, "1/4", 0.41002512),
            (3, 3, "1/4", 0.376690289),
            (2, 3, "1/100", 0.0294000115),
        ],
    ),
    *cases(bk.theorem("vr-5.1"), "n m t eta", [(2, 3, 1, "1/4", 0.376690319), (2, 2, 2, "1/4", 0.475900073)]),
]
# PEPit's blocks have any dimension, so for true coordinates its values are upper bounds.
COORDINATES = [
    *cases(RCD, "d t", [(2, 1, 0.28571429), (2, 2, 0.186158745), (3, 2, 0.251579146)]),
    *cases(STEP, "d", [(2, 1.33333336, "4/3")]),
]
# Over populations of two equally likely losses only, so a lower bound.
(TWO_POINTS,) = cases(bk.theorem("vr-6.1-sharpened"), "n t eta", [(2, 2, "1/2", 0.0466010126)])
