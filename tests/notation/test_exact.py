from fractions import Fraction

import pytest
import sympy as sp
from flint import arb, fmpq

import boundkit as bk
from boundkit.arithmetic.exact import Exact, Undecided, compare, ends, precision, to_float
from boundkit.errors import ConditionError
from boundkit.notation import Max, Min, Product, Sum, ceiling, e, eta, exp, floor, j, k, l, log, n, sqrt, t
from boundkit.notation.operators import Measurement


def value(expression, **values):
    with precision():
        return Exact({"n": 49, "t": 4, "eta": fmpq(1, 4), **values})(expression)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (sqrt(eta * n), "7/2"),
        (eta ** sp.Rational(-3, 2), "8"),
        (Sum(1 / k, (k, 1, t)), "25/12"),
        (Sum(k, (k, t, 1)), "0"),
        (Product(k, (k, t, 1)), "1"),
        (Sum(eta, (k, 1, 10**12 * t)), "1000000000000"),
        (Product(eta, (k, 1, t)), "1/256"),
        (Sum(k * l, (k, 1, l), (l, 1, t)), "65"),
        (Max(eta, 1 / t**2) + Min(n, t), "17/4"),
        (floor(n / t) + ceiling(eta), "13"),
        (ceiling(log(2 * t) / log(2)), "3"),
        (floor(e * t), "10"),
        (sp.Piecewise((t, sp.Eq(eta * t, 1)), (1 / (1 - eta * t), True)), "4"),
    ],
    ids=str,
)
def test_a_fraction_stays_a_fraction(expression, expected):
    assert str(value(expression)) == expected


def test_a_step_sequence_is_a_list_or_a_formula():
    total = Sum(eta[k] * eta[t], (k, 1, 2))
    assert value(total, eta=[fmpq(1, each) for each in (1, 2, 3, 4)]) == value(total, eta=1 / j) == fmpq(3, 8)
    with pytest.raises(ConditionError, match=r"eta\[4\] is needed"):
        value(total, eta=[fmpq(1), fmpq(1)])


def test_a_ball_holds_the_true_value():
    with precision():
        low, high = ends(value(sqrt(t / 2)))
    assert low**2 < 2 < high**2
    assert high - low < Fraction(1, 10**500)


def test_a_huge_power_is_a_ball():
    assert to_float(value((1 + 1 / t) ** t, t=10**17)) == pytest.approx(2.718281828459045, rel=1e-15)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt(t / 2) * sqrt(t + 2), 2 * sqrt(t - 1)),
        (1 / (1 + sqrt(t / 2)), sqrt(t / 2) - 1),
        (log(3 * t), log(t - 1) + 2 * log(t / 2)),
        (exp(eta) * exp(3 * eta), e),
        (sqrt(3 * (n + 10**9) ** 200), (n + 10**9) ** 100 * sqrt(t - 1)),
        (sqrt((1 - sqrt(t / 2)) ** 2), sqrt(t / 2) - 1),
        ((1 + eta) ** (10**9 * t), (5 * eta) ** (10**9 * t)),
    ],
)
def test_balls_are_equal_only_where_algebra_proves_it(left, right):
    with precision():
        a, b = value(left), value(right)
        assert compare(a, b) == 0
        assert compare(a, b * (1 + fmpq(1, 10**300))) == -1
        with pytest.raises(Undecided):
            compare(a, b * (1 + fmpq(1, 10**900)))


def test_balls_of_unknown_origin_are_never_equal():
    with precision(), pytest.raises(Undecided):
        compare(arb(2).sqrt() ** 2, 2)


def test_a_fraction_past_the_range_of_floats():
    assert [to_float(fmpq(10) ** 400 * sign) for sign in (1, -1)] == [float("inf"), float("-inf")]
    assert to_float(fmpq(10**400 + 1, 10**400)) == 1


@pytest.mark.parametrize(("expression", "words"), [(sqrt(t - 5), "negative"), (Sum(k, (k, 1, t / 3)), "whole number")])
def test_what_has_no_value_says_so(expression, words):
    with pytest.raises(ConditionError, match=words):
        value(expression)


def test_an_operator_without_a_rule_has_no_value():
    class spread(Measurement):
        pass

    problem = bk.Problem([[1]], [1], bk.losses.LeastSquares())
    for exact in (True, False):
        with pytest.raises(bk.InputError, match="no rule"):
            bk.check(bk.Theorem("mine", claim=spread(bk.notation.u) <= 1), problem, exact=exact)
