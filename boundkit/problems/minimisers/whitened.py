"""A risk in floats, in coordinates in which its largest possible Hessian is the identity.

So neither the units of the loss nor the conditioning of the rows matter. The coordinates span the rows alone, for so
does the way to the nearest minimiser.
"""

import math
from typing import NamedTuple

import numpy as np

from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.problems import ranks
from boundkit.problems.measures import bends
from boundkit.problems.minimisers.weighted import Weighted

ROUNDING = 2.0**-50
_FLAT = 1e-13  # a curvature below this share of the largest counts as none


class Model(NamedTuple):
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


class Whitened:
    """Σ share·loss(⟨row, w⟩) at w = start + basis·place. The ridge is one more row for each column.

    A pinned term is constant, and is left out.
    """

    def __init__(self, whole: Weighted, flat: Flat | None) -> None:
        problem, free = whole.problem, slice(None) if flat is None else ~flat.pinned
        self.whole, self.free, self.data = whole, free, problem.data
        self.start = problem.start if flat is None else flat.anchor
        self.terms, self.shares, rows = whole.terms[free], whole.shares[free], whole.rows[free]
        self.pinned, offsets = whole.terms[slice(0) if flat is None else flat.pinned], abs(problem.y[self.terms])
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
        full_rank = self.spanned >= np.count_nonzero(whole.rows.any(axis=0))
        if not (full_rank or ranks.spans_at_most(problem, whole.terms, self.spanned)):
            self.tilt = math.inf
        self.speeds, self.speed_sizes = rows @ self.basis, abs(rows) @ abs(self.basis)
        self.origin, self.origin_sizes = rows @ self.start, abs(rows) @ abs(self.start) + offsets
        if flat is not None:
            lengths = np.linalg.norm(rows, axis=1) / ROUNDING
            self.origin_sizes += lengths * flat.error
            self.speed_sizes += np.outer(lengths * flat.tilt, np.linalg.norm(self.basis, axis=0))

    def predictions(self, place: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Of each row, and their rounding errors."""
        return self.origin + self.speeds @ place, ROUNDING * (self.origin_sizes + self.speed_sizes @ abs(place))

    def derivatives(self, predictions: FloatArray) -> FloatArray:
        """The weighted slope and curvature of each row."""
        count, found = len(self.terms), np.full((2, len(predictions)), self.data.ridge)
        found[:, :count] = bends(self.data, self.terms, predictions[:count]) * self.shares
        found[0, count:] *= predictions[count:]
        return found

    def model(self, slopes: FloatArray, curvatures: FloatArray, slope_errors: FloatArray) -> Model:
        curvature, axes = np.linalg.eigh((self.speeds.T * curvatures) @ self.speeds)
        speeds, flat = self.speeds @ axes, curvature <= _FLAT * curvature[-1]
        tilt = 4 * ROUNDING * (1 if flat[-1] else curvature[-1] / curvature[flat.argmin()])
        gradient = slopes @ speeds
        count = len(self.terms)
        slope_errors[:count] += self.cancellation + self.precision * abs(slopes[:count])
        noise = slope_errors @ abs(speeds) + ROUNDING * (abs(slopes) @ self.speed_sizes) @ abs(axes)
        return Model(axes, speeds, curvature, flat, tilt, gradient, noise + flat * (tilt * length_of(gradient)))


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
        blur = 4 * ROUNDING * sizes[0] / sizes[rank - 1]
        unseen, stretches, _ = np.linalg.svd(axes[rank:].T / units, full_matrices=False)
        for _ in range(2):  # the first time may cancel most digits
            spanning -= unseen @ (unseen.T @ spanning)
        lost_a_row = (abs(rows @ axes[rank:].T).max(axis=1) > min(blur, 1e-9) * abs(rows).sum(axis=1)).any()
        tilt = math.inf if lost_a_row else float(blur / units.min() / stretches[-1])
    basis = np.zeros((len(used), rank))
    basis[used] = spanning
    return basis, tilt


def _whitening_within(rows: FloatArray, flat: Flat) -> tuple[FloatArray, float]:
    """`_whitening` for the directions of a flat. Its axes mix the columns, so those keep their units."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    if not flat.axes.size or not len(rows):
        return np.zeros((len(flat.axes), 0)), flat.tilt
    within = rows @ flat.axes
    _, sizes, axes = np.linalg.svd(within / lengths, full_matrices=False)
    blur = (flat.tilt + ROUNDING) * math.sqrt(len(rows))
    if not (rank := np.count_nonzero(sizes > 8 * blur)):
        return np.zeros((len(flat.axes), 0)), flat.tilt
    _, stiffness, turn = np.linalg.svd(within @ axes[:rank].T, full_matrices=False)
    tilt = flat.tilt + (rank < flat.axes.shape[1]) * 2 * blur / sizes[rank - 1]
    return flat.axes @ axes[:rank].T @ turn.T / stiffness, tilt


def length_of(vector: FloatArray) -> float:
    return math.hypot(*vector.ravel().tolist())
