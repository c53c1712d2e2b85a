import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

import boundkit as bk
from boundkit.arithmetic.exact import precision, rational, to_float
from boundkit.jit.compiler import compiled
from boundkit.losses import Hinge, LeastSquares, Spline
from boundkit.problems import objective
from boundkit.problems.regularisers import by_name
from boundkit.problems.storage import problem_from_json, problem_to_json, version_of
from boundkit.regularisers import L1, Ball, Box, Separable

DEAD_ZONE = Separable(Spline([-1, 1], [0, 0, 2], jumps=[3, 1]), upper=4)  # 3|r + 1| below −1; (r − 1)·r above 1


def with_regulariser(regulariser, d=2):
    return bk.Problem([[0] * d], [0], LeastSquares(), regulariser=regulariser)


@pytest.mark.parametrize(
    ("regulariser", "point", "step", "expected", "value"),
    [
        (None, [3, -1], 2, [3, -1], 0),
        (L1(0.5), [3, -0.75], 2, [2, 0], 1),
        (L1(0.5), [-3, 1], 0, [-3, 1], 2),
        (L1(0), [-3, 1], 1, [-3, 1], 0),
        (Box(-1, [1, 2]), [3, -5], 1, [1, -1], 0),
        (Box(0, "inf"), [-3, 70], 1, [0, 70], 0),
        (Ball(5), [-6, 8], 1, [-3, 4], 0),
        (Ball(5), [1, 1], 1, [1, 1], 0),
        (Ball(5), [3e200, 4e200], 1, [3, 4], 0),
        (Separable("abs(r) + r**2/2"), [5, -1], 1, [2, 0], 4),
        (DEAD_ZONE, [-5, 0.5], 1, [-2, 0.5], 3),
        (DEAD_ZONE, [-3, 5], 1, [-1, 2], 2),
        (DEAD_ZONE, [1.5, 50], 1, [1, 4], 12),
    ],
)
def test_the_proximal_map_compiled_and_exactly(regulariser, point, step, expected, value):
    problem, moved = with_regulariser(regulariser), np.array(point, dtype=float)
    compiled(objective.prox)(problem.data, moved, float(step), moved)
    assert moved == pytest.approx(expected)
    assert problem.risk(moved) == pytest.approx(value)
    exact = np.array([rational(Fraction(str(each))) for each in point])
    objective.prox(problem.exact_data, exact, fmpq(step), exact)
    assert [*exact] == [rational(Fraction(each)) for each in expected]
    assert objective.risk(problem.exact_data, [fmpq(1)], exact) == value


def test_the_proximal_map_of_a_ball_of_numbers_holds_that_of_each():
    with precision(64):
        (found,) = L1(1).prox([arb(1, 0.25)], fmpq(1))
        assert found.contains(0)
        assert found.contains(arb(0.25))
        assert Ball(1).value(Ball(1).prox([fmpq(1), fmpq(1)], fmpq(1))) == 0
        assert [*map(to_float, Ball(1).prox([fmpq(1), fmpq(1)], fmpq(1)))] == pytest.approx([0.5**0.5] * 2)


@pytest.mark.parametrize("regulariser", [Box(-1, 1), Ball(2), DEAD_ZONE])
def test_the_risk_is_infinite_outside(regulariser):
    problem = with_regulariser(regulariser)
    assert problem.risk([0, 4.001]) == np.inf
    with pytest.raises(bk.ConditionError, match="infinite"):
        objective.risk(problem.exact_data, [fmpq(1)], np.array([fmpq(0), fmpq(5)]))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: L1(-1), "must not be negative"),
        (lambda: L1("much"), "not a finite rational"),
        (lambda: Ball(0), "must be positive"),
        (lambda: Box(1, [2, 0]), "lies above"),
        (lambda: Box([0, 0], [1, 1, 1]), "bounds for 2 coordinates"),
        (lambda: with_regulariser(Box([0, 0, 0], 1)), "bounds for 3 coordinates"),
        (lambda: with_regulariser("l1"), "is not a regulariser"),
        (lambda: with_regulariser(L1), "is not a regulariser"),
        (lambda: Separable("min(abs(r), 1)"), "must be convex"),
        (lambda: Separable("r**4"), "quadratic with rational"),
        (lambda: Separable(Hinge()), "one coordinate"),
        (lambda: by_name("l2:1"), "Did you mean 'l1'"),
        (lambda: by_name("box:1"), "box:LOWER,UPPER"),
        (lambda: by_name("l1"), "l1:WEIGHT"),
    ],
)
def test_bad_regularisers_are_refused(make, words):
    with pytest.raises(bk.InputError, match=words):
        make()


def test_names():
    assert [*map(by_name, ["l1:0.1", "BOX:-1, 1", "box:0,inf", "ball:2"])] == [
        L1("1/10"),
        Box(-1, 1),
        Box(0, None),
        Ball(2),
    ]
    assert str(with_regulariser(by_name("box:0,inf"))) == "examples 1×2, least-squares, box constraint [0, inf]"


@pytest.mark.parametrize("regulariser", [L1("1/3"), Box([-1, 0], None), Ball(2), DEAD_ZONE])
def test_a_regulariser_is_stored_whole(regulariser):
    problem = with_regulariser(regulariser)
    assert problem_from_json(json.loads(json.dumps(problem_to_json(problem)))).regulariser == regulariser
    assert pickle.loads(pickle.dumps(problem)).regulariser == regulariser
    assert (version_of(problem), version_of(problem.replace(regulariser=None))) == (2, 1)
