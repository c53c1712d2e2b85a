"""Derives the constants of a loss from its formula."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.exact import Exact, Number, Undecided, compare, precision, rational, to_float
from boundkit.errors import ConditionError, InputError
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parameters import decimals
from boundkit.notation.parsing import as_float, fraction
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Real
from boundkit.problems.losses.base import Kink, Profile, Range, r, y, z
from boundkit.problems.losses.ranges import GIVING_UP, has_pole, pieces, range_of

Declared = Sequence[Real] | None  # the ends of a range

_SIZES = (0, *np.geomspace(1e-3, 300, 120), *np.geomspace(1e-12, 1e12, 25))
_GRID = sorted({Fraction(f"{side * size:.3g}") for side in (-1, 1) for size in _SIZES}, key=abs)


def in_one_variable(expression: sp.Expr) -> tuple[sp.Expr, bool]:
    """The loss as φ(r), and whether r is the margin rather than the residual."""
    if not isinstance(expression, sp.Expr):
        raise InputError(f"A loss is a sympy expression or a text, not {expression!r:.60}.")
    expression = decimals(expression)
    _require_notation(expression)
    symbols, ours = expression.free_symbols, {"z": z, "y": y}
    if len(symbols) == 1 and not any(each.name in ours for each in symbols):
        return _in_cases(expression.xreplace(dict.fromkeys(symbols, r))), False
    if {each.name for each in symbols} == set(ours):
        expression = expression.xreplace({each: ours[each.name] for each in symbols})
        for binary, prediction in ((False, r + y), (True, r / y)):
            reduced = expression.xreplace({z: prediction})
            reduced = reduced if reduced.free_symbols == {r} else sp.expand(reduced)
            if reduced.free_symbols == {r}:
                return _in_cases(reduced), binary
    raise InputError(f"The loss {expression} must be a function of the residual z - y, or of the margin y*z.")


def profile_of(phi: sp.Expr, curvature: Declared, slope: Declared, nonnegative: bool | None) -> Profile:
    """Derive what is not declared, and test all of it on a grid."""
    given = {"curvature": curvature, "slope": slope, "nonnegative": nonnegative}
    arrays.flag("`nonnegative`", nonnegative)
    bends = range_of(phi.diff(r, 2)) if curvature is None else _read_range(curvature)
    if bends is None:
        raise InputError(f"Cannot derive the range of the second derivative of {phi}. Declare curvature=(low, high).")
    tilts = (range_of(phi.diff(r)) if slope is None else _read_range(slope)) or (-math.inf, math.inf)
    with precision():
        kinks = tuple(_kinks(phi))
        convex = bends[0] >= 0 and all(kink.right > kink.left for kink in kinks)
        values, slopes, curvatures = (_samples(phi, order) for order in range(3))
        if nonnegative is None:
            bottom = convex and any(a == 0 and b >= 0 for a, b in zip(slopes, values, strict=True))
            nonnegative = bottom or bool(phi.is_nonnegative) or (range_of(phi) or (-1,))[0] >= 0
        _require_within(f"value of {phi}", values, (0 if nonnegative else -math.inf, math.inf))
        _require_within(f"slope of {phi}", slopes, tilts)
        _require_within(f"curvature of {phi}", curvatures, bends)
    attains = any(each <= 0 for each in slopes) and any(each >= 0 for each in slopes)
    rises = any(each < 0 for each in slopes), any(each > 0 for each in slopes)
    declared = tuple(name for name, value in given.items() if value is not None)
    return Profile(bends, tilts, bool(nonnegative), attains, rises, kinks, declared)


def _require_notation(expression: sp.Expr) -> None:
    for count, node in enumerate(sp.preorder_traversal(expression)):
        limits.require("The size of a loss", count, limits.LOSS_NODES)
        if not (node.is_Symbol or node.is_Rational or type(node) in OPERATIONS - {sp.floor, sp.ceiling}):
            raise InputError(f"A loss cannot hold {node}.")
        if node.is_Rational:
            as_float(fraction(node))
    limits.require("The degree of a loss", _degree(expression), limits.LOSS_DEGREE)


def _degree(node: sp.Basic) -> int:
    """About the degree of the polynomials that sympy meets when it multiplies the expression out."""
    if not node.free_symbols:
        return 0
    degrees = [*map(_degree, node.args)] or [1]
    if node.is_Pow and node.exp.is_Rational:
        return degrees[0] * max(abs(node.exp.p), 1)
    return sum(degrees) if node.is_Mul else max(degrees)


def _read_range(given: Sequence[Real]) -> Range:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise InputError(f"Declare a range as (low, high), not {given!r:.60}.")
    infinite = {"inf": math.inf, "oo": math.inf, "-inf": -math.inf, "-oo": -math.inf}
    low, high = (infinite.get(str(end)) or fraction(end) for end in given)
    return low, high


def _in_cases(phi: sp.Expr) -> sp.Expr:
    """φ with one formula on each interval, so that its derivatives are right at the joints too. It must not jump."""
    try:
        parts = pieces(phi.rewrite(sp.Piecewise) if phi.has(sp.Abs, sp.sign, sp.Min, sp.Max) else phi)
        cases = [(formula, part) for formula, part in parts if isinstance(part, sp.Interval)]
        defined = sp.Union(*(part for _, part in parts)) == sp.S.Reals and not any(has_pole(*case) for case in cases)
        breaks = [part.end for (left, part), (right, _) in pairwise(cases) if not _joined(phi, left, right, part.end)]
    except GIVING_UP as error:
        raise InputError(
            f"Cannot tell whether the loss {phi} is continuous. Write its cases as r <= number."
        ) from error
    if not defined:
        raise _not_smooth(phi)
    if breaks:
        raise InputError(f"The loss {phi} has a jump at r = {breaks[0]}, and must be continuous.")
    return sp.Piecewise(*((formula, r <= part.end) for formula, part in cases[:-1]), (cases[-1][0], True))


def _joined(phi: sp.Expr, left: sp.Expr, right: sp.Expr, joint: sp.Expr) -> bool:
    gaps = [gap.subs(r, joint) for gap in (left - phi, left - right)]
    with precision():
        return all(gap.is_finite and compare(Exact({})(gap), 0) == 0 for gap in gaps)


def _kinks(phi: sp.Expr) -> Iterator[Kink]:
    for (left, part), (right, _) in pairwise(pieces(phi)):
        kink = Kink(part.end, *(side.diff(r).subs(r, part.end) for side in (left, right)))
        if not (kink.left.is_finite and kink.right.is_finite):
            raise _not_smooth(phi)
        if compare(Exact({})(kink.left - kink.right), 0):
            yield kink


def _samples(phi: sp.Expr, order: int) -> list[Number]:
    derivative = phi.diff(r, order)
    try:
        samples = [Exact({r.name: rational(point)})(derivative) for point in _GRID]
    except (ZeroDivisionError, Undecided, ConditionError) as error:
        raise _not_smooth(phi) from error
    if any(math.isnan(to_float(value)) for point, value in zip(_GRID, samples, strict=True) if abs(point) < 1):
        raise _not_smooth(phi)
    return samples


def _require_within(what: str, samples: list[Number], span: Range) -> None:
    def outside(value: Number, end: Fraction | float, side: int) -> bool:
        return end == -side * math.inf if abs(end) == math.inf else side * (value - rational(end)) > 0

    for point, value in zip(_GRID, samples, strict=True):
        if outside(value, span[0], -1) or outside(value, span[1], 1):
            raise InputError(
                f"At r = {float(point):g} the {what} is {to_float(value):g}, outside [{span[0]}, {span[1]}]."
            )


def _not_smooth(phi: sp.Expr) -> InputError:
    return InputError(
        f"The loss {phi} must be defined, and have a bounded second derivative between its kinks, near every r."
    )
