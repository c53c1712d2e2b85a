"""The kinds of loss that are searched, and the properties that every loss of a kind has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from functools import lru_cache

from boundkit.problems.losses.kinds import GemanMcClure, Huber, LeastSquares, Logistic, Loss, SmoothedHinge, Spline
from boundkit.search.space.scales import SHARE, Number, Scale, mostly, powers


class Is(Flag):
    ANYTHING = 0
    NONNEGATIVE = auto()
    CONVEX = auto()
    NONCONVEX = auto()
    STRONGLY_CONVEX = auto()
    LIPSCHITZ = auto()
    BINARY = auto()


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


def _sunken(width: Number, depth: Number) -> Spline:
    return Spline([-width, width], [0, 1, 0], offset=-depth)


_WIDTH, _SOME, _CURVATURE = powers(-3, 2).among("1 1/2 2 1/10 10 1/100"), mostly(0, 0.4, SHARE), powers(-1, 0.4, 2)
_FALL = Scale(lambda gene: -_CURVATURE.at(gene), [-each for each in _CURVATURE.simple])
_USUAL, _BUMPY = Is.NONNEGATIVE | Is.CONVEX, Is.NONNEGATIVE | Is.NONCONVEX

SHAPES = {  # the simplest first
    "squares": Shape(5, _USUAL | Is.STRONGLY_CONVEX, LeastSquares),
    "huber": Shape(5, _USUAL | Is.LIPSCHITZ, Huber, [_WIDTH]),
    "lopsided": Shape(2, _USUAL, _spline, 2 * [_WIDTH, _SOME]),
    "sunken": Shape(0.5, Is.CONVEX | Is.LIPSCHITZ, _sunken, [_WIDTH, _WIDTH]),
    "stiff": Shape(0.2, _USUAL | Is.STRONGLY_CONVEX, _spline, 4 * [_WIDTH, _CURVATURE]),
    "stepped": Shape(0.2, _USUAL | Is.LIPSCHITZ, _spline, 2 * [_WIDTH, _SOME, _WIDTH, _CURVATURE, _WIDTH]),
    "smoothed-hinge": Shape(0.5, _USUAL | Is.LIPSCHITZ | Is.BINARY, SmoothedHinge),
    "logistic": Shape(0.5, _USUAL | Is.LIPSCHITZ | Is.BINARY, Logistic),
    "bent": Shape(1, _BUMPY | Is.LIPSCHITZ, _bent, [_WIDTH, SHARE.among("1 1/2 1/10")]),
    "wavy": Shape(0.2, _BUMPY, _spline, 2 * [_WIDTH, _FALL, _WIDTH, _CURVATURE, _WIDTH, _SOME]),
    "geman-mcclure": Shape(0.1, _BUMPY | Is.LIPSCHITZ, GemanMcClure),
}


def shapes_that_are(properties: Is) -> dict[str, float]:
    """Their names and weights."""
    return {name: shape.weight for name, shape in SHAPES.items() if properties in shape.properties}


@lru_cache(maxsize=256)
def loss_of(shape: str, *numbers: Number) -> Loss:
    return SHAPES[shape].build(*numbers)
