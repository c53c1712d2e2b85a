"""Newton's method for the minimiser that is nearest to the start, with a bound on its error.

It works in coordinates in which the risk's largest possible Hessian is the identity, so that neither the units of the
loss nor the conditioning of the rows matter. They span the rows alone, for so does the way to the nearest minimiser.
"""

import math
from typing import NamedTuple

import numpy as np
from flint import fmpq
from scipy.optimize import nnls

from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.arithmetic.exact import rational
from boundkit.jit.compiler import compiled
from boundkit.problems import ranks
from boundkit.problems.measures import bends
from boundkit.problems.minimisers.weighted import Found, Weighted
from boundkit.problems.objective import Data, slope

_ROUNDING = 2.0**-50
_FLAT = 1e-13  # a curvature below this share of the largest counts as none


class _Model(NamedTuple):
    """The risk near one place, along the axes of its Hessian."""

    axes: FloatArray
    speeds: FloatArray  # of each row's prediction along each axis
    curvature: FloatArray
    flat: BoolArray
    tilt: float  # the angle by which the flat axes may be off
    gradient: FloatArray
    noise: FloatArray  # how much of the gradient may be rounding


class Flat(NamedTuple):
    """The points at which some terms lie on kinks."""

    pinned: BoolArray  # those terms
    anchor: FloatArray  # of these points, the nearest to the start
    axes: FloatArray  # orthonormal directions within them
    error: float  # of the anchor
    tilt: float  # the angle by which the axes may be off


class Located(NamedTuple):
    found: Found
    centre: FloatArray  # a minimiser that need not be the nearest, at which no term that is not pinned is on a kink


class _Risk:
    """Σ share·loss(⟨row, w⟩) at w = start + basis·place. The ridge is one more row for each column.

    A pinned term is constant, and is left out.
    """

    def __init__(self, whole: Weighted, flat: Flat | None) -> None:
        problem, free = whole.problem, slice(None) if flat is None else ~flat.pinned
        self.whole, self.free, self.data = whole, free, problem.data
        self.start = problem.start if flat is None else flat.anchor
        self.terms, self.shares, rows = whole.terms[free], whole.shares[free], whole.rows[free]
        self.pinned, offsets = np.setdiff1d(whole.terms, self.terms), abs(problem.y[self.terms])
        self.cancellation = whole.slope_errors(np.zeros(len(whole.terms)))[free]
        self.precision = problem.precision
        steepest = whole.of_losses([loss.profile.bends[1] for loss in problem.losses])[free]
        stiffness = self.shares * np.where((steepest > 0) & (steepest < math.inf), steepest, 1)
        if self.data.ridge:
            rows, offsets = np.vstack([rows, np.eye(problem.d)]), np.append(offsets, np.zeros(problem.d))
            stiffness = np.append(stiffness, np.full(problem.d, self.data.ridge))
        stiff = rows * np.sqrt(stiffness)[:, None]
        self.basis, self.tilt = _whitening(stiff) if flat is None else _whitening_within(stiff, flat)
        self.spanned = self.basis.shape[1] + (0 if flat is None else problem.d - flat.axes.shape[1])
        if self.spanned < np.count_nonzero(whole.rows.any(axis=0)) and not ranks.has_rank(
            problem, whole.terms, self.spanned
        ):
            self.tilt = math.inf
        self.speeds, self.speed_sizes = rows @ self.basis, abs(rows) @ abs(self.basis)
        self.origin, self.origin_sizes = rows @ self.start, abs(rows) @ abs(self.start) + offsets
        if flat is not None:
            lengths = np.linalg.norm(rows, axis=1) / _ROUNDING
            self.origin_sizes += lengths * flat.error
            self.speed_sizes += np.outer(lengths * flat.tilt, np.linalg.norm(self.basis, axis=0))

    def predictions(self, place: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Of each row, and their rounding errors."""
        return self.origin + self.speeds @ place, _ROUNDING * (self.origin_sizes + self.speed_sizes @ abs(place))

    def derivatives(self, predictions: FloatArray) -> FloatArray:
        """The weighted slope and curvature of each row."""
        count, found = len(self.terms), np.full((2, len(predictions)), self.data.ridge)
        found[:, :count] = bends(self.data, self.terms, predictions[:count]) * self.shares
        found[0, count:] *= predictions[count:]
        return found

    def model(self, slopes: FloatArray, curvatures: FloatArray, slope_errors: FloatArray) -> _Model:
        curvature, axes = np.linalg.eigh((self.speeds.T * curvatures) @ self.speeds)
        speeds, flat = self.speeds @ axes, curvature <= _FLAT * curvature[-1]
        tilt = 4 * _ROUNDING * (1 if flat[-1] else curvature[-1] / curvature[flat.argmin()])
        gradient = slopes @ speeds
        count = len(self.terms)
        slope_errors[:count] += self.cancellation + self.precision * abs(slopes[:count])
        noise = slope_errors @ abs(speeds) + _ROUNDING * (abs(slopes) @ self.speed_sizes) @ abs(axes)
        return _Model(axes, speeds, curvature, flat, tilt, gradient, noise + flat * (tilt * _length(gradient)))


def nearest_minimiser(whole: Weighted, flat: Flat | None = None, guess: FloatArray | None = None) -> Located:
    """The minimiser within the flat, if there is one. Its error is infinite where floats cannot tell."""
    lost = Located(Found(whole.problem.start, math.inf), whole.problem.start)
    with np.errstate(all="ignore"):
        try:
            risk = _Risk(whole, flat)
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
        error += risk.tilt * _length(way) + _ROUNDING * _length(abs(risk.start) + abs(risk.basis) @ abs(place))
        error += 0 if flat is None else flat.error
        found = Found(risk.start + way, error if error < math.inf else math.inf)
        return Located(found, risk.start + risk.basis @ centre) if np.isfinite(way).all() else lost


def _whitening_within(rows: FloatArray, flat: Flat) -> tuple[FloatArray, float]:
    """`_whitening` for the directions of a flat. Its axes mix the columns, so those keep their units."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    if not flat.axes.size or not len(rows):
        return np.zeros((len(flat.axes), 0)), flat.tilt
    within = rows @ flat.axes
    _, sizes, axes = np.linalg.svd(within / lengths, full_matrices=False)
    blur = (flat.tilt + _ROUNDING) * math.sqrt(len(rows))
    if not (rank := np.count_nonzero(sizes > 8 * blur)):
        return np.zeros((len(flat.axes), 0)), flat.tilt
    _, stiffness, turn = np.linalg.svd(within @ axes[:rank].T, full_matrices=False)
    tilt = flat.tilt + (rank < flat.axes.shape[1]) * 2 * blur / sizes[rank - 1]
    return flat.axes @ axes[:rank].T @ turn.T / stiffness, tilt


def _whitening(rows: FloatArray) -> tuple[FloatArray, float]:
    """A basis B of the rows' span with orthonormal rows·B, and the angle by which it may miss that span."""
    units = abs(rows).max(axis=0, initial=0)
    used = units > 0
    if not used.any():
        return np.zeros((len(units), 0)), 0.0
    rows, units = rows[:, used] / units[used], units[used, None]
    _, sizes, axes = np.linalg.svd(np.linalg.qr(rows, mode="r") if len(rows) > 100 else rows)
    rank = np.count_nonzero(sizes > _FLAT * sizes[0])
    spanning, tilt = axes[:rank].T / sizes[:rank] / units, 0.0
    if rank < len(axes):
        blur = 4 * _ROUNDING * sizes[0] / sizes[rank - 1]
        unseen, stretches, _ = np.linalg.svd(axes[rank:].T / units, full_matrices=False)
        for _ in range(2):  # the first time may cancel most digits
            spanning -= unseen @ (unseen.T @ spanning)
        lost_a_row = (abs(rows @ axes[rank:].T).max(axis=1) > min(blur, 1e-9) * abs(rows).sum(axis=1)).any()
        tilt = math.inf if lost_a_row else float(blur / units.min() / stretches[-1])
    basis = np.zeros((len(used), rank))
    basis[used] = spanning
    return basis, tilt


def _descend(risk: _Risk, place: FloatArray) -> FloatArray:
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


def _certified(risk: _Risk, place: FloatArray) -> tuple[FloatArray, float]:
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
            error = 2 * _length(abs(risk.basis @ model.axes) @ doubt)
            if model.flat.any():
                place, slide_error = _slide(risk, place, model, around.min(axis=0) == 0, reach)
                error += slide_error
            return place, error
        reach = np.maximum(reach, 4 * needed)
    return place, math.inf


def _near_kink(risk: _Risk, predictions: FloatArray, reach: FloatArray) -> bool:
    """Whether a term that is not pinned has a kink within reach, or lies beyond a wall."""
    kinks, count = risk.whole.kinks, len(risk.terms)
    if not len(kinks.terms):
        return False
    at, room = np.full((2, len(risk.whole.terms)), np.nan)
    at[risk.free], room[risk.free] = predictions[:count], reach[:count]
    excess, room = kinks.excess(at), room[kinks.terms] + _ROUNDING * abs(kinks.places)
    return bool(((abs(excess) <= room) | ((kinks.jumps == math.inf) & (excess > 0))).any())


def _slide(
    risk: _Risk, place: FloatArray, model: _Model, loose: BoolArray, reach: FloatArray
) -> tuple[FloatArray, float]:
    """Of many minimisers, the nearest. They are the points at which each loose row stays on its straight piece."""
    predictions, _ = risk.predictions(place)
    slopes, curvatures = risk.derivatives(predictions)
    lows, highs, straight_slopes, numbers = _straight_pieces(risk, predictions, reach)
    slopes = np.where(loose, straight_slopes, slopes)
    axes, speeds, row_sizes = model.axes[:, model.flat], model.speeds[:, model.flat], risk.speed_sizes.sum(axis=1)
    noise = (~loose * abs(curvatures) * reach) @ abs(speeds) + 4 * _ROUNDING * abs(slopes) @ row_sizes
    level = (abs(slopes @ speeds) <= noise).all()
    if not level or (abs(speeds).max(axis=1) > model.tilt * row_sizes)[~loose].any():
        return place, math.inf
    if not _is_level(risk, loose[: len(risk.terms)], numbers, risk.spanned - axes.shape[1]):
        return place, math.inf

    # In orthonormal coordinates of the flat directions the start is at 0, and this minimiser at `here`.
    directions, triangle = np.linalg.qr(risk.basis @ axes)
    back = np.linalg.inv(triangle)
    here, rates = directions.T @ (risk.basis @ place), speeds[loose] @ back
    drift = model.tilt * (_length(place) + _length(back @ here))
    at_start, slack = predictions[loose] - rates @ here, (reach + drift * row_sizes)[loose]
    sides, bounds = np.vstack([rates, -rates]), np.append(lows[loose] - at_start, at_start - highs[loose])
    # Pieces that meet in one point need some slack, and what more slack changes shows the error.
    near, nearer = (_shortest(sides, bounds - times * np.tile(slack, 2), _length(here)) for times in (1, 10))
    if (sides @ near < bounds - 4 * np.tile(slack, 2)).any():
        return place, math.inf
    drift += model.tilt * _length(back) * _length(risk.basis @ place)
    return place + axes @ back @ (near - here), _length(near - nearer) + drift * _length(risk.basis)


def _straight_pieces(risk: _Risk, predictions: FloatArray, reach: FloatArray) -> FloatArray:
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


def _is_level(risk: _Risk, loose: BoolArray, numbers: FloatArray, firm_rank: int) -> bool:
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


def _length(vector: FloatArray) -> float:
    return math.hypot(*vector.ravel().tolist())
