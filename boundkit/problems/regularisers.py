"""Closed convex regularisers: their values and their proximal maps, exactly. `proximal` has them in floats."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import sympy as sp
from flint import arb, fmpq

from boundkit.arithmetic.arrays import ExactArray, FloatArray
from boundkit.arithmetic.exact import Number, compare, larger, power, rational, smaller
from boundkit.errors import ConditionError, InputError, unknown
from boundkit.problems import proximal
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Real, Reals
from boundkit.problems.frozen import ByArguments, FrozenList
from boundkit.problems.losses.base import Loss
from boundkit.problems.losses.spline import Spline
from boundkit.problems.losses.typed import Formula

End = Fraction | list[Fraction] | None  # of every coordinate or of each; None leaves that side open
Limits = list[tuple[Fraction | None, Fraction | None]]

# Balls around a point on the boundary cannot show that it is not outside. So such points are known by identity.
_inside: dict[tuple[Regulariser | int, ...], list[Number]] = {}
_MOST_INSIDE = 50_000


class Regulariser(ByArguments):
    """The sum of `penalty` over the coordinates. It is infinite outside `lower` and `upper`, or outside `radius`."""

    stored: tuple[str, ...] = ()  # the attributes that its class takes as arguments
    penalty: Spline | None = None
    lower: End = None
    upper: End = None
    radius: Fraction | None = None

    def arguments(self) -> dict[str, Loss | End]:
        """What rebuilds it when it is passed to the class."""
        return {name: getattr(self, name) for name in self.stored}

    def limits(self, d: int) -> Limits:
        """The two ends of each coordinate."""
        for end in (self.lower, self.upper):
            if isinstance(end, list) and len(end) != d:
                raise InputError(f"The regulariser has bounds for {len(end)} coordinates, and the problem has {d}.")
        lower, upper = (end if isinstance(end, list) else [end] * d for end in (self.lower, self.upper))
        return [*zip(lower, upper, strict=True)]

    @property
    def bounded(self) -> bool:
        """Whether it is infinite outside a bounded set."""
        return self.radius is not None or None not in (self.lower, self.upper)

    def contains(self, point: Sequence[Number] | ExactArray) -> bool:
        """Whether it is finite at this exact point. On balls this may raise `Undecided`."""
        if (self, *map(id, point)) in _inside:
            return True
        if self.radius is not None:
            return compare(_square(point), rational(self.radius) ** 2) <= 0
        return all(
            (low is None or compare(entry, rational(low)) >= 0)
            and (high is None or compare(entry, rational(high)) <= 0)
            for entry, (low, high) in zip(point, self.limits(len(point)), strict=True)
        )

    def value(self, point: Sequence[Number] | ExactArray) -> Number:
        """Its value at an exact point, where that is finite."""
        if not self.contains(point):
            raise ConditionError(f"The risk is infinite at a point outside the {self}. Start inside, and project.")
        return sum((self.penalty.derivative(0, entry) for entry in point), fmpq(0)) if self.penalty else fmpq(0)

    def prox(self, point: Sequence[Number] | ExactArray, step: Number) -> list[Number]:
        """The minimiser of step·value(w) + ‖w − point‖²/2, exactly. It is continuous, so it compares no balls."""
        if step < 0:
            raise ConditionError("The step of a proximal map must not be negative.")
        if self.radius is not None:
            square = rational(self.radius) ** 2
            factor = power(square / larger(_square(point), square), fmpq(1, 2))
            return self.known_inside([entry * factor for entry in point])
        found = []
        for entry, (low, high) in zip(point, self.limits(len(point)), strict=True):
            entry = _shrunk(self.penalty, entry, step) if self.penalty else entry
            entry = entry if low is None else larger(entry, rational(low))
            found.append(entry if high is None else smaller(entry, rational(high)))
        return self.known_inside(found)

    def known_inside(self, point: list[Number]) -> list[Number]:
        """The point, which `contains` takes on trust from now on."""
        if any(isinstance(entry, arb) for entry in point):
            if len(_inside) > _MOST_INSIDE:
                _inside.clear()
            _inside[self, *map(id, point)] = [*point]  # which keeps those identities from being reused
        return point

    def table(self, d: int) -> FloatArray:
        """Its form for compiled code."""
        lower, upper = np.array(self.limits(d), dtype=float).T
        return proximal.table_of(
            self.penalty.table if self.penalty else None, lower, upper, float(self.radius or math.inf)
        )

    def _bound_by(self, lower: Real | Reals | None, upper: Real | Reals | None) -> None:
        self.lower, self.upper = _read_end("lower", lower, -math.inf), _read_end("upper", upper, math.inf)
        d = max(len(end) if isinstance(end, list) else 1 for end in (self.lower, self.upper))
        if any(low is not None and high is not None and low > high for low, high in self.limits(d)):
            raise InputError("The regulariser's lower bound lies above its upper bound.")


class L1(Regulariser):
    """weight·‖w‖₁."""

    stored = ("weight",)

    def __init__(self, weight: Real) -> None:
        self.weight = arrays.number("The weight of L1", weight)
        if self.weight < 0:
            raise InputError(f"The weight of L1 must not be negative, and is {float(self.weight):g}.")
        if self.weight:
            self.penalty = Spline([0], [0, 0], jumps=[2 * self.weight], slope=self.weight)

    def __str__(self) -> str:
        return f"l1 penalty {float(self.weight):g}"


class Box(Regulariser):
    """0 between two corners or two numbers, and infinite elsewhere. None leaves a side open."""

    stored = "lower", "upper"

    def __init__(self, lower: Real | Reals | None, upper: Real | Reals | None) -> None:
        self._bound_by(lower, upper)

    def __str__(self) -> str:
        if isinstance(self.lower, list) or isinstance(self.upper, list):
            return "box constraint"
        low, high = -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper
        return f"box constraint [{float(low):g}, {float(high):g}]"


class Ball(Regulariser):
    """0 where ‖w‖ ≤ radius, and infinite elsewhere."""

    stored = ("radius",)
    radius: Fraction

    def __init__(self, radius: Real) -> None:
        self.radius = arrays.number("The radius", radius)
        if self.radius <= 0:
            raise InputError(f"The radius must be positive, not {float(self.radius):g}.")

    def __str__(self) -> str:
        return f"ball of radius {float(self.radius):g}"


class Separable(Regulariser):
    """A user's own: the sum over the coordinates r of a convex, piecewise quadratic function, within optional bounds.

    The function is a text, a sympy expression or a `Spline`. Its proximal map is derived, so it fits the value.
    """

    stored = "penalty", "lower", "upper"

    def __init__(
        self, penalty: str | sp.Expr | Loss, lower: Real | Reals | None = None, upper: Real | Reals | None = None
    ) -> None:
        loss = penalty if isinstance(penalty, Loss) else Formula(penalty)
        if loss.profile.curvature[0] < 0:
            raise InputError(f"A regulariser must be convex, and {loss.expression} is not.")
        if loss.spline is None or loss.binary:
            raise InputError(
                "A regulariser is a function of one coordinate r that has a least value, and is quadratic with "
                f"rational coefficients between its knots. {loss.expression} is not."
            )
        self.penalty = loss.spline
        self._bound_by(lower, upper)

    def __str__(self) -> str:
        return "separable regulariser"


NAMED: dict[str, type[Regulariser]] = {"l1": L1, "box": Box, "ball": Ball}


def by_name(text: str) -> Regulariser:
    """A regulariser as the command line gives it: `l1:0.1`, `box:-1,1`, `ball:2`, or a formula in r."""
    name, colon, numbers = text.partition(":")
    key = name.strip().lower()
    if key in NAMED:
        arguments = numbers.split(",")
        if not numbers or len(arguments) != len(NAMED[key].stored):
            raise InputError(f"Write this regulariser as {key}:{','.join(NAMED[key].stored).upper()}.")
        return NAMED[key](*arguments)
    if colon or key.isalnum():
        raise unknown("regulariser", name, NAMED)
    return Separable(text)


def _read_end(name: str, given: Real | Reals | None, infinity: float) -> End:
    if np.iterable(given) and not isinstance(given, str):
        return FrozenList(arrays.vector(name, [*given], len([*given]), "columns").exact())
    return None if given is None or str(given).strip() == str(infinity) else arrays.number(name, given)


def _square(point: Sequence[Number] | ExactArray) -> Number:
    return sum((entry * entry for entry in point), fmpq(0))


def _shrunk(penalty: Spline, entry: Number, step: Number) -> Number:
    """The proximal map in one coordinate: each piece's own, held within that piece."""
    knots, pieces, _ = penalty.exact_pieces
    found, *others = (
        (entry - step * (piece.slope - piece.curvature * piece.anchor)) / (1 + step * piece.curvature)
        for piece in pieces
    )
    for knot, other in zip(knots, others, strict=True):
        found = smaller(found, knot) + larger(other, knot) - knot
    return found
