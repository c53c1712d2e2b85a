"""Whether a risk has a minimiser, and that minimiser in floats. Of several, it is the one nearest to the start."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse
from scipy.optimize import linprog

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.errors import ConditionError
from boundkit.problems.problem import Problem

_REMEMBERED = 10**6  # numbers, for each problem
T = TypeVar("T")


def remembered(function: Callable[[Problem, IntArray, FloatArray], T]) -> Callable[[Problem, FloatArray], T]:
    """Makes a function of the terms that have weight, and of their shares, a cached function of the weights."""
    found: WeakKeyDictionary[Problem, dict[bytes, T]] = WeakKeyDictionary()

    def recall(problem: Problem, weights: FloatArray) -> T:
        memory = found.setdefault(problem, {})
        if (answer := memory.get(key := weights.tobytes())) is None:
            if len(memory) * (problem.size + problem.d) > _REMEMBERED:
                memory.clear()
            shares = np.repeat(weights, np.diff(problem.data.first)) * problem.data.scales
            answer = memory[key] = function(problem, np.flatnonzero(shares), shares[shares != 0])
        return answer

    return recall


def require_minimiser(problem: Problem, weights: FloatArray | None, name: str) -> None:
    """Raise unless the risk under these weights has a minimiser. With None, every sample's risk must have one."""
    constants = problem.constants
    if not (constants.terms_convex or (constants.convex and constants.strong_convexity)):
        raise ConditionError(f"{name} cannot be computed for a loss that is not convex.")
    limits.require(f"The number of columns for {name}", problem.d, limits.MINIMISER_COLUMNS)
    if problem.ridge or all(loss.profile.attains for loss in problem.losses):
        return
    alone = (np.eye(1, problem.size, at)[0] for at in np.flatnonzero(problem.p).tolist())
    if any(_escapes(problem, each) for each in (alone if weights is None else [weights])):
        whose = "on n copies of one example" if weights is None else "on these examples"
        raise ConditionError(
            f"{name} does not exist: {whose} the risk keeps falling along a ray. "
            "Add a ridge, or use a loss that grows in both directions."
        )


def minimise(problem: Problem, weights: FloatArray) -> tuple[FloatArray, float]:
    """The minimiser of the risk under these weights, and how far from it the true one may lie. One must exist."""
    point, error = _minimise(problem, weights)
    return point.copy(), error


@remembered
def _minimise(problem: Problem, terms: IntArray, shares: FloatArray) -> tuple[FloatArray, float]:
    from boundkit.problems.minimisers.floats import nearest_minimiser

    limits.require("The size of the rows for a minimiser", len(terms) * problem.d, limits.MINIMISER_ENTRIES)
    return nearest_minimiser(problem, terms, shares)


@remembered
def _escapes(problem: Problem, terms: IntArray, shares: FloatArray) -> bool:
    """Whether there is a direction along which no term rises, and one falls for ever."""
    terms = terms[np.diff(problem.rows.indptr)[terms] > 0]
    losses = [problem.losses[shape] for shape in problem.data.shape[terms]]
    falling = np.array([not loss.profile.attains for loss in losses])
    if len(terms) == 1 or not falling.any():
        return bool(falling.any())
    if not all(loss.profile.attains or loss.profile.nonnegative for loss in losses):
        return True  # it might fall faster than the others rise
    signs = np.where([loss.binary for loss in losses], problem.y[terms], 1.0)
    rows = _balanced(scipy.sparse.diags_array(signs) @ problem.rows[terms])
    # Each term may move by at most 1, and only to a side on which it does not rise.
    left, right = np.array([np.logical_not(loss.profile.rises) for loss in losses], dtype=float).T
    up, down = rows.maximum(0), (-rows).maximum(0)
    for forward, backward in ((up, down), (down, up)):  # in sparse data one coordinate often does it
        if ((falling @ abs(rows) > 0) & ((1 - right) @ forward + (1 - left) @ backward == 0)).any():
            return True
    gains = (falling * (right - left)) @ rows
    sides = scipy.sparse.vstack([rows, -rows])
    best = linprog(-gains, sides, np.append(right, left), bounds=(None, None), method="highs-ipm")
    return bool(best.status != 0 or best.fun < -0.5)


def _balanced(rows: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Each column, and then each row, scaled to a largest entry of 1: the solver ignores small entries."""
    for _ in range(2):
        rows = scipy.sparse.csr_array(rows.T)
        rows.data /= np.repeat(abs(rows).max(axis=1).toarray().ravel(), np.diff(rows.indptr))
    return rows
