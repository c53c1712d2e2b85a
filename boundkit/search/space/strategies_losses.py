"""Random smooth losses: the named ones, and splines."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from boundkit.errors import InputError
from boundkit.problems.losses.kinds import GemanMcClure, Huber, LeastSquares, Logistic, Loss, SmoothedHinge, Spline


def among(numbers: str) -> st.SearchStrategy[Fraction]:
    """One of these numbers; it shrinks toward the first. Short fractions keep a check exact and a witness readable."""
    return st.sampled_from([*map(Fraction, numbers.split())])


_WIDTHS = among("1 1/2 2 1/10 10 1/100")
_POSITIVE = among("1 1/2 2 1/10")


def losses(
    *, convex: bool = True, strongly_convex: bool = False, lipschitz: bool = False, nonnegative: bool = True
) -> st.SearchStrategy[Loss]:
    """Smooth losses with these properties. With `convex=False` none is convex; any other False asks nothing."""
    if strongly_convex and (lipschitz or not convex):
        raise InputError("A strongly convex loss is convex, and Lipschitz only on a box. Ask for one property fewer.")
    splines = _splines(convex, strongly_convex, lipschitz, nonnegative)
    squares, huber = st.just(LeastSquares()), _WIDTHS.map(Huber)
    if strongly_convex:
        return squares | splines
    if not convex:
        return splines | st.just(GemanMcClure())
    return st.one_of(*[squares] * (not lipschitz), huber, splines, st.sampled_from([SmoothedHinge(), Logistic()]))


@st.composite
def _splines(draw: st.DrawFn, convex: bool, strongly_convex: bool, lipschitz: bool, nonnegative: bool) -> Spline:
    """It has curvature 1 around its minimum at 0, and never falls away from there."""
    inner = _POSITIVE if strongly_convex else among("0 1 1/2 2 1/10" if convex else "0 1 -1 -1/2 2 -2")
    outer = st.just(Fraction(0)) if lipschitz else _POSITIVE if strongly_convex else among("0 0 1 1/10")
    sides = []
    for must_bend in (False, not convex):
        pieces = [(draw(_WIDTHS), Fraction(1))]
        pieces += [(draw(_WIDTHS), -draw(_POSITIVE))] if must_bend else []
        sides.append(_side(pieces + draw(st.lists(st.tuples(_WIDTHS, inner), max_size=2)), draw(outer)))
    (left_knots, left), (right_knots, right) = sides
    return Spline(
        [*(-knot for knot in reversed(left_knots)), *right_knots],
        [*reversed(left), *right[1:]],
        offset=draw(among("0 0 0 1" if nonnegative else "0 -1 1 -100")),
    )


def _side(pieces: list[tuple[Fraction, Fraction]], last: Fraction) -> tuple[list[Any], list[Any]]:
    """The knots and the curvatures on one side of 0, from each piece's width and curvature."""
    knots, curvatures, knot, slope = [], [], Fraction(0), Fraction(0)
    for width, wanted in pieces:
        curvature = max(wanted, -slope / width)
        knot, slope = knot + width, slope + curvature * width
        knots.append(knot)
        curvatures.append(curvature)
    return knots, [*curvatures, last]
