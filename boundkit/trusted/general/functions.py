"""Roots, powers and other functions of a rational function. One that is not rational is a symbol with bounds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import sympy as sp

from boundkit.arithmetic.exact import as_sympy
from boundkit.trusted.general.ratios import ONE, Ratio, constant, factored
from boundkit.trusted.general.region import Region

PEELED = 6  # terms that are split off a sum or a product, and factors off a power


def root(region: Region, radicand: Ratio, others: Iterable[Ratio] = ()) -> Ratio:
    """It is compared with the `others`, as √(t − 1) must be with √t."""
    lead, factors = factored(radicand.top * radicand.bottom)
    outside, inside = ONE / Ratio(radicand.bottom), Ratio(lead)
    for factor, times in factors:
        outside, inside = outside * Ratio(factor) ** (times // 2), inside * Ratio(factor) ** (times % 2)
    if (square := sp.sqrt(as_sympy(lead))).is_Rational and inside == Ratio(lead):
        sign = region.domain.sign(outside)
        if sign:
            return outside * constant(square.p, square.q) * sign
    symbol, is_new = region.symbol(("root", radicand), lambda: sp.sqrt(region.formula(radicand)))
    if is_new:
        region.assume(symbol, region.holds(radicand, strict=True))
        region.assume((radicand + 1) / 2 - symbol)
        region.assume(symbol * (radicand + 1) - radicand * 2)
        for other in filter(region.holds, others):
            if side := region.domain.sign(radicand - other**2):
                region.assume((symbol - other) * side)
                region.assume((radicand - symbol * other) * side)
    return symbol


def power(region: Region, base: Ratio, exponent: Ratio, is_whole: bool) -> Ratio:
    if (times := exponent.integer) is not None:
        return base**times if times >= 0 else region.quotient(ONE, base) ** -times
    outside = ONE
    if is_whole and not (region.holds(exponent) or region.holds(-exponent)):  # 2^(1 − s) is 2·2^(−s)
        for shift in (each for each in (1, -1, 2, -2) if region.holds(base, strict=True)):
            if region.holds((exponent + shift) * shift):
                return power(region, base, exponent + shift, True) * power(region, base, Ratio(-shift), True)
    if not (is_whole and (region.holds(exponent) or region.holds(-exponent))):
        region.require(base, "the base {} of a power", strict=not region.holds(exponent))
    elif not region.holds(exponent):
        base, exponent = region.quotient(ONE, base), -exponent
    for _ in range(peels(exponent)):
        if is_whole and region.holds(exponent - 1):
            outside, exponent = outside * base, exponent - 1
    if base == ONE:
        return ONE
    symbol, is_new = region.symbol((base, exponent), lambda: region.formula(base) ** region.formula(exponent))
    if is_new and region.holds(base):
        region.assume(symbol, region.holds(base, strict=True))
        for side in (1, -1):
            if region.holds(exponent) and region.holds((base - 1) * side):
                region.assume((symbol - 1) * side)
    return outside * symbol


def function(region: Region, kind: type, x: Ratio) -> Ratio:
    """exp, log, floor or ceiling."""
    rounds = kind in (sp.floor, sp.ceiling)
    if (rounds and region.symbols.is_whole(x)) or (kind is sp.exp and not x):
        return x if rounds else ONE
    if kind is sp.log:
        region.require(x, "the argument {} of a logarithm", strict=True)
    y, is_new = region.symbol((kind, x), lambda: kind(region.formula(x)), rounds)
    if not is_new:
        return y
    if rounds:
        excess = y - x if kind is sp.ceiling else x - y
        bounds = [(excess, False), (1 - excess, True)]
    elif kind is sp.log:
        bounds = [(y - 1 + ONE / x, False), (x - 1 - y, False)]
    elif x == ONE:
        bounds = [(y * 1000 - 2718, True), (2719 - y * 1000, True)]
    else:
        bounds = [(y, True), (y - 1 - x, False), (1 - y * (1 - x), False)]
    for bound in bounds:
        region.assume(*bound)
    return y


def extreme(region: Region, kind: type, options: Sequence[Ratio]) -> Ratio:
    """The option that is shown to be the largest, or the least. If none is, a symbol that is beyond them all."""
    side = -1 if kind is sp.Min else 1
    for each in options:
        if all(region.holds((each - other) * side) for other in options):
            return each
    symbol, is_new = region.symbol((kind, frozenset(options)), lambda: kind(*map(region.formula, options)))
    for strict in (True, False) if is_new else ():
        if all(region.holds(each * -side, strict) for each in options):
            region.assume(symbol * -side, strict)
    for each in options if is_new else ():
        region.assume((symbol - each) * side)
    return symbol


def peels(number: Ratio) -> int:
    """How often 1 may be taken off. With t + 1 and t alike brought down to t − 2, their sums and powers are linked."""
    offset = (number.top // number.bottom).subs(dict.fromkeys(number.variables, 0))
    times = (Ratio(offset) + 2).integer
    return times if times is not None and times <= PEELED else 0
