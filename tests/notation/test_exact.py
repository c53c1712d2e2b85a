from fractions import Fraction

import pytest
import sympy as sp
from flint import arb, fmpq

import boundkit as bk
from boundkit.arithmetic.exact import PRECISIONS, Exact, Undecided, compare, ends, precision, to_float
from boundkit.errors import ConditionError
from boundkit.notation import Max, Min, Product, Sum, ceiling, e, eta, floor, j, k, l, log, n, sqrt, t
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


def test_equal_balls_are_equal_only_at_the_last_precision():
    with precision(PRECISIONS[0]), pytest.raises(Undecided):
        compare(arb(2).sqrt() ** 2, 2)
    with precision():
        square = arb(2).sqrt() ** 2
        assert [compare(square, 2 + fmpq(shift, 10**300)) for shift in (-1, 0, 1)] == [1, 0, -1]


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
