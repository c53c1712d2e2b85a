"""The values that one number of the search space may take."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache

from boundkit.notation.parameters import Parameter

Number = int | Fraction
Key = tuple[str | int, ...]  # what a number is, then which example, term or column it belongs to
Numbers = Mapping[Key, Number]

ROUND = [*map(Fraction, ("1", "1/2", "2", "1/4", "4", "1/10", "10", "1/100", "100", "1/1000", "1000"))]
LARGEST_SIZE = 10**6  # that a whole number may grow to


@dataclass(frozen=True, eq=False)
class Scale:
    """`falsify` draws from it with `at` and moves on it with `times`. Hypothesis reads `simple`."""

    at: Callable[[float], Number]  # the quantile function
    simple: Sequence[Number]  # short values, the simplest first; they keep a check exact and a witness readable
    times: Callable[[Number, float], Number] | None = None  # a value times a factor, kept on the scale

    def near(self, value: Number) -> Number:
        """A scale without `times` has only its simple values."""
        return value if self.times else min(self.simple, key=lambda each: abs(float(each - value)))

    def among(self, numbers: str) -> Scale:
        """With these as its simple values."""
        return replace(self, simple=[*map(Fraction, numbers.split())])


def short(value: float | Fraction, digits: int = 3) -> Fraction:
    return Fraction(*Decimal(f"{float(value):.{digits}g}").as_integer_ratio())


def powers(*exponents: float, digits: int = 3, least: float = math.inf) -> Scale:
    """Powers of ten, as likely to lie between any two neighbouring exponents as between any others.

    A move may go below them, down to `least`.
    """
    low, high = 10.0 ** min(exponents), 10.0 ** max(exponents)

    def at(share: float) -> Number:
        place = share * (len(exponents) - 1)
        first = min(int(place), len(exponents) - 2)
        return short(10 ** (exponents[first] + (exponents[first + 1] - exponents[first]) * (place - first)), digits)

    simple = [each for each in ROUND if low <= float(each) <= high]
    return Scale(at, simple, lambda value, factor: short(min(max(value * factor, min(low, least)), high), digits))


def mostly(usual: Number, part: float, otherwise: Scale) -> Scale:
    """`usual` with this chance."""
    simple = [usual] * round(part / (1 - part) * len(otherwise.simple)) + [*otherwise.simple]
    return Scale(
        lambda share: usual if share < part else otherwise.at((share - part) / (1 - part)), simple, otherwise.times
    )


def signed(size: Scale, zero: float = 0.2) -> Scale:
    """Of either sign, and 0 with the chance `zero`."""
    at, simple = mostly(0, zero, size).at, [sign * each for each in size.simple for sign in (1, -1)]

    def times(value: Number, factor: float) -> Number:
        return size.times(max(value, -value), factor) * (1 if value > 0 else -1) if size.times else value

    return Scale(
        lambda share: at(abs(2 * share - 1)) * (1 if share > 0.5 else -1),
        simple + [0] * (zero > 0),
        times if size.times else None,
    )


def one_of(values: Sequence[Number]) -> Scale:
    return Scale(lambda share: values[min(int(share * len(values)), len(values) - 1)], values)


def count(least: int = 1, most: int = LARGEST_SIZE) -> Scale:
    """Whole numbers. Those that are drawn are small, and grow only by `times`."""
    number = most - least + 1
    simple = [least + more for more in (0, 1, 2, 3, 4, 5, 7, 11, 15, 23, 31, 47, 63, 127) if more < number]

    def times(value: Number, factor: float) -> Number:
        rounded = (math.ceil if factor > 1 else math.floor)((value - least + 1) * factor)
        return least - 1 + min(max(rounded, 1), number)

    return Scale(lambda share: least - 1 + round(min(number, 24) ** share), simple, times)


def between(low: Fraction, high: Fraction, whole: bool = False) -> Scale:
    """Both ends included. It is even in the logarithm, where there is one."""

    def kept(value: float) -> Number:
        return min(max(round(value), math.ceil(low)), math.floor(high)) if whole else min(max(short(value), low), high)

    def at(share: float) -> Number:
        share = min(max(1.2 * share - 0.1, 0), 1)
        return kept(float(low) * float(high / low) ** share if low > 0 else low + (high - low) * share)

    return Scale(at, [at(0), at(1)], lambda value, factor: kept(value * factor))


SHARE = Scale(  # from 0 to 1
    lambda share: short(min(max(1.3 * share - 0.1, 0), 1), 2),
    [*map(Fraction, ("1", "0", "1/2", "1/10"))],
    lambda value, factor: short(min(max(value * factor, 1e-4), 1), 2),
)
_POSITIVE, _ODDS = powers(-8, -2, -1, -0.5, -0.2, 0, 0.2, 0.5, 1, 2, 8), powers(-6, -2, -1, -0.4, 0, 0.4, 1, 2, 6)


@cache
def within_domain(parameter: Parameter) -> Scale:
    """Closed ends included. A limit that mentions other parameters is left to the conditions."""
    ends = {kind: short(float(limit), 15) for kind, limit in parameter.limits if limit.is_number}
    low, high = ends.get("at_least", ends.get("above", Fraction(0))), ends.get("at_most", ends.get("below"))
    if parameter.is_integer:
        least = math.ceil(low) if "at_least" in ends else math.floor(low) + 1
        if high is None:
            return count(least, least - 1 + LARGEST_SIZE)
        return count(least, math.floor(high) if "at_most" in ends else math.ceil(high) - 1)
    size = _POSITIVE if high is None else _ODDS  # the distance from the low end, or the odds between the two ends

    def of_size(value: Number) -> Number:
        if high is None:
            return low + value
        return low + (high - low) * (short(value / (1 + value)) if value < 1 else 1 - short(1 / (1 + value)))

    def at(share: float) -> Number:
        if share < 0.15 and "at_least" in ends:
            return low
        return ends["at_most"] if share > 0.85 and "at_most" in ends else of_size(size.at(share))

    def times(value: Number, factor: float) -> Number:
        assert size.times
        room = 1 if high is None else max(high - value, (high - low) / 100 * (value >= high))
        return of_size(size.times(Fraction(value - low) / room, factor))

    parts = ROUND if high is None else [(high - low) * each / 100 for each in (50, 25, 75, 10, 90, 1, 99)]
    simple = [low] * ("at_least" in ends) + [low + each for each in parts] + [at(1)] * ("at_most" in ends)
    return Scale(at, simple, times)
