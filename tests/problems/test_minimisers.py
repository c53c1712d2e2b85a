from fractions import Fraction

import numpy as np
import pytest

import boundkit as bk
from boundkit.arithmetic.exact import precision, rational, to_float
from boundkit.losses import Formula, GemanMcClure, Huber, LeastSquares, Logistic, SmoothedHinge, Spline
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.minimisers.existence import require_minimiser
from boundkit.problems.minimisers.finding import minimise


def exactly(problem):
    with precision(192):
        return np.array([*map(to_float, minimise_exactly(problem, [*map(rational, problem.exact_p)]))])


def assert_minimiser(problem, expected, tolerance=1e-8):
    point, error = minimise(problem, problem.p)
    assert np.linalg.norm(point - expected) <= error <= tolerance * (1 + np.linalg.norm([expected, problem.start]))


@pytest.mark.parametrize(
    ("X", "y", "loss", "start", "expected"),
    [
        ([[1], [1]], [-3, 5], Huber(1), [0.5], [0.5]),  # every point of [−2, 4] is a minimiser
        ([[1], [1]], [-3, 5], Huber(1), [100], [4]),
        ([[1], [1]], [-3, 5], Huber(1e-9), [-100], [-3 + 1e-9]),
        ([[1], [1], [1]], [1, 2, 70], Huber(1e-11), [0], [2]),  # the median
        ([[1, 1], [2, 2]], [1, 2], LeastSquares(), [3, 0], [2, -1]),
        ([[0.1, 0.2], [0.3, 0.6]], [1, 3], LeastSquares(), [0, 0], [2, 4]),
        ([[1e8, 0], [0, 1e-8]], [1, 1], LeastSquares(), [0, 0], [1e-8, 1e8]),
        ([[0, 0]], [1], Huber(1), [3, 4], [3, 4]),
        ([[1, 0], [0, 2], [1, 1]], [1, -1, 1], SmoothedHinge(), [0, 0], [1.5, -0.5]),  # the widest margin
        ([[1, 0], [1, 1]], [1, 1], SmoothedHinge(), [-2, 7], [1, 7]),
        ([[1, 1]] * 3, [1, 1, -1], Logistic(), [1, -1], np.log(2) / 2 + np.array([1, -1])),
        ([[1], [1]], [0, 3], Formula("sqrt(1 + r**2)"), [50], [1.5]),
    ],
)
def test_both_minimisers_are_the_nearest_to_the_start(X, y, loss, start, expected):
    problem = bk.Problem(X, y, loss, start=start)
    assert_minimiser(problem, expected)
    assert exactly(problem) == pytest.approx(expected, rel=1e-14)


def random_problem(random, scale):
    d, size = random.integers(1, 5), random.integers(1, 7)
    X = random.integers(-2, 3, (size, 2)) @ random.integers(-2, 3, (2, d))
    X = random.choice([X, random.integers(-2, 3, X.shape), random.normal(size=X.shape).round(2)])
    X = X * 2.0 ** (random.integers(-6, 7, d) * random.integers(2))
    knots = np.sort(random.choice(9, 3, replace=False)) / 2 - 2
    spline = Spline(knots, random.choice([0, 0, 1, 3], 4), centre=random.integers(-2, 3))
    kinds = [LeastSquares(), Huber(0.5), Huber(1e-6), SmoothedHinge(), spline]
    losses = random.choice(kinds, size) if random.integers(3) == 0 else [random.choice(kinds)] * size
    examples = [
        [bk.Term(row, random.choice([-1, 1]) if loss.binary else random.integers(-5, 6), loss, scale)]
        for row, loss in zip(X, losses, strict=True)
    ]
    counts = random.integers(1, 4, size).tolist()
    p, ridge = [Fraction(each, sum(counts)) for each in counts], scale * Fraction(random.choice(["0", "0", "1/100"]))
    return bk.Problem.from_terms(examples, ridge, p, start=random.integers(-6, 7, d) * random.choice([0, 1, 10]))


@pytest.mark.parametrize("power", [-8, 0, 8])
def test_the_float_minimiser_is_within_its_error_of_the_exact_one(power):
    random = np.random.default_rng(power + 8)
    for _ in range(100):
        problem = random_problem(random, Fraction(10) ** power)
        assert_minimiser(problem, exactly(problem), tolerance=1e-5)


def test_logistic_minimisers_agree_under_a_small_ridge():
    random = np.random.default_rng(0)
    for ridge in (1e-9, 1e-4, 1):
        problem = bk.Problem(random.normal(size=(4, 3)), [1, -1, 1, 1], Logistic(), ridge=ridge, start=[5, 0, -5])
        assert_minimiser(problem, exactly(problem))


def test_dependent_rows_stay_dependent_when_they_are_normalised():
    problem = bk.Problem([[1, 0, 1], [0, 1, 1], [1, 1, 2]], [1, 2, -3], LeastSquares(), normalize=True)
    expected = np.linalg.lstsq(problem.X, problem.y, rcond=1e-10)[0]
    assert exactly(problem) == pytest.approx(expected)
    assert problem.minimiser() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["breast_cancer", "digits"])
def test_least_squares_on_ill_conditioned_and_rank_deficient_data(name):
    problem = bk.Problem.from_dataset(name, LeastSquares())
    assert_minimiser(problem, np.linalg.lstsq(problem.X, problem.y)[0])


def test_huber_on_ill_conditioned_data():
    data = bk.Problem.from_dataset("breast_cancer", LeastSquares())
    problem = bk.Problem(data.X[:40, [0, 2, 3, 9]], data.y[:40] + data.X[:40, 1], Huber(1e-3))
    assert_minimiser(problem, exactly(problem))


def test_where_floats_cannot_tell_they_say_so():
    problem = bk.Problem([[1], [1], [1]], [1, 2, 70], Huber(1e-20))
    point, error = minimise(problem, problem.p)
    assert abs(point[0] - 2) <= error
    assert exactly(problem) == [2]
    assert bk.Problem([[1, 1], [1e-20, 0]], [0, 1], LeastSquares()).minimiser() == pytest.approx([1e20, -1e20])
    with pytest.raises(bk.LimitError, match="Add a ridge"):
        bk.Problem([[1, 1], [1e-20, 0]], [0, 1], Formula("sqrt(1 + r**2)")).minimiser()


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize(
    ("X", "y", "exists"),
    [
        ([[1, 0], [0, 1]], [1, -1], False),
        ([[1, 0], [1, 0], [0, 1]], [1, -1, 1], False),  # separable only in part
        ([[1, 0], [1, 0], [0, 1e-10]], [1, -1, 1], False),
        ([[1, 0], [0, 1], [1, 1]], [1, 1, -1], True),
        ([[0, 0], [1, 1], [2, 2]], [1, 1, -1], True),
        ([[0, 0]], [1], True),
    ],
)
def test_the_logistic_risk_has_a_minimiser_unless_the_data_are_separable(X, y, exists, scale):
    problem = bk.Problem(np.array(X) * scale, y, Logistic())
    if exists:
        assert problem.minimiser() == pytest.approx(exactly(problem), abs=1e-12 / scale)
    else:
        with pytest.raises(bk.ConditionError, match=r"w_star does not exist.*Add a ridge"):
            problem.minimiser()


def test_under_an_expectation_every_sample_needs_a_minimiser():
    with pytest.raises(bk.ConditionError, match="n copies of one example"):
        require_minimiser(bk.Problem([[1], [1]], [1, -1], Logistic()), None, "w_S")
    both_ways = [bk.Term([1], 1, Logistic()), bk.Term([1], -1, Logistic())]
    assert require_minimiser(bk.Problem.from_terms([both_ways]), None, "w_S") is None


def test_a_loosely_declared_slope_does_not_invent_a_minimiser():
    loss = Formula("log(1 + exp(-y*z))", slope=(-1, 1))
    with pytest.raises(bk.ConditionError, match="does not exist"):
        bk.Problem([[1], [2]], [1, 1], loss).minimiser()


def test_a_ridge_must_outweigh_a_concave_loss():
    for problem in (bk.Problem([[1]], [1], GemanMcClure()), bk.Problem([[1]], [1], Spline([], [-1]), ridge=1)):
        with pytest.raises(bk.ConditionError, match="not convex"):
            problem.minimiser()
    assert_minimiser(bk.Problem([[1]], [1], Spline([], [-1]), ridge=1.01), [-100])
