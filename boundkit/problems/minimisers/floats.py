"""Newton's method for the minimiser that is nearest to the start, with a bound on its error."""

import math
from typing import NamedTuple

import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.jit.compiler import compiled
from boundkit.problems.minimisers.sliding import slide
from boundkit.problems.minimisers.weighted import Found, Weighted
from boundkit.problems.minimisers.whitened import ROUNDING, Flat, Whitened, length_of
from boundkit.problems.objective import Data, slope


class Located(NamedTuple):
    found: Found
    centre: FloatArray  # a minimiser that need not be the nearest, at which no term that is not pinned is on a kink


def nearest_minimiser(whole: Weighted, flat: Flat | None = None, guess: FloatArray | None = None) -> Located:
    """The minimiser within the flat, if there is one. Its error is infinite where floats cannot tell."""
    lost = Located(Found(whole.problem.start, math.inf), whole.problem.start)
    with np.errstate(all="ignore"):
        try:
            risk = Whitened(whole, flat)
            centre = place = np.zeros(risk.basis.shape[1])
            error = 0.0
            if place.size:
                if guess is not None:
                    place[:] = np.linalg.lstsq(risk.basis, guess - risk.start)[0]
                centre = _descend(risk, place)
                place, error = _certified(risk, centre)
            elif _near_kink(risk, *risk.predictions(place)):
                return lost
        except (np.linalg.LinAlgError, RuntimeError):  # an overflow, or a projection that does not converge
            return lost
        way = risk.basis @ place
        error += risk.tilt * length_of(way) + ROUNDING * length_of(abs(risk.start) + abs(risk.basis) @ abs(place))
        error += 0 if flat is None else flat.error
        found = Found(risk.start + way, error if error < math.inf else math.inf)
        return Located(found, risk.start + risk.basis @ centre) if np.isfinite(way).all() else lost


def _descend(risk: Whitened, place: FloatArray) -> FloatArray:
    """Some minimiser: a place at which the gradient is lost in rounding."""
    count, line_search = len(risk.terms), compiled(_line_search)
    for _ in range(100 + 20 * len(place)):
        predictions, blur = risk.predictions(place)
        slopes, curvatures = risk.derivatives(predictions)
        model = risk.model(slopes, curvatures, abs(curvatures) * blur)
        pulls = abs(model.gradient) > model.noise
        if not pulls.any():
            break
        downhill = pulls & model.flat  # follow these to the next bend, and only then take Newton's step
        straight = downhill.any()
        step = -np.where(downhill if straight else pulls, model.gradient / (1 if straight else model.curvature), 0)
        speeds, noise = model.speeds @ step, model.noise @ abs(step)
        ridge = slopes[count:] @ speeds[count:], curvatures[count:] @ speeds[count:] ** 2
        newton = 0.0 if straight else -1e-3 * (model.gradient @ step)
        length = line_search(
            risk.data, risk.terms, risk.shares * speeds[:count], predictions, speeds, ridge, noise, newton
        )
        place, before = place + model.axes @ step * length, place
        if (place == before).all():
            break
    return place


def _line_search(
    data: Data,
    terms: IntArray,
    gains: FloatArray,
    origin: FloatArray,
    speeds: FloatArray,
    ridge: tuple[float, float],
    noise: float,
    newton: float,
) -> float:
    """The least length at which the risk stops falling, or 1 if its rate there is less than `newton` in size."""
    low, high, length = 0.0, math.inf, 1.0
    while low < length < high:
        rate = ridge[0] + length * ridge[1]
        for at, term in enumerate(terms):
            rate += gains[at] * slope(
                data.losses, data.shape[term], origin[at] + length * speeds[at], data.targets[term]
            )
        if length == 1 and abs(rate) < newton:
            return 1.0
        low, high = (length, high) if rate < -noise / 2 else (low, length)
        length = 4 * low if high == math.inf else (low + high) / 2
    return high


def _certified(risk: Whitened, place: FloatArray) -> tuple[FloatArray, float]:
    """Bounds the error by the least curvature within reach, and widens that reach until it holds the error."""
    predictions, blur = risk.predictions(place)
    reach = 8 * blur
    slopes, curvatures = risk.derivatives(predictions)
    for _ in range(8):
        around = np.array([curvatures, *(risk.derivatives(predictions + side * reach)[1] for side in (-1, 1))])
        model = risk.model(slopes, around.min(axis=0), abs(around).max(axis=0) * blur)
        doubt = np.where(model.flat, 0, (abs(model.gradient) + model.noise) / model.curvature)
        needed = abs(model.speeds) @ doubt + blur
        if (needed <= reach).all():
            if _near_kink(risk, predictions, reach):
                break
            error = 2 * length_of(abs(risk.basis @ model.axes) @ doubt)
            if model.flat.any():
                place, slide_error = slide(risk, place, model, around.min(axis=0) == 0, reach)
                error += slide_error
            return place, error
        reach = np.maximum(reach, 4 * needed)
    return place, math.inf


def _near_kink(risk: Whitened, predictions: FloatArray, reach: FloatArray) -> bool:
    """Whether a term that is not pinned has a kink within reach, or lies beyond a wall."""
    kinks, count = risk.whole.kinks, len(risk.terms)
    if not len(kinks.terms):
        return False
    at, room = np.full((2, len(risk.whole.terms)), np.nan)
    at[risk.free], room[risk.free] = predictions[:count], reach[:count]
    excess, room = kinks.excess(at), room[kinks.terms] + ROUNDING * abs(kinks.places)
    return bool(((abs(excess) <= room) | ((kinks.jumps == math.inf) & (excess > 0))).any())
