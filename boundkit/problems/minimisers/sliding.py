"""Of the many minimisers in a level valley, the nearest to the start, in floats."""

import math

import numpy as np
from flint import fmpq
from scipy.optimize import nnls

from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.arithmetic.exact import rational
from boundkit.problems import ranks
from boundkit.problems.minimisers.whitened import ROUNDING, Model, Whitened, length_of


def slide(
    risk: Whitened, place: FloatArray, model: Model, loose: BoolArray, reach: FloatArray
) -> tuple[FloatArray, float]:
    """Of many minimisers, the nearest. They are the points at which each loose row stays on its straight piece."""
    predictions, _ = risk.predictions(place)
    slopes, curvatures = risk.derivatives(predictions)
    lows, highs, straight_slopes, numbers = _straight_pieces(risk, predictions, reach)
    slopes = np.where(loose, straight_slopes, slopes)
    axes, speeds, row_sizes = model.axes[:, model.flat], model.speeds[:, model.flat], risk.speed_sizes.sum(axis=1)
    noise = (~loose * abs(curvatures) * reach) @ abs(speeds) + 4 * ROUNDING * abs(slopes) @ row_sizes
    level = (abs(slopes @ speeds) <= noise).all()
    if not level or (abs(speeds).max(axis=1) > model.tilt * row_sizes)[~loose].any():
        return place, math.inf
    if not _is_level(risk, loose[: len(risk.terms)], numbers, risk.spanned - axes.shape[1]):
        return place, math.inf

    # In orthonormal coordinates of the flat directions the start is at 0, and this minimiser at `here`.
    directions, triangle = np.linalg.qr(risk.basis @ axes)
    back = np.linalg.inv(triangle)
    here, rates = directions.T @ (risk.basis @ place), speeds[loose] @ back
    drift = model.tilt * (length_of(place) + length_of(back @ here))
    at_start, slack = predictions[loose] - rates @ here, (reach + drift * row_sizes)[loose]
    sides, bounds = np.vstack([rates, -rates]), np.append(lows[loose] - at_start, at_start - highs[loose])
    # Pieces that meet in one point need some slack, and what more slack changes shows the error.
    near, nearer = (_shortest(sides, bounds - times * np.tile(slack, 2), length_of(here)) for times in (1, 10))
    if (sides @ near < bounds - 4 * np.tile(slack, 2)).any():
        return place, math.inf
    drift += model.tilt * length_of(back) * length_of(risk.basis @ place)
    return place + axes @ back @ (near - here), length_of(near - nearer) + drift * length_of(risk.basis)


def _straight_pieces(risk: Whitened, predictions: FloatArray, reach: FloatArray) -> FloatArray:
    """The ends, the weighted slope and the number of the straight piece nearest to each prediction, or NaN."""
    found, count = np.full((4, len(predictions)), np.nan), len(risk.terms)
    targets, shapes, nearest = risk.data.targets[risk.terms], risk.data.shape[risk.terms], 2 * reach[:count]
    for shape, loss in enumerate(risk.whole.problem.losses):
        sign, shift = (targets, 0) if loss.binary else (1, targets)
        for number, (*ends, rate) in enumerate(loss.spline.straight_pieces if loss.spline else ()):
            low, high = np.sort([shift + sign * float(end) for end in ends], axis=0)
            distance = np.maximum(low - predictions[:count], predictions[:count] - high)
            near = (shapes == shape) & (distance <= nearest)
            nearest = np.where(near, distance, nearest)
            np.copyto(
                found[:, :count], [low, high, risk.shares * sign * float(rate), np.full(count, number)], where=near
            )
    return found


def _is_level(risk: Whitened, loose: BoolArray, numbers: FloatArray, firm_rank: int) -> bool:
    """Whether, exactly, the other rows and the gradient of the loose terms span no more dimensions than this."""
    problem, gradient = risk.whole.problem, [fmpq(0)] * risk.whole.problem.d
    for term, number in zip(risk.terms[loose].tolist(), numbers[: len(loose)][loose].tolist(), strict=True):
        spline = problem.losses[risk.data.shape[term]].spline
        if spline and (rate := spline.straight_pieces[int(number)][2]):
            factor = risk.whole.exact_share(term) * rational(rate * problem.term(term)[0] if spline.binary else rate)
            for column, entry in problem.row(term).items():
                gradient[column] += factor * rational(entry)
    firm = np.append(risk.pinned, risk.terms[~loose])
    return ranks.rank([*ranks.spanning_rows(problem, firm), gradient]) <= firm_rank


def _shortest(sides: FloatArray, bounds: FloatArray, scale: float) -> FloatArray:
    """The shortest v with sides·v ≥ bounds, by Lawson and Hanson's reduction. Some v of length `scale` meets them."""
    if not (bounds > 0).any():
        return np.zeros(sides.shape[1])
    lengths = np.linalg.norm(sides, axis=1)
    binding = bounds > -scale * lengths
    system = (np.column_stack([sides, bounds / scale])[binding] / lengths[binding, None]).T
    active = system[:, nnls(system, np.eye(len(system))[-1], maxiter=100 + 10 * system.size)[0] > 0]
    return scale * np.linalg.lstsq(active[:-1].T, active[-1])[0]
