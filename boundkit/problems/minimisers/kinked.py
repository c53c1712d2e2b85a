"""The minimiser of a risk with kinks, in floats, with a bound on its error.

A solver proposes the kinks on which it lies. On them the risk is smooth, and Newton's method finds the nearest of its
minimisers there. That is the answer if each of those kinks then holds with room to spare.
"""

import math
from collections.abc import Callable

import numpy as np
from flint import fmpq

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.exact import rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.problems import ranks
from boundkit.problems.minimisers.conic import Proposal, duality_gap, propose, smooth_slopes
from boundkit.problems.minimisers.floats import nearest_minimiser
from boundkit.problems.minimisers.weighted import Found, Weighted
from boundkit.problems.minimisers.whitened import Flat
from boundkit.problems.problem import Problem


def minimise_kinked(
    risk: Weighted, inside: Callable[[FloatArray], FloatArray], reach: Callable[[FloatArray], float]
) -> Found:
    """`inside` moves a point within the walls, and `reach` bounds its distance from a minimiser, if it can."""
    with np.errstate(all="ignore"):
        try:
            proposal = propose(risk, inside(np.zeros(risk.problem.d)))
            if found := _certified(risk, proposal):
                return Found(inside(found.point), found.error)
        except (np.linalg.LinAlgError, ValueError):  # an overflow
            return Found(inside(risk.problem.start), math.inf)
        point, ridge = inside(np.nan_to_num(proposal.point)), risk.problem.data.ridge
        gap = duality_gap(risk, proposal._replace(point=point), reach(point))
    return Found(point, math.sqrt(2 * gap / ridge) if ridge else math.inf, gap)


def _certified(risk: Weighted, proposal: Proposal) -> Found | None:
    held = np.flatnonzero(proposal.pinned)
    if not np.isfinite(proposal.point).all() or (flat := _flat(risk, held)) is None:
        return None
    found, centre = nearest_minimiser(risk, flat, proposal.point)
    return found if found.error < math.inf and _hold(risk, proposal, flat, centre, found.error) else None


def _flat(risk: Weighted, held: IntArray) -> Flat | None:
    """The points that lie on these kinks, or None if there is none or floats cannot tell."""
    kinks, problem = risk.kinks, risk.problem
    pinned, start = np.isin(np.arange(len(risk.terms)), kinks.terms[held]), problem.start
    if not len(held):
        return Flat(pinned, start, np.eye(problem.d), 0.0, 0.0)
    rows, terms = risk.rows[kinks.terms[held]], risk.terms[kinks.terms[held]]
    lengths = np.linalg.norm(rows, axis=1)
    rows, wanted = rows / lengths[:, None], (kinks.signs * (kinks.shifts + kinks.places))[held] / lengths
    left, sizes, axes = np.linalg.svd(rows, full_matrices=len(rows) < problem.d)
    rank = int((sizes > 1e-13 * sizes[0]).sum())
    if rank < len(held):
        predictions = [
            _kink_prediction(problem, *each) for each in zip(terms.tolist(), kinks.numbers[held], strict=True)
        ]
        if None in predictions or not (
            ranks.spans_at_most(problem, terms, rank) and ranks.solvable(problem, terms, predictions)
        ):
            return None
    anchor = start
    for _ in range(2):  # the first time may cancel most digits
        anchor = anchor + ((wanted - rows @ anchor) @ left[:, :rank] / sizes[:rank]) @ axes[:rank]
    given = (abs(kinks.shifts) + abs(kinks.places))[held] / lengths
    missed = abs(wanted - rows @ anchor) + 2 * EPSILON * (abs(rows) @ abs(anchor) + given)
    tilt = 4 * EPSILON * sizes[0] / sizes[rank - 1]
    error = np.linalg.norm(missed) / sizes[rank - 1] + (rank < problem.d) * tilt * np.linalg.norm(anchor - start)
    return Flat(pinned, anchor, axes[rank:].T, float(error), tilt)


def _kink_prediction(problem: Problem, term: int, number: int) -> fmpq | None:
    """The prediction at which a term lies on one of its kinks, if that is a fraction."""
    target, loss, _ = problem.term(term)
    if not (place := loss.kinks[number].at).is_Rational:
        return None
    return rational(place) * rational(target) if loss.binary else rational(place) + rational(target)


def _hold(risk: Weighted, proposal: Proposal, flat: Flat, centre: FloatArray, error: float) -> bool:
    """Whether pulls strictly within the jumps of the pinned kinks cancel the gradient of all the rest."""
    kinks, held, ridge = risk.kinks, proposal.pinned, risk.problem.data.ridge
    if not held.any():
        return True
    predictions = risk.rows @ centre
    slopes, _ = smooth_slopes(risk, predictions)
    pulls = np.where(held, proposal.pulls, np.where(kinks.excess(predictions) > 0, kinks.jumps, 0))
    # The gradient is taken at the centre, and the true minimiser lies within the error of that.
    blur = error * np.linalg.norm(risk.rows, axis=1) + EPSILON * (
        abs(risk.rows) @ abs(centre) + abs(risk.problem.y[risk.terms])
    )
    doubts = risk.slope_errors(slopes) + sum(
        abs(smooth_slopes(risk, predictions + side * blur)[0] - slopes) for side in (-1, 1)
    )
    np.add.at(slopes, kinks.terms, kinks.signs * pulls)
    doubts += EPSILON * math.sqrt(len(slopes)) * abs(slopes)
    gradient, noise = slopes @ risk.rows + ridge * centre, doubts @ abs(risk.rows) + ridge * error
    rooms = np.minimum(pulls, kinks.jumps - pulls)[held]
    left, sizes, axes = np.linalg.svd(risk.rows[kinks.terms[held]] * rooms[:, None], full_matrices=False)
    rank = risk.problem.d - flat.axes.shape[1]
    inverse = (left[:, :rank] / sizes[:rank]) @ axes[:rank]
    trusted = (rooms > 0).all() and sizes[rank - 1] > 1e-13 * sizes[0]
    return bool(trusted and (abs(inverse @ gradient) + abs(inverse) @ noise < 0.9).all())
