import pytest
import sympy as sp

import boundkit as bk
from boundkit.notation import L_S, E, Sum, eta, j, log, n, sigma, sqrt, t, w

epsilon, rho = bk.Parameter("epsilon"), bk.Parameter("rho")
NOISY = (1 - eta * rho) ** t + eta * sigma**2


def own(bound, *where):
    return bk.Theorem("own", algorithm=bk.SGD(step=eta), where=where, claim=E(L_S(w(t + 1))) <= bound)


@pytest.mark.parametrize(
    ("bound", "formula", "order"),
    [
        (1 / (2 * eta * t), 1 / (2 * eta * epsilon), 1 / epsilon),
        (4 / (t + 1) ** 2, 2 * sqrt(1 / epsilon) - 1, 1 / sqrt(epsilon)),
        (1 / t + 2 * eta / t, (1 + 2 * eta) / epsilon, 1 / epsilon),
        (3 * (1 - eta * rho) ** t, log(3 / epsilon) / log(1 / (1 - eta * rho)), log(1 / epsilon)),
        (1 / t + eta, 1 / (epsilon - eta), 1 / (epsilon - eta)),
        (log(t) / sqrt(t), None, log(1 / epsilon) ** 2 / epsilon**2),
        (1 / t + 1 / sqrt(t), None, 1 / epsilon**2),
        (t / 2 ** sqrt(t), None, log(1 / epsilon) ** 2),
        (1 / (5 - t) ** 2, None, 1 / sqrt(epsilon)),
    ],
    ids=str,
)
def test_the_formula_and_the_order(bound, formula, order):
    found = bk.steps(own(bound))
    assert (found.formula, found.order, found.least) == (formula, order, None)


@pytest.mark.parametrize(
    ("bound", "target", "least"),
    [
        (1 / (2 * eta * t), 0.01, 500),  # a tie reaches the target
        (1 / (2 * eta * t), 100, 1),
        (1 / sqrt(t), 1e-20, 10**40),
        ((1 - eta) ** t, 0.001, 66),  # 0.9⁶⁵ is 0.00106
        (1 / t + eta, 0.11, 100),
        (t / 10**12 + 1 / t, 2e-6, 10**6),  # it touches the target once
        (t / 1000 + 10 / t, 0.25, 50),
    ],
    ids=str,
)
def test_the_least_whole_number(bound, target, least):
    assert bk.steps(own(bound), target=target, eta=0.1).least == least


def test_the_least_number_meets_the_conditions():
    assert bk.steps(own(1 / t, t > 7 / eta), target=0.5, eta=0.1).least == 71
    assert bk.steps(own(1 / (eta * t), eta <= 0.01), target=0.1, eta="1/sqrt(t)").least == 10_000


def test_a_sum_with_no_closed_form():
    # 1 + 1/2 + … + 1/30 is 3.995, and one more term passes 4.
    assert bk.steps(own(1 / Sum(eta[j], (j, 1, t))), target=0.25, eta="1/j").least == 31


def test_another_variable():
    assert bk.steps("rcd-3-repaired", target=0.01, variable="n", G1=1, mu=1).least == 400


@pytest.mark.parametrize("target", [0.05, 0.1])
def test_a_floor_that_is_not_below_the_target(target):
    found = bk.steps(own(NOISY), target=target, eta=0.1, rho=1, sigma=1)
    assert (found.floor, found.formula, found.least) == (sp.Rational(1, 10), None, None)
    assert f"No t reaches the target. The bound falls to its floor 0.1, which is not below {target}." in str(found)


def test_what_is_missing_is_named():
    found = bk.steps(own(NOISY), target=0.5, eta=0.1, sigma=1)
    assert found.formula == log(sp.Rational(5, 2)) / log(1 / (1 - rho / 10))
    assert "also give rho" in found.reason
    assert "grows with t" in bk.steps(own(t / n)).reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"t": 5}, "t takes no value"),
        ({"target": 0}, "positive number"),
        ({"variable": "eta"}, "whole number"),
        ({"variable": "s"}, "Unknown parameter"),
        ({"eta": [1, 2]}, "no list"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.steps(own(NOISY), **options)
