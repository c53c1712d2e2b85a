"""Losses that are quadratic between knots."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise

import sympy as sp
from flint import arb, fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Number, rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.errors import InputError
from boundkit.notation.parsing import as_float
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Real
from boundkit.problems.losses import table as loss_table
from boundkit.problems.losses.base import Loss, Profile, r


@dataclass(frozen=True)
class Piece:
    """curvature·s²/2 + slope·s + value, at s = r − anchor."""

    anchor: Fraction | fmpq
    curvature: Fraction | fmpq
    slope: Fraction | fmpq
    value: Fraction | fmpq

    def derivative(self, order: int, at: Number) -> Number:
        s = at - self.anchor
        if order == 0:
            return (s * self.curvature / 2 + self.slope) * s + self.value
        return s * self.curvature + self.slope if order == 1 else self.curvature


class Spline(Loss):
    """Quadratic between the knots, with one more curvature than knots. At `centre` it is level, at `offset`."""

    stored: tuple[str, ...] = "knots", "curvatures", "centre", "offset", "binary"

    def __init__(
        self,
        knots: Sequence[Real],
        curvatures: Sequence[Real],
        centre: Real = 0,
        offset: Real = 0,
        binary: bool = False,
    ) -> None:
        self.knots, self.curvatures = _read_list("knots", knots), _read_list("curvatures", curvatures)
        self.centre, self.offset = arrays.number("centre", centre), arrays.number("offset", offset)
        if binary not in (False, True):
            raise InputError(f"A spline's `binary` is True or False, not {binary!r:.60}.")
        self.binary = bool(binary)
        if len(self.curvatures) != len(self.knots) + 1 or any(a >= b for a, b in pairwise(self.knots)):
            raise InputError("A spline takes increasing knots, and one more curvature than knots.")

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

    def _spans(self) -> Iterator[tuple[Piece, Fraction | float, Fraction | float]]:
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

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "exact_pieces"}


def _read_list(name: str, given: Sequence[Real]) -> list[Fraction]:
    if not isinstance(given, list | tuple) and getattr(given, "ndim", 0) != 1:
        raise InputError(f"A spline's {name} are a list of numbers, not {given!r:.60}.")
    limits.require(f"The number of {name}", len(given), limits.EXPRESSION_NODES)
    return [arrays.number(name, each) for each in given]
