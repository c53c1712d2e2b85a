import numpy as np
import pytest

import boundkit as bk
from boundkit.notation import eta, m
from boundkit.report.figures.coupled import Coupling, split
from boundkit.report.figures.papers import Curve

SVRG, STEPS = bk.SVRG(step=eta, inner=m), np.array([1, 3, 4, 5, 11, 12, 26])


def test_the_samples_differ_in_one_row_that_was_held_out():
    sample, ghost = split(10, 8, np.random.default_rng(0))
    assert len(set(sample)) == len(set(ghost)) == 8
    assert (sample != ghost).tolist() == [True] + [False] * 7
    assert ghost[0] not in sample


@pytest.mark.parametrize(
    ("algorithm", "inner"), [(bk.RCD(step=eta), 1), (SVRG, 0.01), (SVRG, 0.5), (SVRG, 1), (SVRG, 10)]
)
def test_distances_are_those_of_gradient_descent_where_the_choices_cancel(algorithm, inner):
    # With every row equal to 1, w after k steps is (1 − 0.9^k) times the mean target.
    targets = np.arange(10.0) ** 2
    problem = bk.Problem(np.ones((10, 1)), targets, loss=bk.losses.LeastSquares())
    found = Coupling(problem, Curve("", algorithm, 0.1, inner), 8, STEPS).repeat(seed=3, number=5)
    sample, ghost = split(10, 8, np.random.default_rng([3, 0, 5]))
    moved = 1 - 0.9**STEPS
    assert found.distances == pytest.approx(moved * abs(targets[sample[0]] - targets[ghost[0]]) / 8)
    assert found.final_risk == pytest.approx(np.mean((moved[-1] * targets[sample].mean() - targets[sample]) ** 2) / 2)


@pytest.mark.parametrize(("algorithm", "n"), [(SVRG, 4), (bk.SAGA(step=eta), 1), (bk.SGD(step=eta), 4)])
def test_train_risks_average_the_points_before_each_step(algorithm, n):
    # On copies of one example the risk after k steps is 0.81^k/2.
    problem = bk.Problem(np.ones((5, 1)), np.ones(5), loss=bk.losses.LeastSquares())
    found = Coupling(problem, Curve("", algorithm, 0.1, theorem="any"), n, STEPS).repeat(seed=0, number=0)
    assert found.train_risks == pytest.approx((1 - 0.81**STEPS) / 0.19 / 2 / STEPS)
    assert not found.distances.any()
