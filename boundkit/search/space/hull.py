"""The smallest box that holds every run."""

from __future__ import annotations

from fractions import Fraction

from boundkit.arithmetic.exact import PRECISIONS, ends, precision
from boundkit.binding.setting import Setting
from boundkit.engines.exact.walk import solve
from boundkit.notation.operators import w_ref


def exact_hull(setting: Setting, allowed: float) -> tuple[list[Fraction], list[Fraction]]:
    """Its lower and upper corner, by enumeration. It holds the free points too, other than the comparison point."""
    instance = setting.instance(0)
    with precision(PRECISIONS[0]):
        lowest, highest = solve(instance, setting.exact_values(), allowed, with_hull=True).hull
    points = [each for name, each in instance.points.items() if name != w_ref.name]
    lower = [min(column) for column in zip([ends(each)[0] for each in lowest], *points, strict=True)]
    upper = [max(column) for column in zip([ends(each)[1] for each in highest], *points, strict=True)]
    return lower, upper
