"""The minimiser within a ball, from minimisers without it.

It is the one without the ball; or the nearest to a start that is shrunk toward 0; or the one under a larger ridge. For
a point w on either path, monotonicity gives ‖w − minimiser‖² ≤ |‖w‖² − radius²|, so the search needs no trust.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq
from scipy.optimize import brentq

from boundkit.arithmetic.arrays import ExactArray, FloatArray
from boundkit.arithmetic.exact import Number, of_float
from boundkit.arithmetic.floats import EPSILON
from boundkit.errors import LimitError
from boundkit.problems import measures
from boundkit.problems.minimisers.existence import escapes
from boundkit.problems.minimisers.weighted import Found, as_terms, ball_of
from boundkit.problems.problem import Problem


class Path(NamedTuple):
    """Where the minimiser was found: the factor on the start, and what was added to the ridge."""

    shrink: float = 1.0
    ridge: float = 0.0


def within_ball(problem: Problem, weights: FloatArray, solve: Callable[[Problem], Found]) -> tuple[Found, Path]:
    """`solve` gives the nearest minimiser, under these weights, of a problem with no ball."""
    free, radius = as_terms(problem), float(ball_of(problem) or math.inf)

    @cache
    def along(path: Path) -> Found:
        return solve(free.replace(start=free.start * path.shrink, ridge=free.ridge + Fraction(path.ridge)))

    def excess(path: Path) -> float:
        return float(np.linalg.norm(along(path).point)) - radius

    def sure_excess(path: Path) -> float:
        return excess(path) if along(path).error < radius else math.nan

    path = Path()
    exists = not escapes(free, weights) and along(path).error < math.inf
    if exists and excess(path) + along(path).error <= 0:
        return along(path), path
    if exists and excess(path) > 0 and free.start.any() and excess(Path(0.0)) + along(Path(0.0)).error < 0:
        path = Path(brentq(lambda shrink: excess(Path(shrink)), 0, 1, xtol=1e-300, disp=False))
    elif not exists or excess(path) > 0:
        gradient = measures.gradients(free.data, weights[None], np.zeros((1, 1, free.d)))
        ridge = _root_below(2 * float(np.linalg.norm(gradient)) / radius, lambda ridge: sure_excess(Path(ridge=ridge)))
        if ridge is None:
            return Found(np.zeros(free.d), radius), path
        path = Path(ridge=ridge)
    point, error, _ = along(path)
    miss = abs(excess(path)) + error + EPSILON * free.d * radius
    error += miss + math.sqrt(miss * (2 * radius + miss))
    return Found(point * radius / max(radius + excess(path), radius), min(error, 2 * radius)), path


def _root_below(high: float, excess: Callable[[float], float]) -> float | None:
    """The ridge at which a falling excess is 0, given one at which it is negative. None where floats cannot tell."""
    low, least = high / 8, max(high * 1e-35, 1e-290)
    while least < low < 1e290 and excess(low) <= 0:
        low /= 8
    if least < low < 1e290 and excess(low) > 0:
        with suppress(ValueError):  # on NaN
            return brentq(excess, low, 8 * low, xtol=1e-300, rtol=1e-14, disp=False)
    return None


def within_ball_exactly(radius: fmpq, path: Path, solve: Callable[[fmpq, fmpq], ExactArray]) -> ExactArray:
    """Balls around the minimiser. `solve(shrink, ridge)` is exact, and the secant method refines the path."""

    def along(parameter: fmpq) -> ExactArray:
        return solve(fmpq(1), parameter) if path.ridge else solve(parameter, fmpq(0))

    def excess(point: ExactArray) -> Number:
        return point @ point - radius**2

    parameter = of_float(path.ridge or path.shrink)
    point = along(parameter)
    if path == Path() and excess(point) <= 0:
        return point
    if path.shrink < 1 and not excess(along(fmpq(0))) <= 0:
        raise LimitError("The minimiser within the ball cannot be certified exactly.")
    before = parameter * (1 - fmpq(1, 2**45))
    missed = arb(excess(along(before))).mid()
    for _ in range(2 * ctx.prec.bit_length()):
        miss = arb(excess(point)).mid()
        guess = (parameter - miss * (parameter - before) / (miss - missed)).mid()
        if abs(miss) < radius**2 * arb(2) ** (16 - ctx.prec) or not 0 < guess <= (2 * parameter if path.ridge else 1):
            break
        before, missed, parameter = parameter, miss, guess.fmpq()
        point = along(parameter)
    if excess(point) == 0:
        return point
    return point + arb(0, 1) * abs(arb(excess(point))).upper().sqrt()
