"""The exact engines know nothing of the checker. No problem of theirs may exceed a bound that it has proved."""

import random
from fractions import Fraction

import pytest
from worst_cases import GAP, SMOOTH, START, Accelerated, HeavyBall

import boundkit as bk
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    E,
    L,
    L_ghost,
    average,
    dist,
    eta,
    grad,
    grad_norm,
    i,
    k,
    l,
    mean,
    neighbour,
    noise,
    state,
    t,
    w,
    w_S,
    w_star,
    x,
)

NONNEGATIVE = [*SMOOTH, bk.Nonnegative()]
APART = dist(w(t + 1), neighbour(w(t + 1)))
THEOREMS = {
    "heavy ball": (HeavyBall(eta, Fraction(1, 2)), SMOOTH, GAP <= START),
    "Nesterov": (Accelerated(eta), SMOOTH, grad_norm(w(t + 1)) <= dist(w(1), w_S)),
    "SAGA": (bk.SAGA(eta), SMOOTH, E_A(dist(w(t + 1), w_S) ** 2) <= START),
    "SVRG": (
        bk.SVRG(eta, 2, 2),
        SMOOTH,
        E_A(L_S(average(x(l + 1, k), (k, 0, 1), (l, 1, 1))) + GAP - L_S(w_S)) <= START,
    ),
    "Lyapunov": (bk.SAGA(eta), SMOOTH, E_A(mean(dist(state("table")(t + 1)[i], grad(w_S, i)) ** 2)) <= START),
    "reshuffling": (bk.methods.ReshuffledSGD(eta), SMOOTH, E_A(dist(w(t + 1), w_S) ** 2) <= START + noise(w_S)),
    "lasso": (bk.methods.FISTA(eta), [*SMOOTH, bk.Composite()], GAP <= START),
    "RCD": (bk.RCD(eta), SMOOTH, E_A(GAP) <= START),
    "stability": (bk.SGD(eta), [*SMOOTH, bk.Lipschitz(G2)], E_A(APART) <= G2),
    "ghost": (bk.GD(eta), NONNEGATIVE, E_A(APART**2) <= L_S(w(1)) + L_ghost(w(1))),
    "one index": (bk.GD(eta), NONNEGATIVE, E(dist(w(2), neighbour(w(2), i)) ** 2) <= L(w(1))),
    "excess risk": (bk.SGD(eta), NONNEGATIVE, E(L(w(t + 1))) - L(w_star) <= dist(w(1), w_star) ** 2 + L(w_star)),
}


def problem(rng, regulariser):
    rows = [rng.choice([(1, 0), (0, 1), (0.6, 0.8), (0.8, -0.6), (0.5, 0), (0.1, 0.1)]) for _ in range(2)]
    numbers = [rng.randint(-6, 6) / 2 for _ in range(4)]
    return bk.Problem(
        rows, numbers[:2], loss=bk.losses.Huber(rng.choice([0.25, 1])), start=numbers[2:], regulariser=regulariser
    )


@pytest.mark.parametrize("name", THEOREMS)
def test_no_random_problem_exceeds_the_proved_worst_case(name):
    algorithm, assumes, claim = THEOREMS[name]
    theorem, rng = bk.Theorem("mine", algorithm=algorithm, assumes=assumes, claim=claim), random.Random(name)
    values = {
        "n": 2,
        "t": 1 if name in ("SVRG", "excess risk", "stability", "RCD") else 2,
        "d": 2,
        "i": 2,
        "alpha": 1,
        "G2": 1,
        "eta": Fraction(rng.randint(2, 9), 10),
    }
    at = {key: value for key, value in values.items() if key in {"d", *theorem.parameters}}
    found = bk.worst_case(theorem, at, seconds=120)
    proved = theorem.replace(claim=theorem.lhs <= found.high * theorem.rhs)
    assert bk.verify(found.certificate, proved).verdict == "proved"
    regulariser = bk.regularisers.L1(0.1) if bk.Composite() in assumes else None
    results = [bk.check(proved, problem(rng, regulariser), at, exact=True, seed=seed) for seed in range(6)]
    assert {each.verdict for each in results} == {"holds"}
    assert max(each.ratio or 0 for each in results) > 0.05
    assert 0 < found.low <= found.high
