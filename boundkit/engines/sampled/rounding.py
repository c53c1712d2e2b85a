"""How far floats may take the iterates, the risks and the gradients of a problem from their true values."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from flint import fmpq

from boundkit.arithmetic.allowances import Rounded
from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.floats import EPSILON, TINY
from boundkit.engines.sampled.rarity import slopes_at_start
from boundkit.problems.problem import Problem

_SAFE = 1e280  # from its inverse up to it, squares have neither overflowed nor lost digits


class Rounding:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        curvatures, losses = problem.magnitudes
        self._curvature, self._start = float(curvatures.max()) + TINY, float(abs(problem.start).max()) + TINY
        smooth = all(loss.profile.nonnegative and loss.profile.steepest < math.inf for loss in problem.losses)
        # The slope of a smooth loss that is never negative is at most √(2·curvature·loss).
        self._self_bounding, self._loss = smooth and problem.regulariser is None, float(losses.max())
        if smooth and all(1 / _SAFE < each < _SAFE for each in (self._curvature, self._loss)):
            self._force = float((np.sqrt(2 * curvatures) * np.sqrt(losses)).max())
        else:
            slopes = problem.one_norms * abs(slopes_at_start(problem))
            self._force = float(np.add.reduceat(slopes, problem.data.first[:-1]).max()) + problem.kink_slope + TINY
        if problem.regulariser and (penalty := problem.regulariser.penalty):
            self._curvature += penalty.profile.stiffness
            self._force += math.sqrt(problem.d) * (abs(float(penalty.derivative(1, fmpq(0)))) + penalty.profile.jump)
        self._slope_error = problem.precision * self._force + problem.slope_cancellation

    @property
    def length(self) -> float:
        """About how large the iterates may get."""
        return self._start + (self._force / self._curvature if self._curvature > 1 / _SAFE else 0)

    def of_iterates(self, sizes: FloatArray, count: int, steps: int, step_size: float) -> FloatArray:
        """The error of sums of `count` iterates, if no step magnifies that of those before it.

        A step may round by a share of the largest number that it handles. `sizes` add up the largest coordinates.
        """
        of_a_step = EPSILON * sizes + count * (EPSILON * self._start + step_size * self._slope_error)
        return (3 + count + steps) * of_a_step

    def of_state(self, part: Rounded, steps: int) -> Rounded:
        """A part of the state may hold gradients, which magnify the rounding of the iterates."""
        rounding = (self._problem.size + steps + 4) * self._slope_error
        return Rounded(part.value, part.error * (1 + self._curvature) + rounding)

    def risk(self, values: FloatArray, point: Rounded) -> Rounded:
        """Risks or losses at a point, with their errors."""
        problem, reach, handled = self._problem, reach_of(point), abs(values)
        if self._self_bounding:
            slope = math.sqrt(2 * self._curvature) * np.sqrt(handled + TINY)
        else:
            distance = length(point).value + math.sqrt(problem.d) * self._start
            slope = self._force + self._curvature * distance
            if not is_nonnegative(problem):  # the terms may cancel
                handled = handled + self._loss + slope * distance
        own = problem.cancellation + TINY + (problem.precision + EPSILON * (problem.size + 8)) * handled
        return Rounded(values, (slope + self._curvature * reach) * reach + own)

    def total_risk(self, values: FloatArray, point: Rounded, count: int) -> Rounded:
        """The sum of `count` risks at points of one size. `values` has each along the axis of indices, or one for all.

        A risk's error is concave in its size, so that of the mean size bounds the mean error.
        """
        total, share = values.sum(axis=1, keepdims=True), count / values.shape[1]
        size = (abs(total) if self._self_bounding else abs(values).sum(axis=1, keepdims=True)) / values.shape[1]
        error = self.risk(size, point).error + 16 * EPSILON * size
        return Rounded(share * total, count * error)

    def gradient(self, at: Callable[[FloatArray], FloatArray], point: Rounded) -> Rounded:
        """The gradient that `at` gives at a point, with its error. Beside a kink, that is the jump."""
        problem, values, reach = self._problem, at(point.value), reach_of(point)
        own = self._slope_error + problem.precision * abs(values).max(axis=-1, keepdims=True)
        error = self._curvature * reach + (problem.size + 4) * own + TINY
        if problem.kinked:
            shift = 64 * reach * np.cos(np.arange(problem.d))
            jumps = sum(abs(at(point.value + side * shift) - values) for side in (-1, 1))
            error = error + np.where(jumps > 256 * error, problem.kink_slope, jumps)
        return Rounded(values, error)


def is_nonnegative(problem: Problem) -> bool:
    """Whether neither a loss nor the regulariser can be negative."""
    penalty = problem.regulariser.penalty if problem.regulariser else None
    return problem.constants.nonnegative and (penalty is None or penalty.profile.nonnegative)


def known(point: FloatArray) -> Rounded:
    """A point that was given in fractions."""
    return Rounded(point[None, None], np.full((1, 1, 1), EPSILON * (abs(point).max() + TINY)))


def reach_of(point: Rounded) -> FloatArray:
    """How far the true point may be."""
    error = point.error
    return (error.max(axis=-1, keepdims=True) if error.shape[-1:] > (1,) else error) * math.sqrt(point.value.shape[-1])


def length(point: Rounded) -> Rounded:
    """The Euclidean norm, also where its square is out of range."""
    squares = np.einsum("...d,...d->...", point.value, point.value)
    value, unsafe = np.sqrt(squares), ~((squares > 1 / _SAFE) & (squares < _SAFE))
    if unsafe.any() and (rest := point.value[unsafe]).any():
        value[unsafe] = np.hypot.reduce(rest, axis=-1, initial=0)
    return Rounded(value[..., None], reach_of(point) + EPSILON * point.value.shape[-1] * value[..., None])
