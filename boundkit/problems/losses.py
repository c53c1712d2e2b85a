"""The losses of one term: functions of the residual ⟨x, w⟩ − y, or of the margin y⟨x, w⟩ for labels ±1."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb, fmpq

from boundkit.errors import InputError, unknown
from boundkit.notation.exact import Exact, Number, rational
from boundkit.notation.parsing import fraction, parse
from boundkit.problems import loss_table
from boundkit.problems.formulas import Profile, in_one_variable, profile_of, r, y, z

_LONGEST_FRACTION = 1_000  # bits; a formula multiplies the length of a fraction at every step


class Loss:
    """φ(r), where r is the residual or, if `binary`, the margin."""

    binary = False
    profile: Profile
    expression: sp.Expr  # φ(r)
    table: list[float]  # its row for `loss_table`

    def exact(self, order: int, prediction: Number, target: Number) -> Number:
        """The value (order 0) or a derivative in the prediction, exactly."""
        if not self.binary:
            return self.derivative(order, prediction - target)
        return self.derivative(order, prediction * target) * target**order

    def derivative(self, order: int, at: Number) -> Number:
        raise NotImplementedError

    def arguments(self) -> dict[str, Any]:
        """What rebuilds this loss when it is passed to the class."""
        return {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value}' for key, value in self.arguments().items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and type(other) is type(self) and other.arguments() == self.arguments()

    def __hash__(self) -> int:
        return hash(type(self))


@dataclass(frozen=True)
class Piece:
    """curvature·s²/2 + slope·s + value, at s = r − anchor."""

    anchor: Any
    curvature: Any
    slope: Any
    value: Any

    def derivative(self, order: int, at: Any) -> Any:
        s = at - self.anchor
        if order == 0:
            return (s * self.curvature / 2 + self.slope) * s + self.value
        return s * self.curvature + self.slope if order == 1 else self.curvature


class Spline(Loss):
    """Quadratic between the knots, with one more curvature than knots. At `centre` its slope is 0, its value `offset`."""

    def __init__(
        self, knots: Sequence[Any], curvatures: Sequence[Any], centre: Any = 0, offset: Any = 0, binary: bool = False
    ) -> None:
        self.knots, self.curvatures = [fraction(each) for each in knots], [fraction(each) for each in curvatures]
        self.centre, self.offset, self.binary = fraction(centre), fraction(offset), bool(binary)
        if len(self.curvatures) != len(self.knots) + 1 or any(a >= b for a, b in pairwise(self.knots)):
            raise InputError("A spline takes increasing knots, and one more curvature than knots.")

    def arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("knots", "curvatures", "centre", "offset", "binary")}

    @cached_property
    def pieces(self) -> list[Piece]:
        home = bisect_right(self.knots, self.centre)
        pieces = {home: Piece(self.centre, self.curvatures[home], Fraction(0), self.offset)}
        for at in (*range(home + 1, len(self.curvatures)), *reversed(range(home))):
            near, knot = (pieces[at - 1], self.knots[at - 1]) if at > home else (pieces[at + 1], self.knots[at])
            pieces[at] = Piece(knot, self.curvatures[at], near.derivative(1, knot), near.derivative(0, knot))
        return [pieces[at] for at in sorted(pieces)]

    @cached_property
    def exact_pieces(self) -> tuple[list[fmpq], list[Piece]]:
        return [*map(rational, self.knots)], [Piece(*map(rational, vars(piece).values())) for piece in self.pieces]

    def derivative(self, order: int, at: Number) -> Number:
        knots, pieces = self.exact_pieces
        if not isinstance(at, arb):
            return pieces[bisect_right(knots, at)].derivative(order, at)
        first, last = sum(at > knot for knot in knots), len(knots) - sum(at < knot for knot in knots)
        value = pieces[first].derivative(order, at)
        for piece in pieces[first + 1 : last + 1]:
            value = arb(value).union(arb(piece.derivative(order, at)))
        return value

    @cached_property
    def profile(self) -> Profile:  # type: ignore[override]
        left, right = self.pieces[0], self.pieces[-1]
        slopes: list[Any] = [piece.slope for piece in self.pieces]
        slopes += [side * math.copysign(math.inf, c) for side, c in ((-1, left.curvature), (1, right.curvature)) if c]
        falls = any(
            end.curvature < 0 or (not end.curvature and side * end.slope < 0) for side, end in ((-1, left), (1, right))
        )
        lows = [piece.value for piece in self.pieces]
        for piece, low, high in zip(self.pieces, [-math.inf, *self.knots], [*self.knots, math.inf], strict=True):
            if piece.curvature > 0 and low < (bottom := piece.anchor - piece.slope / piece.curvature) < high:
                lows.append(piece.derivative(0, bottom))
        curvature = min(self.curvatures), max(self.curvatures)
        return Profile(curvature, (min(slopes), max(slopes)), not falls and min(lows) >= 0, attains=True)

    @cached_property
    def expression(self) -> sp.Expr:  # type: ignore[override]
        cases = [*(r <= knot for knot in self.knots), True]
        return sp.Piecewise(
            *((sp.expand(piece.derivative(0, r)), case) for piece, case in zip(self.pieces, cases, strict=True))
        )

    @cached_property
    def table(self) -> list[float]:  # type: ignore[override]
        return loss_table.spline_row(self.binary, self.knots, [list(vars(piece).values()) for piece in self.pieces])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "exact_pieces"}


class LeastSquares(Spline):
    """r²/2."""

    def __init__(self) -> None:
        super().__init__([], [1])

    def arguments(self) -> dict[str, Any]:
        return {}


class Huber(Spline):
    """r²/2 up to |r| = tau, then linear."""

    def __init__(self, tau: Any = 1) -> None:
        self.tau = fraction(tau)
        if self.tau <= 0:
            raise InputError(f"Huber's threshold must be positive, not {tau}.")
        super().__init__([-self.tau, self.tau], [0, 1, 0])

    def arguments(self) -> dict[str, Any]:
        return {"tau": self.tau}


class SmoothedHinge(Spline):
    """1/2 − r up to the margin r = 0, then (1 − r)²/2 up to 1, then 0."""

    def __init__(self) -> None:
        super().__init__([0, 1], [0, 1, 0], centre=1, binary=True)

    def arguments(self) -> dict[str, Any]:
        return {}


class Formula(Loss):
    """A user's own loss: a sympy expression or a text in the residual r, or in the prediction z and the target y.

    Its constants are derived. Where sympy cannot do that, declare them: `curvature` and `slope` are the lowest and the
    highest values of φ″ and φ′. A result that rests on a declaration says so.
    """

    def __init__(self, expression: Any, *, curvature: Any = None, slope: Any = None, nonnegative: Any = None) -> None:
        if isinstance(expression, str):
            expression = parse(expression, {"r": r, "z": z, "y": y})
        self.expression, self.binary = in_one_variable(expression)
        declared = {"curvature": curvature, "slope": slope, "nonnegative": nonnegative}
        self.profile = profile_of(self.expression, **declared)

    def arguments(self) -> dict[str, Any]:
        declared = {name: getattr(self.profile, name) for name in self.profile.declared}
        return {"expression": self.expression.xreplace({r: y * z} if self.binary else {}), **declared}

    @cached_property
    def derivatives(self) -> list[sp.Expr]:
        return [self.expression, self.expression.diff(r), self.expression.diff(r, 2)]

    def derivative(self, order: int, at: Number) -> Number:
        if isinstance(at, fmpq) and at.height_bits() > _LONGEST_FRACTION:
            at = arb(at)
        return Exact({r.name: at})(self.derivatives[order])

    @cached_property
    def table(self) -> list[float]:  # type: ignore[override]
        return loss_table.program_row(self.binary, self.derivatives)


class Logistic(Formula):
    """log(1 + exp(−r)) at the margin r."""

    binary = True
    expression = sp.log(1 + sp.exp(-r))
    profile = Profile((Fraction(0), Fraction(1, 4)), (Fraction(-1), Fraction(0)), nonnegative=True, attains=False)
    table = loss_table.LOGISTIC_ROW

    def __init__(self) -> None:
        pass

    def arguments(self) -> dict[str, Any]:
        return {}


class GemanMcClure(Formula):
    """r²/(2(1 + r²)): smooth, bounded and not convex."""

    _STEEPEST = Fraction("0.32475952641916449254")  # 3√3/16, rounded up
    expression = r**2 / (2 * (1 + r**2))
    profile = Profile((Fraction(-1, 4), Fraction(1)), (-_STEEPEST, _STEEPEST), nonnegative=True, attains=False)

    def __init__(self) -> None:
        pass

    def arguments(self) -> dict[str, Any]:
        return {}


NAMED: dict[str, type[Loss]] = {
    "least-squares": LeastSquares,
    "huber": Huber,
    "logistic": Logistic,
    "smoothed-hinge": SmoothedHinge,
    "geman-mcclure": GemanMcClure,
}


def by_name(text: str) -> Loss:
    """A loss as the command line gives it: a name, `huber:0.5`, or a formula."""
    name, _, threshold = text.partition(":")
    key = name.strip().lower().replace("_", "-")
    if key == "huber" and threshold:
        return Huber(threshold)
    if key in NAMED and not threshold:
        return NAMED[key]()
    if key.replace("-", "").isalpha():
        raise unknown("loss", text, NAMED)
    return Formula(text)
