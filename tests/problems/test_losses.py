import math
import pickle
import re
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import boundkit as bk
from boundkit.arithmetic.floats import EPSILON
from boundkit.losses import Formula, GemanMcClure, Huber, LeastSquares, Logistic, SmoothedHinge, Spline, r
from boundkit.problems.losses.kinds import by_name
from boundkit.problems.losses.table import log1p

INF = math.inf


@pytest.mark.parametrize(
    ("loss", "prediction", "target", "value"),
    [
        (LeastSquares(), 3, 1, 2),
        (Huber(0.5), 1.25, 1, 1 / 32),
        (Huber(0.5), -2, 1, 11 / 8),
        (SmoothedHinge(), 2, -1, 2.5),
        (SmoothedHinge(), 0.5, 1, 1 / 8),
        (SmoothedHinge(), -3, -1, 0),
        (Logistic(), 0, 1, math.log(2)),
        (Logistic(), 1e4, -1, 1e4),
        (GemanMcClure(), 3, 1, 0.4),
        (Spline([0], [4, 2], centre=1, offset=3), -1, 0, 8),
    ],
)
def test_values(loss, prediction, target, value):
    assert bk.Problem([[1]], [target], loss).risk([prediction]) == pytest.approx(value)


@pytest.mark.parametrize(
    ("formula", "binary", "curvature", "slope", "nonnegative"),
    [
        ("(y - z)**2/2", False, (1, 1), (-INF, INF), True),
        ("log(cosh(z - y))", False, (0, 1), (-1, 1), True),
        ("log(1 + exp(1 - 10*y*z))", True, (0, 25), (-10, 0), True),
        ("r*atan(r)", False, (0, 2), (-math.pi / 2, math.pi / 2), True),
        ("log(1 + r**2) - 1", False, (-0.25, 2), (-1, 1), False),
        ("1 - exp(-(r - 1000)**2)", False, (-4 / math.e**1.5, 2), (-((2 / math.e) ** 0.5), (2 / math.e) ** 0.5), True),
        ("exp(-y*z)", True, (0, INF), (-INF, 0), True),
        (sp.Piecewise((r**2 / 2, abs(r) <= 1), (abs(r) - 0.5, True)), False, (0, 1), (-1, 1), True),
    ],
)
def test_a_formula_derives_its_constants(formula, binary, curvature, slope, nonnegative):
    loss = Formula(formula)
    assert (loss.binary, loss.profile.nonnegative, loss.profile.declared) == (binary, nonnegative, ())
    assert [*map(float, loss.profile.curvature + loss.profile.slope)] == pytest.approx([*curvature, *slope])


@pytest.mark.parametrize("formula", ["r**2/(1 + r**2 + r**4)", "r**6/(1 + r + r**4)"])
def test_extremes_at_roots_that_have_no_closed_form(formula):
    loss = Formula(formula)
    curvature = sp.lambdify(r, loss.expression.diff(r, 2))
    values = [curvature(step / 1000) for step in range(-4000, 4000)]
    low, high = loss.profile.curvature
    assert low <= min(values) < low + 1e-3
    assert high - 1e-3 < max(values) <= high


def test_a_case_for_one_point_does_not_spoil_the_slope_there():
    loss = Formula(sp.Piecewise((0, sp.Eq(r, 0)), (r + r**2, True)))
    assert loss.expression.diff(r).subs(r, 0) == 1


def test_declared_constants_are_recorded_and_tested():
    assert Formula("1 - cos(r)", curvature=(-1, 1), nonnegative=True).profile.declared == ("curvature", "nonnegative")
    with pytest.raises(bk.InputError, match=r"curvature of 1 - cos\(r\) is 1, outside \[-1, 1/2\]"):
        Formula("1 - cos(r)", curvature=(-1, 0.5))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Formula(sp.sign(r)), "jump at r = 0"),
        (lambda: Formula(sp.Piecewise((5, sp.Eq(r, 0)), (r**2, True))), "has a jump"),
        (lambda: Formula(sp.Piecewise((r**2, r > 0))), "must be defined"),
        (lambda: Formula("1/(r - 0.123)"), "must be defined"),
        (lambda: Formula("log(-1 - r**2)"), "must be defined"),
        (lambda: Formula("abs(r)**1.5"), "bounded second derivative"),
        (lambda: Formula("1 - cos(r)"), "Declare curvature=(low, high)"),
        (lambda: Formula("(z - 2*y)**2"), "residual z - y"),
        (lambda: Formula("r*y*z"), "residual z - y"),
        (lambda: Formula("floor(r)"), "cannot hold floor(r)"),
        (lambda: Formula("((z + y)**20 + 1)**20"), "degree of a loss is 400"),
        (lambda: Formula("1e400*r**2"), "1e300"),
        (lambda: Formula(lambda r: r**2), "sympy expression"),
        (lambda: Huber(0), "must be positive"),
        (lambda: Huber(math.inf), "threshold"),
        (lambda: Spline([1, 0], [0, 1, 0]), "increasing knots"),
        (lambda: Spline([0], [1]), "one more curvature"),
        (lambda: Spline("12", [0, 1, 0]), "list of numbers"),
        (lambda: Spline([], [1], binary="false"), "True or False"),
        (lambda: by_name("logistc"), "Did you mean 'logistic'"),
    ],
)
def test_a_bad_loss_is_refused(make, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        make()


def test_names():
    assert by_name("Least_Squares") == by_name("least squares") == LeastSquares()
    assert by_name("huber:1/2") == Huber(0.5) != Huber(1)
    assert by_name("(z-y)^2") == Formula(r**2)


def test_huber_is_the_spline_that_it_says():
    loss, spline = pickle.loads(pickle.dumps(Huber(0.1))), Spline([-0.1, 0.1], [0, 1, 0])
    assert loss.tau == Fraction(1, 10)
    assert (loss.profile, loss.table) == (spline.profile, spline.table)


def test_digits_that_cancel_are_allowed_for():
    problem = bk.Problem([[1]], [0], Formula("sqrt(1 + r**2) - 1"))
    assert abs(problem.risk([1e-9]) - 5e-19) <= problem.cancellation < 1e-13
    assert bk.Problem([[1]], [0], Huber(1)).cancellation == bk.Problem([[1]], [1], Logistic()).cancellation == 0


def test_the_series_for_the_logarithm_is_right_to_the_last_digits():
    points = [0.0, 5e-324, *np.geomspace(1e-300, 1, 200), *np.linspace(0, 1, 1001)]
    np.testing.assert_allclose([*map(log1p, points)], np.log1p(points), rtol=EPSILON, atol=0)
