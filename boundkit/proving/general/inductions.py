"""Plans that carry the goal itself from step to step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import d, j
from boundkit.proving.general.anatomy import fresh_index
from boundkit.proving.general.drafts import Draft, Plan, Sides, Task
from boundkit.proving.general.offers import Bundle, use
from boundkit.proving.general.shapes import Goal, Shape, Term
from boundkit.statements import assumptions as own
from boundkit.trusted.general import language as say
from boundkit.trusted.general.argument import Derivation, Use
from boundkit.trusted.general.terms import CONSTANT


def closing(
    goal: Goal,
    uses: Sequence[Use] = (),
    offered: Sequence[Bundle] = (),
    origins: Sequence[sp.Expr] = (),
    by_powers: bool = True,
) -> Draft:
    derivation = Derivation((*goal.with_powers[1] * by_powers, *uses), tuple(origins), goal.is_coupled)
    task = Task("the conclusion", derivation, tuple(offered))
    return Draft(goal.ranges, "claim" if goal.is_claim else "direct", {CONSTANT: (goal.small, goal.large)}, (task,))


class Induction:
    """The index s counts the steps, or the epochs, that are done. `number` is that of the plan's first lemma."""

    def __init__(self, goal: Goal, shape: Shape, number: int) -> None:
        self.goal, self.shape, self.number, self.setting = goal, shape, number, goal.setting
        self.s = fresh_index(self.setting, "s")

    def derivation(self, *uses: Use, origin: sp.Expr | None = None) -> Derivation:
        return Derivation(uses, () if origin is None else (origin,), self.goal.is_coupled)

    def sides(self, terms: Iterable[Term]) -> Sides:
        """The terms after s steps: those that are subtracted, and the others."""
        pieces = [piece * each.core for each in terms for piece in sp.Add.make_args(each.factor)]
        small = sp.Add(*(-each for each in pieces if each.could_extract_minus_sign()))
        large = sp.Add(*(each for each in pieces if not each.could_extract_minus_sign()))
        return self.shape.after(small, self.s), self.shape.after(large, self.s)

    def concluded(self, later: int = 0) -> Draft:
        """The goal, from a lemma of the plan after the last step."""
        shape = self.shape
        cited = Use("lemma", (sp.Integer(self.number + later), shape.horizon - shape.first), 1 / shape.scale)
        return closing(self.goal, [cited])

    def step_size(self, step: sp.Expr) -> sp.Expr:
        algorithm = self.setting.theorem.algorithm
        size = op.unnamed(algorithm.step_formula) if algorithm else sp.S.One
        members = {each: each[j] for each in self.setting.sequences if each in say.bare_symbols(size)}
        return size.xreplace(members).subs(j, step)

    def on_itself(self) -> Iterator[Plan]:
        yield from (Plan("induction on the claim itself", [each, self.concluded()]) for each in self._itself(()))

    def _itself(self, offered: Sequence[Bundle]) -> Iterator[Draft]:
        """With s for the horizon everywhere, and then only where that counts steps."""
        shape, s = self.shape, self.s
        origin = s if shape.final and not self.setting.has_epochs else None
        step = Task("the step of the induction", self.derivation(origin=origin), (use("hypothesis", s), *offered))
        sides = self.sides([*shape.final, *shape.running, *shape.fixed])
        small, large = (each.subs(shape.horizon, s + shape.first) for each in sides)
        for first, each in product(shape.starts, dict.fromkeys([(small, large), sides])):
            start = Task("the start of the induction", self.derivation(origin=sp.S.Zero if first else None))
            yield Draft(((s, sp.Integer(first), shape.last),), "induction", {CONSTANT: each}, (start, step))

    def by_lengths(self) -> Iterator[Plan]:
        """A step multiplies a length by at most some rate. Two runs also part by what the change of sample adds."""
        s, offered = self.s, [use("lemma", self.number, self.s)]
        before, after = (self.shape.after(self.shape.final[0].core, each) for each in (s, s + 1))
        if self.goal.is_coupled:
            then, crossed = op.w(s + 2), say.crossed(self.setting.moving_part, s + 1)
            after = op.dist(crossed, op.neighbour(then))
            offered += [use("triangle", then - crossed, crossed - op.neighbour(then)), *self._changes(op.w(s + 1))]
        for rate in self._rates():
            task = Task("the bound on what a step does to a length", self.derivation(origin=s))
            step = Draft(((s, sp.S.Zero, self.shape.last - 1),), "squares", {CONSTANT: (after, rate * before)}, (task,))
            for induction in self._itself(offered):
                yield Plan("a recursion for the length", [step, induction, self.concluded(1)])

    @property
    def _by_coordinate(self) -> bool:
        return any(each.name == "coordinate" for each in self.setting.program.operations)

    def _rates(self) -> list[sp.Expr]:
        """Those that the bound has, and those that strong convexity usually gives."""
        pull = self.step_size(self.s + 1) / (d if self._by_coordinate else 1)
        curved = [1 - pull * mu / each for mu in self.setting.assumed.constants(own.StronglyConvex) for each in (1, 2)]
        return list(dict.fromkeys([*self.shape.rates(self.s), sp.S.One, *curved]))

    def _changes(self, point: sp.Expr) -> Iterator[Bundle]:
        """Bounds on the difference of the gradients of z_i and z_i′, as far as a step takes them."""
        mine, other = (say.slope(each, point) for each in (say.EXAMPLE, say.TWIN))
        rules = ["gradient_length"]
        if self._by_coordinate:
            mine, other = (op.along(each, say.coordinate) for each in (mine, other))
            rules = ["mean_coordinate_length", "coordinate_length"]
        yield use("triangle_of", say.REPLACED, mine, -other)
        for kind in (own.Lipschitz, own.LipschitzL1, own.CoordinateLipschitz):
            for bound in self.setting.assumed.constants(kind):
                yield from (use(rule, name, point, bound) for rule in rules for name in (say.REPLACED, say.TWIN))
