"""The values that one number of the search space may take."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from boundkit.notation.parameters import Parameter

Number = int | Fraction

ROUND = [*map(Fraction, ("1", "1/2", "2", "1/4", "4", "1/10", "10", "1/100", "100", "1/1000", "1000"))]


@dataclass(frozen=True, eq=False)
class Scale:
    """`falsify` reads it through `at`, and Hypothesis through `simple`."""

    at: Callable[[float], Number]  # the value for a gene in [0, 1]
    simple: Sequence[Number]  # short values, the simplest first; they keep a check exact and a witness readable

    def among(self, numbers: str) -> Scale:
        """With these as its simple values."""
        return replace(self, simple=[*map(Fraction, numbers.split())])


def short(value: float, digits: int = 3) -> Fraction:
    return Fraction(f"{value:.{digits}g}")


def powers(low: float, high: float, digits: int = 3) -> Scale:
    """From 10^low to 10^high."""
    simple = [each for each in ROUND if 10 ** min(low, high) <= float(each) <= 10 ** max(low, high)]
    return Scale(lambda gene: short(10 ** (low + (high - low) * gene), digits), simple)


def mostly(usual: Number, part: float, otherwise: Scale) -> Scale:
    """`usual` on this part of the genes."""
    simple = [usual] * round(part / (1 - part) * len(otherwise.simple)) + [*otherwise.simple]
    return Scale(lambda gene: usual if gene < part else otherwise.at((gene - part) / (1 - part)), simple)


def signed(size: Scale, zero: float = 0.2) -> Scale:
    """Of either sign, and 0 on the part `zero` of the genes."""
    at, simple = mostly(0, zero, size).at, [sign * each for each in size.simple for sign in (1, -1)]
    return Scale(lambda gene: at(abs(2 * gene - 1)) * (1 if gene > 0.5 else -1), simple + [0] * (zero > 0))


def one_of(values: Sequence[Number]) -> Scale:
    return Scale(lambda gene: values[min(int(gene * len(values)), len(values) - 1)], values)


def count(largest: int, least: int = 1) -> Scale:
    """Whole numbers, of which the small ones get more than their share."""
    simple = [least + more for more in (0, 1, 2, 3, 4, 5, 7, 11, 15, 23, 31, 47, 63, 127) if more < largest]
    return Scale(lambda gene: least - 1 + round(largest ** (gene**1.4)), simple)


SHARE = Scale(lambda gene: short(min(max(1.3 * gene - 0.1, 0), 1), 2), ()).among("1 0 1/2 1/10")  # from 0 to 1


@cache
def within_domain(parameter: Parameter) -> Scale:
    """Closed ends included. A limit that mentions other parameters is left to the conditions."""
    ends = {kind: short(float(limit), 15) for kind, limit in parameter.limits if limit.is_number}
    low, high = ends.get("at_least", ends.get("above", Fraction(0))), ends.get("at_most", ends.get("below"))
    if parameter.is_integer:
        least = -(-low // 1) if "at_least" in ends else low // 1 + 1
        return count(1024 if high is None else int(high) - least + 1, least)
    near = powers(-4, -0.3).at

    def at(gene: float) -> Number:
        if gene < 0.05 and "at_least" in ends:
            return low
        if high is None:
            lean = 2 * gene - 1  # from 1e-6 to 1e6, and mostly near 1
            return low + short(10 ** (2 * lean + 4 * lean**3))
        if gene > 0.95 and "at_most" in ends:
            return high
        return low + (high - low) * (near((2 * gene) ** 0.5) if gene < 0.5 else 1 - near((2 - 2 * gene) ** 0.5))

    parts = ROUND if high is None else [(high - low) * each / 100 for each in (50, 25, 75, 10, 90, 1, 99)]
    return Scale(at, [low] * ("at_least" in ends) + [low + each for each in parts] + [at(1)] * ("at_most" in ends))
