"""What must be shown for a lemma or for the claim, and the facts that may be used to show it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.structure import is_strict
from boundkit.trusted.general import language as say
from boundkit.trusted.general.argument import Derivation, Lemma, Limit, Use
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.invariants import Invariant, invariants_of
from boundkit.trusted.general.language import write
from boundkit.trusted.general.measurements import summed
from boundkit.trusted.general.ratios import Ratio
from boundkit.trusted.general.rules import RULES, Fact
from boundkit.trusted.general.rules.fact import need
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.terms import CONSTANT, Linear
from boundkit.trusted.general.translation import squared
from boundkit.trusted.refusals import OutOfReach, Unproved


@dataclass(frozen=True)
class Ledger:
    """A proof so far: its scope, and the lemmas that may be cited."""

    scope: Scope
    invariants: Callable[[], list[Invariant]]
    lemmas: tuple[Lemma, ...] = ()

    @classmethod
    def of(cls, scope: Scope) -> Ledger:
        return cls(scope, cache(lambda: invariants_of(scope)))

    def with_lemma(self, lemma: Lemma) -> Ledger:
        return replace(self, lemmas=(*self.lemmas, lemma))

    def goals(self) -> list[tuple[sp.Expr, sp.Expr]]:
        """The smaller and the larger side of the claim, or of the two halves of a claim about an absolute value."""
        claim = self.scope.setting.claim
        if is_strict(claim):
            raise OutOfReach("A general proof shows ≤, and the claim is strict.")
        if isinstance(claim.lts, sp.Abs):
            return [(claim.lts.args[0], claim.gts), (-claim.lts.args[0], claim.gts)]
        return [(claim.lts, claim.gts)]

    def for_claim(self, derivation: Derivation) -> Obligation:
        return Obligation(self, self._frame(self.scope.forked(), derivation))

    def for_lemma(self, lemma: Lemma, part: int, derivation: Derivation) -> Obligation:
        """Of an induction, part 0 is the first index, and part 1 the step from any but the last."""
        for side in (lemma.small, lemma.large):
            if side.has(say.queried) or any(each.args[0] == say.REGULARISER for each in side.atoms(say.slope)):
                raise OutOfReach("A lemma cannot name a queried point or a subgradient: they belong to one derivation.")
        scope = self.scope.forked()
        for count, (place, first, last) in enumerate(lemma.ranges, 1):
            low, high = scope.whole(first), scope.whole(last)
            inducts = lemma.by == "induction" and count == len(lemma.ranges)
            need(place not in scope.indices, "a new name for each index")
            value = low if inducts and part == 0 else _index(scope, place)
            scope.region.assume(value - low)
            scope.region.assume(high - value - int(inducts and part == 1))
            scope = scope.bound(place, value)
        stepping = lemma if lemma.by == "induction" and part == 1 else None
        return Obligation(self, self._frame(scope, derivation), stepping, lemma.by)

    def _frame(self, scope: Scope, derivation: Derivation) -> Frame:
        return Frame.of(scope, derivation.coupled, [*map(scope.whole, derivation.origins)], self.invariants)


def _index(scope: Scope, place: sp.Symbol) -> Ratio:
    return scope.region.symbol(("index", place), lambda: place, whole=True)[0]


@dataclass(frozen=True)
class Obligation:
    ledger: Ledger
    frame: Frame
    stepping: Lemma | None = None  # the lemma whose step of induction this is
    by: str = "direct"
    facts: dict[tuple[str, tuple[sp.Basic, ...]], Fact] = field(default_factory=dict)  # by rule and arguments

    @property
    def by_squares(self) -> bool:
        return self.by == "squares"

    def goal(self, small: sp.Expr, large: sp.Expr) -> Linear:
        if self.frame.scope.setting.mode == "worst" and (small.has(op.along) or large.has(op.along)):
            raise OutOfReach("Within worst(...), a general proof has no rule for along(...).")
        if self.by_squares:
            return self._squared(small, large)
        frame = self.frame
        if self.by == "mean square":  # E‖a‖ ≤ c if c ≥ 0 is known before the run, and E‖a‖² ≤ c²
            frame.scope.require(frame.scope.number(large), "the bound {}")
            small, large = squared(small), large**2
        if self.stepping:
            place = self.stepping.ranges[-1][0]
            frame = frame.within(frame.scope.bound(place, frame.scope.indices[place] + 1))
        return frame.form(large) - frame.form(small)

    def _squared(self, small: sp.Expr, large: sp.Expr) -> Linear:
        """E‖a‖ ≤ c·E‖b‖ if c ≥ 0, b is known before the draws, and the mean of ‖a‖² over them is at most c²‖b‖²."""
        frame, lengths = self.frame, [each for each in sp.Mul.make_args(large) if say.is_measured(each)]
        need(
            len(lengths) <= 1 and all(isinstance(each, op.dist | op.norm) for each in (small, *lengths)), "two lengths"
        )
        factor = frame.scope.number(sp.Mul(*(each for each in sp.Mul.make_args(large) if each not in lengths)))
        frame.scope.require(factor, "the factor of a length")
        for each in lengths:
            vectors = frame.vectors(each.args[0] - sum(each.args[1:]))
            need(len(vectors) == 1 and not vectors[0].draws, "a larger side that is known before the draws")
        return frame.form(sp.Mul(*lengths) ** 2) * (factor * factor) - frame.form(small**2)

    def take(self, use: Use) -> Linear:
        """The weighted fact, which is ≥ 0. One with no weight bounds the parameters, and gives 0."""
        if use.times is not None:
            return self._summed(self.frame, use, use.over)
        form = self._summed(self.frame, replace(use, times=sp.S.One), use.over)
        need(form.terms.keys() <= {CONSTANT} and not self.by_squares, "a weight")
        for _, number in form:
            self.frame.scope.region.assume(number)
        return Linear()

    def _summed(self, frame: Frame, use: Use, ranges: Sequence[Limit]) -> Linear:
        if ranges:
            need(not self.by_squares and use.world is None, "no sum, in this place")
            return summed(frame.scope, ranges[0], lambda scope: self._summed(frame.within(scope), use, ranges[1:]))
        fact, scope = self._fact(frame, use)
        self.facts[use.rule, use.of] = fact
        weight = frame.scope.number(use.times)
        if not fact.is_equation:
            frame.scope.require(weight, "its weight")
        need(fact.on_each_run or (use.world is None and not self.by_squares), "a fact that holds on each run")
        if use.world is None:
            return frame.within(scope).form(fact.number) * weight
        worlds = frame.in_each_world(lambda world: world.form(fact.number))
        need(0 <= use.world < len(worlds), "an outcome that the step has")
        chance, form = worlds[use.world]
        return form * (chance * weight)

    def _fact(self, frame: Frame, use: Use) -> tuple[Fact, Scope]:
        if use.rule in ("lemma", "hypothesis"):
            lemma, scope = self.cited(frame.scope, use)
            return Fact(lemma.large - lemma.small, on_each_run=False), scope
        rule = RULES.get(use.rule)
        if rule is None or rule.__code__.co_argcount != 1 + len(use.of):
            raise Unproved(f"there is no such rule of {len(use.of)} arguments")
        return rule(frame, *use.of), frame.scope

    def cited(self, scope: Scope, use: Use) -> tuple[Lemma, Scope]:
        """A lemma that is proved, or the one being proved at an index no later than this; and its indices there."""
        own = self.frame.scope.indices
        if use.rule == "hypothesis":
            if self.stepping is None or len(use.of) != 1:
                raise Unproved("it needs a step of induction, and one index")
            lemma = self.stepping
            ranges, values = lemma.ranges[-1:], use.of
            scope.require(own[ranges[0][0]] - scope.whole(values[0]), "the distance to the present index")
            there = scope.with_indices({place: own[place] for place, _, _ in lemma.ranges[:-1]})
        else:
            numbered = dict(enumerate(self.ledger.lemmas, 1))
            if not use.of or use.of[0] not in numbered:
                raise Unproved("it needs the number of an earlier lemma")
            lemma, there = numbered[use.of[0]], scope.with_indices({})
            ranges, values = lemma.ranges, use.of[1:]
            need(len(values) == len(ranges), "a value for each index of the lemma")
        for (place, first, last), given in zip(ranges, values, strict=True):
            value = scope.whole(given)
            inside = scope.holds(value - there.whole(first)) and scope.holds(there.whole(last) - value)
            need(inside, f"{write(given)} to be in the range of the index {place}")
            there = there.bound(place, value)
        return lemma, there
