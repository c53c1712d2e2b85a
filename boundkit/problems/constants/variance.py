"""Certain bounds on how far the examples' gradients spread, at every point.

The ridge is the same for all. Quadratic terms with one Hessian differ by constants, and terms of bounded slope are
bounded. The standard deviations of these two parts add.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import sympy as sp
from flint import fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import of_float, rational, to_float
from boundkit.problems.constants.gradient_bounds import Terms, largest_gradient
from boundkit.problems.constants.rounding import SLACK, root_above, rounded
from boundkit.problems.problem import Problem

_FEW = 200  # examples that are examined exactly


def deviation(problem: Problem, weights: Sequence[Fraction], of_every_sample: bool = False) -> sp.Expr | None:
    """The root of the variance under these weights, or under any on the same examples. None if no bound is known."""
    examples = [at for at, weight in enumerate(weights) if weight]
    if all(problem.terms(each) == problem.terms(examples[0]) for each in examples[1:]):
        return sp.S.Zero
    shares = np.array([rational(weights[each]) for each in examples])
    if problem.plain and len(examples) > _FEW and not problem.constants.quadratic:
        return _of_many_rows(problem, examples, shares, of_every_sample)
    hessian, offsets, squares = None, [], []
    for example in examples:
        terms = problem.constants.exact_terms(example)
        curved = [term for term in terms if term[2].profile.quadratic]
        own, offset = _quadratic(curved, problem.d)
        square = largest_gradient([term for term in terms if not term[2].profile.quadratic], fmpq(0), None, 2)
        if square is None or offset is None or hessian not in (None, own):
            return None
        hessian = own
        offsets.append(offset)
        squares.append(square)
    points = np.array(offsets)
    if of_every_sample:  # a variance is at most the mean squared distance to any point
        centres = shares @ points, (points.min(axis=0) + points.max(axis=0)) / 2
        parts = min(((points - centre) ** 2).sum(axis=1).max() for centre in centres), max(squares)
    else:
        parts = shares @ ((points - shares @ points) ** 2).sum(axis=1), shares @ np.array(squares)
    return root_above(parts[0]) + root_above(parts[1])


def _quadratic(terms: Terms, d: int) -> tuple[dict[tuple[int, int], fmpq], list[fmpq] | None]:
    """The Hessian of quadratic terms, and their gradient at 0 if it holds fractions."""
    hessian: dict[tuple[int, int], fmpq] = defaultdict(fmpq)
    gradient = [fmpq(0)] * d
    for row, target, loss, weight in terms:
        slope, curvature = weight * loss.exact(1, fmpq(0), target), weight * rational(loss.profile.bends[0])
        for column, entry in row.items():
            gradient[column] += slope * entry
            for other, factor in row.items():
                hessian[column, other] += curvature * entry * factor
    rationals = all(isinstance(each, fmpq) for each in gradient)
    return {place: entry for place, entry in hessian.items() if entry}, gradient if rationals else None


def _of_many_rows(problem: Problem, examples: list[int], shares: ExactArray, of_every_sample: bool) -> sp.Expr | None:
    low, high = problem.losses[0].profile.slope
    if (slope := max(-low, high)) == math.inf:
        return None
    square = fmpq(1)
    if not problem.normalized:
        unit = 2.0 ** math.frexp(abs(problem.rows.data).max(initial=1))[1]
        squares = (problem.rows[examples] / unit).power(2).sum(axis=1)
        found = squares.max() if of_every_sample else math.fsum(squares * [*map(to_float, shares)])
        safe = of_float(found + 1e-300) * (1 + SLACK * (1 + problem.d // 1000))
        square = rounded(safe * of_float(unit) ** 2, 1)
    return root_above(square * rational(slope) ** 2)
