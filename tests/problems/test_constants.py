"""A constant that is too small would refute a true theorem, so each is held to the gradients themselves."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import scipy.sparse
import sympy as sp
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.arithmetic.exact import precision, rational
from boundkit.losses import Formula, GemanMcClure, Huber, LeastSquares, Logistic, SmoothedHinge, Spline
from boundkit.problems import measures, objective

NORMS = (1, 2, math.inf)
FORMULAS = [Formula(text) for text in ("sqrt(1 + r**2) - 1", "max(0, 1 - y*z)**2", "log(1 + r**2)")]

# Picking from a list is much quicker than `st.fractions`.
SMALL = sorted({Fraction(a, b) for b in (1, 2, 3, 4) for a in range(-3 * b, 3 * b + 1)}, key=lambda x: (abs(x), x))
small, positive = st.sampled_from(SMALL), st.sampled_from([each for each in SMALL if each > 0])


@st.composite
def splines(draw):
    knots = sorted(draw(st.sets(small, max_size=3)))
    curvatures = st.lists(small if draw(st.booleans()) else st.just(0) | positive, min_size=4, max_size=4)
    return Spline(knots, draw(curvatures)[: len(knots) + 1], draw(small), draw(small), draw(st.booleans()))


losses = st.sampled_from([LeastSquares(), Logistic(), SmoothedHinge(), GemanMcClure(), *FORMULAS])
losses |= st.builds(Huber, positive) | splines()


@st.composite
def problems(draw):
    d = draw(st.integers(1, 3))
    vectors = st.lists(small, min_size=d, max_size=d)
    options = {"ridge": draw(st.just(0) | positive)}
    if draw(st.booleans()):
        options["box"] = np.sort([draw(vectors), draw(vectors)], axis=0)
    if draw(st.booleans()):
        term = losses.flatmap(lambda loss: st.builds(bk.Term, vectors, targets(loss), st.just(loss), positive))
        examples = st.lists(st.lists(term, min_size=1, max_size=4), min_size=1, max_size=2)
        return bk.Problem.from_terms(draw(examples), **options)
    loss, rows = draw(losses), draw(st.lists(vectors, min_size=1, max_size=3))
    y, copies = [draw(targets(loss)) for _ in rows], draw(st.sampled_from([1, 70]))
    X = scipy.sparse.csr_array(np.array(rows * copies, dtype=float)) if draw(st.booleans()) else rows * copies
    return bk.Problem(X, y * copies, loss, normalize=draw(st.booleans()), **options)


def targets(loss):
    return st.sampled_from([-1, 1]) if loss.binary else small


def at_most(a, b):
    return np.all(a <= b + 1e-9 * (1 + abs(b)))


def on_example(problem, example, points):
    """The compiled losses and gradients."""
    weights = np.eye(1, problem.size, example)
    values, gradients = (each(problem.data, weights, points[None])[0] for each in (measures.risks, measures.gradients))
    return values[:, 0], gradients


@settings(max_examples=150, derandomize=True, deadline=None)
@given(problems())
def test_every_example_meets_the_constants(problem):
    constants, random = problem.constants, np.random.default_rng(0)
    here = random.normal(size=(300, problem.d)) * random.choice([0.1, 1, 10], (300, 1))
    anywhere = random.normal(size=here.shape) * random.choice([0.01, 1], (300, 1))
    one_coordinate = anywhere * np.eye(problem.d)[random.integers(problem.d, size=300)]
    for example in range(min(problem.size, 3)):
        values, gradients = on_example(problem, example, here)
        assert at_most(0, values) or not constants.nonnegative
        for step, most, least in [
            (anywhere, constants.smoothness, constants.strong_convexity),
            (one_coordinate, constants.coordinate_smoothness, constants.coordinate_strong_convexity),
        ]:
            change = (on_example(problem, example, here + step)[1] - gradients) * (step != 0)
            bend = (change * step).sum(axis=1) / (step**2).sum(axis=1)
            assert at_most(np.linalg.norm(change, axis=1), float(most) * np.linalg.norm(step, axis=1))
            assert at_most(float(least), bend + 1e-7)
            assert at_most(0, bend + 1e-7) or not constants.convex
        inside = here if problem.box is None else np.clip(here, *np.array(problem.box, dtype=float))
        for order in NORMS:
            if (bound := constants.gradient_bound(order)) is not None:
                assert at_most(np.linalg.norm(on_example(problem, example, inside)[1], order, axis=1), float(bound))
            assert bound is not None or problem.box is None


@settings(max_examples=80, derandomize=True, deadline=None)
@given(problems(), st.lists(small, min_size=3, max_size=3))
def test_compiled_and_exact_gradients_are_the_derivative_of_the_loss(problem, coordinates):
    point, tiny = np.array([*map(rational, coordinates[: problem.d])]), fmpq(1, 10**20)
    weights = [fmpq(at == 0) for at in range(problem.size)]
    with precision(256):
        value = objective.risk(problem.exact_data, weights, point)
        gradient = objective.mean_gradient(problem.exact_data, weights, point)
        moved = [
            objective.risk(problem.exact_data, weights, point + tiny * step) for step in np.eye(problem.d, dtype=object)
        ]
        slopes = [float((each - value) / tiny) for each in moved]
    values, gradients = on_example(problem, 0, point[None].astype(float))
    assert values[0] == pytest.approx(float(value), abs=1e-10)
    assert gradients[0] == pytest.approx(slopes, abs=1e-10)
    assert gradient.astype(float) == pytest.approx(slopes, abs=1e-10)


@pytest.mark.parametrize("copies", [1, 40])
@pytest.mark.parametrize(
    ("loss", "curvature", "slope"),
    [(LeastSquares(), 1, None), (Huber(0.5), 1, sp.S.Half), (Logistic(), sp.S(1) / 4, 1), (SmoothedHinge(), 1, 1)],
)
def test_named_losses_have_the_best_constants(loss, curvature, slope, copies):
    constants = bk.Problem([[0.3, -0.4], [0, 0.45]] * copies, [1, -1] * copies, loss).constants
    assert constants.smoothness == curvature * sp.Rational("0.25")
    assert constants.coordinate_smoothness == curvature * sp.Rational("0.2025")
    assert constants.strong_convexity == constants.coordinate_strong_convexity == 0
    assert constants.convex
    assert constants.nonnegative
    for order, length in zip(NORMS, ("0.7", "0.5", "0.45"), strict=True):
        assert constants.gradient_bound(order) == (slope and slope * sp.Rational(length))


def test_the_nonconvex_loss_has_the_best_constants():
    constants = bk.Problem([[2]], [0], GemanMcClure()).constants
    assert (constants.smoothness, constants.strong_convexity, constants.convex) == (4, -1, False)
    assert 0 <= (constants.gradient_bound(2) - 3 * sp.sqrt(3) / 8).evalf(30) < 1e-13
    assert bk.Problem([[2]], [0], GemanMcClure(), ridge=1).constants.convex


def test_least_squares_is_strongly_convex_in_one_dimension_and_along_coordinates():
    assert bk.Problem([[2], [-3]], [0, 1], LeastSquares(), ridge=0.5).constants.strong_convexity == sp.Rational(9, 2)
    constants = bk.Problem([[2, 3], [5, 4]] * 40, [0, 1] * 40, LeastSquares()).constants
    assert (constants.strong_convexity, constants.coordinate_strong_convexity) == (0, 4)


@pytest.mark.parametrize("scale", [Fraction(1), Fraction(10**200), Fraction(1, 10**200)])
def test_eigenvalues_of_several_terms_are_rounded_outward(scale):
    """[[2, 1], [1, 1]] has the eigenvalues (3 ± √5)/2."""
    terms = [bk.Term([scale, 0], 0, LeastSquares()), bk.Term([scale, scale], 0, LeastSquares())]
    constants = bk.Problem.from_terms([terms]).constants
    assert 0 < (constants.smoothness / scale**2 - (3 + sp.sqrt(5)) / 2).evalf(30) < 1e-11
    assert 0 < ((3 - sp.sqrt(5)) / 2 - constants.strong_convexity / scale**2).evalf(30) < 1e-11


def test_a_rational_eigenvalue_is_exact():
    terms = [bk.Term([1, 1], 0, LeastSquares(), "1/3"), bk.Term([1, -1], 0, LeastSquares(), "1/7")]
    constants = bk.Problem.from_terms([terms]).constants
    assert (constants.smoothness, constants.strong_convexity) == (sp.Rational(2, 3), sp.Rational(2, 7))


@pytest.mark.parametrize("ridge", [0, 1])
def test_on_a_box_least_squares_reaches_its_bound_at_a_corner(ridge):
    row, box = np.array([1, -2]), ([0, -1], [3, 2])
    constants = bk.Problem([row], [1], LeastSquares(), ridge=ridge, box=box).constants
    gradients = [row * (row @ corner - 1) + ridge * np.array(corner) for corner in product(*zip(*box, strict=True))]
    for order in NORMS:
        assert float(constants.gradient_bound(order)) == pytest.approx(np.linalg.norm(gradients, order, axis=1).max())
    assert (constants.radius(2), constants.radius(math.inf)) == (sp.sqrt(13), 3)


def test_a_huge_box_does_not_write_out_an_exponential():
    assert bk.Problem([[1]], [1], Logistic(), box=(-1e12, 1e12)).constants.gradient_bound(2) == 1
    assert bk.Problem([[1]], [1], Logistic(), box=(1e12, 2e12)).constants.gradient_bound(1) < 1e-299


def test_unit_rows_count_as_exactly_unit():
    X = np.random.default_rng(0).normal(size=(100, 5)) * (np.arange(100) > 0)[:, None]
    problem = bk.Problem(X, np.zeros(100), Spline([-1, 1], [0, "1/3", 0]), normalize=True)
    assert problem.constants.smoothness == problem.constants.gradient_bound(2) == sp.Rational(1, 3)
    for term in range(1, 100):
        assert 0 <= 1 - sum(entry**2 for entry in problem.row(term).values()) < 1e-26


@pytest.mark.parametrize("scale", [1e-200, 1e-161, 1, 1e200])
def test_of_many_rows_the_longest_is_found_at_any_scale(scale):
    X = np.random.default_rng(0).uniform(0.9, 1, size=(1500, 2)) * scale
    longest = max(sum(Fraction(repr(entry)) ** 2 for entry in row) for row in X.tolist())
    assert bk.Problem(X, np.zeros(1500), LeastSquares()).constants.smoothness == longest


def test_rows_that_floats_cannot_tell_apart():
    longer = 1 + Fraction(1, 10**30)
    assert bk.Problem([[longer]] + [[1]] * 70, [0] * 71, LeastSquares()).constants.smoothness == longer**2
    angles = np.random.default_rng(0).uniform(0, 1, 1500)
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    longest = max(sum(Fraction(repr(entry)) ** 2 for entry in row) for row in X.tolist())
    assert 0 <= bk.Problem(X, angles, LeastSquares()).constants.smoothness - longest < 1e-11
