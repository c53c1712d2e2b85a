"""Losses that are quadratic between knots."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Number, rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.errors import InputError
from boundkit.notation.parsing import as_float, fraction
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Real
from boundkit.problems.frozen import FrozenList
from boundkit.problems.losses import table as loss_table
from boundkit.problems.losses.base import Argument, Kink, Loss, Profile, r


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


class Pieces(NamedTuple):
    """A spline on exact numbers."""

    knots: list[fmpq]
    pieces: list[Piece]
    slopes: dict[fmpq, fmpq]  # at the kinks

    def derivative(self, order: int, at: Number) -> Number:
        """On a ball, a ball that holds the values of every piece that it meets."""
        if isinstance(at, arb) and not (self.slopes and at.is_exact() and at in map(arb, self.slopes)):
            first, last = sum(at > knot for knot in self.knots), sum(not at < knot for knot in self.knots)
            value = self.pieces[first].derivative(order, at)
            for piece in self.pieces[first + 1 : last + 1]:
                value = arb(value).union(arb(piece.derivative(order, at)))
            return value
        at = at.fmpq() if isinstance(at, arb) else at
        if order == 1 and self.slopes and at in self.slopes:
            return self.slopes[at]
        return self.pieces[bisect_right(self.knots, at)].derivative(order, at)


class Spline(Loss):
    """Quadratic between the knots, with one more curvature than knots. At `centre` it is level, at `offset`.

    `jumps` says by how much the slope rises at each knot. If the centre is such a kink, `slope` is that on its right.
    """

    stored: tuple[str, ...] = "knots", "curvatures", "centre", "offset", "binary", "jumps", "slope"
    jumps: list[Fraction] | None = None
    slope: Fraction | None = None

    def __init__(
        self,
        knots: Sequence[Real],
        curvatures: Sequence[Real],
        centre: Real = 0,
        offset: Real = 0,
        binary: bool = False,
        *,
        jumps: Sequence[Real] | None = None,
        slope: Real | None = None,
    ) -> None:
        self.knots, self.curvatures = _read_list("knots", knots), _read_list("curvatures", curvatures)
        self.centre, self.offset = arrays.number("centre", centre), arrays.number("offset", offset)
        self.binary = arrays.flag("A spline's `binary`", binary)
        if len(self.curvatures) != len(self.knots) + 1 or any(a >= b for a, b in pairwise(self.knots)):
            raise InputError("A spline takes increasing knots, and one more curvature than knots.")
        if jumps is None and slope is None:
            return
        rises = [Fraction(0)] * len(self.knots) if jumps is None else _read_list("jumps", jumps)
        if len(rises) != len(self.knots):
            raise InputError("A spline takes as many jumps as knots.")
        right = Fraction(0) if slope is None else arrays.number("slope", slope)
        if right * (right - dict(zip(self.knots, rises, strict=True)).get(self.centre, 0)) > 0:
            raise InputError("A spline is level at its centre: `slope` must lie between 0 and the jump there.")
        if any(rises):
            self.jumps, self.slope = rises, right

    def arguments(self) -> dict[str, Argument]:
        return {name: value for name, value in super().arguments().items() if value is not None}

    @cached_property
    def spline(self) -> Spline:
        return self

    @cached_property
    def pieces(self) -> list[Piece]:
        home = bisect_right(self.knots, self.centre)
        pieces = {home: Piece(self.centre, self.curvatures[home], self.slope or Fraction(0), self.offset)}
        for at in (*range(home + 1, len(self.curvatures)), *reversed(range(home))):
            side, joint = (1, at - 1) if at > home else (-1, at)
            near, knot = pieces[at - side], self.knots[joint]
            slope = near.slope + (way := knot - near.anchor) * near.curvature
            value = near.value + way * (near.slope + slope) / 2
            pieces[at] = Piece(
                knot, self.curvatures[at], slope + side * self.jumps[joint] if self.jumps else slope, value
            )
        return [pieces[at] for at in sorted(pieces)]

    @cached_property
    def exact_pieces(self) -> Pieces:
        pieces = [Piece(*map(rational, vars(piece).values())) for piece in self.pieces]
        slopes = {rational(kink.at): rational(kink.slope) for kink in self.kinks}
        return Pieces([*map(rational, self.knots)], pieces, slopes)

    def derivative(self, order: int, at: Number) -> Number:
        return self.exact_pieces.derivative(order, at)

    @cached_property
    def profile(self) -> Profile:
        leftmost, rightmost = self._end_slopes()
        joints = zip(self.knots, pairwise(self.pieces), strict=True) if self.jumps else ()
        sides = [(knot, left.derivative(1, knot), right.derivative(1, knot)) for knot, (left, right) in joints]
        anchored = (piece.slope for piece in self.pieces)  # without jumps, these hold the slope at each knot
        slopes = [leftmost, rightmost, *anchored, *(slope for _, *both in sides for slope in both)]
        kinks = tuple(Kink(*map(sp.Rational, each)) for each in sides if each[1] != each[2])
        bends, rises = (min(self.curvatures), max(self.curvatures)), (leftmost < 0, rightmost > 0)
        return Profile(bends, (min(slopes), max(slopes)), self.lowest >= 0, attains=True, rises=rises, kinks=kinks)

    @cached_property
    def lowest(self) -> Fraction | float:
        if min(*self.curvatures, *self.jumps or (), 0) >= 0:
            return self.offset
        leftmost, rightmost = self._end_slopes()
        values = [piece.value for piece in self.pieces]
        for piece, low, high in self.spans():
            if piece.curvature > 0 and low < (bottom := piece.anchor - piece.slope / piece.curvature) < high:
                values.append(piece.derivative(0, bottom))
        return min(values) if leftmost <= 0 <= rightmost else -math.inf

    def _end_slopes(self) -> list[Fraction | float]:
        return [
            side * (math.inf if end.curvature > 0 else -math.inf) if end.curvature else end.slope
            for side, end in ((-1, self.pieces[0]), (1, self.pieces[-1]))
        ]

    @cached_property
    def cancellation(self) -> tuple[float, float]:
        if self.profile.curvature[0] >= 0 and self.offset >= 0:
            return 0.0, 0.0  # it adds numbers of one sign
        value, slope = (max(abs(float(getattr(piece, name))) for piece in self.pieces) for name in ("value", "slope"))
        return 8 * EPSILON * value, 8 * EPSILON * slope * (self.profile.curvature[0] < 0)

    def spans(self) -> Iterator[tuple[Piece, Fraction | float, Fraction | float]]:
        """Each piece with its two ends."""
        return zip(self.pieces, [-math.inf, *self.knots], [*self.knots, math.inf], strict=True)

    @cached_property
    def straight_pieces(self) -> list[tuple[Fraction | float, Fraction | float, Fraction]]:
        """The ends and the slope of each stretch on which it is linear."""
        by_slope = groupby(self.spans(), lambda span: None if span[0].curvature else span[0].slope)
        runs = [(slope, list(run)) for slope, run in by_slope if slope is not None]
        return [(run[0][1], run[-1][2], slope) for slope, run in runs]

    @cached_property
    def expression(self) -> sp.Expr:
        cases = [*(r <= knot for knot in self.knots), True]
        return sp.Piecewise(
            *((sp.expand(piece.derivative(0, r)), case) for piece, case in zip(self.pieces, cases, strict=True))
        )

    @cached_property
    def table(self) -> list[float]:
        pieces = [[*map(as_float, vars(piece).values())] for piece in self.pieces]
        at_kinks = {fraction(kink.at): float(kink.slope) for kink in self.kinks}
        slopes = [at_kinks.get(knot, math.nan) for knot in self.knots]
        return loss_table.spline_row(self.binary, [*map(float, self.knots)], pieces, slopes)


def spline_of(cases: Sequence[tuple[sp.Expr, sp.Interval]], binary: bool) -> Spline | None:
    """The spline with these formulas on these intervals. None unless they are quadratic, and it is level somewhere."""
    if not all(formula.is_polynomial(r) and sp.degree(formula, r) <= 2 for formula, _ in cases):
        return None
    numbers = [[formula.diff(r, order).subs(r, 0) for order in (2, 1, 0)] for formula, _ in cases]
    joints = [part.end for _, part in cases[:-1]]
    if not all(each.is_Rational for group in (joints, *numbers) for each in group):
        return None
    knots, pieces = [*map(fraction, joints)], [Piece(Fraction(0), *map(fraction, each)) for each in numbers]
    jumps = [
        b.derivative(1, knot) - a.derivative(1, knot) for knot, (a, b) in zip(knots, pairwise(pieces), strict=True)
    ]
    for centre in (*knots, *(-piece.slope / piece.curvature for piece in pieces if piece.curvature), Fraction(0)):
        left, right = (pieces[side(knots, centre)] for side in (bisect_left, bisect_right))
        if left.derivative(1, centre) * (slope := right.derivative(1, centre)) <= 0:
            curvatures = [piece.curvature for piece in pieces]
            return Spline(knots, curvatures, centre, right.derivative(0, centre), binary, jumps=jumps, slope=slope)
    return None


def _read_list(name: str, given: Sequence[Real]) -> list[Fraction]:
    if not isinstance(given, list | tuple) and getattr(given, "ndim", 0) != 1:
        raise InputError(f"A spline's {name} are a list of numbers, not {given!r:.60}.")
    limits.require(f"The number of {name}", len(given), limits.EXPRESSION_NODES)
    return FrozenList(arrays.number(name, each) for each in given)
