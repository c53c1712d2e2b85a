"""Takes a claim apart: what it measures at the end, what it adds up along the run, and what is known beforehand."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter
from boundkit.trusted.general import language as say
from boundkit.trusted.general.argument import Limit, Use
from boundkit.trusted.general.language import is_measured
from boundkit.trusted.general.rules.jensen import as_mean
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.translation import expanded, squared
from boundkit.trusted.refusals import Unproved

STATES = (op.Iterate, say.part)


class Term(NamedTuple):
    factor: sp.Expr
    core: sp.Expr  # 1, a measurement, or a sum of multiples of one measurement

    @property
    def whole(self) -> sp.Expr:
        return self.factor * self.core


def terms(number: sp.Expr, setting: Setting) -> Iterator[Term]:
    """Terms that add up to the number, with its expectations left implicit."""
    number = expanded(number) if isinstance(number, sp.Sum) else number
    if _is_factor(number, setting):
        yield Term(number, sp.S.One)
    elif isinstance(number, op.Statistic):
        yield from terms(number.args[0], setting)
    elif number.is_Add:
        yield from (term for each in number.args for term in terms(each, setting))
    elif number.is_Mul and len(measured := [each for each in number.args if not _is_factor(each, setting)]) == 1:
        yield from (Term(number / measured[0] * factor, core) for factor, core in terms(measured[0], setting))
    elif isinstance(number, sp.Sum):
        for factor, core in terms(number.function, setting):
            fixed, moving = factor.as_independent(*number.variables, as_Add=False)
            if core.has(*number.variables):
                yield Term(fixed, sp.Sum(moving * core, *number.limits))
            else:
                yield Term(fixed * sp.Sum(moving, *number.limits), core)
    else:
        yield Term(sp.S.One, number)


def _is_factor(number: sp.Expr, setting: Setting) -> bool:
    """Whether it is a coefficient. So are a distance from the start, and a root or a divisor that is known there."""
    if isinstance(number, op.LENGTHS):
        return bool(number.has(op.w)) and setting.is_known_at_start(number)
    if number.is_Pow and not (number.exp.is_Integer and number.exp > 0):
        return all(map(setting.is_known_at_start, number.atoms(op.Measurement)))
    return not is_measured(number) or (number.is_Mul and all(_is_factor(each, setting) for each in number.args))


def _has_roots(number: sp.Expr) -> bool:
    return any(not each.exp.is_integer for each in number.atoms(sp.Pow))


def is_mean(point: sp.Expr) -> bool:
    return any(isinstance(each, op.average | sp.Sum) and is_measured(each) for each in sp.Mul.make_args(point))


def in_time(node: sp.Basic, horizon: Parameter, value: sp.Expr) -> sp.Basic:
    """With another value for the horizon where it counts steps: in an index, a limit or an exponent."""
    if not node.has(horizon) or node == horizon:
        return node
    if isinstance(node, op.Iterate | Indexed | say.part | sp.Tuple):
        return node.subs(horizon, value)
    if node.is_Pow:
        return in_time(node.base, horizon, value) ** node.exp.subs(horizon, value)
    return node.func(*(in_time(each, horizon, value) for each in node.args))


@dataclass(frozen=True)
class Goal:
    """`small` ≤ `large`: the claim, or a lemma on the way, which may be about each index in a range."""

    setting: Setting
    small: sp.Expr
    large: sp.Expr
    ranges: tuple[Limit, ...] = ()
    is_claim: bool = False

    @cached_property
    def is_coupled(self) -> bool:
        gap = sp.Tuple(self.small, self.large)
        generalises = self.setting.mode == "E" and any(
            each.args[0] not in (op.w(1), op.w_star) for each in gap.atoms(op.L)
        )
        return bool(gap.has(op.neighbour)) or generalises

    @cached_property
    def terms(self) -> list[Term]:
        """Of `large` − `small`, with like terms together."""
        found: dict[sp.Expr, sp.Expr] = {}
        for sign, side in ((1, self.large), (-1, self.small)):
            for factor, core in terms(side, self.setting):
                found[core] = found.get(core, sp.S.Zero) + sign * factor
        return [Term(factor, core) for core, factor in found.items() if factor != 0]

    @cached_property
    def with_powers(self) -> tuple[Goal, list[Use]]:
        """The goal with (1 + x)ᵗ for each exp(x·t) in its bound, and the facts that lead back from it."""
        powers, bounds = {}, []
        for each in sorted(self.large.atoms(sp.exp), key=sp.default_sort_key) if self.horizon is not None else ():
            x, times = sp.factor(each.args[0]).as_independent(self.horizon, as_Add=False)
            if times.is_integer and times != 1:
                powers[each] = (1 + x) ** times
                bounds.append(Use("exponential", (1 + x, times, each.args[0])))
        return replace(self, large=self.large.xreplace(powers)), bounds

    @cached_property
    def without_roots(self) -> Goal | None:
        """The goal about the square, if this is about a length and squaring rids its bound of every root."""
        if _has_roots(self.large) and not _has_roots(self.large**2) and _is_factor(self.large, self.setting):
            with suppress(Unproved):
                return replace(self, small=squared(self.small), large=self.large**2, is_claim=False)
        return None

    @cached_property
    def horizon(self) -> Parameter | None:
        """The number that says how far the run goes."""
        if self.ranges:
            return self.ranges[-1][0]
        sides = sp.Tuple(self.small, self.large)
        places = [point.args[isinstance(point, say.part)] for point in sides.atoms(*STATES)]
        places += [each.limits[-1][2] for each in sides.atoms(*op.RANGED) if each.has(*STATES)]
        found = {each for place in places for each in place.free_symbols} & {*self.setting.theorem.parameters.values()}
        free = found & (self.small.free_symbols | self.large.free_symbols)
        return max(free, key=lambda each: (each.name == "t", each.name), default=None)


@dataclass(frozen=True)
class Shape:
    """A goal as a statement about the steps done so far. Each term is one of `large` − `small`, times `scale`."""

    goal: Goal
    horizon: Parameter
    scale: sp.Expr
    final: list[Term]
    running: list[Term]
    fixed: list[Term]
    first: sp.Expr  # the horizon's value when no step, or no epoch, is done

    @classmethod
    def of(cls, goal: Goal) -> Shape | None:
        if (horizon := goal.horizon) is None:
            return None
        parts = [term for each in goal.terms for term in _without_means(each, goal.setting)]
        scale = _common_divisor(parts, horizon)
        parts = [Term(sp.Add(*(each * scale for each in sp.Add.make_args(factor))), core) for factor, core in parts]
        moving = [each for each in parts if horizon in each.core.free_symbols]
        running = [each for each in moving if isinstance(each.core, sp.Sum)]
        final = [each for each in moving if each not in running]
        points = (point for each in final for point in each.core.atoms(*STATES))
        firsts = [first for each in points if (first := _first_of(each, horizon, goal.setting)) is not None]
        firsts = firsts or [horizon + each.core.limits[-1][1] - 1 - each.core.limits[-1][2] for each in running]
        if not firsts or not all(each.is_Integer for each in firsts):
            return None
        return cls(goal, horizon, scale, final, running, [each for each in parts if each not in moving], min(firsts))

    @property
    def last(self) -> sp.Expr:
        """How many steps, or epochs, the goal is about at most."""
        return (self.goal.ranges[-1][2] if self.goal.ranges else self.horizon) - self.first

    def after(self, number: sp.Expr, done: sp.Expr) -> sp.Expr:
        """The number as it stands when only so many steps are done."""
        if self.goal.ranges:
            return number.subs(self.horizon, done + self.first)
        return in_time(number, self.horizon, done + self.first)

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """How many steps may be done when an induction begins. A rate that may be 0 has no power −1."""
        powers = sp.Tuple(*(each.factor for each in self.fixed)).atoms(sp.Pow)
        early = (self.after(each, sp.S.Zero) == 1 / each.base for each in powers if each.exp.has(self.horizon))
        return (0, 1) if any(early) else (0,)

    def rates(self, done: sp.Expr) -> list[sp.Expr]:
        """The factors by which terms of the bound change in the next step."""
        found = []
        bound = sp.Tuple(*(each.whole for each in (*self.running, *self.fixed)))
        for each in sorted(bound.atoms(sp.Pow, sp.Product), key=sp.default_sort_key):
            if each.is_Pow and (speed := sp.expand(each.exp).coeff(self.horizon)).is_Integer and speed:
                found.append(each.base**speed)
            elif isinstance(each, sp.Product) and each.limits[-1][2].has(self.horizon):
                place, _, last = each.limits[-1]
                found.append(each.function.subs(place, last.subs(self.horizon, done + 1 + self.first)))
        return list(dict.fromkeys(found))


def _without_means(term: Term, setting: Setting) -> Iterator[Term]:
    """Jensen's bound in place of a measurement of a mean of points, and a mean in place of a minimum."""
    if isinstance(term.core, op.least):
        weight, limits = least_weight(term.core, setting), term.core.limits
        total = _counted(sp.Sum(weight, *limits))
        yield from terms(term.factor / total * sp.Sum(weight * term.core.function, *limits), setting)
        return
    plain = term.core.base if term.core.is_Pow else term.core
    if not (isinstance(plain, op.L_S | op.L | op.dist) and is_mean(plain.args[0])):
        yield term
        return
    scale, weight, point, ranges = as_mean(plain.args[0])
    scale = _counted(scale)
    yield from terms(
        term.factor * scale * sp.Sum(weight * term.core.xreplace({plain.args[0]: point}), *ranges), setting
    )


def least_weight(least: op.least, setting: Setting) -> sp.Expr:
    """The step sizes, where the claim has them one by one."""
    place = least.limits[0][0]
    sizes = (each[place] for each in setting.sequences if setting.claim.has(each))
    return next(sizes, sp.S.One)


def _counted(number: sp.Expr) -> sp.Expr:
    """With each sum of a polynomial in closed form."""
    sums = (each for each in number.atoms(sp.Sum) if not each.has(Indexed) and each.function.is_polynomial())
    return number.xreplace({each: sp.factor(each.doit()) for each in sums})


def _common_divisor(parts: list[Term], horizon: Parameter) -> sp.Expr:
    """The least product that clears the horizon from the denominators, so that it need not be carried along."""
    powers: dict[sp.Expr, int] = {}
    for factor in (
        each for term in parts for piece in sp.Add.make_args(term.factor) for each in sp.Mul.make_args(piece)
    ):
        if factor.is_Pow and factor.exp.is_Integer and factor.exp < 0 and horizon in factor.base.free_symbols:
            powers[factor.base] = max(powers.get(factor.base, 0), -int(factor.exp))
    return sp.Mul(*(base**power for base, power in powers.items()))


def _first_of(point: op.Iterate, horizon: Parameter, setting: Setting) -> sp.Expr | None:
    steps = sp.expand(setting.locate(point).point.args[1])
    return sp.cancel(-steps.subs(horizon, 0) / steps.coeff(horizon)) if steps.coeff(horizon) else None
