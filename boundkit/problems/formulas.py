"""Derives the constants of a loss from its formula."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.errors import InputError
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.exact import Exact, Undecided, compare, ends, precision, rational
from boundkit.notation.parameters import decimals
from boundkit.notation.parsing import fraction

r, z, y = sp.symbols("r z y", real=True)

Range = tuple[Any, Any]  # fractions, or infinite floats
_GRID = [Fraction(f"{side * size:.3g}") for side in (-1, 1) for size in (0, *np.geomspace(1e-3, 300, 120))]


@dataclass(frozen=True)
class Profile:
    """What certainly holds for a loss on the whole line."""

    curvature: Range
    slope: Range
    nonnegative: bool
    attains: bool  # on every line it reaches its infimum, if it is convex
    declared: tuple[str, ...] = ()  # the fields that rest on the user's word


def in_one_variable(expression: Any) -> tuple[sp.Expr, bool]:
    """The loss as φ(r), and whether r is the margin rather than the residual."""
    if not isinstance(expression, sp.Expr):
        raise InputError(f"A loss is a sympy expression or a text, not {expression!r}.")
    nodes = list(sp.preorder_traversal(expression := decimals(expression)))
    limits.require("The size of a loss", len(nodes), limits.EXPRESSION_NODES)
    for node in nodes:
        if not (node.is_Symbol or node.is_Rational or type(node) in OPERATIONS) or isinstance(
            node, sp.floor | sp.ceiling
        ):
            raise InputError(f"A loss cannot hold {node}.")
    ours = {"r": r, "z": z, "y": y}
    if len(expression.free_symbols) == 1 and expression.free_symbols.pop().name not in "zy":
        expression = expression.xreplace({expression.free_symbols.pop(): r})
    expression = expression.xreplace({each: ours.get(each.name, each) for each in expression.free_symbols})
    for binary, prediction in ((False, r + y), (True, r / y)):
        reduced = expression.xreplace({z: prediction})
        reduced = reduced if reduced.free_symbols == {r} else sp.expand(reduced)
        if reduced.free_symbols == {r}:
            return (
                sp.piecewise_fold(reduced.rewrite(sp.Piecewise))
                if reduced.has(sp.Abs, sp.sign, sp.Min, sp.Max)
                else reduced
            ), binary
    raise InputError(f"The loss {expression} must be a function of the residual z - y, or of the margin y*z.")


def profile_of(phi: sp.Expr, curvature: Any, slope: Any, nonnegative: Any) -> Profile:
    """Derive what is not declared, and test all of it on a grid."""
    _require_smooth_joints(phi)
    declared = {"curvature": curvature, "slope": slope, "nonnegative": nonnegative}
    curvature = _derived(phi.diff(r, 2)) if curvature is None else _read_range(curvature)
    if curvature is None:
        raise InputError(f"Cannot derive the range of the second derivative of {phi}. Declare curvature=(low, high).")
    slope = (_derived(phi.diff(r)) if slope is None else _read_range(slope)) or (-math.inf, math.inf)
    if nonnegative is None:
        nonnegative = bool(phi.is_nonnegative) or (_derived(phi) or (-1,))[0] >= 0
    _test_on_grid(phi, [(0 if nonnegative else -math.inf, math.inf), slope, curvature])
    names = tuple(name for name, value in declared.items() if value is not None)
    return Profile(curvature, slope, bool(nonnegative), attains=_rises_both_ways(phi), declared=names)


def _read_range(given: Any) -> Range:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise InputError(f"Declare a range as (low, high), not {given!r}.")
    low, high = (float(end) if str(end) in ("inf", "-inf") else fraction(end) for end in given)
    return low, high


def _pieces(function: sp.Expr) -> list[tuple[sp.Expr, sp.Interval]]:
    function = sp.piecewise_fold(function)
    cases = function.as_expr_set_pairs() if isinstance(function, sp.Piecewise) else [(function, sp.S.Reals)]
    parts = [(value, part) for value, where in cases for part in (where.args if where.is_Union else [where])]
    return [(value, part) for value, part in parts if isinstance(part, sp.Interval)]


def _require_smooth_joints(phi: sp.Expr) -> None:
    try:
        pieces = _pieces(phi)
        holes = [sp.singularities(each, r, part) for value, part in pieces for each in (value, value.diff(r))]
    except (NotImplementedError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot tell whether the loss {phi} is smooth. Write its cases as comparisons of r."
        ) from error
    if sp.Union(*(part.closure for _, part in pieces)) != sp.S.Reals or any(
        isinstance(each, sp.FiniteSet) for each in holes
    ):
        raise InputError(f"The loss {phi} must be defined and differentiable for every r.")
    for left, before in pieces:
        for right, after in pieces:
            if before.end == after.start and any(
                sp.simplify((left - right).diff(r, order).subs(r, before.end)) for order in (0, 1)
            ):
                raise InputError(f"The loss {phi} has a jump or a kink at r = {before.end}, and must be smooth.")


@lru_cache(maxsize=64)
def _derived(function: sp.Expr) -> Range | None:
    """The range over the line, from the stationary points and the ends of each piece. None if sympy cannot tell."""
    values = []
    try:
        for value, part in _pieces(function):
            if value.has(sp.cosh, sp.sinh, sp.tanh):
                value = value.rewrite(sp.exp)
            rate = sp.factor(sp.together(value.diff(r)))
            stationary = sp.solveset(sp.numer(rate), r, part) if rate != 0 else sp.S.EmptySet
            if stationary != sp.S.EmptySet and not isinstance(stationary, sp.FiniteSet):
                return None
            values += [value.subs(r, point) for point in stationary]
            values += [sp.limit(value, r, part.start, "+"), sp.limit(value, r, part.end, "-")]
        bounds = [_enclosure(sp.simplify(value)) for value in values]
    except (NotImplementedError, ValueError, TypeError, ArithmeticError, AttributeError, StopIteration, KeyError):
        return None
    return min(low for low, _ in bounds), max(high for _, high in bounds)


def _enclosure(value: sp.Expr) -> Range:
    if value in (sp.oo, -sp.oo):
        return float(value), float(value)
    with precision(64):
        return ends(Exact({})(value))


def _samples(function: sp.Expr) -> list[Any]:
    return [Exact({r.name: rational(point)})(function) for point in _GRID]


def _rises_both_ways(phi: sp.Expr) -> bool:
    with precision():
        slopes = _samples(phi.diff(r))
    return any(each < 0 for each in slopes) and any(each > 0 for each in slopes)


def _test_on_grid(phi: sp.Expr, ranges: list[Range]) -> None:
    for order, (name, (low, high)) in enumerate(zip(("value", "slope", "curvature"), ranges, strict=True)):
        try:
            with precision():
                for point, value in zip(_GRID, _samples(phi.diff(r, order)), strict=True):
                    sides = [
                        compare(value, rational(end) if abs(end) < math.inf else value + int(math.copysign(1, end)))
                        for end in (low, high)
                    ]
                    if sides[0] < 0 or sides[1] > 0:
                        raise InputError(
                            f"At r = {point} the {name} of {phi} is {float(value):g}, outside [{low}, {high}]."
                        )
        except (ZeroDivisionError, Undecided) as error:
            raise InputError(f"The loss {phi} must be defined and differentiable for every r.") from error
