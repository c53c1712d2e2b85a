from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from scipy.optimize import linprog
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.svm import LinearSVC

import boundkit as bk
from boundkit.arithmetic.exact import precision, rational, to_float
from boundkit.losses import Absolute, Formula, GemanMcClure, Hinge, Huber, LeastSquares, Logistic, Spline
from boundkit.problems.minimisers import finding
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.minimisers.infimum import exact_infimum, infimum
from boundkit.regularisers import L1, Ball, Box, Separable

ELASTIC = Separable(Spline([1], [0.25, 0.25], centre=1, jumps=[2], slope=1.25), lower=-1)


def exactly(problem, function=minimise_exactly):
    with precision(192):
        return function(problem, [*map(rational, problem.exact_p)])


def located(problem):
    return finding.minimise(problem, problem.p)


@pytest.fixture
def floats_alone(monkeypatch):
    monkeypatch.setattr(finding, "nearest_of_splines", lambda risk: None)
    monkeypatch.setattr(finding, "_SMALL", 0)


@pytest.mark.parametrize(
    ("X", "y", "loss", "options", "expected"),
    [
        ([[1]] * 3, [1, 2, 70], Absolute(), {}, [2]),  # the median
        ([[1]] * 2, [1, 5], Absolute(), {"start": [9]}, [5]),
        ([[1]] * 2, [1, 5], Absolute(), {"start": [3]}, [3]),
        ([[1, 0], [0, 2], [1, 1]], [1, -1, 1], Hinge(), {}, [1.5, -0.5]),  # the widest margin
        ([[1]], [1], Hinge(), {"ridge": 4}, [0.25]),
        ([[1]], [1], Formula("max(0, 1 - y*z)"), {"ridge": 0.5}, [1]),
        ([[1, 0], [0, 1]], [3, 0.1], LeastSquares(), {"regulariser": L1(0.5)}, [2, 0]),
        ([[1]], [1], LeastSquares(), {"regulariser": L1(1)}, [0]),  # the kink only just holds
        ([[1, 1]], [3], LeastSquares(), {"regulariser": L1(1), "start": [5, 4]}, [1.5, 0.5]),
        ([[1, 1]], [3], LeastSquares(), {"regulariser": L1(1), "start": [9, 0]}, [2, 0]),
        ([[1, 1]], [3], LeastSquares(), {"regulariser": Box(0, [1, 5])}, [1, 2]),
        ([[1, 0], [0, 1]], [-3, 2], Huber(1), {"regulariser": Box(0, None)}, [0, 2]),
        ([[1, 2]], [7], Absolute(), {"regulariser": Box(1, 1), "start": [1, 1]}, [1, 1]),
        ([[1]], [3], LeastSquares(), {"regulariser": Separable("abs(r) + r**2/2")}, [1]),
        ([[1]], [1], Logistic(), {"regulariser": L1(0.25)}, [np.log(3)]),
        ([[1, 0.5]], [1], Logistic(), {"regulariser": L1(0.25)}, [np.log(3), 0]),
        ([[1]], [1], Logistic(), {"regulariser": Ball(2)}, [2]),
        ([[3, 4]], [1], Logistic(), {"regulariser": Ball(1)}, [0.6, 0.8]),
        ([[1, 0], [0, 1]], [1, 1], LeastSquares(), {"regulariser": Ball(1)}, [0.5**0.5] * 2),
        ([[1, 0], [0, 1]], [1, 1], LeastSquares(), {"regulariser": Ball(2)}, [1, 1]),
        ([[1, 0]], [3], LeastSquares(), {"regulariser": Ball(5), "start": [0, 5]}, [3, 4]),
        ([[1, 0], [0, 1]], [0.6, 9], Absolute(), {"regulariser": Ball(1)}, [0.6, 0.8]),
        ([[1], [1]], [0, 1], Formula("abs(r) + r**4"), {"p": [0.9, 0.1]}, [0]),
    ],
)
def test_minimisers_by_hand(X, y, loss, options, expected):
    problem = bk.Problem(X, y, loss, **options)
    point, error = located(problem)
    assert np.linalg.norm(point - expected) <= error + 1e-15 < 1e-5
    assert [*map(to_float, exactly(problem))] == pytest.approx(expected, abs=1e-14)
    low, high = infimum(problem, problem.p)
    assert low - 1e-15 <= problem.risk(expected) <= high + 1e-15 < low + 1e-5


def random_problem(random):
    d, size = random.integers(1, 4), random.integers(1, 6)
    X = random.choice([random.integers(-2, 3, (size, d)), random.normal(size=(size, d)).round(2)])
    lopsided = Spline([-1, 0.5], [0, 0, 2], centre=0.5, jumps=[1, 3], slope=1)
    loss = random.choice([Absolute(), Hinge(), LeastSquares(), Huber(0.5), lopsided])
    regulariser = random.choice([None, L1(0.5), L1(0.03), Box(-1, 0.5), ELASTIC])
    y = random.choice([-1, 1], size) if loss.binary else random.integers(-5, 6, size)
    ridge, start = random.choice([0, 0, 0.1]), random.integers(-3, 4, d) * random.integers(2)
    return bk.Problem(X, y, loss, ridge, start=start, regulariser=regulariser)


@pytest.mark.usefixtures("floats_alone")
def test_floats_are_within_their_error_of_fractions_and_nothing_nearby_is_lower():
    random, certified = np.random.default_rng(0), 0
    for _ in range(60):
        problem = random_problem(random)
        expected, (point, error) = np.array([*map(to_float, exactly(problem))]), located(problem)
        least, (low, high) = problem.risk(expected), infimum(problem, problem.p)
        assert np.linalg.norm(point - expected) <= error + 1e-15
        assert low - 1e-14 <= least <= high + 1e-14
        assert all(problem.risk(expected + step) >= least - 1e-14 for step in random.normal(size=(10, problem.d)) / 1e3)
        certified += error < 1e-8
    assert certified > 50


@pytest.mark.parametrize(("name", "weight"), [("diabetes", 0.1), ("digits", 0.05), ("breast_cancer", 0.3)])
def test_the_lasso_agrees_with_scikit_learn(name, weight):
    problem = bk.Problem.from_dataset(name, LeastSquares(), regulariser=L1(weight))
    peer = (
        Lasso(weight, fit_intercept=False, precompute=True, tol=1e-11, max_iter=10**6).fit(problem.X, problem.y).coef_
    )
    (point, error), (low, high) = located(problem), infimum(problem, problem.p)
    assert point == pytest.approx(peer, rel=1e-5, abs=1e-7)
    assert error < 1e-6 * np.linalg.norm(point)
    assert low <= problem.risk(peer) <= high * (1 + 1e-12) < low * (1 + 1e-7)


@pytest.mark.parametrize("name", ["breast_cancer", pytest.param("digits", marks=pytest.mark.slow)])
def test_the_support_vector_machine_agrees_with_scikit_learn(name):
    problem = bk.Problem.from_dataset(name, Hinge(), normalize=True, split_classes=True, ridge=0.001)
    peer = LinearSVC(
        loss="hinge", C=1000 / problem.size, fit_intercept=False, tol=1e-10, max_iter=10**6, random_state=0
    )
    point, error = located(problem)
    assert point == pytest.approx(peer.fit(problem.X, problem.y).coef_[0], abs=1e-6)
    assert error < 1e-7


def test_sparse_logistic_regression_agrees_with_scikit_learn():
    problem = bk.Problem.from_dataset("diabetes", Logistic(), split_classes=True, regulariser=L1(0.002))
    peer = LogisticRegression(C=500 / problem.size, fit_intercept=False, solver="liblinear", tol=1e-12, random_state=0)
    peer.set_params(**({"l1_ratio": 1} if peer.l1_ratio is not None else {"penalty": "l1"}))
    point, error = located(problem)
    assert point == pytest.approx(peer.fit(problem.X, problem.y).coef_[0], abs=1e-6)
    assert error < 1e-8


def test_the_least_hinge_loss_is_that_of_the_linear_program():
    problem = bk.Problem.from_dataset("diabetes", Hinge(), split_classes=True)
    n, d = problem.X.shape
    sides = np.hstack([-problem.X * problem.y[:, None], -np.eye(n)])
    peer = linprog(np.append(np.zeros(d), problem.p), sides, -np.ones(n), bounds=[(None, None)] * d + [(0, None)] * n)
    low, high = infimum(problem, problem.p)
    assert low - 1e-12 <= peer.fun <= high + 1e-12 < low + 1e-9
    assert problem.minimiser() == pytest.approx(peer.x[:d], abs=1e-7)


@pytest.mark.parametrize(
    ("X", "y", "loss", "expected"),
    [
        ([[1, 0], [0, 1]], [1, -1], Logistic(), 0),
        ([[1, 0], [1, 0], [0, 1]], [1, -1, 1], Logistic(), 2 / 3 * np.log(2)),  # separable only in part
        ([[1, 0], [0, 0]], [1, 1], Logistic(), np.log(2) / 2),
        ([[1, 2], [3, 1]], [50, -70], GemanMcClure(), 0),
        ([[1], [1]], [0, 2], LeastSquares(), 0.5),
    ],
)
def test_the_infimum_attained_or_not(X, y, loss, expected):
    problem = bk.Problem(X, y, loss)
    low, high = infimum(problem, problem.p)
    assert low <= expected <= high < low + 1e-12
    assert arb(exactly(problem, exact_infimum)).overlaps(arb(expected, 1e-16))


def test_the_infimum_of_a_risk_that_is_not_convex_is_bracketed():
    problem = bk.Problem([[1], [1]], [0, 10], GemanMcClure())
    low, high = infimum(problem, problem.p)
    assert low <= min(problem.risk([each]) for each in np.linspace(-0.01, 0.01, 201)) <= high + 1e-8 < 0.25
    with pytest.raises(bk.ConditionError, match="no lower bound"):
        exactly(bk.Problem([[1]], [0], Spline([], [-1])), exact_infimum)


@pytest.mark.usefixtures("floats_alone")
@pytest.mark.parametrize(
    ("X", "y", "loss"),
    [
        ([[1, 0.3], [1, 0.1 * 3]], [1, 2], LeastSquares()),  # columns that are nearly collinear
        ([[1, 0.3], [1, 0.1 * 3]], [1, 2], Absolute()),
        ([[1, 0.3], [1, 0.1 * 3], [0, 1], [0, 1]], [1, 1.5, -9, 9], Huber(1)),  # a valley that is nearly level
        ([[1], [1 + 2**-52]], [-5, 5], Huber(1)),
        ([[1], [1 + 2**-52]], [-5, 5], Absolute()),
    ],
)
def test_what_is_only_nearly_flat_gets_an_honest_error(X, y, loss):
    problem = bk.Problem(X, y, loss)
    point, error = located(problem)
    assert np.linalg.norm(point - [*map(to_float, exactly(problem))]) <= error


def test_an_exact_minimiser_is_a_fraction():
    problem = bk.Problem([[3, 1], [1, 2]], [1, 1], LeastSquares(), regulariser=L1("1/10"))
    assert [*exactly(problem)] == [rational(Fraction(1, 5)), rational(Fraction(9, 25))]


def test_a_valley_that_only_rounding_in_the_data_tilts_is_left_to_fractions():
    """The columns of this data set sum to 0 up to rounding, and all its targets are positive."""
    problem = bk.Problem.from_dataset("diabetes", Absolute())
    point, error = located(problem)
    assert error < 1e-10
    assert np.count_nonzero(abs(problem.X @ point - problem.y) < 1e-9) == problem.d
    assert infimum(problem, problem.p) == pytest.approx([problem.y.mean()] * 2)
