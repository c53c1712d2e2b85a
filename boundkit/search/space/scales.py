"""Maps from a gene in [0, 1] to a number. They span many orders of magnitude, and give 0, 1 and the ends a share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from boundkit.notation.parameters import Parameter

Number = Any  # an `int` or a `Fraction`
Scale = Callable[[float], Number]


def short(value: float, digits: int = 3) -> Fraction:
    return Fraction(f"{value:.{digits}g}")


def powers(low: float, high: float, digits: int = 3) -> Scale:
    """From 10^low to 10^high."""
    return lambda gene: short(10 ** (low + (high - low) * gene), digits)


def mostly(usual: Number, share: float, otherwise: Scale) -> Scale:
    """`usual` on the first `share` of the genes."""
    return lambda gene: usual if gene < share else otherwise((gene - share) / (1 - share))


def signed(size: Scale, zero: float = 0.2) -> Scale:
    return lambda gene: mostly(0, zero, size)(abs(2 * gene - 1)) * (1 if gene > 0.5 else -1)


def share(gene: float) -> Number:
    """From 0 to 1."""
    return short(min(max(1.3 * gene - 0.1, 0), 1), 2)


def one_of(values: Sequence[Number]) -> Scale:
    return lambda gene: values[min(int(gene * len(values)), len(values) - 1)]


def count(largest: float, least: int = 1) -> Scale:
    """Whole numbers, of which the small ones get more than their share."""
    return lambda gene: least - 1 + round(largest ** (gene**1.4))


def within_domain(parameter: Parameter) -> Scale:
    """For a parameter of which nothing else is known."""
    low, high = (
        next((float(limit) for kind, limit in parameter.limits if kind in kinds and limit.is_number), None)
        for kinds in (("above", "at_least"), ("below", "at_most"))
    )
    if parameter.is_integer:
        return count(1024 if high is None else high - (low or 0) + 1, int(low or 0))
    closed = {kind for kind, _ in parameter.limits}
    near = powers(-4, -0.3)

    def scale(gene: float) -> Number:
        if gene < 0.05 and "at_least" in closed and low is not None:
            return short(low, 15)
        if high is None:
            lean = 2 * gene - 1  # from 1e-6 to 1e6, and mostly near 1
            return short(low or 0, 15) + short(10 ** (2 * lean + 4 * lean**3))
        if gene > 0.95 and "at_most" in closed:
            return short(high, 15)
        part = near((2 * gene) ** 0.5) if gene < 0.5 else 1 - near((2 - 2 * gene) ** 0.5)
        return short(low or 0, 15) + (short(high, 15) - short(low or 0, 15)) * part

    return scale
