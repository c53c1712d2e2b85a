"""Sums and products of a rational function over a range. One with no closed form is a symbol with bounds."""

from __future__ import annotations

import sympy as sp
from flint import fmpq_poly

from boundkit.notation import operators as op
from boundkit.notation.parameters import Parameter
from boundkit.trusted.general.functions import power
from boundkit.trusted.general.language import index, write
from boundkit.trusted.general.ratios import ZERO, Ratio
from boundkit.trusted.general.region import Region
from boundkit.trusted.refusals import OutOfReach


class Span:
    """The whole numbers from `low` to `high`. In the `inner` region, `running` is any one of them."""

    def __init__(self, outer: Region, low: Ratio, high: Ratio) -> None:
        self.outer, self.low, self.high = outer, low, high
        self.inner = inner = Region(outer.symbols, outer.domain, outer)
        self.running, _ = inner.symbol(inner.depth, lambda: index(f"_{inner.depth}"), whole=True)
        inner.assume(self.running - low)
        inner.assume(high - self.running)

    @property
    def ends(self) -> tuple[Ratio, Ratio, Ratio]:
        return self.running, self.low, self.high

    def separated(self, term: Ratio) -> list[tuple[Ratio, Ratio]]:
        """The term as a sum of products, each of a factor that is the same for every index and one that is not."""
        pieces = term.separated(self.inner.varying(term.variables))
        return [(self.outer.quotient(Ratio(fixed.top), Ratio(fixed.bottom)), moving) for fixed, moving in pieces]

    def added(self, term: Ratio) -> Ratio:
        outer, inner, degree = self.outer, self.inner, int(term.top.total_degree())
        is_power = term.variables <= self.running.variables and term == self.running**degree
        if is_power and outer.holds(self.high - self.low + 1):
            weights = enumerate(fmpq_poly.bernoulli_poly(degree + 1).coeffs())
            total = sum((((self.high + 1) ** at - self.low**at) * Ratio(each) for at, each in weights), ZERO)
            return total / (degree + 1)
        symbol, is_new = self._symbol(sp.Sum, term)
        for side in (1, -1):
            if is_new and inner.holds(term * side):
                outer.assume(symbol * side, outer.holds(self.high - self.low) and inner.holds(term * side, True))
        return symbol

    def multiplied(self, term: Ratio) -> Ratio:
        outer, inner, length = self.outer, self.inner, self.high - self.low + 1
        if not inner.varying(term.variables) and outer.holds(length) and outer.domain.is_defined(term):
            return power(outer, term, length, is_whole=True)
        symbol, is_new = self._symbol(sp.Product, term)
        if is_new and inner.holds(term):
            outer.assume(symbol, inner.holds(term, strict=True))
            for side in (1, -1):
                if inner.holds((term - 1) * side):
                    outer.assume((symbol - 1) * side)
        return symbol

    def _symbol(self, kind: type, term: Ratio) -> tuple[Ratio, bool]:
        formula = self.outer.formula
        return self.outer.symbol((kind, term, *self.ends), lambda: kind(formula(term), tuple(map(formula, self.ends))))


def limits_of(node: sp.Expr) -> list[sp.Tuple]:
    """The ranges of a sum, a product or a mean, innermost first."""
    if not all(len(each) == 3 and isinstance(each[0], Parameter) and each[0].is_integer for each in node.limits):
        raise OutOfReach(f"In {write(node)[:200]}, a range is not of the form (k, 1, t).")
    places = [each[0] for each in node.limits]
    if isinstance(node, op.average) and any(end.has(*places) for each in node.limits for end in each[1:]):
        raise OutOfReach(f"In {write(node)[:200]}, one range depends on another.")
    return list(node.limits)
