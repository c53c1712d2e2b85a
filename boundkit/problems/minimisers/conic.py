"""An approximate minimiser of a risk with kinks, from Clarabel, with its duality gap.

The risk is a smooth part plus its kinks. Each round minimises the kinks plus a quadratic model of the smooth part, so
one round is enough for the lasso or a support vector machine. Clarabel's interior-point method ends in the middle of
the set of minimisers, which shows the kinks on which all of them lie.
"""

import math
from typing import NamedTuple

import clarabel
import numpy as np
import scipy.sparse
from scipy.optimize import brentq

from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.arithmetic.floats import EPSILON
from boundkit.problems.minimisers.weighted import Weighted

_ROUNDS = 60
_TOLERANCE = 1e-13


class Proposal(NamedTuple):
    point: FloatArray
    pulls: FloatArray  # how much of each kink's jump the subgradient takes
    pinned: BoolArray  # the kinks on which every minimiser seems to lie


def propose(risk: Weighted, start: FloatArray) -> Proposal:
    """Nothing here is relied on. The start must lie within the walls."""
    profiles = [loss.profile for loss in risk.problem.losses]
    varying = risk.shares * risk.of_losses([each.stiffness * (each.bends[0] != each.bends[1]) for each in profiles])
    point, damping = start, 1e-2
    for _ in range(_ROUNDS):
        proposal = _minimise_model(risk, point, damping * varying)
        if not varying.any():
            break
        step = proposal.point - point
        length = _best_length(risk, point, step)
        if damping < 1e-20 or (damping < 1e-8 and abs(step).max() <= 1e-9 * abs(proposal.point).max()):
            break
        point, damping = point + length * step, damping / 10 if length > 0.3 else min(damping * 3, 1)
    return proposal


def smooth_slopes(risk: Weighted, predictions: FloatArray) -> FloatArray:
    """The weighted slope and curvature of each term without its kinks."""
    kinks, (slopes, curvatures) = risk.kinks, risk.bends(predictions)
    beyond = kinks.signs * predictions[kinks.terms] - kinks.shifts > kinks.places
    np.subtract.at(slopes, kinks.terms, np.where(beyond, kinks.signs * kinks.jumps, 0))
    slopes[kinks.terms[kinks.jumps == math.inf]] = 0
    return np.array([slopes, curvatures])


def duality_gap(risk: Weighted, proposal: Proposal, reach: float) -> float:
    """By how much the risk at the point may exceed the least, if a minimiser lies within `reach` of it.

    The pulls give a linear function below the risk, which the ridge bends upward.
    """
    kinks, ridge, point = risk.kinks, risk.problem.data.ridge, proposal.point
    predictions, blur = risk.rows @ point, EPSILON * len(point) * (abs(risk.rows) @ abs(point))
    excess, pulls = kinks.excess(predictions), np.clip(proposal.pulls, 0, kinks.jumps)
    jumps = np.where(kinks.jumps < math.inf, kinks.jumps, pulls)
    below = (
        jumps @ np.maximum(excess, 0) - pulls @ excess + 2 * jumps @ (blur[kinks.terms] + EPSILON * abs(kinks.shifts))
    )
    slopes, curvatures = smooth_slopes(risk, predictions)
    doubts = risk.slope_errors(slopes) + curvatures * (blur + EPSILON * abs(risk.problem.y[risk.terms]))
    np.add.at(doubts, kinks.terms, 4 * EPSILON * jumps)
    np.add.at(slopes, kinks.terms, kinks.signs * pulls)
    doubts += EPSILON * math.sqrt(len(slopes)) * abs(slopes)
    tilt = float(np.linalg.norm(abs(slopes @ risk.rows + ridge * point) + doubts @ abs(risk.rows)))
    gap = below + min(tilt * reach if tilt else 0, tilt**2 / (2 * ridge) if ridge else math.inf)
    return gap if gap >= 0 else math.inf


def _minimise_model(risk: Weighted, point: FloatArray, damping: FloatArray) -> Proposal:
    """The variables are the step, in the units of the columns, and max(0, excess) for each kink that is no wall."""
    kinks, ridge, predictions = risk.kinks, risk.problem.data.ridge, risk.rows @ point
    slopes, curvatures = smooth_slopes(risk, predictions)
    units = abs(risk.rows[risk.of_examples]).max(axis=0, initial=0)
    units[units == 0] = units.max() or 1.0
    rows, d = risk.rows / units, len(point)
    hessian = (rows.T * (np.maximum(curvatures, 0) + damping)) @ rows + np.diag(ridge / units**2)
    gradient, soft = slopes @ rows + ridge * point / units, kinks.jumps < math.inf
    widths = abs(rows).max(axis=1)[kinks.terms]
    moves = scipy.sparse.csr_array(rows[kinks.terms] * (kinks.signs / widths)[:, None])
    excess, costs = kinks.excess(predictions) / widths, kinks.jumps * widths
    # A typical length and slope, by which the problem is scaled.
    pull = max(abs(gradient).max(), costs[soft].max(initial=0)) or 1.0
    sizes = (abs(predictions) + abs(risk.problem.y[risk.terms]))[risk.of_examples]
    length = (sizes.mean() if sizes.any() else abs(excess).mean()) or 1.0

    slacks = scipy.sparse.eye_array(len(soft), format="csc")[:, np.flatnonzero(soft)]
    count = slacks.shape[1]
    sides = scipy.sparse.block_array([[moves, -slacks], [None, -scipy.sparse.eye_array(count)]], format="csc")
    bends = scipy.sparse.block_diag(
        [np.triu(hessian) * length / pull, scipy.sparse.csc_array((count, count))], format="csc"
    )
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.direct_solve_method = False, 1, "qdldl"
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    linear, bounds = np.append(gradient, costs[soft]) / pull, np.append(-excess / length, np.zeros(count))
    found = clarabel.DefaultSolver(
        bends, linear, sides, bounds, [clarabel.NonnegativeConeT(len(bounds))], settings
    ).solve()

    rooms, forces = np.array(found.s), np.array(found.z)
    tight = rooms < forces * pull / np.append(np.where(soft, costs, pull), costs[soft])
    pinned = tight[: len(soft)].copy()
    pinned[soft] &= tight[len(soft) :]
    return Proposal(point + length * np.array(found.x[:d]) / units, forces[: len(soft)] * pull / widths, pinned)


def _best_length(risk: Weighted, point: FloatArray, step: FloatArray) -> float:
    """Both ends of the step lie within the walls, so those are left out."""
    kinks, ridge, origin, speeds = risk.kinks, risk.problem.data.ridge, risk.rows @ point, risk.rows @ step
    jumps = np.where(kinks.jumps < math.inf, kinks.jumps, 0) * kinks.signs * speeds[kinks.terms]

    def rate(length: float) -> float:
        at = origin + length * speeds
        return (
            smooth_slopes(risk, at)[0] @ speeds
            + jumps @ (kinks.excess(at) > 0)
            + ridge * (point + length * step) @ step
        )

    return brentq(rate, 0, 1, xtol=1e-3, disp=False) if rate(0) < 0 < rate(1) else 1.0
