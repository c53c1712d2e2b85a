"""Minimisers as fractions for piecewise quadratic losses, and as rigorous balls for the others."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import rational, to_float
from boundkit.errors import LimitError
from boundkit.problems.minimisers.ball import within_ball_exactly
from boundkit.problems.minimisers.enclosing import enclose
from boundkit.problems.minimisers.exact_risk import ExactRisk
from boundkit.problems.minimisers.finding import SEARCHED, locate
from boundkit.problems.minimisers.piecewise import nearest_from_guess, nearest_of_splines
from boundkit.problems.minimisers.weighted import as_terms, ball_of
from boundkit.problems.problem import Problem


def minimise_exactly(problem: Problem, weights: Sequence[fmpq]) -> ExactArray:
    """Of the minimisers of the risk under these weights, the nearest to the start. One must exist."""
    whole, radius, floats = as_terms(problem), ball_of(problem), np.array([*map(to_float, weights)])
    size = (sum(map(bool, weights)) + problem.d) * problem.d**2 if whole.kinked or radius else 0
    limits.require(
        "The size of a problem with kinks or constraints, for an exact minimiser,", size, limits.EXACT_MINIMISER
    )
    risk = ExactRisk.of(whole, [*weights, fmpq(1)][: whole.size])

    def solve(shrink: fmpq, ridge: fmpq) -> ExactArray:
        changed = risk._replace(start=risk.start * shrink, ridge=risk.ridge + ridge)
        if not all(term.loss.spline for term in risk.terms):
            found = enclose(changed, locate(problem, floats)[0].point)
        elif size < SEARCHED:
            found = nearest_of_splines(changed)
        else:
            found = nearest_from_guess(changed, locate(problem, floats)[0].point)
        if found is None:
            raise LimitError("The minimiser of this problem cannot be certified exactly. Add a ridge.")
        return found

    if radius is None:
        point = solve(fmpq(1), fmpq(0))
    else:
        found, path = locate(problem, floats)
        if found.error >= radius:
            raise LimitError("The minimiser within the ball cannot be certified exactly. Add a ridge.")
        point = within_ball_exactly(rational(radius), path, solve)
    return np.array(problem.regulariser.known_inside([*point])) if problem.regulariser else point
