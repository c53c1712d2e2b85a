"""The losses of one term: functions of the residual ⟨x, w⟩ − y, or of the margin y⟨x, w⟩ for labels ±1."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Exact, Number, rational
from boundkit.arithmetic.floats import EPSILON, Allowances
from boundkit.errors import InputError, unknown
from boundkit.notation.parsing import as_float, parse
from boundkit.problems.data import arrays
from boundkit.problems.losses import table as loss_table
from boundkit.problems.losses.formulas import Profile, in_one_variable, profile_of, r, y, z

_LONGEST_FRACTION = 1_000  # bits; a formula multiplies the length of a fraction at every step
_ZERO, _ONE = Fraction(0), Fraction(1)


class Loss:
    """φ(r), where r is the residual or, if `binary`, the margin."""

    binary = False
    # A subclass gives these as values or as cached properties.
    profile: Any  # a `Profile`
    expression: Any  # φ(r) in sympy
    table: Any  # its row for `loss_table`
    straight_pieces: Any = ()  # the ends and the slope of each, as far as they are known
    cancellation: Any = 0.0  # how far off its value in floats may be, however small: sqrt(1 + r²) − 1 is 0 at 1e-9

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
    """Quadratic between the knots, with one more curvature than knots. At `centre` it is level, at `offset`."""

    def __init__(
        self, knots: Sequence[Any], curvatures: Sequence[Any], centre: Any = 0, offset: Any = 0, binary: bool = False
    ) -> None:
        self.knots, self.curvatures = _read_list("knots", knots), _read_list("curvatures", curvatures)
        self.centre, self.offset = arrays.number("centre", centre), arrays.number("offset", offset)
        if binary not in (False, True):
            raise InputError(f"A spline's `binary` is True or False, not {binary!r:.60}.")
        self.binary = bool(binary)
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
    def profile(self) -> Profile:
        curvature = min(self.curvatures), max(self.curvatures)
        leftmost, rightmost = (
            side * (math.inf if end.curvature > 0 else -math.inf) if end.curvature else end.slope
            for side, end in ((-1, self.pieces[0]), (1, self.pieces[-1]))
        )
        slopes = [leftmost, rightmost, *(piece.slope for piece in self.pieces)]
        lowest = self.offset if curvature[0] >= 0 else self._lowest() if leftmost <= 0 <= rightmost else -math.inf
        rises = leftmost < 0, rightmost > 0
        return Profile(curvature, (min(slopes), max(slopes)), lowest >= 0, attains=True, rises=rises)

    @cached_property
    def cancellation(self) -> float:
        if self.offset >= 0 and self.profile.curvature[0] >= 0:
            return 0.0
        return 8 * EPSILON * max(abs(float(piece.value)) for piece in self.pieces)

    def _lowest(self) -> Fraction:
        """The least value at a knot or at the bottom of a piece."""
        values = [piece.value for piece in self.pieces]
        for piece, low, high in self._spans():
            if piece.curvature > 0 and low < (bottom := piece.anchor - piece.slope / piece.curvature) < high:
                values.append(piece.derivative(0, bottom))
        return min(values)

    def _spans(self) -> Iterator[tuple[Piece, Any, Any]]:
        return zip(self.pieces, [-math.inf, *self.knots], [*self.knots, math.inf], strict=True)

    @cached_property
    def straight_pieces(self) -> list[tuple[float, float, float]]:
        runs = (list(run) for straight, run in groupby(self._spans(), lambda span: not span[0].curvature) if straight)
        return [(float(run[0][1]), float(run[-1][2]), float(run[0][0].slope)) for run in runs]

    @cached_property
    def expression(self) -> sp.Expr:
        cases = [*(r <= knot for knot in self.knots), True]
        return sp.Piecewise(
            *((sp.expand(piece.derivative(0, r)), case) for piece, case in zip(self.pieces, cases, strict=True))
        )

    @cached_property
    def table(self) -> list[float]:
        pieces = [[*map(as_float, vars(piece).values())] for piece in self.pieces]
        return loss_table.spline_row(self.binary, self.knots, pieces)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "exact_pieces"}


def _read_list(name: str, given: Any) -> list[Fraction]:
    if not isinstance(given, list | tuple) and getattr(given, "ndim", 0) != 1:
        raise InputError(f"A spline's {name} are a list of numbers, not {given!r:.60}.")
    limits.require(f"The number of {name}", len(given), limits.EXPRESSION_NODES)
    return [arrays.number(name, each) for each in given]


class LeastSquares(Spline):
    """r²/2."""

    def __init__(self) -> None:
        super().__init__([], [1])

    def arguments(self) -> dict[str, Any]:
        return {}


class Huber(Spline):
    """r²/2 up to |r| = tau, then linear."""

    def __init__(self, tau: Any = 1) -> None:
        self.tau = arrays.number("Huber's threshold", tau)
        if self.tau <= 0:
            raise InputError(f"Huber's threshold must be positive, not {tau}.")
        self.knots, self.curvatures = [-self.tau, self.tau], [_ZERO, _ONE, _ZERO]
        self.centre = self.offset = _ZERO
        # A search builds very many of these, so nothing is left to derive.
        self.profile = Profile((_ZERO, _ONE), (-self.tau, self.tau), True, attains=True, rises=(True, True))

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
    def cancellation(self) -> float:
        with np.errstate(all="ignore"):
            errors = Allowances({r.name: np.linspace(-1, 1, 5)})(self.expression).error
        return 4 * float(np.max(errors, where=np.isfinite(errors), initial=0))

    @cached_property
    def derivatives(self) -> list[sp.Expr]:
        return [self.expression, self.expression.diff(r), self.expression.diff(r, 2)]

    def derivative(self, order: int, at: Number) -> Number:
        if isinstance(at, fmpq) and at.height_bits() > _LONGEST_FRACTION:
            at = arb(at)
        return Exact({r.name: at})(self.derivatives[order])

    @cached_property
    def table(self) -> list[float]:
        return loss_table.program_row(self.binary, self.derivatives)


class Logistic(Formula):
    """log(1 + exp(−r)) at the margin r."""

    binary = True
    expression = sp.log(1 + sp.exp(-r))
    profile = Profile(
        (Fraction(0), Fraction(1, 4)), (Fraction(-1), Fraction(0)), True, attains=False, rises=(True, False)
    )
    table = loss_table.LOGISTIC_ROW
    cancellation = 0.0

    def __init__(self) -> None:
        pass

    def arguments(self) -> dict[str, Any]:
        return {}


class GemanMcClure(Formula):
    """r²/(2(1 + r²)): smooth, bounded and not convex."""

    _STEEPEST = Fraction("0.32475952641916449254")  # 3√3/16, rounded up
    expression = r**2 / (2 * (1 + r**2))
    cancellation = 0.0
    profile = Profile((Fraction(-1, 4), Fraction(1)), (-_STEEPEST, _STEEPEST), True, attains=True, rises=(True, True))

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
    key = "-".join(name.lower().replace("_", " ").split())
    if key == "huber" and threshold:
        return Huber(threshold)
    if key in NAMED and not threshold:
        return NAMED[key]()
    if threshold or key.replace("-", "").isalpha():
        raise unknown("loss", text, NAMED)
    return Formula(text)
