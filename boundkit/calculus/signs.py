"""The sign of a formula in constants, where their domains and a theorem's conditions decide it."""

from __future__ import annotations

import math
from collections.abc import Sequence

import sympy as sp


def sign(value: sp.Expr, positive: Sequence[sp.Expr]) -> int | None:
    """−1, 0 or 1, or None if it is not known. Each formula in `positive` is taken to be above 0.

    The constants are in general position: one that is at least 0, and not always 0, counts as positive.
    """
    if value.is_zero:
        return 0
    if value.is_nonnegative or value.is_nonpositive:
        return 1 if value.is_nonnegative else -1
    if value.is_Mul:
        return _of_factors(value, positive)
    if value.is_Pow:
        base = sign(value.base, positive)
        return 1 if base == 1 or value.exp.is_even else base if value.exp.is_odd else None
    if isinstance(value, sp.log):
        return sign(sp.together(value.args[0] - 1), positive)
    if isinstance(value, sp.Add | sp.Min | sp.Max):
        parts = {sign(each, positive) for each in value.args}
        if parts in ({1}, {-1}):
            return parts.pop()
    if value.is_Add and value.has(sp.log) and isinstance(whole := sp.logcombine(value, force=True), sp.log):
        return sign(whole, positive)
    for known in positive:
        ratio = sp.cancel(value / known)
        if ratio.is_positive or ratio.is_negative or sp.cancel(value - known).is_nonnegative:
            return -1 if ratio.is_negative else 1
    if not value.is_Add:
        return None
    factored = sp.factor(value)
    return _by_tangent(value, positive) or (None if factored.is_Add else _of_factors(factored, positive))


def _of_factors(product: sp.Expr, positive: Sequence[sp.Expr]) -> int | None:
    signs = [sign(factor, positive) for factor in sp.Mul.make_args(product)]
    return None if None in signs else math.prod(each or 0 for each in signs)


def _by_tangent(value: sp.Expr, positive: Sequence[sp.Expr]) -> int | None:
    """Uses log y < y − 1 on a formula that is linear in one logarithm."""
    for logarithm in value.atoms(sp.log):
        marker = sp.Dummy()
        slope = sp.factor(value.xreplace({logarithm: marker}).diff(marker))
        direction = None if slope.has(marker) else sign(slope, positive)
        on_tangent = sp.factor(value.xreplace({logarithm: logarithm.args[0] - 1}))
        if direction and sign(on_tangent, positive) in (0, -direction):
            return -direction
    return None
