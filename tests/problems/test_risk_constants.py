from itertools import combinations_with_replacement

import numpy as np
import pytest
import sympy as sp

import boundkit as bk
from boundkit.losses import Absolute, Formula, GemanMcClure, Hinge, Huber, LeastSquares, Logistic
from boundkit.problems import measures

Q = sp.Rational


def on_all(X, y, loss, **options):
    return bk.Problem(X, y, loss, **options).constants.of_risk(range(len(y)))


def test_least_squares_by_hand():
    risk = on_all([[2, 0], [0, 1]], [1, 1], LeastSquares(), ridge=1)
    assert (risk.smoothness, risk.strong_convexity, risk.polyak_lojasiewicz) == (3, Q(3, 2), Q(3, 2))
    flat = on_all([[1, 1, 0], [2, 2, 0], [0, 0, 1]], [1, 5, 1], LeastSquares())
    assert (flat.smoothness, flat.strong_convexity, flat.polyak_lojasiewicz) == (Q(10, 3), 0, Q(1, 3))
    assert (flat.convex, flat.deviation, flat.interpolating) == (True, None, False)


def test_a_risk_may_be_convex_though_an_example_is_not():
    problem = bk.Problem.from_terms([[bk.Term([1], 0, GemanMcClure())], [bk.Term([1], 0, LeastSquares())]])
    assert problem.constants.of_risk([0, 1]).strong_convexity == Q(3, 8)
    assert not problem.constants.of_risk([0, 0]).convex
    assert not problem.constants.of_every_risk(2).convex


def test_kinks_leave_no_smoothness():
    problem = bk.Problem([[3, 4], [1, 0]], [1, -1], Hinge(), regulariser=bk.regularisers.L1(1))
    risk = problem.constants.of_risk([0, 1])
    assert (problem.constants.smoothness, problem.constants.coordinate_smoothness, risk.smoothness) == (None,) * 3
    assert (risk.convex, risk.polyak_lojasiewicz, problem.constants.gradient_bound(2)) == (True, None, 5)
    assert not bk.Problem([[1]], [0], Formula("min(abs(r), 1)"), ridge=9).constants.convex


@pytest.mark.parametrize("name", ["digits", "breast_cancer"])
def test_real_data_gets_its_extreme_eigenvalues_from_the_safe_side(name):
    problem = bk.Problem.from_dataset(name, LeastSquares())
    values = np.linalg.svd(problem.X, compute_uv=False) ** 2 / problem.size
    least, risk = values[np.linalg.matrix_rank(problem.X) - 1], problem.constants.of_risk(range(problem.size))
    assert values[0] <= risk.smoothness <= values[0] * (1 + 1e-9)
    assert least * (1 - 1e-4) <= risk.polyak_lojasiewicz <= least


def test_a_tiny_eigenvalue_is_not_taken_for_zero():
    X = np.tile([[1, 0.3], [1, 0.1 * 3]], (300, 1))
    assert on_all(X, np.arange(600), LeastSquares()).polyak_lojasiewicz is None
    assert 0 < on_all(X[:2], [1, 2], LeastSquares()).polyak_lojasiewicz < 1e-32


def test_the_variance_of_equal_hessians_is_exact():
    problem = bk.Problem([[1], [-1], [1]], [0, 2, 4], LeastSquares(), ridge=5)  # the gradients at 0 are 0, 2 and −4
    assert problem.constants.of_risk([0, 1]).deviation == 1
    assert problem.constants.of_every_risk(2).deviation == 3
    assert problem.constants.of_every_risk(3).deviation ** 2 == 8
    assert problem.constants.of_every_risk(None).deviation == 3


@pytest.mark.parametrize("loss", [Absolute(), Logistic(), Huber(0.5), GemanMcClure()])
def test_bounded_slopes_bound_the_variance_of_every_sample(loss):
    random = np.random.default_rng(0)
    problem = bk.Problem(random.normal(size=(3, 2)).round(1), [1, -1, 1], loss, ridge=2)
    gradients = measures.gradients(problem.data, np.eye(3), 3 * random.normal(size=(1, 200, 2)))
    for sample in combinations_with_replacement(range(3), 3):
        largest = gradients[[*sample]].var(axis=0).sum(axis=1).max() ** 0.5
        assert (
            largest - 1e-12
            <= problem.constants.of_risk(sample).deviation
            <= problem.constants.of_every_risk(None).deviation
        )
    assert on_all([[2], [2]], [0, 1], Absolute()).deviation == 2  # attained between the targets


def test_polyak_lojasiewicz_over_every_sample():
    constants = bk.Problem([[1, 0], [0, 2]], [1, 1], LeastSquares()).constants
    found = [constants.of_every_risk(n).polyak_lojasiewicz for n in (1, 4, 1000, None)]
    assert found == [1, Q(1, 4), Q(1, 1000), None]


@pytest.mark.parametrize(
    ("X", "y", "loss", "ridge", "expected"),
    [
        ([[1, 0], [1, 1]], [5, 7], LeastSquares(), 0, True),
        ([[1], [3]], [0.1, 0.3], Huber(1), 0, True),
        ([[1], [3]], [0.1, 0.1 * 3], Huber(1), 0, False),
        ([[1], [2]], [1, 2], GemanMcClure(), 0, True),
        ([[1], [2]], [1, 2], LeastSquares(), 1, False),
        ([[1], [2]], [0, 0], LeastSquares(), 1, True),
        ([[1], [2], [-1]], [1, 1, -1], Hinge(), 0, True),
        ([[1], [2]], [1, -1], Hinge(), 0, False),
        ([[1], [2]], [1, 1], Logistic(), 0, False),
    ],
)
def test_interpolation(X, y, loss, ridge, expected):
    assert on_all(X, y, loss, ridge=ridge).interpolating is expected
