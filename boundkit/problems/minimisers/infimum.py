"""The infimum of a risk, attained or not."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from flint import arb, fmpq
from scipy.optimize import minimize

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import Number, to_float
from boundkit.arithmetic.floats import EPSILON
from boundkit.errors import ConditionError, LimitError
from boundkit.problems import measures, objective, proximal
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.minimisers.existence import escape, escapes, is_convex
from boundkit.problems.minimisers.finding import locate
from boundkit.problems.minimisers.weighted import Weighted, remembered
from boundkit.problems.problem import Problem


@remembered
def infimum(problem: Problem, weights: FloatArray) -> tuple[float, float]:
    """Numbers below and above the infimum of the risk under these weights. For a convex risk they are close."""
    limits.require("The number of columns for the least risk", problem.d, limits.MINIMISER_COLUMNS)
    floor = _rounded_down(_floor(problem, weights))
    with np.errstate(all="ignore"):
        if not is_convex(problem):
            return floor, _lowest_above(problem, weights, _local_minimisers(problem, weights))
        low, high = _along_a_ray(problem, weights) if escapes(problem, weights) else _at_the_minimiser(problem, weights)
    return float(np.fmax(low, floor)), float(np.fmin(high, math.inf))  # NaN says nothing


def exact_infimum(problem: Problem, weights: Sequence[fmpq]) -> Number:
    """A fraction, or a ball that holds the infimum. It is wide where the risk is not convex."""
    floats = np.array([*map(to_float, weights)])
    if is_convex(problem) and not escapes(problem, floats):
        with suppress(LimitError):
            return objective.risk(problem.exact_data, weights, minimise_exactly(problem, weights))
    low, high = infimum(problem, floats)
    if not math.isfinite(high - low):
        raise ConditionError("L_inf cannot be computed: the risk has no lower bound that can be derived.")
    return arb(low).union(arb(high))


def _floor(problem: Problem, weights: FloatArray) -> float:
    """What the risk comes to if every term takes its least value."""
    data, penalty = problem.data, problem.regulariser.penalty if problem.regulariser else None
    shares = np.repeat(weights, np.diff(data.first)) * data.scales
    totals = np.bincount(data.shape, shares, len(problem.losses)).tolist()
    parts = [total * float(loss.lowest) for total, loss in zip(totals, problem.losses, strict=True) if total]
    parts += [problem.d * float(penalty.lowest)] if penalty else []
    return sum(parts) - EPSILON * (len(shares) + 4) * sum(map(abs, parts))


def _at_the_minimiser(problem: Problem, weights: FloatArray) -> tuple[float, float]:
    """By convexity, the risk falls by at most a subgradient times the distance."""
    point, error, gap = locate(problem, weights)[0]
    value, rounding, slope = _measured(problem, weights, point)
    return value - rounding - min(gap, slope * error if slope else 0), value + rounding


def _along_a_ray(problem: Problem, weights: FloatArray) -> tuple[float, float]:
    """The terms that escape count with their least values, and the others with their own minimum."""
    risk = Weighted.of(problem, weights)
    direction, gone = escape(risk)
    whole, low, point = risk.problem, -math.inf, problem.start
    rest, shares = whole.term_by_term(), np.repeat(risk.weights, np.diff(whole.data.first))
    shares[risk.terms[gone]] = 0
    if not escapes(rest, shares):
        point, escaped = locate(rest, shares)[0].point, np.zeros(len(shares))
        escaped[risk.terms[gone]] = risk.shares[gone] / whole.data.scales[risk.terms[gone]]
        low = _rounded_down(_at_the_minimiser(rest, shares)[0] + _floor(rest, escaped))
    return low, _lowest_above(problem, weights, (point + direction * 2.0**power for power in range(30)))


def _local_minimisers(problem: Problem, weights: FloatArray) -> Iterator[FloatArray]:
    """Where descent leads from the start, and from the fit by least squares."""
    free, risk = problem.replace(regulariser=None).data, Weighted(problem, weights)

    def value_and_gradient(point: FloatArray) -> tuple[float, FloatArray]:
        where = weights[None], point[None, None]
        return measures.risks(free, *where).item(), measures.gradients(free, *where).ravel()

    for start in (problem.start, np.linalg.lstsq(risk.rows, problem.y[risk.terms])[0].astype(float)):
        yield start
        yield minimize(value_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-14, options={"maxiter": 300}).x


def _lowest_above(problem: Problem, weights: FloatArray, points: Iterable[FloatArray]) -> float:
    """A number above the least risk at these points, once each is moved to where the regulariser is finite."""
    found, moved = [math.inf], np.empty(problem.d)
    for point in points:
        proximal.prox(problem.data.regulariser, point, 0.0, moved)
        found.append(sum(_measured(problem, weights, moved)[:2]))
    return float(np.nanmin(found))


def _measured(problem: Problem, weights: FloatArray, point: FloatArray) -> tuple[float, float, float]:
    """The risk at a point, its error, and a bound on the norm of some subgradient there."""
    data, risk, examples = problem.data, Weighted(problem, weights), np.flatnonzero(weights)
    rows = problem.matrix[risk.terms]
    predictions, sizes = rows @ point, abs(rows) @ abs(point) + abs(problem.y[risk.terms])
    blur = EPSILON * (np.diff(data.indptr)[risk.terms] + 2) * sizes
    below, slopes, above = (risk.bends(predictions + side * blur)[0] for side in (-1, 0, 1))
    doubts = abs(below - slopes) + abs(above - slopes) + risk.slope_errors(slopes)
    gradient = abs(slopes @ rows + data.ridge * point) + (doubts + EPSILON * len(slopes) * abs(slopes)) @ abs(rows)
    if penalty := problem.regulariser.penalty if problem.regulariser else None:
        gradient += max(abs(float(piece.slope)) for piece in penalty.pieces)
        gradient += max(
            float(piece.curvature) * (abs(point).max() + abs(float(piece.anchor))) for piece in penalty.pieces
        )
    value = measures.risks(data, weights[None], point[None, None]).item()
    size = weights[examples] @ abs(measures.losses(data, examples[None], point[None, None])).ravel() + abs(value)
    rounding = (EPSILON * (len(slopes) + problem.d + 8) + problem.precision) * size + problem.cancellation
    rounding += (abs(slopes) + doubts) @ blur + EPSILON * problem.d * gradient @ abs(point)
    return value, float(rounding) + 1e-300, float(np.linalg.norm(gradient))


def _rounded_down(value: float) -> float:
    return value - EPSILON * abs(value) if value > -math.inf else -math.inf
