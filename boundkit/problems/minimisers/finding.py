"""The minimiser of a risk in floats. Of several, it is the one nearest to the start."""

import math
from functools import partial

import numpy as np

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import rational, to_float
from boundkit.arithmetic.floats import EPSILON
from boundkit.problems import measures, proximal
from boundkit.problems.minimisers.ball import Path, within_ball
from boundkit.problems.minimisers.exact_risk import ExactRisk
from boundkit.problems.minimisers.floats import nearest_minimiser
from boundkit.problems.minimisers.piecewise import nearest_from_guess, nearest_of_splines
from boundkit.problems.minimisers.weighted import Found, Weighted, ball_of, remembered
from boundkit.problems.problem import Problem

# Sizes, in terms times squared columns.
_SMALL = 200  # below this, fractions find a minimiser with kinks sooner than a solver does
SEARCHED = 5_000  # from this on, fractions only check the pieces that floats propose


def minimise(problem: Problem, weights: FloatArray) -> tuple[FloatArray, float]:
    """The minimiser of the risk under these weights, and how far from it the true one may lie. One must exist."""
    point, error, _ = locate(problem, weights)[0]
    return point.copy(), error


@remembered
def locate(problem: Problem, weights: FloatArray) -> tuple[Found, Path]:
    """The same with its duality gap, and the path on which it meets a ball."""
    if ball_of(problem):
        return within_ball(problem, weights, lambda free: _without_ball(free, weights))
    return _without_ball(problem, weights), Path()


def _without_ball(problem: Problem, weights: FloatArray) -> Found:
    risk = Weighted.of(problem, weights)
    size = len(risk.terms) * problem.d**2 if all(loss.spline for loss in problem.losses) else math.inf
    if not len(risk.kinks.terms):
        found = nearest_minimiser(risk).found
    elif size < _SMALL or not problem.constants.terms_convex:  # left to fractions
        found = Found(_inside(problem, problem.start), math.inf)
    else:
        from boundkit.problems.minimisers.kinked import minimise_kinked

        found = minimise_kinked(risk, partial(_inside, problem), partial(_reach, problem, weights))
    if size < limits.EXACT_MINIMISER and (found.error == math.inf or found.gap < math.inf):
        in_fractions = ExactRisk.of(risk.problem, [*map(rational, risk.exact_weights)])
        exact = nearest_of_splines(in_fractions) if size < SEARCHED else nearest_from_guess(in_fractions, found.point)
        if exact is not None and np.isfinite(point := np.array([*map(to_float, exact)])).all():
            return Found(point, EPSILON * math.hypot(*point) + 1e-320 * any(exact))
    return found


def _inside(problem: Problem, point: FloatArray) -> FloatArray:
    """The nearest point at which the regulariser is finite."""
    moved = np.empty(problem.d)
    proximal.prox(problem.data.regulariser, point, 0.0, moved)
    return moved


def _reach(problem: Problem, weights: FloatArray, point: FloatArray) -> float:
    """How far from the point a minimiser can lie at most: the regulariser alone is too large beyond that."""
    if (regulariser := problem.regulariser) is None:
        return math.inf
    ends = np.array(regulariser.limits(problem.d), dtype=float)
    if (penalty := regulariser.penalty) and problem.constants.nonnegative:
        most = 2 * (
            measures.risks(problem.data, weights[None], point[None, None]).item() - problem.d * float(penalty.offset)
        )
        for side, sign in enumerate((-1, 1)):
            edge = penalty.centre + sign * (1 + max((abs(knot - penalty.centre) for knot in penalty.knots), default=0))
            if rate := abs(to_float(penalty.derivative(1, rational(edge)))):
                ends[:, side] = sign * np.fmin(sign * ends[:, side], sign * float(edge) + most / rate)
    reach = float(np.linalg.norm(abs(ends - point[:, None]).max(axis=1)))
    return reach if reach >= 0 else math.inf
