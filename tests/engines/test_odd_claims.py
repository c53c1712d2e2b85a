"""Expressions unlike the catalogue's, against expectations taken by listing every outcome."""

from functools import cache, partial
from itertools import product
from math import exp as exponential
from math import prod

import numpy as np
import plain
import pytest
from measure import Measure, near, problem_of
from numpy.linalg import norm as length
from sympy import Piecewise, Rational

import boundkit as bk
from boundkit.notation import (
    E_A,
    L_S,
    P_A,
    Abs,
    E,
    L,
    L_ghost,
    Max,
    Min,
    P,
    Product,
    Sum,
    along,
    average,
    dist,
    eta,
    exp,
    floor,
    grad,
    grad_norm,
    inner,
    j,
    k,
    l,
    log,
    loss,
    m,
    max_norm,
    n,
    neighbour,
    norm,
    sqrt,
    t,
    w,
    w_S,
    worst,
    x,
)
from boundkit.problems import measures

F = plain.Plain(np.array([[1, 0.2], [0.6, -0.8]]), np.array([1, -0.5]), np.array([0.3, 0.7]), np.array([0.5, -1]), 0.1)
PROBLEM, GIVEN, STEPS = problem_of(F), ((0, 1), (1, 1)), [0.5, 0.4, 0.3, 0.2]
R, TIMES = F.risk, range(1, 5)  # t is 4
SETUPS = {
    "SGD": (bk.SGD(step=eta), plain.sgd, STEPS, range(2)),
    "RCD": (bk.RCD(step=eta), plain.rcd, STEPS, range(2)),
    "SAGA": (bk.SAGA(step=eta), plain.saga, [0.4] * 4, range(2)),
    "GD": (bk.GD(step=eta), plain.gd, STEPS, [None]),
    "SVRG": (bk.SVRG(step=eta, inner=m), partial(plain.svrg, option=1), [0.4] * 2, list(product(range(2), repeat=3))),
}


@cache
def outcomes(name, given):
    return plain.outcomes(F, *SETUPS[name][1:], n=2, given=GIVEN if given else None)


def measure(expression, name, given):
    algorithm, _, steps, _ = SETUPS[name]
    at = {"n": 2, "m": 2, "t": len(steps), "eta": steps if algorithm.takes_sequences else steps[0]}
    return Measure(expression, algorithm, PROBLEM, at, *(GIVEN if given else ()))


def mean(name, function, given=False):
    return plain.expectation(outcomes(name, given), function)


QUADRATIC = {
    "lagged": (
        Sum(dist(w(k + 1), w(k)) ** 2, (k, 1, t)),
        lambda o: sum(length(o.w[a + 1] - o.w[a]) ** 2 for a in TIMES),
    ),
    "against the last": (Sum(inner(w(k), w(t + 1)), (k, 1, t)), lambda o: sum(o.w[a] @ o.w[5] for a in TIMES)),
    "backwards": (Sum(k * L(w(t + 1 - k)), (k, 1, t)), lambda o: sum(a * R(o.w[5 - a]) for a in TIMES)),
    "there and back": (Sum(L(w(k * (t - k) + 1)), (k, 0, t)), lambda o: sum(R(o.w[a]) for a in (1, 4, 5, 4, 1))),
    "triangular": (
        Sum(inner(w(k), w(l)), (k, 1, l), (l, 1, t)),
        lambda o: sum(o.w[a] @ o.w[b] for b in TIMES for a in range(1, b + 1)),
    ),
    "empty corners": (
        Sum(L(w(l - 2)), (k, l + 3, 2 * t + 2), (l, 3, 3 * t)),
        lambda o: sum((8 - b) * R(o.w[b - 2]) for b in range(3, 8)),
    ),
    "nested": (
        Sum(Sum(L(w(l)), (k, l + 1, t)) / l, (l, 1, t)),
        lambda o: sum((4 - b) * R(o.w[b]) / b for b in TIMES),
    ),
    "running averages": (
        Sum(L_S(average(w(k), (k, 1, l))), (l, 1, t)),
        lambda o: sum(R(sum(o.w[a] for a in range(1, b + 1)) / b, o.S) for b in TIMES),
    ),
    "weighted average": (
        L(Sum(k * w(k), (k, 1, t)) / Sum(k, (k, 1, t))),
        lambda o: R(sum(a * o.w[a] for a in TIMES) / 10),
    ),
    "averaged neighbour": (
        dist(average(w(k), (k, 2, t)), neighbour(average(w(k), (k, 2, t)))) ** 2,
        lambda o: length(sum(o.w[a] - o.other[a] for a in (2, 3, 4)) / 3) ** 2,
    ),
    "ghost": (Sum(L_ghost(w(k)), (k, 1, t)) / t, lambda o: sum(R(o.w[a], o.ghost) for a in TIMES) / 4),
    "empty sums": (
        L(Sum(w(k), (k, 2, 1))) + Sum(L(w(k)), (k, t + 3, t)) + Product(L(w(k)), (k, 1, 0)) + L(w(t)),
        lambda o: R(np.zeros(2)) + 1 + R(o.w[4]),
    ),
    "minimisers": (
        dist(w_S, neighbour(w_S)) ** 2 + dist(w(t), w_S) ** 2,
        lambda o: length(F.minimiser(o.S) - F.minimiser(o.other_S)) ** 2 + length(o.w[4] - F.minimiser(o.S)) ** 2,
    ),
    "gradients": (
        inner(grad(neighbour(w(t))), neighbour(grad(w(t)))) + norm(along(grad(w(2)), 2)) ** 2,
        lambda o: (
            F.full_gradient(o.other[4], o.S) @ F.full_gradient(o.other[4], o.other_S)
            + F.full_gradient(o.w[2], o.S)[1] ** 2
        ),
    ),
    "rounded index": (L(w(floor(49 * t / (n + 47)))) + L(w(t / 2)), lambda o: R(o.w[4]) + R(o.w[2])),
}
OTHERS = {
    "product": (Product(1 + L(w(k)), (k, 1, t)), lambda o: prod(1 + R(o.w[a]) for a in TIMES)),
    "square of a sum": (Sum(L_S(w(k)), (k, 1, t)) ** 2, lambda o: sum(R(o.w[a], o.S) for a in TIMES) ** 2),
    "functions": (
        exp(-L(w(t))) + Min(grad_norm(w(2)), max_norm(w(t))) + Abs(L(w(3)) - L_S(w(3))),
        lambda o: (
            exponential(-R(o.w[4]))
            + min(length(F.full_gradient(o.w[2], o.S)), abs(o.w[4]).max())
            + abs(R(o.w[3]) - R(o.w[3], o.S))
        ),
    ),
    "cases": (
        Piecewise((L(w(t)), L(w(2)) > L(w(3)) + Rational(1, 100)), (norm(w(t)), True)),
        lambda o: R(o.w[4]) if R(o.w[2]) > R(o.w[3]) + 0.01 else length(o.w[4]),
    ),
}


@pytest.mark.parametrize(("name", "given"), [("SGD", False), ("SAGA", True), ("RCD", False), ("GD", True)])
@pytest.mark.parametrize("case", QUADRATIC | OTHERS)
def test_inside_an_expectation(case, name, given):
    body, function = (QUADRATIC | OTHERS)[case]
    found, expected = measure((E_A if given else E)(body), name, given), mean(name, function, given)
    assert found.by_enumeration() == pytest.approx(expected, rel=1e-11)
    assert near(found.by_sampling(), expected)
    assert case not in QUADRATIC or found.by_moments() == pytest.approx(expected, rel=1e-11)


def risk(a, name="SGD", given=False):
    return mean(name, lambda o: R(o.w[a]), given)


OUTSIDE = {
    "roots": (Sum(sqrt(E(L(w(k)))), (k, 1, t)), lambda: sum(risk(a) ** 0.5 for a in TIMES)),
    "product": (Product(E(L(w(k))), (k, 2, t)), lambda: prod(map(risk, (2, 3, 4)))),
    "quotient": (E(L(w(t))) / E(L(w(2))) + log(E(L(w(3)))), lambda: risk(4) / risk(2) + np.log(risk(3))),
    "exponent": (2 ** (10 * E(L(w(t)))), lambda: 2 ** (10 * risk(4))),
    "variance": (E(L(w(t)) ** 2) - E(L(w(t))) ** 2, lambda: mean("SGD", lambda o: R(o.w[4]) ** 2) - risk(4) ** 2),
    "largest": (Max(E(L(w(2))), 2 * E(L(w(t)))), lambda: max(risk(2), 2 * risk(4))),
    "steps": (
        Sum(eta[j] * E(L(w(j))), (j, 1, t)) / Sum(eta[j], (j, 1, t)),
        lambda: sum(step * risk(a) for a, step in enumerate(STEPS, 1)) / 1.4,
    ),
    "probability": (
        P(L(w(t)) > L(w(2)) + Rational(1, 99)),
        lambda: mean("SGD", lambda o: R(o.w[4]) > R(o.w[2]) + 1 / 99),
    ),
    "both kinds": (
        Sum(E(L(w(k))) - 2 * E_A(L(w(k))), (k, 2, t)),
        lambda: sum(risk(a) - 2 * risk(a, given=True) for a in (2, 3, 4)),
    ),
    "the given sample beside E": (
        Sum(E(L(w(k))) * L_S(w(1)), (k, 1, t)) + P_A(norm(w(t)) < 1),
        lambda: sum(map(risk, TIMES)) * R(F.start, GIVEN[0]) + mean("SGD", lambda o: length(o.w[4]) < 1, True),
    ),
}


@pytest.mark.parametrize("case", OUTSIDE)
def test_functions_of_expectations(case):
    expression, expected = OUTSIDE[case]
    found = measure(expression, "SGD", given=expression.has(E_A, P_A))
    assert found.by_enumeration() == pytest.approx(expected(), rel=1e-11)
    assert near(found.by_sampling(), expected())


def test_inner_iterates_in_either_order_and_across_epochs():
    body = Sum(dist(x(l + 1, k), w(l)) ** 2, (l, 1, t), (k, 0, m)) + inner(x(1, m), neighbour(x(t, 1)))
    expected = mean(
        "SVRG",
        lambda o: sum(length(o.w[b + 1, a] - o.w[b]) ** 2 for b in (1, 2) for a in range(3)) + F.start @ o.other[2, 1],
    )
    found = measure(E(body), "SVRG", given=False)
    assert [found.by_enumeration(), found.by_moments()] == pytest.approx([expected] * 2, rel=1e-11)
    assert near(found.by_sampling(), expected)


def test_a_worst_case_ranges_over_runs_and_test_points():
    found = measure(worst(Sum(loss(w(k)) - loss(neighbour(w(k))), (k, 1, t))), "SGD", given=True)
    expected = max(
        sum(F.loss(o.w[a], z) - F.loss(o.other[a], z) for a in TIMES) for _, o in outcomes("SGD", True) for z in (0, 1)
    )
    assert found.by_enumeration() == pytest.approx(expected, rel=1e-11)
    side = found.by_sampling()
    assert (side.value, side.high) == (pytest.approx(expected, rel=1e-11), np.inf)
    empty = measure(worst(Product(loss(w(k)), (k, t + 1, t))), "SGD", given=True)
    assert empty.by_enumeration() == empty.by_sampling(runs=8).value == 1


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (L(w(t - 4)), "no point w(0)"),
        (L(w(t / 3)), "whole number"),
        (L(average(w(k), (k, 5, t))), "average of no points"),
        (L(neighbour(w(t), 3)), "examples 1 to 2"),
        (L(neighbour(w(t), 0)), "examples 1 to 2"),
    ],
)
def test_a_point_that_does_not_exist_makes_the_claim_inapplicable(body, words, exact):
    theorem = bk.Theorem("odd", algorithm=bk.SGD(step=eta), claim=E(body) <= 1)
    result = bk.check(theorem, PROBLEM, {"n": 2, "t": 4}, exact=exact)
    assert (result.verdict, words in result.reason) == ("inapplicable", True)


@pytest.mark.parametrize("exact", [True, False])
def test_a_claim_may_ignore_its_algorithm(exact):
    theorem = bk.Theorem("odd", algorithm=bk.SAGA(step=eta), claim=L(w(1)) <= 2)
    assert bk.check(theorem, PROBLEM, {"n": 5}, exact=exact).lhs.value == pytest.approx(R(F.start))


def test_no_examples_have_no_losses():
    """The least risk asks for them where every term escapes along a ray."""
    data = bk.Problem([[1]], [1], loss=bk.losses.Logistic()).data
    assert measures.losses(data, np.zeros((1, 0), dtype=np.int64), np.zeros((1, 1, 1))).shape == (1, 0, 1)


def test_a_minimiser_that_is_dear_to_enclose_is_refused_at_once():
    random = np.random.default_rng(0)
    problem = bk.Problem(random.normal(size=(2, 150)), [1, -1], loss=bk.losses.Logistic(), ridge=1)
    theorem = bk.Theorem("near", claim=bk.notation.norm(bk.notation.w_star) <= 1)
    with pytest.raises(bk.LimitError, match="too large for an exact answer"):
        bk.check(theorem, problem, exact=True)
