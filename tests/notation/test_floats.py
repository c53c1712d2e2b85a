from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from boundkit.arithmetic.allowances import Allowances, Rounded
from boundkit.arithmetic.floats import Floats
from boundkit.notation import Max, Product, Sum, ceiling, eta, exp, floor, j, k, l, log, n, sqrt, t

VALUES = {"n": 49.0, "t": 4.0, "eta": 0.1}
EXACT = {n: 49, t: 4, eta: sp.Rational(1, 10)}


def allowed(expression, **values):
    with np.errstate(all="ignore"):
        found = Allowances(VALUES | values)(expression)
    return float(np.ravel(found.value)[0]), float(np.ravel(found.error)[0])


@pytest.mark.parametrize(
    "expression",
    [
        (1 + eta) ** (100 * t) - n,
        n ** (100 * eta),
        sqrt(n * eta) - log(t) * exp(-eta),
        (1 + eta / 10**9) - 1 + n * eta / 10**12,
        Sum(eta * k / l**3, (k, 1, l), (l, 1, 10)),
        Sum(k * Product(1 + eta * l, (l, k + 1, 6)), (k, 1, 6)),
        Max(eta * t, 1 / n),
    ],
    ids=str,
)
def test_the_allowance_covers_the_rounding_and_is_small(expression):
    true = Fraction(str(expression.subs(EXACT).doit().doit().evalf(40)))
    value, error = allowed(expression)
    assert abs(Fraction(value) - true) <= error < 1e-11 * abs(true)
    assert Floats(VALUES)(expression) == pytest.approx(float(true), rel=1e-12)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (Sum(k, (k, t, 1)), 0),
        (Sum(eta, (k, t, 1)), 0),
        (Product(k, (k, t, 1)), 1),
        (Sum(n, (k, 1, 10**12)), 49e12),
        (Sum(k, (k, 1, 10**5)), 5_000_050_000),
        (floor((t + 45) / n), 1),
        (ceiling(log(n + 76) / log(5)), 3),
        (Sum(k, (k, 1, 2 * (t + 45) / n)), 3),
        (sp.Piecewise((1, (t + 45) / n >= 1), (0, True)), 1),
    ],
    ids=str,
)
def test_counts_and_empty_ranges_are_right(expression, expected):
    assert allowed(expression) == pytest.approx((expected, 0), abs=1e-13 * expected)
    assert Floats(VALUES)(expression) == expected


def test_parameters_may_be_arrays():
    found = Floats({"t": np.array([1.0, 2, 3]), "eta": 1 / j})(Sum(eta[k], (k, 1, t)))
    assert found == pytest.approx([1, 3 / 2, 11 / 6])


@pytest.mark.parametrize(
    ("expression", "least"),
    [(2 ** (10 * eta), 1023), (1 / eta**3, np.inf), (sp.Piecewise((5, eta > 0.5), (0, True)), 5)],
    ids=str,
)
def test_an_error_reaches_through_exponents_poles_and_cases(expression, least):
    assert allowed(expression, eta=Rounded(np.float64(0.001), 1.0))[1] >= least


def test_a_long_double_sum_visits_every_pair_of_indices():
    # The sum of k·l over k ≤ 200 and l ≤ 100 is (200·201/2)·(100·101/2).
    assert Floats({})(Sum(k * l, (k, 1, 200), (l, 1, 100))) == 20100 * 5050
