"""The kinds of loss and of regulariser that are searched, and the properties that every loss of a kind has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from functools import lru_cache

from boundkit.problems.losses import kinds
from boundkit.problems.losses.kinds import Loss, Spline
from boundkit.problems.regularisers import L1, Ball, Box, Regulariser, Separable
from boundkit.search.space.scales import SHARE, Number, Scale, mostly, powers


class Is(Flag):
    NONNEGATIVE = auto()
    CONVEX = auto()
    NONCONVEX = auto()
    STRONGLY_CONVEX = auto()
    LIPSCHITZ = auto()
    SMOOTH = auto()
    QUADRATIC = auto()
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


def _bent(width: Number, bend: Number) -> Spline:
    return _spline(*2 * [width, -bend, width])


def _cornered(slope: Number, left: Number, right: Number) -> Spline:
    return Spline([0], [left, right], jumps=[1 + slope], slope=1)


def _capped(width: Number) -> Spline:
    return Spline([-width, 0, width], [0, 0, 0, 0], jumps=[-1, 2, -1], slope=1)


def _sunken(width: Number, depth: Number) -> Spline:
    return Spline([-width, width], [0, 1, 0], offset=-depth)


_WIDTH, _SOME, _CURVATURE = powers(-3, 2).among("1 1/2 2 1/10 10 1/100"), mostly(0, 0.4, SHARE), powers(-1, 0.4, 2)
_FALL = Scale(lambda gene: -_CURVATURE.at(gene), [-each for each in _CURVATURE.simple])
_BOWL, _BUMPY = (Is.NONNEGATIVE | Is.RESIDUAL | Is.SMOOTH | each for each in (Is.CONVEX, Is.NONCONVEX))
_MARGIN = Is.NONNEGATIVE | Is.CONVEX | Is.LIPSCHITZ

SHAPES = {  # the simplest first
    "squares": Shape(5, _BOWL | Is.STRONGLY_CONVEX | Is.QUADRATIC, kinds.LeastSquares),
    "huber": Shape(5, _BOWL | Is.LIPSCHITZ, kinds.Huber, [_WIDTH]),
    "absolute": Shape(4, _BOWL & ~Is.SMOOTH | Is.LIPSCHITZ, kinds.Absolute),
    "lopsided": Shape(2, _BOWL, _spline, 2 * [_WIDTH, _SOME]),
    "sunken": Shape(0.5, _BOWL & ~Is.NONNEGATIVE | Is.LIPSCHITZ, _sunken, [_WIDTH, _WIDTH]),
    "stiff": Shape(0.2, _BOWL | Is.STRONGLY_CONVEX, _spline, 4 * [_WIDTH, _CURVATURE]),
    "stepped": Shape(0.2, _BOWL | Is.LIPSCHITZ, _spline, 2 * [_WIDTH, _SOME, _WIDTH, _CURVATURE, _WIDTH]),
    "cornered": Shape(1, _BOWL & ~Is.SMOOTH, _cornered, [SHARE, _SOME, _SOME]),
    "hinge": Shape(1, _MARGIN, kinds.Hinge),
    "smoothed-hinge": Shape(0.5, _MARGIN | Is.SMOOTH, kinds.SmoothedHinge),
    "logistic": Shape(0.5, _MARGIN | Is.SMOOTH, kinds.Logistic),
    "bent": Shape(1, _BUMPY | Is.LIPSCHITZ, _bent, [_WIDTH, SHARE.among("1 1/2 1/10")]),
    "wavy": Shape(0.2, _BUMPY, _spline, 2 * [_WIDTH, _FALL, _WIDTH, _CURVATURE, _WIDTH, _SOME]),
    "capped": Shape(0.2, _BUMPY & ~Is.SMOOTH | Is.LIPSCHITZ, _capped, [_WIDTH]),
    "geman-mcclure": Shape(0.1, _BUMPY | Is.LIPSCHITZ, kinds.GemanMcClure),
    "concave": Shape(0.1, Is.NONCONVEX | Is.SMOOTH | Is.QUADRATIC, lambda: Spline([], [-1])),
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
