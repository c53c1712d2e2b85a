"""The kinds of loss and of regulariser that are searched, and the properties that every loss of a kind has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from functools import lru_cache

from boundkit.problems.losses import kinds
from boundkit.problems.losses.base import Loss
from boundkit.problems.losses.spline import Spline
from boundkit.problems.regularisers import L1, Ball, Box, Regulariser, Separable
from boundkit.search.space.scales import SHARE, Number, Scale, mostly, one_of, powers, signed


class Is(Flag):
    NONNEGATIVE = auto()
    CONVEX = auto()
    NONCONVEX = auto()
    STRONGLY_CONVEX = auto()
    LIPSCHITZ = auto()
    SMOOTH = auto()
    QUADRATIC = auto()
    MARGIN = auto()  # of the label times the prediction
    RESIDUAL = auto()  # least where the prediction is the target


@dataclass(frozen=True)
class Shape:
    weight: float  # how often it is drawn
    properties: Is
    build: Callable[..., Loss]  # takes one number for each scale
    scales: Sequence[Scale] = ()


def _spline(*numbers: Number) -> Spline:
    """It has curvature 1 around its minimum at 0, and never falls away from there.

    Half of the numbers give each side: widths and curvatures in turn. After a last width it is straight.
    """
    sides = []
    for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
        knots, curvatures, slope = [Fraction(0)], [1, *half[1::2], 0], Fraction(0)
        for at, width in enumerate(half[::2]):
            curvatures[at] = max(curvatures[at], -slope / width)
            slope += curvatures[at] * width
            knots.append(knots[-1] + width)
        sides.append((knots[1:], curvatures[: len(knots)]))
    (left_knots, left), (right_knots, right) = sides
    return Spline([*(-knot for knot in reversed(left_knots)), *right_knots], [*reversed(left), *right[1:]])


def _banded(first: Number, second: Number, third: Number, soft: Number, phase: Number) -> Spline:
    """Its curvature alternates between 1 and `soft` at these knots. Worst cases mostly take only the extreme ones."""
    knots = sorted({first, second, third})
    return Spline(knots, [soft if (at + phase) % 2 else 1 for at in range(len(knots) + 1)])


def _wells(knot: Number, width: Number, bend: Number) -> Spline:
    """Concave on one stretch, which may part two minima. The lower one is at height 0."""
    shape = sorted([knot, knot * (1 + width)]), [1, -bend, 1]
    return Spline(*shape, offset=-Spline(*shape).lowest)


def _hill(width: Number) -> Spline:
    return Spline([-2 * width, -width, width, 2 * width], [0, 1, -1, 1, 0], offset=width * width)


def _wavy(*numbers: Number) -> Spline:
    """The second stretch of each side is concave."""
    return _spline(*(-each if at % (len(numbers) // 2) == 1 else each for at, each in enumerate(numbers)))


def _bent(width: Number, bend: Number) -> Spline:
    return _spline(*2 * [width, -bend, width])


def _cornered(slope: Number, left: Number, right: Number) -> Spline:
    return Spline([0], [left, right], jumps=[1 + slope], slope=1)


def _capped(width: Number) -> Spline:
    return Spline([-width, 0, width], [0, 0, 0, 0], jumps=[-1, 2, -1], slope=1)


def _sunken(width: Number, depth: Number) -> Spline:
    return Spline([-width, width], [0, 1, 0], offset=-depth)


# Lengths are mostly near 1, as are the starts and the targets, so that a run meets the features of its loss.
_WIDTH = powers(-4, -1.5, -0.7, -0.3, 0, 0.2, 0.5, 2).among("1 1/2 2 1/10 10 1/100")
_SOME, _CURVATURE = mostly(0, 0.4, SHARE), powers(-1, 0.4, digits=2)
_KNOT, _SOFT = signed(_WIDTH, zero=0.1), powers(-4, -2.2, -1.7, -1.3, -0.8, 0, digits=2)
_BOWL, _BUMPY = (Is.NONNEGATIVE | Is.RESIDUAL | Is.SMOOTH | each for each in (Is.CONVEX, Is.NONCONVEX))
_MARGIN = Is.MARGIN | Is.NONNEGATIVE | Is.CONVEX | Is.LIPSCHITZ

SHAPES = {  # the simplest first
    "squares": Shape(5, _BOWL | Is.STRONGLY_CONVEX | Is.QUADRATIC, kinds.LeastSquares),
    "huber": Shape(5, _BOWL | Is.LIPSCHITZ, kinds.Huber, [_WIDTH]),
    "absolute": Shape(4, _BOWL & ~Is.SMOOTH | Is.LIPSCHITZ, kinds.Absolute),
    "lopsided": Shape(2, _BOWL, _spline, 2 * [_WIDTH, _SOME]),
    "one-sided": Shape(2, _BOWL, lambda: Spline([0], [0, 1])),
    "banded": Shape(3, _BOWL | Is.STRONGLY_CONVEX, _banded, [_KNOT, _KNOT, _KNOT, _SOFT, one_of([0, 1])]),
    "sunken": Shape(0.5, _BOWL & ~Is.NONNEGATIVE | Is.LIPSCHITZ, _sunken, [_WIDTH, _WIDTH]),
    "stiff": Shape(0.2, _BOWL | Is.STRONGLY_CONVEX, _spline, 4 * [_WIDTH, _CURVATURE]),
    "stepped": Shape(0.5, _BOWL | Is.LIPSCHITZ, _spline, 2 * [_WIDTH, _SOME, _WIDTH, _CURVATURE, _WIDTH]),
    "cornered": Shape(1, _BOWL & ~Is.SMOOTH, _cornered, [SHARE, _SOME, _SOME]),
    "pinball": Shape(1, _BOWL & ~Is.SMOOTH | Is.LIPSCHITZ, lambda slope: _cornered(slope, 0, 0), [SHARE]),
    "hinge": Shape(1, _MARGIN, kinds.Hinge),
    "smoothed-hinge": Shape(0.5, _MARGIN | Is.SMOOTH, kinds.SmoothedHinge),
    "logistic": Shape(0.5, _MARGIN | Is.SMOOTH, kinds.Logistic),
    "bent": Shape(1, _BUMPY | Is.LIPSCHITZ, _bent, [_WIDTH, SHARE.among("1 1/2 1/10")]),
    "wells": Shape(2, _BUMPY & ~Is.RESIDUAL, _wells, [signed(_WIDTH, zero=0), _WIDTH, _CURVATURE]),
    "hill": Shape(1, _BUMPY & ~Is.RESIDUAL | Is.LIPSCHITZ, _hill, [_WIDTH]),
    "wavy": Shape(0.5, _BUMPY, _wavy, 2 * [_WIDTH, _CURVATURE, _WIDTH, _CURVATURE, _WIDTH, _SOME]),
    "capped": Shape(0.2, _BUMPY & ~Is.SMOOTH | Is.LIPSCHITZ, _capped, [_WIDTH]),
    "geman-mcclure": Shape(0.1, _BUMPY | Is.LIPSCHITZ, kinds.GemanMcClure),
    "concave": Shape(0.5, Is.NONCONVEX | Is.SMOOTH | Is.QUADRATIC, lambda: Spline([], [-1])),
}

# Each takes the start, at which it is finite, and one number for each of `PENALTY_SCALES`.
REGULARISERS: list[Callable[[Sequence[Number], Number, Number], Regulariser | None]] = [
    lambda start, size, other: None,
    lambda start, size, other: L1(size),
    lambda start, size, other: Box([each - size for each in start], [each + other for each in start]),
    lambda start, size, other: Ball(sum(max(each, -each) for each in start) + size),
    lambda start, size, other: Separable(Spline([0], [other, other], jumps=[size], slope=size)),
]
PENALTY_SCALES = [_WIDTH, mostly(0, 0.4, _WIDTH)]


def shapes_that_are(*needs: Is) -> dict[str, float]:
    """The names and weights of those that have one of the properties in each need."""
    return {name: each.weight for name, each in SHAPES.items() if all(each.properties & need for need in needs)}


@lru_cache(maxsize=256)
def loss_of(shape: str, *numbers: Number) -> Loss:
    return SHAPES[shape].build(*numbers)
