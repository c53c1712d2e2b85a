"""Reads a formula in the parameters as a rational function.

What is not rational, such as η_k, qᵗ or log n, becomes a symbol, and the region learns its bounds.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import mul

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter, j
from boundkit.trusted.general.functions import PEELED, extreme, function, peels, power, root
from boundkit.trusted.general.language import RADIUS, bare_symbols, known, write
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio, constant
from boundkit.trusted.general.region import Region
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.spans import Span, limits_of
from boundkit.trusted.refusals import OutOfReach, Unproved

_HALF = sp.S.Half
_FIRST_RISK, _LEAST_RISKS = op.L_S(op.w(1)), (op.L_inf, op.L_S(op.w_S))


@dataclass(frozen=True)
class Premises:
    """The conditions that are not bounds in the region: those that define a parameter, and those on every step."""

    definitions: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)
    per_step: tuple[sp.Rel, ...] = ()
    roots: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)  # a symbol, and the formula whose root it is


@dataclass(frozen=True)
class Scope:
    setting: Setting
    premises: Premises
    region: Region
    indices: Mapping[sp.Symbol, Ratio] = field(default_factory=dict)  # whole numbers

    def holds(self, number: Ratio, strict: bool = False) -> bool:
        return self.region.domain.holds(number, strict)

    def require(self, number: Ratio, what: str, strict: bool = False) -> None:
        self.region.require(number, what, strict)

    def formula(self, number: Ratio) -> sp.Expr:
        return self.region.formula(number)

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
                return function(self.region, type(node), self.number(node.args[0]))
            case op.Named():
                return self.number(node.args[1])
            case known():
                return self._measurement(node.args[0])
        return function(self.region, sp.exp, ONE) if node is sp.E else self._measurement(node)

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
        if is_new and isinstance(node, (*op.LENGTHS, op.noise)):
            self.region.assume(symbol)
        if is_new and node in (_FIRST_RISK, *_LEAST_RISKS) and self.region.has(_FIRST_RISK):
            for least in filter(self.region.has, _LEAST_RISKS):
                self.region.assume(self.number(_FIRST_RISK) - self.number(least))
        return ZERO if isinstance(node, op.LENGTHS) and self.holds(-symbol) else symbol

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
                self.require(base, "the radicand {}")
                radicand, exponent = radicand * base, exponent - _HALF
            found *= power(self.region, base, self.number(exponent), bool(exponent.is_integer))
        return found if radicand == ONE else found * root(self.region, radicand, map(self.number, self.premises.roots))

    def _chosen(self, node: sp.Expr) -> Ratio:
        options = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
        return extreme(self.region, sp.Min if isinstance(node, sp.Min) else sp.Max, [*map(self.number, options)])

    # Sums and products

    def split(self, place: sp.Symbol, first: sp.Expr, last: sp.Expr) -> tuple[list[Scope], Span | None]:
        """The scopes of some terms that are split off the top, so that Σ to s + 1 is Σ to s and one more; the rest."""
        low, high = self.whole(first), self.whole(last)
        values, length = list[Ratio](), (high - low + 1).integer
        for _ in range(peels(high) if length is None else length * (length <= PEELED)):
            if self.holds(high - low):
                values, high = [*values, high], high - 1
        peeled = [self.bound(place, each) for each in values]
        return peeled, None if self.holds(low - high - 1) else Span(self.region, low, high)

    def along(self, place: sp.Symbol, span: Span) -> Scope:
        """The scope of any one term."""
        return replace(self, region=span.inner).bound(place, span.running)

    def inside(self, limits: Sequence[sp.Tuple]) -> Scope:
        """The scope of any one term of nested ranges, which are given innermost first."""
        scope = self
        for place, first, last in reversed(limits):
            scope = scope.along(place, Span(scope.region, scope.whole(first), scope.whole(last)))
        return scope

    def _ranged(self, node: sp.Sum | sp.Product) -> Ratio:
        *inner, (place, first, last) = limits_of(node)
        term = node.func(node.function, *inner) if inner else node.function
        scopes, span = self.split(place, first, last)
        parts = [each.number(term) for each in scopes]
        if span is not None:
            rest = self.along(place, span).number(term)
            if isinstance(node, sp.Product):
                parts.append(span.multiplied(rest))
            else:
                parts += [fixed * span.added(moving) for fixed, moving in span.separated(rest)]
        return reduce(mul, parts, ONE) if isinstance(node, sp.Product) else sum(parts, ZERO)


def _shifts(condition: sp.Rel) -> Iterator[int]:
    """The c of each step j + c that a condition on every step names; none, if it is not of that simple form."""
    shifts = {sp.S.Zero, *(each.args[1] - j for each in condition.atoms(Indexed) if each.has(j))}
    if all(each.is_Integer for each in shifts) and not condition.has(*op.RANGED):
        yield from sorted(map(int, shifts))
