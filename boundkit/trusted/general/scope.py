"""Reads a formula in the parameters as a rational function.

What is not rational, such as η_k, qᵗ or log n, becomes a symbol, and the region learns its bounds. No division is made
until the divisor is shown never to vanish.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import mul
from typing import NamedTuple

import sympy as sp
from flint import fmpq_poly

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter, j
from boundkit.trusted.general.language import LENGTHS, RADIUS, bare_symbols, index, known, write
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio, constant
from boundkit.trusted.general.region import Region
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.refusals import OutOfReach, Unproved

_PEELED = 6  # terms that are split off a sum or a product, and factors off a power
_HALF = sp.S.Half


@dataclass(frozen=True)
class Premises:
    """The conditions that are not bounds in the region: those that define a parameter, and those on every step."""

    definitions: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)
    per_step: tuple[sp.Rel, ...] = ()
    roots: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)  # a symbol, and the formula whose root it is


class Range(NamedTuple):
    """The values of an index: some that are split off the top, and the rest as one index of an inner scope."""

    last: list[Scope]
    rest: Scope | None
    running: Ratio
    low: Ratio
    high: Ratio


@dataclass(frozen=True)
class Scope:
    setting: Setting
    premises: Premises
    region: Region
    indices: Mapping[sp.Symbol, Ratio] = field(default_factory=dict)  # whole numbers

    def holds(self, number: Ratio, strict: bool = False) -> bool:
        return self.region.domain.holds(number, strict)

    def require(self, number: Ratio, what: str, strict: bool = False) -> None:
        if not self.holds(number, strict):
            raise Unproved(f"{what} is not shown to be {'positive' if strict else 'nonnegative'}")

    def formula(self, number: Ratio) -> sp.Expr:
        return self.region.symbols.formula(number)

    def with_indices(self, indices: Mapping[sp.Symbol, Ratio]) -> Scope:
        return replace(self, indices=indices)

    def bound(self, place: sp.Symbol, value: Ratio) -> Scope:
        if place in self.setting.reserved:
            raise OutOfReach(f"The index {place} hides a parameter of the same name.")
        return self.with_indices({**self.indices, place: value})

    def forked(self) -> Scope:
        """A scope that starts with what this one knows, and keeps to itself what it learns."""
        return replace(self, region=Region(self.region.symbols, self.region.domain))

    def assume(self, condition: sp.Rel) -> None:
        if isinstance(condition, sp.Ne):
            return
        small, large = condition.args if isinstance(condition, sp.Eq) else (condition.lts, condition.gts)
        for low in small.args if isinstance(small, sp.Max) and not condition.is_Equality else (small,):
            for high in large.args if isinstance(large, sp.Min) and not condition.is_Equality else (large,):
                gap = self.number(high) - self.number(low)
                self.region.assume(gap, isinstance(condition, sp.Lt | sp.Gt))
                if condition.is_Equality:
                    self.region.assume(-gap)

    def whole(self, node: sp.Expr) -> Ratio:
        if not (isinstance(node, sp.Expr) and node.is_integer):
            raise OutOfReach(f"{write(node)} is not known to be a whole number.")
        return self.number(node)

    def quotient(self, top: Ratio, bottom: Ratio) -> Ratio:
        if not bottom or not self.region.domain.is_defined(ONE / bottom):
            raise Unproved(f"{write(self.formula(bottom))} is a divisor, and is not shown to be nonzero")
        return top / bottom

    def number(self, node: sp.Basic) -> Ratio:
        if node.is_Rational:
            return constant(node.p, node.q)
        if node in self.indices:
            return self.indices[node]
        key = node, *self.indices.items()
        if key not in self.region.read:
            self.region.read[key] = self._read(node)
        return self.region.read[key]

    def _read(self, node: sp.Basic) -> Ratio:
        if self.region.parent and not self._varies(node):
            return replace(self, region=self.region.parent).number(node)
        match node:
            case Parameter():
                return self._parameter(node)
            case sp.Add():
                return sum(map(self.number, node.args), ZERO)
            case sp.Mul() | sp.Pow():
                return self._product_of(sp.Mul.make_args(node))
            case Indexed():
                return self._member(node.args[0], self.whole(node.args[1]))
            case sp.Sum() | sp.Product():
                return self._ranged(node)
            case sp.Min() | sp.Max() | sp.Abs():
                return self._chosen(node)
            case sp.exp() | sp.log() | sp.floor() | sp.ceiling():
                return self._function(type(node), self.number(node.args[0]))
            case op.Named():
                return self.number(node.args[1])
            case known():
                return self._measurement(node.args[0])
        return self._function(sp.exp, ONE) if node is sp.E else self._measurement(node)

    def _varies(self, node: sp.Basic) -> bool:
        free = bare_symbols(node)
        free |= {j} if free & self.setting.sequences else set()
        return any(self.region.varying(self.indices[each].variables) for each in free if each in self.indices)

    def _parameter(self, node: Parameter) -> Ratio:
        if node in self.premises.definitions:
            return self.with_indices({}).number(self.premises.definitions[node])
        if node in self.setting.sequences and j in self.indices:
            return self._member(node, self.indices[j])
        if node in self.premises.roots:
            return self.region.symbol(node, lambda: sp.sqrt(self.premises.roots[node]))[0]
        if node in self.setting.sequences or self.setting.parameters.get(node.name) != node:
            raise OutOfReach(f"{node} has no one value here.")
        return self.region.symbol(node, lambda: node, bool(node.is_integer))[0]

    def _measurement(self, node: sp.Basic) -> Ratio:
        if not self.setting.is_known_at_start(node):
            raise OutOfReach(f"A general proof has no rule for {write(node)[:200]} in this place.")
        symbol, is_new = self.region.symbol(node, lambda: known(node))
        if is_new and isinstance(node, LENGTHS):
            self.region.assume(symbol)
        return ZERO if isinstance(node, LENGTHS) and self.holds(-symbol) else symbol

    def starts_at_minimiser(self) -> bool:
        return self.region.has(RADIUS) and not self.number(RADIUS)

    # Step sizes

    def is_in_run(self, steps: Ratio) -> bool:
        """Whether the run that the claim looks at is shown to take at least so many steps."""
        plain = self.with_indices({})
        return any(
            all(self.holds(plain.number(each)) for each in needs) and self.holds(plain.number(reach) - steps)
            for reach, needs in self.setting.reaches
        )

    def _is_conditioned(self, step: Ratio) -> bool:
        """Whether the conditions on every step are about this one. They go up to t, or to the run's end."""
        t = self.setting.theorem.parameters.get("t")
        last = self.with_indices({}).number(t) if t is not None and t.is_integer else ONE
        return self.holds(step - 1) and (self.holds(last - step) or self.is_in_run(step))

    def _member(self, sequence: sp.Basic, step: Ratio) -> Ratio:
        if sequence not in self.setting.sequences:
            return self.with_indices({}).number(sequence)
        for condition in self.premises.per_step:
            defines = condition.is_Equality and condition.lhs == sequence[j] and not condition.rhs.has(sequence)
            if defines and not condition.has(*op.RANGED) and self._meets(condition, step):
                return self.with_indices({j: step}).number(condition.rhs)
        symbol, is_new = self.region.symbol((sequence, step), lambda: sequence[self.formula(step)])
        for condition in self.premises.per_step if is_new else ():
            for shift in _shifts(condition) if condition.has(sequence) else ():
                self.assume_at(condition, step - shift)
        return symbol

    def _meets(self, condition: sp.Rel, step: Ratio) -> bool:
        shifts = list(_shifts(condition))
        return bool(shifts) and all(self._is_conditioned(step + shift) for shift in shifts)

    def assume_at(self, condition: sp.Rel, step: Ratio) -> None:
        """Take in a condition at one step, if it is about that step, and the step sizes in it have been met."""
        members = [each.args for each in condition.atoms(Indexed) if each.args[0] in self.setting.sequences]
        there = self.with_indices({j: step})
        if self._meets(condition, step) and all(self.region.has((one, there.whole(at))) for one, at in members):
            with suppress(Unproved, OutOfReach):
                there.assume(condition)

    # Powers and other functions

    def _product_of(self, factors: tuple[sp.Expr, ...]) -> Ratio:
        found, radicand = ONE, ONE
        for factor in factors:
            if not factor.is_Pow:
                found *= self.number(factor)
                continue
            base, exponent = self.number(factor.base), factor.exp
            if (exponent - _HALF).is_Integer:  # sympy splits √(2x) into √2·√x, and here they are joined again
                self.require(base, f"the radicand {write(factor.base)}")
                radicand, exponent = radicand * base, exponent - _HALF
            found *= self.power(base, self.number(exponent), bool(exponent.is_integer))
        return found if radicand == ONE else found * self.root(radicand)

    def root(self, radicand: Ratio) -> Ratio:
        lead, factors = (radicand.top * radicand.bottom).factor()
        outside, inside = ONE / Ratio(radicand.bottom), Ratio(lead)
        for factor, power in factors:
            outside, inside = outside * Ratio(factor) ** (power // 2), inside * Ratio(factor) ** (power % 2)
        if (square := sp.sqrt(sp.Rational(int(lead.p), int(lead.q)))).is_Rational and inside == Ratio(lead):
            sign = self.region.domain.sign(outside)
            if sign:
                return outside * self.number(square) * sign
        symbol, is_new = self.region.symbol(("root", radicand), lambda: sp.sqrt(self.formula(radicand)))
        if is_new:
            self.region.assume(symbol, self.holds(radicand, strict=True))
            self.region.assume((radicand + 1) / 2 - symbol)
            self.region.assume(symbol * (radicand + 1) - radicand * 2)
        return symbol

    def power(self, base: Ratio, exponent: Ratio, is_whole: bool) -> Ratio:
        if (times := exponent.integer) is not None:
            return base**times if times >= 0 else self.quotient(ONE, base) ** -times
        outside = ONE
        if is_whole and not (self.holds(exponent) or self.holds(-exponent)):  # 2^(1 − s) is 2·2^(−s)
            for shift in (each for each in (1, -1, 2, -2) if self.holds(base, strict=True)):
                if self.holds((exponent + shift) * shift):
                    return self.power(base, exponent + shift, True) * self.power(base, Ratio(-shift), True)
        if not (is_whole and (self.holds(exponent) or self.holds(-exponent))):
            self.require(base, f"the base {write(self.formula(base))} of a power", strict=True)
        elif not self.holds(exponent):
            base, exponent = self.quotient(ONE, base), -exponent
        for _ in range(_peels(exponent)):
            if is_whole and self.holds(exponent - 1):
                outside, exponent = outside * base, exponent - 1
        if base == ONE:
            return ONE
        symbol, is_new = self.region.symbol((base, exponent), lambda: self.formula(base) ** self.formula(exponent))
        if is_new and self.holds(base):
            self.region.assume(symbol, self.holds(base, strict=True))
            for side in (1, -1):
                if self.holds(exponent) and self.holds((base - 1) * side):
                    self.region.assume((symbol - 1) * side)
        return outside * symbol

    def _function(self, kind: type, x: Ratio) -> Ratio:
        rounds = kind in (sp.floor, sp.ceiling)
        if (rounds and self.region.symbols.is_whole(x)) or (kind is sp.exp and not x):
            return x if rounds else ONE
        if kind is sp.log:
            self.require(x, f"the argument {write(self.formula(x))} of a logarithm", strict=True)
        y, is_new = self.region.symbol((kind, x), lambda: kind(self.formula(x)), rounds)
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
            self.region.assume(*bound)
        return y

    def _chosen(self, node: sp.Expr) -> Ratio:
        """The option that is shown to be the largest, or the least. If none is, a symbol that is beyond them all."""
        side = -1 if isinstance(node, sp.Min) else 1
        options = [*map(self.number, (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args)]
        for each in options:
            if all(self.holds((each - other) * side) for other in options):
                return each
        kind = sp.Min if side < 0 else sp.Max
        symbol, is_new = self.region.symbol((kind, frozenset(options)), lambda: kind(*map(self.formula, options)))
        for strict in (True, False) if is_new else ():
            if all(self.holds(each * -side, strict) for each in options):
                self.region.assume(symbol * -side, strict)
        for each in options if is_new else ():
            self.region.assume((symbol - each) * side)
        return symbol

    # Sums and products

    def range(self, place: sp.Symbol, first: sp.Expr, last: sp.Expr) -> Range:
        """Terms are split off the top while the range is shown not to be empty: Σ to s + 1 is Σ to s and one more."""
        low, high = self.whole(first), self.whole(last)
        values, length = list[Ratio](), (high - low + 1).integer
        for _ in range(_peels(high) if length is None else length * (length <= _PEELED)):
            if self.holds(high - low):
                values, high = [*values, high], high - 1
        peeled = [self.bound(place, each) for each in values]
        if self.holds(low - high - 1):
            return Range(peeled, None, ZERO, low, high)
        return self.whole_range(place, low, high)._replace(last=peeled)

    def whole_range(self, place: sp.Symbol, low: Ratio, high: Ratio) -> Range:
        region = Region(self.region.symbols, self.region.domain, self.region)
        running, _ = region.symbol(region.depth, lambda: index(f"_{region.depth}"), whole=True)
        region.assume(running - low)
        region.assume(high - running)
        return Range([], replace(self, region=region).bound(place, running), running, low, high)

    def _ranged(self, node: sp.Sum | sp.Product) -> Ratio:
        *inner, (place, first, last) = limits_of(node)
        term, span = node.func(node.function, *inner) if inner else node.function, self.range(place, first, last)
        peeled = [each.number(term) for each in span.last]
        if isinstance(node, sp.Product):
            return reduce(mul, peeled, self._multiplied(span, span.rest.number(term)) if span.rest else ONE)
        pieces = self.separated(span, span.rest.number(term)) if span.rest else []
        return sum([*peeled, *(fixed * self.added(span, moving) for fixed, moving in pieces)], ZERO)

    def separated(self, span: Range, term: Ratio) -> list[tuple[Ratio, Ratio]]:
        """The term as a sum of products, each of a factor that is the same for every index and one that is not."""
        assert span.rest is not None
        pieces = term.separated(span.rest.region.varying(term.variables))
        return [(self.quotient(Ratio(fixed.top), Ratio(fixed.bottom)), moving) for fixed, moving in pieces]

    def added(self, span: Range, term: Ratio) -> Ratio:
        """The sum of the term over the rest of the range."""
        assert span.rest is not None
        degree = int(term.top.total_degree())
        if (
            term.variables <= span.running.variables
            and term == span.running**degree
            and self.holds(span.high - span.low + 1)
        ):
            weights = enumerate(fmpq_poly.bernoulli_poly(degree + 1).coeffs())
            return sum((((span.high + 1) ** at - span.low**at) * Ratio(each) for at, each in weights), ZERO) / (
                degree + 1
            )
        symbol, is_new = self._range_symbol(sp.Sum, span, term)
        for side in (1, -1):
            if is_new and span.rest.holds(term * side):
                self.region.assume(
                    symbol * side, self.holds(span.high - span.low) and span.rest.holds(term * side, True)
                )
        return symbol

    def _multiplied(self, span: Range, term: Ratio) -> Ratio:
        assert span.rest is not None
        length = span.high - span.low + 1
        if not span.rest.region.varying(term.variables) and self.holds(length) and self.region.domain.is_defined(term):
            return self.power(term, length, is_whole=True)
        symbol, is_new = self._range_symbol(sp.Product, span, term)
        if is_new and span.rest.holds(term):
            self.region.assume(symbol, span.rest.holds(term, strict=True))
            for side in (1, -1):
                if span.rest.holds((term - 1) * side):
                    self.region.assume((symbol - 1) * side)
        return symbol

    def _range_symbol(self, kind: type, span: Range, term: Ratio) -> tuple[Ratio, bool]:
        ends = span.running, span.low, span.high
        return self.region.symbol((kind, term, *ends), lambda: kind(self.formula(term), tuple(map(self.formula, ends))))


def _peels(number: Ratio) -> int:
    """How often 1 may be taken off. With t + 1 and t alike brought down to t − 2, their sums and powers are linked."""
    offset = (number.top // number.bottom).subs(dict.fromkeys(number.variables, 0))
    times = (Ratio(offset) + 2).integer
    return times if times is not None and times <= _PEELED else 0


def limits_of(node: sp.Expr) -> list[sp.Tuple]:
    """The ranges of a sum, a product or a mean, innermost first."""
    if not all(len(each) == 3 and isinstance(each[0], Parameter) and each[0].is_integer for each in node.limits):
        raise OutOfReach(f"In {write(node)[:200]}, a range is not of the form (k, 1, t).")
    places = [each[0] for each in node.limits]
    if isinstance(node, op.average) and any(end.has(*places) for each in node.limits for end in each[1:]):
        raise OutOfReach(f"In {write(node)[:200]}, one range depends on another.")
    return list(node.limits)


def _shifts(condition: sp.Rel) -> Iterator[int]:
    """The c of each step j + c that a condition on every step names; none, if it is not of that simple form."""
    shifts = {sp.S.Zero, *(each.args[1] - j for each in condition.atoms(Indexed) if each.has(j))}
    if all(each.is_Integer for each in shifts) and not condition.has(*op.RANGED):
        yield from sorted(map(int, shifts))
