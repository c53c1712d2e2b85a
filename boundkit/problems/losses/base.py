"""What every loss is: a function of the residual ⟨x, w⟩ − y, or of the margin y⟨x, w⟩ for labels ±1."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import sympy as sp

from boundkit.arithmetic.exact import Number

r, z, y = sp.symbols("r z y", real=True)

Range = tuple[Fraction | float, Fraction | float]  # a float is infinite
Argument: TypeAlias = Fraction | float | sp.Expr | Sequence[Fraction | float]


@dataclass(frozen=True)
class Profile:
    """What certainly holds for a loss on the whole line. The last two facts matter for a convex loss alone."""

    curvature: Range
    slope: Range
    nonnegative: bool
    attains: bool  # it reaches its infimum
    rises: tuple[bool, bool]  # without bound, to the left and to the right
    declared: tuple[str, ...] = ()  # the fields that rest on the user's word

    @property
    def steepest(self) -> Fraction | float:
        """The largest size of the curvature."""
        return max(-self.curvature[0], self.curvature[1])


class Loss:
    """φ(r), where r is the residual or, if `binary`, the margin."""

    binary = False
    stored: tuple[str, ...] = ()  # the attributes that its class takes as arguments
    expression: sp.Expr  # φ(r)

    @cached_property
    def profile(self) -> Profile:
        raise NotImplementedError

    @cached_property
    def table(self) -> list[float]:
        """Its row for compiled code."""
        raise NotImplementedError

    @cached_property
    def cancellation(self) -> float:
        """How far off its value in floats may be, however small: sqrt(1 + r²) − 1 is 0 at 1e-9."""
        return 0.0

    def exact(self, order: int, prediction: Number, target: Number) -> Number:
        """The value (order 0) or a derivative in the prediction, exactly."""
        if not self.binary:
            return self.derivative(order, prediction - target)
        return self.derivative(order, prediction * target) * target**order

    def derivative(self, order: int, at: Number) -> Number:
        raise NotImplementedError

    def arguments(self) -> dict[str, Argument]:
        """What rebuilds this loss when it is passed to the class."""
        return {name: getattr(self, name) for name in self.stored}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value}' for key, value in self.arguments().items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and type(other) is type(self) and other.arguments() == self.arguments()

    def __hash__(self) -> int:
        return hash(type(self))
