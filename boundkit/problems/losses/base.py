"""What every loss is: a function of the residual ⟨x, w⟩ − y, or of the margin y⟨x, w⟩ for labels ±1."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import sympy as sp

from boundkit.arithmetic.exact import Number
from boundkit.arithmetic.floats import EPSILON
from boundkit.problems.frozen import ByArguments

if TYPE_CHECKING:
    from boundkit.problems.losses.spline import Spline

r, z, y = sp.symbols("r z y", real=True)

Range = tuple[Fraction | float, Fraction | float]  # a float is infinite
Argument: TypeAlias = Fraction | float | sp.Expr | Sequence[Fraction | float]


class Kink(NamedTuple):
    """A place where the slope jumps, and the slopes on its two sides."""

    at: sp.Expr
    left: sp.Expr
    right: sp.Expr

    @property
    def slope(self) -> sp.Expr:
        """The subgradient nearest to 0."""
        return sorted([self.left, sp.S.Zero, self.right])[1]


@dataclass(frozen=True)
class Profile:
    """What certainly holds for a loss on the whole line. `attains` and `rises` matter for a convex loss alone."""

    bends: Range  # the curvature between the kinks
    slope: Range
    nonnegative: bool
    attains: bool  # it reaches its infimum
    rises: tuple[bool, bool]  # without bound, to the left and to the right
    kinks: tuple[Kink, ...] = ()
    declared: tuple[str, ...] = ()  # the facts that rest on the user's word

    @cached_property
    def curvature(self) -> Range:
        """Its range, in which a kink counts as infinite."""
        ups = [bool(kink.right > kink.left) for kink in self.kinks]
        return self.bends[0] if all(ups) else -math.inf, math.inf if any(ups) else self.bends[1]

    @property
    def quadratic(self) -> bool:
        return self.curvature[0] == self.curvature[1]

    @cached_property
    def steepest(self) -> Fraction | float:
        """The largest size of the curvature."""
        return max(-self.curvature[0], self.curvature[1])

    @cached_property
    def jump(self) -> float:
        """By how much the slope jumps in all."""
        return sum(abs(float(kink.right - kink.left)) for kink in self.kinks)

    @cached_property
    def stiffness(self) -> float:
        """A rough size of the curvature, which is finite. A kink counts as spread over a length of 1."""
        bend = max(-self.bends[0], self.bends[1])
        return (float(bend) if bend < math.inf else 1e6) + self.jump


class Loss(ByArguments):
    """φ(r), where r is the residual or, if `binary`, the margin."""

    binary = False
    stored: tuple[str, ...] = ()  # the attributes that its class takes as arguments
    expression: sp.Expr  # φ(r)
    precision = EPSILON  # the relative error of its value and its slope in floats

    @cached_property
    def profile(self) -> Profile:
        raise NotImplementedError

    @cached_property
    def table(self) -> list[float]:
        """Its row for compiled code."""
        raise NotImplementedError

    @cached_property
    def cancellation(self) -> tuple[float, float]:
        """How far off its value and its slope in floats may be, however small: sqrt(1 + r²) − 1 is 0 at 1e-9."""
        return 0.0, 0.0

    @cached_property
    def lowest(self) -> Fraction | float:
        """A number that no value is below."""
        return Fraction(0) if self.profile.nonnegative else -math.inf

    @cached_property
    def spline(self) -> Spline | None:
        """The same function as a spline, if it is one."""
        return None

    @property
    def kinks(self) -> tuple[Kink, ...]:
        return self.profile.kinks

    def exact(self, order: int, prediction: Number, target: Number) -> Number:
        """The value (order 0) or a derivative in the prediction, exactly. At a kink, the slope nearest to 0."""
        if not self.binary:
            return self.derivative(order, prediction - target)
        return self.derivative(order, prediction * target) * target**order

    def derivative(self, order: int, at: Number) -> Number:
        raise NotImplementedError

    def arguments(self) -> dict[str, Argument]:
        """What rebuilds this loss when it is passed to the class."""
        return {name: getattr(self, name) for name in self.stored}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("exact_pieces", "spline")}
