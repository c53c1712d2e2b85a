"""Where the user wants a parameter searched. A range is no condition: the theorem stays as it is."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import sympy as sp

from boundkit.binding.values import naming
from boundkit.errors import InputError, unknown
from boundkit.notation.parameters import Parameter, d
from boundkit.notation.parsing import Typed, read_value
from boundkit.search.space.scales import Scale, between
from boundkit.statements.theorem import Theorem


class Range(NamedTuple):
    """Both ends included. They are equal for a parameter that is held at one value."""

    low: sp.Expr
    high: sp.Expr

    def holds(self, value: float) -> bool:
        """Up to rounding."""
        return math.isclose(value, self.nearest(value), rel_tol=1e-12)

    def nearest(self, value: float) -> float:
        return min(max(value, float(self.low)), float(self.high))

    def scale(self, whole: bool) -> Scale:
        low, high = (Fraction(str(end if end.is_Rational else float(end))) for end in self)
        return between(low, high, whole)


def read_ranges(theorem: Theorem, ranges: Mapping[str, Typed] | None) -> dict[str, Range]:
    """Each is one number, a pair of them, or a text such as "10..1000"."""
    if not isinstance(ranges or {}, Mapping):
        raise InputError('`ranges` maps names to ranges, as in ranges={"t": (1000, 100000)}.')
    known, found = {**theorem.parameters, "d": d}, {}
    for key, given in (ranges or {}).items():
        if (name := str(key)) not in known:
            raise unknown("parameter", name, known)
        with naming(name):
            found[name] = _range(known[name], given)
    return found


def _range(parameter: Parameter, given: Typed) -> Range:
    read = read_value(given.split("..") if isinstance(given, str) else given)
    ends = read if isinstance(read, tuple) else (read,)
    if len(ends) not in (1, 2) or not all(each.is_number and each.is_real and abs(each) < 1e300 for each in ends):
        raise InputError(f"A range is one number or two, as in (10, 1000) or 10..1000, not {given!r:.60}.")
    low, high = (sp.ceiling(ends[0]), sp.floor(ends[-1])) if parameter.is_integer else (ends[0], ends[-1])
    if low > high:
        raise InputError(f"No {'whole ' * bool(parameter.is_integer)}number lies from {ends[0]} up to {ends[-1]}.")
    for limit in parameter.domain:
        if all(limit.func(end, limit.rhs) is sp.false for end in (low, high)):
            raise InputError(f"Nothing in this range meets {limit}.")
    return Range(low, high)
