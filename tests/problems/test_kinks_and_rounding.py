import json
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb, fmpq

import boundkit as bk
from boundkit.arithmetic.exact import precision, rational, to_float
from boundkit.losses import Absolute, Formula, GemanMcClure, Hinge, Spline, r
from boundkit.problems import measures
from boundkit.problems.losses.kinds import by_name
from boundkit.problems.storage import problem_from_json, problem_to_json


def in_floats(loss, places):
    """The values and the slopes at these values of r."""
    problem, points = bk.Problem([[1]], [int(loss.binary)], loss), np.array(places, dtype=float)[None, :, None]
    return [each(problem.data, np.ones((1, 1)), points).ravel() for each in (measures.risks, measures.gradients)]


@pytest.mark.parametrize(
    ("loss", "places", "values", "slopes"),
    [
        (Hinge, [-1, 1, 2], [2, 0, 0], [-1, 0, 0]),
        (Absolute, [-2, 0, 3], [2, 0, 3], [-1, 0, 1]),
        (lambda: Spline([0, 1], [0, 0, 0], jumps=[2, 3], slope=1), [0, 1, 2], [0, 1, 5], [0, 1, 4]),
        (lambda: Formula("max(r, -r/4)"), [-4, 0, 1], [1, 0, 1], [-0.25, 0, 1]),
        (lambda: Formula("max(-2*r, -r)"), [-1, 0, 1], [2, 0, -1], [-2, -1, -1]),
        (lambda: Formula("abs(r - 1) + r**4"), [0, 1, 2], [1, 1, 17], [-1, 3, 33]),
        (lambda: Formula("min(abs(r), 1)"), [-1, 0.5, 1], [1, 0.5, 1], [0, 1, 0]),
    ],
)
def test_at_a_kink_the_slope_is_the_subgradient_nearest_to_zero(loss, places, values, slopes):
    loss = loss()
    assert np.array(in_floats(loss, places)).tolist() == [values, slopes]
    exact = [[to_float(loss.derivative(order, rational(Fraction(at)))) for at in places] for order in (0, 1)]
    assert exact == [values, slopes]
    assert problem_from_json(json.loads(json.dumps(problem_to_json(bk.Problem([[1]], [1], loss))))).losses == [loss]


@pytest.mark.parametrize("loss", [Absolute, lambda: Formula("abs(r) + r**4")])
def test_a_ball_that_straddles_a_kink_holds_both_slopes(loss):
    with precision(64):
        slope = loss().derivative(1, arb(0, 1e-9))
        assert all(slope.contains(each) for each in (-1, 0, 1))
        assert loss().derivative(1, arb(0)) == fmpq(0)


def test_floats_find_a_kink_that_decimals_are_on():
    problem = bk.Problem([[1, 1]], [0.3], Absolute())
    assert not measures.gradients(problem.data, np.ones((1, 1)), np.array([[[0.1, 0.2]]])).any()


def test_names_and_refusals():
    assert [by_name("hinge"), by_name("absolute")] == [Hinge(), Absolute()]
    with pytest.raises(bk.InputError, match="as many jumps"):
        Spline([0], [0, 0], jumps=[])
    with pytest.raises(bk.InputError, match="level at its centre"):
        Spline([0], [0, 0], jumps=[1], slope=2)
    with pytest.raises(bk.InputError):
        Formula("sqrt(abs(r))")


@pytest.mark.parametrize(
    "text",
    [
        "log(1 + exp(-r))",
        "exp(r) - r - 1",
        "sqrt(1 + r**2) - 1",
        "log(cosh(r/3))",
        "log(1 + exp(r)) - r",
        "sqrt(1 + exp(2*r))",
        "r**2/(1 + r**2)",
    ],
)
def test_a_typed_loss_keeps_to_its_declared_error_at_every_scale(text):
    loss, sizes = Formula(text, curvature=(-9, "inf")), [1e-170, 1e-12, 1e-5, 0.7, 31, 400, 900, 12345.6, 1e9, 1e160]
    places = [0, *sizes, *(-each for each in sizes)]
    with mpmath.workdps(400):
        for order, found in enumerate(in_floats(loss, places)):
            true = sp.lambdify(r, loss.expression.diff(r, order), "mpmath")
            for at, value in zip(places, found.tolist(), strict=True):
                if abs(at) < 1e5 and abs(true(mpmath.mpf(at))) < 1e300:
                    assert math.isfinite(value)
                if math.isfinite(value):
                    error = abs(value - true(mpmath.mpf(at)))
                    assert error <= loss.cancellation[order] + loss.precision * abs(value) + 1e-300
    assert max(loss.cancellation) < 1e-8


def test_a_value_of_some_hundreds_does_not_overflow():
    assert bk.Problem([[900], [-900]], [1, 1], Formula("log(1 + exp(-y*z))")).risk([1]) == pytest.approx(450)
    assert np.array(in_floats(GemanMcClure(), [1e200, 2])).tolist() == [[0.5, 0.4], [0, pytest.approx(0.08)]]


@pytest.mark.parametrize("text", ["2**(r**2)", "exp(exp(r))", "(1 + r**2)**(r**2)"])
def test_a_loss_that_grows_very_fast_can_be_made(text):
    assert in_floats(Formula(text, curvature=(0, "inf"), slope=("-inf", "inf")), [1])[0] == pytest.approx(
        float(sp.sympify(text).subs("r", 1))
    )
