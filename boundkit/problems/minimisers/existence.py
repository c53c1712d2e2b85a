"""Whether a risk has a minimiser."""

import numpy as np
import scipy.sparse
from scipy.optimize import linprog

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.errors import ConditionError
from boundkit.problems.minimisers.weighted import Weighted, remembered
from boundkit.problems.problem import Problem


def require_minimiser(problem: Problem, weights: FloatArray | None, name: str) -> None:
    """Raise unless the risk under these weights has a minimiser. With None, every sample's risk must have one."""
    if not is_convex(problem):
        raise ConditionError(f"{name} cannot be computed for a loss that is not convex.")
    limits.require(f"The number of columns for {name}", problem.d, limits.MINIMISER_COLUMNS)
    if _surely_attains(problem):
        return
    alone = (np.eye(1, problem.size, at)[0] for at in np.flatnonzero(problem.p).tolist())
    if any(escapes(problem, each) for each in (alone if weights is None else [weights])):
        whose = "on n copies of one example" if weights is None else "on these examples"
        raise ConditionError(
            f"{name} does not exist: {whose} the risk keeps falling along a ray. "
            "Add a ridge, or use a loss that grows in both directions."
        )


def is_convex(problem: Problem) -> bool:
    """Whether it is convex in a way that the minimisers can use: term by term, or strongly."""
    constants = problem.constants
    return constants.terms_convex or (constants.convex and bool(constants.strong_convexity))


def _surely_attains(problem: Problem) -> bool:
    if problem.ridge or all(loss.profile.attains for loss in problem.losses):
        return True
    if (regulariser := problem.regulariser) is None:
        return False
    grows = regulariser.penalty is not None and all(regulariser.penalty.profile.rises)
    return regulariser.bounded or (grows and problem.constants.nonnegative)


@remembered
def escapes(problem: Problem, weights: FloatArray) -> bool:
    """Whether there is a direction along which no term of a convex risk rises, and one falls for ever."""
    if _surely_attains(problem):
        return False
    risk = Weighted.of(problem, weights)
    profiles = [loss.profile for loss in risk.problem.losses]
    falling = risk.of_losses([not each.attains for each in profiles])
    if len(falling) == 1 or not falling.any():
        return bool(falling.any())
    if not risk.of_losses([each.attains or each.nonnegative for each in profiles]).all():
        return True  # it might fall faster than the others rise
    rows, _, left, right = _moves(risk)
    up, down = rows.maximum(0), (-rows).maximum(0)
    for forward, backward in ((up, down), (down, up)):  # in sparse data one coordinate often does it
        if ((falling @ abs(rows) > 0) & ((1 - right) @ forward + (1 - left) @ backward == 0)).any():
            return True
    # Each term may move by at most 1, and only to a side on which it does not rise.
    gains, sides = (falling * (right - left)) @ rows, scipy.sparse.vstack([rows, -rows])
    best = linprog(-gains, sides, np.append(right, left), bounds=(None, None), method="highs-ipm")
    return bool(best.status != 0 or best.fun < -0.5)


def escape(risk: Weighted) -> tuple[FloatArray, BoolArray]:
    """A direction that moves as many terms as can be to a side on which they do not rise, and which those are."""
    rows, units, left, right = _moves(risk)
    count, d = rows.shape
    rows = scipy.sparse.diags_array(np.where(right, 1.0, -1.0)) @ rows
    free = (left + right) > 0
    # A term gains by how far it moves, up to 1. One that rises on both sides stays.
    sides = scipy.sparse.block_array([[-rows, scipy.sparse.eye_array(count)], [rows[np.flatnonzero(~free)], None]])
    ranges = [(None, None)] * d + [(0, int(each)) for each in free]
    best = linprog(np.append(np.zeros(d), -np.ones(count)), sides, np.zeros(sides.shape[0]), bounds=ranges)
    return (best.x[:d] / units, best.x[d:] > 0.5) if best.status == 0 else (np.zeros(d), free)


def _moves(risk: Weighted) -> tuple[scipy.sparse.csr_array, FloatArray, FloatArray, FloatArray]:
    """How each term's r moves with w, the units of the columns, and whether it may go left and right without rising.

    Each column, and then each row, is scaled to a largest entry of 1: the solver ignores small entries.
    """
    problem, scales = risk.problem, []
    signs = np.where(risk.of_losses([loss.binary for loss in problem.losses]), problem.y[risk.terms], 1.0)
    rows = scipy.sparse.diags_array(signs) @ problem.rows[risk.terms]
    for _ in range(2):
        rows = scipy.sparse.csr_array(rows.T)
        scales.append(abs(rows).max(axis=1).toarray().ravel())
        rows.data /= np.repeat(scales[-1], np.diff(rows.indptr))
    left, right = (risk.of_losses([not loss.profile.rises[side] for loss in problem.losses]) for side in (0, 1))
    return rows, np.where(scales[0] > 0, scales[0], 1), left, right
