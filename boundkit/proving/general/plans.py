"""The ways to prove a goal, simplest first. Each is a list of drafts, of which the last is the goal itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import j, k
from boundkit.proving.general.drafts import Draft, Plan, Sides, Task
from boundkit.proving.general.offers import Bundle, use
from boundkit.proving.general.potentials import Anatomy, fresh_index
from boundkit.proving.general.shapes import STATES, Goal, Shape, Term
from boundkit.statements import assumptions as own
from boundkit.trusted.general import language as say
from boundkit.trusted.general.argument import Derivation, Use
from boundkit.trusted.general.language import LENGTHS, coordinate, slope
from boundkit.trusted.general.obligations import Ledger
from boundkit.trusted.general.terms import CONSTANT, Atom
from boundkit.proving.general.system import steady

_ZERO, _ONE = sp.S.Zero, sp.S.One


def plans_for(goal: Goal, ledger: Ledger, potential: Sequence[sp.Expr] = ()) -> Iterator[Plan]:
    """`potential` holds terms in w(k), which take the place of those that the method suggests."""
    shape, number = Shape.of(_without_exponentials(goal)[0]), len(ledger.lemmas) + 1
    for thorough in (False, True):
        if not potential:
            yield from (replace(each, thorough=thorough) for each in _without_induction(goal, number))
        if shape is not None:
            planner = Inductions(goal, shape, Anatomy(ledger, goal.large - goal.small), number, potential)
            yield from (replace(each, thorough=thorough) for each in planner.plans(thorough))


def _is_level(core: sp.Expr) -> bool:
    """Whether it is what a risk is measured from."""
    return core == op.L_inf or (isinstance(core, op.L_S) and isinstance(core.args[0], op.Point))


def _closing(goal: Goal, uses: Sequence[Use] = (), offered: Sequence[Bundle] = (), origins: Sequence[sp.Expr] = ()) -> Draft:
    bounds = _without_exponentials(goal)[1]
    task = Task("the conclusion", Derivation((*bounds, *uses), tuple(origins), goal.is_coupled), tuple(offered))
    return Draft(goal.ranges, "claim" if goal.is_claim else "direct", {CONSTANT: (goal.small, goal.large)}, (task,))


def _without_exponentials(goal: Goal) -> tuple[Goal, list[Use]]:
    """With (1 + x)ᵗ in place of each exp(x·t) in the bound, and the facts that allow that."""
    powers, bounds = {}, []
    for each in sorted(goal.large.atoms(sp.exp), key=sp.default_sort_key) if goal.horizon is not None else ():
        x, times = sp.factor(each.args[0]).as_independent(goal.horizon, as_Add=False)
        if times.is_integer and times != 1:
            powers[each] = (1 + x) ** times
            bounds.append(Use("exponential", (1 + x, times, each.args[0])))
    return replace(goal, large=goal.large.xreplace(powers)), bounds


def _without_induction(goal: Goal, number: int) -> Iterator[Plan]:
    points = sp.Tuple(goal.small, goal.large).atoms(*STATES) - {op.w(1)}
    times = {goal.setting.locate(each).point.args[1] for each in points if each.free_symbols <= goal.small.free_symbols | goal.large.free_symbols}
    times = {each for each in times if each.free_symbols}
    earliest = [each for each in times if len(times) > 1 and all(sp.expand(other - each) in (0, 1, 2) for other in times)]
    yield Plan("a direct argument", [_closing(goal, origins=earliest)])
    lengths = [each for each in goal.terms if isinstance(each.core, LENGTHS)]
    if len(lengths) == len(goal.terms) == 2:
        (above, large), (below, small) = lengths
        task = Task("the bound on the square", Derivation((), tuple(earliest), goal.is_coupled))
        squares = Draft(goal.ranges, "squares", {CONSTANT: (small, -above / below * large)}, (task,))
        cited = use("lemma", number, *(each[0] for each in goal.ranges))
        yield Plan("a comparison of squares", [squares, _closing(goal, offered=[cited], origins=earliest)])


class Inductions:
    """Plans that carry the goal from step to step, or from epoch to epoch."""

    def __init__(self, goal: Goal, shape: Shape, anatomy: Anatomy, number: int, potential: Sequence[sp.Expr]) -> None:
        self.goal, self.shape, self.anatomy, self.number, self.potential = goal, shape, anatomy, number, potential
        self.setting, self.coupled = goal.setting, goal.is_coupled
        self.s = fresh_index(self.setting, "s")
        self.range = (self.s, _ZERO, shape.last)

    def plans(self, thorough: bool) -> Iterator[Plan]:
        shape, s = self.shape, self.s
        if any(isinstance(each.core, LENGTHS) for each in shape.final) and self.coupled:
            yield from self._by_lengths()
            return
        is_plain = shape.final and not (self.setting.has_epochs or self.anatomy.tables or self.anatomy.stored)
        if not self.potential and (is_plain or self.number > 1):
            for each in self._itself(()):
                yield Plan("induction on the claim itself", [each, self._concluded(self.number)])
        for rate in shape.rates(s) or [_ONE]:
            for weighted in (False, True) if self.coupled and rate == 1 else (False,):
                for clocks in self._clocks(rate, thorough):
                    for first in (0, 1) if s**2 in clocks or self.potential else (0,):  # momentum may start a step late
                        drafts = self._by_potential(rate, weighted, clocks, thorough, first)
                        yield Plan("a potential", drafts, is_dense=s**2 in clocks, views=2 * len(clocks))

    def _derivation(self, *uses: Use, origin: sp.Expr | None = None) -> Derivation:
        return Derivation(uses, () if origin is None else (origin,), self.coupled)

    def _sides(self, terms: Iterable[Term]) -> Sides:
        """The terms after s steps: those that are subtracted, and the others."""
        pieces = [piece * each.core for each in terms for piece in sp.Add.make_args(each.factor)]
        small = sp.Add(*(-each for each in pieces if each.could_extract_minus_sign()))
        large = sp.Add(*(each for each in pieces if not each.could_extract_minus_sign()))
        return self.shape.after(small, self.s), self.shape.after(large, self.s)

    def _concluded(self, number: int) -> Draft:
        """The goal, from the lemma of this number after the last step."""
        cited = Use("lemma", (sp.Integer(number), self.shape.horizon - self.shape.first), 1 / self.shape.scale)
        return _closing(self.goal, [cited])

    def _itself(self, offered: Sequence[Bundle]) -> Iterator[Draft]:
        """With s for the horizon everywhere, and then only where that counts steps."""
        shape, s = self.shape, self.s
        origin = s if shape.final and not self.setting.has_epochs else None
        tasks = (
            Task("the start of the induction", self._derivation()),
            Task("the step of the induction", self._derivation(origin=origin), (use("hypothesis", s), *offered)),
        )
        sides = self._sides([*shape.final, *shape.running, *shape.fixed])
        small, large = (each.subs(shape.horizon, s + shape.first) for each in sides)
        for each in dict.fromkeys([(small, large), sides]):
            yield Draft((self.range,), "induction", {CONSTANT: each}, tasks)

    def _step_size(self, step: sp.Expr) -> sp.Expr:
        size = op.unnamed(self.setting.theorem.algorithm.step_size)
        return size.xreplace({each: each[j] for each in self.setting.sequences if each in say.bare_symbols(size)}).subs(j, step)

    def _by_lengths(self) -> Iterator[Plan]:
        """A step parts the runs by the change of sample, and by how far one sample's step parts two points."""
        s, assumed, eta = self.s, self.setting.assumed, self._step_size(self.s + 1)
        now, then, crossed = op.w(s + 1), op.w(s + 2), say.crossed(self.setting.moving_part, s + 1)
        by_coordinate = any(each.name == "coordinate" for each in self.setting.program.operations)
        share = 1 / self.setting.parameters["d"] if by_coordinate else _ONE
        rates = [*self.shape.rates(s), _ONE]
        rates += [1 - eta * mu * share * part for mu in assumed.constants(own.StronglyConvex) for part in (_ONE, _ONE / 2)]
        mine, other = (slope(each, now) for each in (say.EXAMPLE, say.TWIN))
        bounds = [use("triangle", then - crossed, crossed - op.neighbour(then)), use("lemma", self.number, s)]
        seen = (lambda each: op.along(each, coordinate)) if by_coordinate else (lambda each: each)
        bounds.append(use("triangle_of", say.REPLACED, seen(mine), -seen(other)))
        rules = ("mean_coordinate_length", "coordinate_length") if by_coordinate else ("gradient_length",)
        constants = [each for kind in (own.Lipschitz, own.LipschitzL1, own.CoordinateLipschitz) for each in assumed.constants(kind)]
        bounds += [use(rule, name, now, each) for rule in rules for name in (say.REPLACED, say.TWIN) for each in constants]
        for rate in dict.fromkeys(rates):
            sides = op.dist(crossed, op.neighbour(then)), rate * op.dist(now, op.neighbour(now))
            task = Task("the bound on how a step parts two points", self._derivation(origin=s))
            parting = Draft(((s, _ZERO, self.shape.last - 1),), "squares", {CONSTANT: sides}, (task,))
            for induction in self._itself(bounds):
              yield Plan("a recursion for the distance", [parting, induction, self._concluded(self.number + 1)])

    def _clocks(self, rate: sp.Expr, thorough: bool) -> Iterator[list[sp.Expr]]:
        """Lists of functions of s, with which the potential's terms may be multiplied."""
        s, shape = self.s, self.shape
        if self.potential or self.setting.has_epochs:
            yield [_ONE]
        elif self.setting.sequences and rate == 1 and not self.coupled:
            place = fresh_index(self.setting, "r")
            yield [_ONE]
            yield [_ONE, total := sp.Sum(self._step_size(place), (place, 1, s))]
            yield [_ONE, total, self._step_size(s + 1)]
        else:
            yield [_ONE]
            if rate == 1 and not self.coupled:
                yield [_ONE, s]
                if thorough or len(self.anatomy.vectors) > 1 or sp.degree(shape.scale.as_poly(shape.horizon) or _ONE) > 1:
                    yield [_ONE, s, s**2]

    def _weight(self, weighted: bool, done: sp.Expr, total: sp.Expr) -> sp.Expr:
        """It falls from 2 to 1, which absorbs a factor 1 + 1/(total + done) in each step."""
        if not weighted:
            return _ONE
        drifts = any(each.core.has(op.neighbour) for each in self.shape.running)
        span = total + max(self.shape.first, 0) * (self.anatomy.period - 1 if self.setting.has_epochs else 1)
        return 2 * span / (span + done) * (total - done if drifts else 1)

    def _by_potential(self, rate: sp.Expr, weighted: bool, clocks: list[sp.Expr], thorough: bool, first: int) -> list[Draft]:
        shape, s, anatomy, unknowns = self.shape, self.s, self.anatomy, map(steady, count())
        length = anatomy.period - 1 if self.setting.has_epochs else _ONE
        small, large = self._sides([*shape.running, *shape.fixed])
        large = large.subs(sp.E, 2) if weighted else large
        weight = self._weight(weighted, s * length, shape.last * length)
        # The distance to the anchor seldom needs a weight that changes, and leaves the search more room to go astray.
        lead = None if thorough or self.potential or anatomy.anchor is None else op.norm(op.w(s + 1) - anatomy.anchor) ** 2
        own = list(self._terms(s * anatomy.period))
        terms = [clock * weight * each for clock in clocks for each in own if clock == 1 or each != lead]
        terms += self._fixed_terms(rate, clocks)
        pieces = {CONSTANT: (small, large), **{next(unknowns): (each, _ZERO) for each in dict.fromkeys(terms)}}
        start = Task("the start of the potential", self._derivation(origin=_ZERO if first else None))
        hypothesis = Use("hypothesis", (s,), rate)
        if not self.setting.has_epochs:
            step = Task("the step of the potential", self._derivation(hypothesis, origin=s))
            return [Draft(((s, sp.Integer(first), shape.last),), "induction", pieces, (start, step)), self._concluded(self.number)]
        within = Use("lemma", (sp.Integer(self.number), s, length), _ONE)
        step = Task("the end of an epoch", self._derivation(hypothesis, within))
        outer = Draft((self.range,), "induction", pieces, (start, step))
        return [self._epoch(pieces, rate, weighted, unknowns), outer, self._concluded(self.number + 1)]

    def _terms(self, steps: sp.Expr) -> Iterator[sp.Expr]:
        anatomy = self.anatomy
        if self.potential:
            yield from (self.setting.translated(each).subs(k, self.s + 1) for each in self.potential)
            return
        yield from anatomy.moving_terms(anatomy.carried, steps, self.coupled)
        for name in (each for each in anatomy.carried if each in anatomy.stored):
            yield from anatomy.stored_terms(name, steps, self.coupled)
        yield from (self.shape.after(each.core, self.s) for each in self.shape.final if self._is_new(each.core))

    def _is_new(self, core: sp.Expr) -> bool:
        """Whether the terms of the state lack what the goal measures at the end."""
        if isinstance(core, op.L_S):
            return self.coupled
        is_distance = core.is_Pow and isinstance(core.base, op.dist)
        return not is_distance or (self.setting.has_epochs and not core.has(op.x)) or (self.coupled and not core.has(op.neighbour))

    def _fixed_terms(self, rate: sp.Expr, clocks: Sequence[sp.Expr]) -> Iterator[sp.Expr]:
        """The anchor's risk goes with every risk in the potential. What the bound gains with t is gained step by step."""
        shape, s = self.shape, self.s
        for each in shape.fixed:
            if _is_level(each.core):
                yield from (clock * each.core for clock in (*clocks, *[s] * (rate == 1)))
            elif rate == 1 and not self.goal.ranges and shape.horizon in shape.after(each.factor, s).free_symbols:
                yield from ((shape.last**power - s**power) * each.core for power in range(1, max(len(clocks), 2)))

    def _epoch(self, outer: dict[Atom, Sides], rate: sp.Expr, weighted: bool, unknowns: Iterator[Atom]) -> Draft:
        """Within epoch s + 1, after r inner steps: what has been added up and a potential, against the epoch's start."""
        s, r, anatomy, shape = self.s, fresh_index(self.setting, "r"), self.anatomy, self.shape
        length, steps = anatomy.period - 1, s * anatomy.period + 1 + r
        gained = _ZERO

        def is_counted(term: sp.Expr) -> bool:
            return term.has(s) and not term.has(say.part, op.Iterate) or (term.has(s) and term.atoms(op.Iterate) == {op.w(1)})

        for factor, core in (each for each in shape.running if len(each.core.limits) == 2):
            (place, first, last), (epoch, _, top) = core.limits
            partial = sp.Sum(core.function.subs(epoch, top), (place, first, last - length + r))
            gained += shape.after(factor * partial, s + 1)
        gained = gained.subs(sp.E, 2) if weighted else gained
        terms = list(anatomy.moving_terms(anatomy.vectors, steps, self.coupled))
        for name, is_replaced in anatomy.stored.items():
            own = list(anatomy.stored_terms(name, steps, self.coupled))
            if is_replaced and self.coupled and not weighted:
                own.append(op.dist(point := say.part(sp.core.symbol.Str(name), steps), op.neighbour(point)) ** 2)
            terms += [(r if is_replaced else length - r) * each for each in own]
        weight = self._weight(weighted, s * length + r, shape.last * length)
        terms = [weight * each for each in terms]
        terms += [each.core * clock for each in shape.fixed if _is_level(each.core) for clock in (r, _ONE)]
        pieces = {key: (_ZERO, rate * small) for key, (small, _) in outer.items() if key != CONSTANT and not is_counted(small)}
        pieces |= {CONSTANT: (-gained, _ZERO) if gained.could_extract_minus_sign() else (_ZERO, gained)}
        pieces |= {next(unknowns): (each, _ZERO) for each in terms}
        tasks = (
            Task("the start of an epoch", self._derivation(origin=s * anatomy.period)),
            Task("an inner step", self._derivation(Use("hypothesis", (r,), _ONE), origin=steps)),
        )
        return Draft(((s, _ZERO, shape.last - 1), (r, _ZERO, length)), "induction", pieces, tasks)
