"""Plans in which a potential with unknown coefficients stands for what the goal measures at the end.

The lemma is: potential + what was added up so far ≤ the bound so far. With epochs there is one more, within an epoch.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, product

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import k
from boundkit.proving.general.anatomy import Anatomy, fresh_index
from boundkit.proving.general.drafts import Draft, Plan, Sides, Task
from boundkit.proving.general.inductions import Induction
from boundkit.proving.general.offers import state_point
from boundkit.proving.general.system import steady
from boundkit.statements.assumptions import Smooth
from boundkit.trusted.general.argument import Use
from boundkit.trusted.general.terms import CONSTANT, Atom

_ZERO, _ONE = sp.S.Zero, sp.S.One


class Potentials:
    def __init__(self, induction: Induction, anatomy: Anatomy, given: Sequence[sp.Expr], thorough: bool) -> None:
        self.induction, self.anatomy, self.given, self.thorough = induction, anatomy, given, thorough
        self.shape, self.s, self.setting = induction.shape, induction.s, induction.setting
        self.coupled = induction.goal.is_coupled
        self.length = self.setting.period - 1 if self.setting.has_epochs else _ONE

    def plans(self) -> Iterator[Plan]:
        for rate in self.shape.rates(self.s) or [_ONE]:
            for weighted, clocks in product((False, True)[: 1 + (self.coupled and rate == 1)], self._clocks(rate)):
                is_dense = self.s**2 in clocks
                for first in (0, 1) if is_dense or self.given else self.shape.starts:  # momentum may start a step late
                    for extra in self._extras(clocks):
                        drafts = self._drafts(rate, weighted, clocks, first, extra)
                        yield Plan("a potential", drafts, is_dense=is_dense, views=2 * len(clocks))

    def _extras(self, clocks: Sequence[sp.Expr]) -> Iterator[list[sp.Expr]]:
        """The best constant of a sublinear rate also takes the gradient's square, with a weight that grows as s²."""
        yield []
        if self.thorough and self.s**2 in clocks and self.setting.assumed.constants(Smooth):
            yield [op.grad_norm(op.w(self.s + 1)) ** 2]

    def _clocks(self, rate: sp.Expr) -> Iterator[list[sp.Expr]]:
        """Lists of functions of s, with which the potential's terms may be multiplied."""
        s, size = self.s, self.induction.step_size
        yield [_ONE]
        if self.given or self.setting.has_epochs or self.coupled or rate != 1:
            return
        if self.setting.sequences:
            place = fresh_index(self.setting, "r")
            yield [_ONE, total := sp.Sum(size(place), (place, 1, s))]
            yield [_ONE, total, size(s + 1)]
            return
        yield [_ONE, s]
        scale = self.shape.scale.as_poly(self.shape.horizon)
        if self.thorough or len(self.anatomy.vectors) > 1 or (scale is not None and scale.degree() > 1):
            yield [_ONE, s, s**2]

    def _weight(self, weighted: bool, done: sp.Expr) -> sp.Expr:
        """It falls from 2 to 1, which absorbs a factor 1 + 1/(span + done) in each step, and does what e does."""
        if not weighted:
            return _ONE
        total, span = (self.length * each for each in (self.shape.last, self.shape.last + max(self.shape.first, 0)))
        adds_drifts = any(each.core.has(op.neighbour) for each in self.shape.running)
        return 2 * span / (span + done) * (total - done if adds_drifts else 1)

    def _drafts(
        self, rate: sp.Expr, weighted: bool, clocks: list[sp.Expr], first: int, extra: list[sp.Expr]
    ) -> list[Draft]:
        induction, s, anchor, unknowns = self.induction, self.s, self.anatomy.anchor, map(steady, count())
        small, large = induction.sides([*self.shape.running, *self.shape.fixed])
        # The distance to the anchor seldom needs a weight that changes, and leaves the search more room to go astray.
        lead = None if self.thorough or anchor is None else op.norm(op.w(s + 1) - anchor) ** 2
        weight, own = self._weight(weighted, s * self.length), [*self._terms(), *extra]
        terms = [clock * weight * each for clock in clocks for each in own if clock == 1 or each != lead]
        terms += [each.core for each in self.shape.fixed if _is_level(each.core)]
        carried = {next(unknowns): each for each in dict.fromkeys(terms)}
        counted = {next(unknowns): each for each in dict.fromkeys(self._counted(rate, clocks))}
        pieces = {CONSTANT: (small, large.subs(sp.E, 2) if weighted else large)}
        pieces |= {key: (each, _ZERO) for key, each in (carried | counted).items()}
        ranges, hypothesis = ((s, sp.Integer(first), self.shape.last),), Use("hypothesis", (s,), rate)
        start = Task("the start of the potential", induction.derivation(origin=_ZERO if first else None))
        if not self.setting.has_epochs:
            step = Task("the step of the potential", induction.derivation(hypothesis, origin=s))
            return [Draft(ranges, "induction", pieces, (start, step)), induction.concluded()]
        within = Use("lemma", (sp.Integer(induction.number), s, self.length), _ONE)
        step = Task("the end of an epoch", induction.derivation(hypothesis, within))
        epoch = self._epoch({key: (_ZERO, rate * each) for key, each in carried.items()}, weighted, unknowns)
        return [epoch, Draft(ranges, "induction", pieces, (start, step)), induction.concluded(1)]

    def _terms(self) -> Iterator[sp.Expr]:
        anatomy, steps = self.anatomy, self.s * self.setting.period
        if self.given:
            yield from (self.setting.translated(each).subs(k, self.s + 1) for each in self.given)
            return
        yield from anatomy.moving_terms(anatomy.carried, steps, self.coupled)
        for name in (each for each in anatomy.carried if each in anatomy.stored):
            yield from anatomy.stored_terms(name, steps, self.coupled)
        yield from (self.shape.after(each.core, self.s) for each in self.shape.final if self._is_new(each.core))

    def _is_new(self, core: sp.Expr) -> bool:
        """Whether the terms of the state lack what the goal measures at the end."""
        if isinstance(core, op.L_S):
            return self.coupled
        if not (core.is_Pow and isinstance(core.base, op.dist)) or (self.coupled and not core.has(op.neighbour)):
            return True
        return self.setting.has_epochs and not core.has(op.x)

    def _counted(self, rate: sp.Expr, clocks: Sequence[sp.Expr]) -> Iterator[sp.Expr]:
        """What the bound gains with the horizon is gained step by step."""
        shape, s = self.shape, self.s
        for factor, core in shape.fixed if rate == 1 else ():
            if _is_level(core):
                yield from (clock * core for clock in (*clocks[1:], s))
            elif not shape.goal.ranges and shape.horizon in shape.after(factor, s).free_symbols:
                yield from ((shape.last**power - s**power) * core for power in range(1, max(len(clocks), 2)))

    def _epoch(self, before: dict[Atom, Sides], weighted: bool, unknowns: Iterator[Atom]) -> Draft:
        """After r inner steps of epoch s + 1: what was added up and a potential, against the potential `before` it.

        A point that is kept for the next epoch has the weight r, and one that serves in this epoch the steps left.
        """
        s, r, anatomy, shape = self.s, fresh_index(self.setting, "r"), self.anatomy, self.shape
        steps, gained = s * self.setting.period + 1 + r, _ZERO
        for factor, core in (each for each in shape.running if len(each.core.limits) == 2):
            (place, first, last), (epoch, _, top) = core.limits
            partial = sp.Sum(core.function.subs(epoch, top), (place, first, last - self.length + r))
            gained += shape.after(factor * partial, s + 1).subs(sp.E, 2 if weighted else sp.E)
        terms = list(anatomy.moving_terms(anatomy.vectors, steps, self.coupled))
        for name, is_kept in anatomy.stored.items():
            point, own = state_point(self.setting, name, steps), list(anatomy.stored_terms(name, steps, self.coupled))
            own += [op.dist(point, op.neighbour(point)) ** 2] * (is_kept and self.coupled and not weighted)
            terms += [(r if is_kept else self.length - r) * each for each in own]
        terms = [self._weight(weighted, s * self.length + r) * each for each in terms]
        terms += [each.core * clock for each in shape.fixed if _is_level(each.core) for clock in (r, _ONE)]
        pieces = before | {CONSTANT: (-gained, _ZERO) if gained.could_extract_minus_sign() else (_ZERO, gained)}
        pieces |= {next(unknowns): (each, _ZERO) for each in terms}
        tasks = (
            Task("the start of an epoch", self.induction.derivation(origin=s * self.setting.period)),
            Task("an inner step", self.induction.derivation(Use("hypothesis", (r,), _ONE), origin=steps)),
        )
        return Draft(((s, _ZERO, shape.last - 1), (r, _ZERO, self.length)), "induction", pieces, tasks)


def _is_level(core: sp.Expr) -> bool:
    """Whether it is what a risk is measured from."""
    return core == op.L_inf or (isinstance(core, op.L_S) and isinstance(core.args[0], op.Point))
